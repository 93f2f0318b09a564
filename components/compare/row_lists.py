"""The rows that look mislabelled."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Input, html

from sta_core.analysis.suspects import SUSPECT_MISS
from sta_core.analysis.verdict import VERDICT_KAPPA
from sta_core.arrays import Ints
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.tables import row_grid, shown_columns
from sta_explorer.components.shared.widgets import hint
from sta_explorer.data.cells import counted
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState

MOST_LISTED = 500
LIKELIER_ELSEWHERE = 0.5


def suspect_jobs(question: Question) -> list[Job]:
    """Of the given labels, if there are any, so that the list only shortens as it is settled."""
    edits = question.settings.edits if question.dataset.is_own(question.settings.label) else None
    first, second = (question.sweep.job(k).varied(edits=edits) for k in (0.0, VERDICT_KAPPA))
    return [first, second, second.varied("suspects")]


def suspect_findings(question: Question, state: BatchState) -> Findings:
    *maps, analysis = suspect_jobs(question)
    if (found := _arrays(analysis, state)) is None:
        return _findings(question, state, maps)
    rows = _ranked(found["score"], above=LIKELIER_ELSEWHERE)
    # A row with no values looks like whatever filled them in.
    preprocessor = current_runs().datasets.prepared(maps[0].settings).pipeline.preprocessor
    rows = rows[preprocessor.missing_share(question.dataset.table.iloc[rows]) < 1]
    if not analysis.settings.edits:
        rows = rows[~question.dataset.is_assigned(question.settings.label)[rows]]
    likely, count = found["likely"][rows], counted(len(rows), "row")
    if question.dataset.is_number(question.settings.label):
        summary = f"The prediction misses {count} by over {SUSPECT_MISS} times as much as usual"
        columns = {"expected": likely}
    else:
        summary = f"Another class is likelier for {count}"
        names = np.array(question.dataset.classes(question.settings.label).names)
        columns = {"looks like": names[likely]}
    columns["suspicion"] = found["score"][rows].round(2)
    return _findings(question, state, maps, summary, rows, columns)


def _arrays(job: Job, state: BatchState) -> Any:
    record = state.done.get(job)
    return record and current_runs().batches.analysis(record).arrays


def _ranked(scores: Any, above: float) -> Ints:
    order: Ints = np.argsort(-scores, kind="stable")
    return order[: np.count_nonzero(scores > above)]


def _findings(
    question: Question,
    state: BatchState,
    maps: list[Job],
    summary: str = "",
    rows: Ints | None = None,
    columns: dict[str, Any] | None = None,
) -> Findings:
    panels = [question.panel(f"κ = {job.settings.kappa:g}", job, state) for job in maps]
    if rows is None:
        return Findings(panels, columns=1)
    if not len(rows):
        return Findings(panels, columns=1, details=[html.H2(summary)])
    listed = rows[:MOST_LISTED]
    classes = current_runs().datasets.prepared(maps[0].settings).classes
    names = np.array([*classes.names, "no label"])[classes.codes[rows]]
    labels = names if classes.numbers is None else classes.numbers[rows]
    leading = pd.DataFrame({question.settings.label: labels} | (columns or {}))
    more = f"The first {MOST_LISTED} are listed. " * (len(rows) > MOST_LISTED)
    details = [
        html.H2(summary),
        hint(f"{more}They are marked on the maps; click one to ring it or to settle it."),
        html.Div(
            row_grid("listed-rows", question.dataset, listed, leading[:MOST_LISTED]),
            className="fill",
        ),
    ]

    def table() -> pd.DataFrame:
        own = question.dataset.table[shown_columns(question.dataset, leading)].iloc[rows]
        return pd.concat(
            [pd.Series(rows + 1, name="row"), leading, own.reset_index(drop=True)], axis=1
        )

    return Findings(panels, 1, details, marked=listed.tolist(), files=as_csv(table))


SUSPECTS = Study(
    "Suspect labels",
    "The rows that look mislabelled to maps and neighbours that never saw their label.",
    suspect_jobs,
    suspect_findings,
)

browser_callback(
    "labelling/bar",
    "chooseSuspects",
    Input("listed-rows", "selectedRows"),
    prevent_initial_call=True,
)
