"""What the labels changed: the gain over κ=0, the columns behind it, and the κ to use."""

import math
from dataclasses import replace
from typing import Any

from dash import ALL, Input, callback, html, set_props

from sta_core.analysis.verdict import VERDICT_KAPPA
from sta_explorer.components.shared.context import current_runs, pressed, remembered
from sta_explorer.components.shared.gains import gains_of
from sta_explorer.components.shared.layers import FEATURE
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.gains import NO_KAPPA, Gains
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
    shown = sweep.settings.kappa
    # With the κ on show among those tried, the advice cannot disagree with that κ's gain.
    tried = gains_of(replace(sweep, kappas=sorted({*sweep.kappas, shown})), state)
    if (gains := tried or gains_of(_pair(sweep), state)) is None:
        return [hint(waiting)]
    columns = _columns(sweep, state, waiting)
    if gains.obstacle:
        return [hint(gains.obstacle), *columns]
    usual = gains_of(sweep, state)
    suggestion = tried and ((usual and usual.suggestion) or tried.suggestion)
    suggested = suggestion.kappa if suggestion else 0.0
    kappa = shown or suggested or VERDICT_KAPPA
    gain = gains.by_kappa[kappa]
    mood = "better" if gain.is_sure else "worse" if gain.high < 0 else "unsure"
    figures: list[Any] = [
        html.B(gains.scores(kappa)),
        " ",
        html.Span(gains.brief(kappa), className=mood),
    ]
    is_told_below = not all(job in state.done for job in _importance_jobs(sweep))
    advice = _advice(tried, suggested, shown) if tried else [] if is_told_below else [hint(waiting)]
    return [
        html.P(figures, id="gain"),
        hint(f"{gains.target.headline} on held-out rows, κ = 0 → {kappa:g}"),
        html.Div(advice, id="kappa-advice"),
        *columns,
    ]


def _advice(gains: Gains, suggested: float, shown: float) -> list[Any]:
    if not suggested:
        reason = hint(NO_KAPPA)
    elif shown in (0, suggested):
        reason = hint("A larger κ is no better.")
    else:
        reason = hint(f"It gains {gains.brief(suggested)}.")
    if suggested == shown:
        return [html.B(f"κ = {shown:g} is suggested"), reason] if shown else [reason]
    button = {"use-kappa": round(100 * suggested)}
    return [html.Button(f"Use κ = {suggested:g}", id=button, className="text-button"), reason]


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
    if not (found := [entry for entry in found if entry.is_raised]):
        return [hint("The labels do not change which columns the map goes by.")]
    # Enough decimals that the least is not printed as 0, as among thousands of genes.
    decimals = max(1, -math.floor(math.log10(100 * found[-1].excess)))
    longest = max(max(entry.share, entry.by_chance) for entry in found)
    at = f" at κ = {VERDICT_KAPPA:g}" * (not sweep.settings.kappa)
    title = html.Span([term("Importance"), at])
    key = html.P([title, html.Span("shuffled labels")], className="hint")
    bars = (_bar(entry, place, longest, decimals) for place, entry in enumerate(found))
    return [html.Div([key, *bars], className="importances")]


def _bar(entry: Importance, place: int, longest: float, decimals: int) -> html.Button:
    marks = [
        html.I(style={"width": f"{entry.share / longest:.1%}"}),
        html.U(style={"left": f"{entry.by_chance / longest:.1%}"}),
    ]
    return html.Button(
        [html.Span(entry.name), html.Span(marks), html.Span(f"{entry.excess:+.{decimals}%}")],
        id={"important": entry.column or "", "place": place},
        title=f"{entry.name}: {entry.share:.{decimals}%}, "
        f"and {entry.by_chance:.{decimals}%} with shuffled labels",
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
