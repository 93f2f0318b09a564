"""The answer to "is it real?", as Explore and Compare both show it."""

from dash import html

from sta_explorer.components.shared.context import current_runs, remembered
from sta_explorer.components.shared.widgets import hint
from sta_explorer.service.results.sweeps import (
    Sweep,
    verdict_evidence,
    verdict_on,
    verdict_sentence,
)
from sta_explorer.service.scheduling.batches import BatchState


def verdict_card(sweep: Sweep, state: BatchState, *, is_coming: bool = False) -> html.Div:
    tested, logistic = map(state.done.get, sweep.verdict_jobs())
    if tested is None:
        waiting = "Testing on unseen rows…" if state.is_running or is_coming else "Not tested yet."
        return html.Div([html.H2("Is it real?"), hint(waiting)], className="verdict-card")
    verdict = remembered(
        f"verdict/{tested.id}", lambda: verdict_on(current_runs().result(tested.id))
    )
    score = logistic.facts["score"] if logistic and logistic.facts else None
    return html.Div(
        [html.H2(verdict_sentence(verdict)), hint(verdict_evidence(verdict, score))],
        className=f"verdict-card {verdict.kind}",
    )
