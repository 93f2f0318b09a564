"""Other ways to draw the same rows, on the same split."""

from sta_core.baselines import METHODS
from sta_explorer.components.shared.study import Findings, Question, Study
from sta_explorer.components.shared.widgets import hint, plain_table, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState


def _jobs_by_name(question: Question) -> dict[str, Job]:
    settings = question.settings
    return {
        # Only the STA's picture depends on κ, so the others are shared by every κ.
        name: Job(settings).varied(f"method:{name}", kappa=settings.kappa if name == "sta" else 0.0)
        for name, method in METHODS.items()
        if method.available and (settings.label or not method.needs_labels)
    }


def findings(question: Question, state: BatchState) -> Findings:
    panels, rows, notes = [], [], []
    kappa = question.settings.kappa
    for name, job in _jobs_by_name(question).items():
        title = METHODS[name].title + f", κ = {kappa:g}" * (name == "sta")
        saw_labels = METHODS[name].uses_labels and (name != "sta" or kappa > 0)
        panels.append(question.panel(title, job, state, "saw the labels" * saw_labels))
        if (record := state.done.get(job)) and (facts := record.facts):
            trust, accuracy = facts["trustworthiness"], facts["neighbour_accuracy"]
            rows.append(
                [
                    title,
                    "–" if trust is None else f"{trust:.3f}",
                    "–" if accuracy is None else f"{accuracy:.1%}",
                    f"{facts['seconds']:.2f} s",
                ]
            )
            notes.append(facts["note"])
    if not all(method.available for method in METHODS.values()):
        notes.append("UMAP joins these once the umap extra is installed.")
    header = ["Method", term("Trustworthiness"), term("Neighbour accuracy"), "Time"]
    details = [plain_table(header, rows), *(hint(note) for note in notes if note)]
    return Findings(panels, columns=3 if len(panels) <= 9 else 4, details=details)


OTHER_METHODS = Study(
    "Other methods",
    "Other ways to draw the same rows, trained on the same split and scored alike.",
    lambda question: list(_jobs_by_name(question).values()),
    findings,
    fields=("kappa",),
    needs_label=False,
)
