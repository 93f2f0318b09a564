"""Other ways to draw the same rows, on the same split."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from sta_core.baselines import METHODS
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.widgets import hint, plain_table, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState

SCORES = "trustworthiness", "map_score", "seconds"


def _jobs_by_name(question: Question) -> dict[str, Job]:
    settings = question.settings
    main = ["sta", "umap" if METHODS["umap"].available else "tsne", "pca"]
    names = dict.fromkeys([*main, *(METHODS if question.form["methods"] == "all" else ())])
    return {
        # Only the STA's picture depends on κ, so the others are shared by every κ.
        name: Job(settings).varied(f"method:{name}", kappa=settings.kappa if name == "sta" else 0.0)
        for name in names
        if METHODS[name].available and (settings.label or not METHODS[name].needs_labels)
    }


def findings(question: Question, state: BatchState) -> Findings:
    panels, rows, notes = [], [], []
    kappa = question.settings.kappa
    for name, job in _jobs_by_name(question).items():
        title = METHODS[name].title + f", κ = {kappa:g}" * (name == "sta")
        saw_labels = METHODS[name].uses_labels and (name != "sta" or kappa > 0)
        panels.append(question.panel(title, job, state, "saw the labels" * saw_labels))
        if (record := state.done.get(job)) and (facts := record.facts):
            rows.append([title, *(facts.get(name) for name in SCORES)])
            notes.append(facts["note"])
    if not all(method.available for method in METHODS.values()):
        notes.append("UMAP joins these once the umap extra is installed.")
    header = ["Method", term("Trustworthiness"), term(question.target.headline), "Time"]
    styles = "{:.3f}".format, question.target.text, "{:.2f} s".format
    lines = ([title, *map(_figure, scores, styles)] for title, *scores in rows)
    details = [plain_table(header, lines), *(hint(note) for note in notes if note)]
    files = as_csv(lambda: pd.DataFrame(rows, columns=["method", *SCORES])) if rows else {}
    return Findings(panels, 3 if len(panels) <= 3 else 4, details, files=files)


def _figure(score: Any, style: Callable[[float], str]) -> str:
    return "–" if score is None else style(score)


OTHER_METHODS = Study(
    "Other methods",
    "Other ways to draw the same rows, trained on the same split and scored alike.",
    lambda question: list(_jobs_by_name(question).values()),
    findings,
    fields=("kappa", "methods"),
    needs_label=False,
)
