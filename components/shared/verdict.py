"""The answer to "is it real?", as Explore and Compare both show it."""

import re

from dash import html

from sta_core.analysis.verdict import needs_folds
from sta_explorer.components.shared.context import current_runs, remembered
from sta_explorer.components.shared.widgets import hint
from sta_explorer.service.results.judgement import Judgement, judgement_of
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.scheduling.batches import BatchState

BY_CONSTRUCTION = "Labels assigned on a map agree with it by construction, so none is scored."


def verdict_card(sweep: Sweep, state: BatchState, *, is_coming: bool = False) -> html.Div:
    if current_runs().datasets.dataset(sweep.settings.data).is_own(sweep.settings.label):
        return html.Div([html.H2("No verdict"), hint(BY_CONSTRUCTION)], className="verdict-card")
    tested, rest = map(state.done.get, sweep.verdict_jobs())
    found = None
    if tested is not None:
        facts = rest.facts if rest else None
        key = f"verdict/{tested.id}/{facts is not None}"
        found = remembered(key, lambda: _judgement(tested.id, facts))
    if found is None:
        records = filter(None, map(state.records.get, sweep.verdict_jobs()))
        failure = next((f"The test failed: {r.error}" for r in records if r.error), None)
        waiting = "Testing on unseen rows…" if state.is_running or is_coming else "Not tested yet."
        return html.Div(
            [html.H2("Is it real?"), hint(failure or waiting)], className="verdict-card"
        )
    evidence = re.sub(r" ([=<]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", found.evidence)
    evidence += " The labels that you assigned play no part." * bool(sweep.settings.edits)
    return html.Div(
        [html.H2(found.sentence), hint(evidence)],
        className=f"verdict-card {found.verdict.kind}",
    )


def _judgement(run: str, facts: dict[str, object] | None) -> Judgement | None:
    """A large table's verdict need not wait for the linear model."""
    result = current_runs().result(run)
    if facts is None and needs_folds(result.labels, result.dataset.groups, result.is_held_out):
        return None
    return judgement_of(result.dataset, facts or {}, lambda: result)
