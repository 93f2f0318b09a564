"""The rows that look mislabelled."""

import numpy as np
import pandas as pd
from dash import Input, html

from sta_core.analysis.suspects import SUSPECT_MISS
from sta_core.analysis.verdict import VERDICT_KAPPA
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.tables import ROW_SELECTION, data_grid, row_props, shown_columns
from sta_explorer.components.shared.widgets import hint
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState
from sta_explorer.tables.cells import counted

MOST_LISTED = 500
LIKELIER_ELSEWHERE = 0.5


def jobs(question: Question) -> list[Job]:
    """Of the given labels, if there are any, so that the list only shortens as it is settled."""
    edits = question.settings.edits if question.dataset.is_own(question.settings.label) else None
    first, second = (question.sweep.job(k).varied(edits=edits) for k in (0.0, VERDICT_KAPPA))
    return [first, second, second.varied("suspects")]


def findings(question: Question, state: BatchState) -> Findings:
    *maps, analysis = jobs(question)
    panels = [question.panel(f"κ = {job.settings.kappa:g}", job, state) for job in maps]
    if (record := state.done.get(analysis)) is None:
        return Findings(panels, columns=1)
    dataset, label, runs = question.dataset, question.settings.label, current_runs()
    found, prepared = runs.batches.analysis(record).arrays, runs.datasets.prepared(maps[0].settings)
    scores, classes = found["score"], prepared.classes
    rows = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > LIKELIER_ELSEWHERE)]
    # A row with no values looks like whatever filled them in.
    rows = rows[prepared.pipeline.preprocessor.missing_share(dataset.table.iloc[rows]) < 1]
    if not analysis.settings.edits:
        rows = rows[~dataset.is_assigned(label)[rows]]
    likely, count = found["likely"][rows], counted(len(rows), "row")
    if classes.numbers is not None:
        summary = f"The prediction misses {count} by over {SUSPECT_MISS} times as much as usual"
        columns = {label: classes.numbers[rows], "expected": likely}
    else:
        summary = f"Another class is likelier for {count}"
        names = np.array([*classes.names, "no label"])
        columns = {label: names[classes.codes[rows]], "looks like": names[likely]}
    if not len(rows):
        return Findings(panels, columns=1, details=[html.H2(summary)])
    leading, listed = (
        pd.DataFrame(columns | {"suspicion": scores[rows].round(2)}),
        rows[:MOST_LISTED],
    )
    more = f"The first {MOST_LISTED} are listed. " * (len(rows) > MOST_LISTED)
    settling = "" if question.settings.shuffled else " or to settle it"
    lines = row_props(dataset, listed, leading[:MOST_LISTED])
    details = [
        html.H2(summary),
        hint(f"{more}They are marked on the maps; click one to ring it{settling}."),
        html.Div(data_grid(ROW_SELECTION, id="listed-rows", **lines), className="fill"),
    ]

    def table() -> pd.DataFrame:
        own = dataset.table[shown_columns(dataset, leading)].iloc[rows].reset_index(drop=True)
        return pd.concat([pd.Series(rows + 1, name="row"), leading, own], axis=1)

    return Findings(panels, 1, details, marked=listed.tolist(), files=as_csv(table))


SUSPECTS = Study(
    "Suspect labels",
    "The rows that look mislabelled to maps and neighbours that never saw their label.",
    jobs,
    findings,
)

browser_callback(
    "labelling/bar",
    "chooseSuspects",
    Input("listed-rows", "selectedRows"),
    prevent_initial_call=True,
)
