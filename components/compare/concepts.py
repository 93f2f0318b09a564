"""The same rows under each of their labels."""

from dash import html

from sta_explorer.components.shared.layers import class_layer
from sta_explorer.components.shared.study import Findings, Question, Study
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState

MOST_LABELS = 4


def jobs(question: Question) -> list[Job]:
    labels = [label.name for label in question.dataset.labels[:MOST_LABELS]]
    edits = {question.settings.label: question.settings.edits}
    return [
        question.sweep.job(kappa).varied(label=label, edits=edits.get(label))
        for kappa in question.kappas
        for label in labels
    ]


def findings(question: Question, state: BatchState) -> Findings:
    panels = [
        question.panel(f"{job.settings.label}, κ = {job.settings.kappa:g}", job, state)
        | {"points": class_layer(question.dataset, job.settings.label)}
        for job in jobs(question)
    ]
    advice = html.P(
        [
            "This data has one label. Try ",
            html.A("Penguins", href="./compare?data=penguins&study=concepts"),
            " or ",
            html.A("Three clusters", href="./compare?data=three-clusters&study=concepts"),
            ", or give your own table several labels on the Data page.",
        ]
    )
    count = len(panels) // 2
    return Findings(panels, columns=max(count, 2), details=[advice] * (count == 1))


CONCEPTS = Study(
    "Another concept",
    "The same rows and the same start, steered by each label in turn.",
    jobs,
    findings,
    fields=("from", "to"),
)
