"""What the labels changed: the gain over κ=0, the columns behind it, and the κ to use."""

from dataclasses import replace
from typing import Any

from dash import ALL, Input, callback, html, set_props

from sta_core.analysis.scoring import scoring
from sta_core.analysis.verdict import VERDICT_KAPPA
from sta_explorer.components.shared.context import current_runs, pressed, remembered
from sta_explorer.components.shared.gains import gains_of
from sta_explorer.components.shared.layers import FEATURE
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.importances import Importance, importances
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.scheduling.batches import BatchState

TITLE = "What the labels changed"
COLUMNS_SHOWN = 4


def layout() -> html.Div:
    return html.Div([html.H2(term(TITLE)), html.Div(id="changed")], id="changes")


def _pair(sweep: Sweep) -> Sweep:
    """κ=0 and the κ on show. At 0 the labels change nothing, so it tells what they would."""
    return replace(sweep, kappas=(0.0, sweep.settings.kappa or VERDICT_KAPPA))


def _importance_jobs(sweep: Sweep) -> list[Job]:
    return [sweep.job(_pair(sweep).kappas[1], shuffled=shuffled) for shuffled in (False, True)]


def jobs(sweep: Sweep) -> list[Job]:
    """Beside the sweep's own, which has one seed and gives the κ to use."""
    return [*_pair(sweep).true_jobs(), *_importance_jobs(sweep)]


def content(sweep: Sweep, state: BatchState, waiting: str) -> list[Any]:
    """`waiting` stands in for whatever is not known yet."""
    pair = _pair(sweep)
    if (gains := gains_of(pair, state)) is None:
        return [hint(waiting)]
    kappa, columns = pair.kappas[1], _columns(sweep, state, waiting)
    if gains.obstacle:
        return [hint(gains.obstacle), *columns]
    gain, score = gains.by_kappa[kappa], scoring(gains.is_number).name
    mood = "better" if gain.low > 0 else "worse" if gain.high < 0 else "unsure"
    figures: list[Any] = [
        html.B(gains.scores(kappa)),
        " ",
        html.Span(gains.brief(kappa), className=mood),
    ]
    return [
        html.P(figures, id="gain"),
        hint(f"{score[0].upper()}{score[1:]} of unseen rows, κ = 0 → {kappa:g}"),
        *columns,
        html.Div(_advice(sweep, state, waiting), id="kappa-advice"),
    ]


def _advice(sweep: Sweep, state: BatchState, waiting: str) -> Any:
    if (gains := gains_of(sweep, state)) is None:
        return hint(waiting)
    kappa = gains.suggestion.kappa if gains.suggestion else 0.0
    reason = "The least κ among the best." if kappa else "Over all κ, any gain may be chance."
    if kappa == sweep.settings.kappa:
        return [html.B(f"κ = {kappa:g} is suggested"), hint(reason)] if kappa else hint(reason)
    button = {"use-kappa": round(100 * kappa)}
    return [html.Button(f"Use κ = {kappa:g}", id=button, className="text-button"), hint(reason)]


def _columns(sweep: Sweep, state: BatchState, waiting: str) -> list[Any]:
    runs = [record.id for job in _importance_jobs(sweep) if (record := state.done.get(job))]
    if len(runs) < 2:
        return [html.Div(hint(waiting), className="importances")]
    found = remembered(
        f"importances/{runs}",
        lambda: importances(*map(current_runs().result, runs))[:COLUMNS_SHOWN],
    )
    if len(found) == 1:
        return [hint(f"The map has only {found[0].name} to go by.")]
    longest = max(max(entry.share, entry.by_chance) for entry in found)
    key = html.P([term("Importance"), html.Span("shuffled labels")], className="hint")
    bars = (_bar(entry, place, longest) for place, entry in enumerate(found))
    return [html.Div([key, *bars], className="importances")]


def _bar(entry: Importance, place: int, longest: float) -> html.Button:
    marks = [
        html.I(style={"width": f"{entry.share / longest:.1%}"}),
        html.U(style={"left": f"{entry.by_chance / longest:.1%}"}),
    ]
    return html.Button(
        [html.Span(entry.name), html.Span(marks), html.Span(f"{entry.excess:+z.1%}")],
        id={"important": entry.column or "", "place": place},
        title=f"{entry.name}: {entry.share:.1%}, and {entry.by_chance:.1%} with shuffled labels",
        disabled=entry.column is None,
    )


@callback(
    Input({"use-kappa": ALL}, "n_clicks"),
    Input({"important": ALL, "place": ALL}, "n_clicks"),
    prevent_initial_call=True,
)
def follow_click(*_clicks: object) -> None:
    if not (clicked := pressed()):
        return
    if "use-kappa" in clicked:
        set_props("kappa", {"value": clicked["use-kappa"] / 100})
    else:
        set_props("background", {"value": FEATURE + clicked["important"]})
