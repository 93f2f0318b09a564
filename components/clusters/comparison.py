"""Ahmad and Vrusias's comparison of clustering methods, on the chosen data."""

from typing import Any

import pandas as pd
from dash import html

from sta_explorer.components.clusters.regions import chosen_k
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.tables import data_grid
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.cluster_reports import SCORE_TITLES, comparison_jobs
from sta_explorer.service.results.run_view import usual_cluster_count
from sta_explorer.service.scheduling.batches import BatchState


def jobs(question: Question) -> list[Job]:
    """Methods are scored against the given labels alone."""
    classes = question.dataset.given_classes(question.settings.label)
    k = chosen_k(question) or usual_cluster_count(len(classes.names))
    return comparison_jobs(question.settings.model_copy(update={"edits": None}), k)


def findings(question: Question, state: BatchState) -> Findings:
    scores = [score for r in state.done.values() if r.facts for score in r.facts["scores"]]
    if not scores:
        return Findings([], 1, [hint("Once you press Compare, scores fill in as runs finish.")])
    two_places = {"function": "params.value == null ? '–' : params.value.toFixed(2)"}
    figure: dict[str, Any] = {"width": 92, "type": "rightAligned", "valueFormatter": two_places}
    columns = [
        {"field": "name", "headerName": "Method", "width": 230},
        {"field": "grid", "width": 76},
        *({"field": name, "headerName": title, **figure} for name, title in SCORE_TITLES.items()),
        {"field": "remarks", "tooltipField": "remarks", "flex": 1, "minWidth": 220},
    ]
    lines = [
        score
        | {
            "remarks": " ".join(
                filter(None, ["Saw the labels." * score["saw_labels"], score["note"]])
            )
        }
        for score in sorted(scores, key=lambda score: -(score["f1"] or 0))
    ]
    scored_on = " or ".join(dict.fromkeys(score["scored_on"] for score in scores))
    grid = data_grid({"rowHeight": 28}, id="clusterers", columnDefs=columns, rowData=lines)
    terms = [part for title in SCORE_TITLES.values() for part in (" · ", term(title))]
    note = f"Scores count pairs of {scored_on}, and are means of five repeats. 1 is best."
    note = f"{note} {question.target.bands_note}".strip()
    details = [html.Div([note, *terms], className="hint"), html.Div(grid, className="fill")]
    return Findings(
        [], 1, details, files=as_csv(lambda: pd.DataFrame(lines).drop(columns="remarks"))
    )


COMPARISON = Study(
    "Which method finds the classes",
    "Three kinds of map on three grids, each read in two ways, against methods that use no map.",
    jobs,
    findings,
    fields=("kappa", "k"),
    button="Compare",
    starts_at_once=False,
)
