"""One step, explained: the pinned row's winner, neighbourhood and gradient."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, html
from dash.exceptions import PreventUpdate

from sta_core.analysis.one_step import OneStep
from sta_core.model.grid import Grid
from sta_explorer.components.explore.shown_frame import ShownFrame, absence, view_at
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.figures import Figure, figure, graph
from sta_explorer.components.shared.layers import PULLS, pull_codes
from sta_explorer.components.shared.palette import SHADES
from sta_explorer.components.shared.widgets import aria, hint, problem
from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import counted
from sta_explorer.tables.errors import InputError

REACH = 4.2
"""How many cells around the winner are drawn."""


def layout(pinned: int | None) -> html.Div:
    field = dmc.NumberInput(
        id="step-row",
        leftSection="Row",
        leftSectionWidth=44,
        value="" if pinned is None else pinned + 1,
        allowNegative=False,
        allowDecimal=False,
        debounce=300,
        size="xs",
        **aria("Row to explain"),
    )
    return html.Div([field, html.Div(id="one-step", className="stack")], className="stack")


@callback(
    Output("one-step", "children"),
    Input("readings", "value"),
    Input("step-row", "value"),
    Input("shown-frame", "data"),
    prevent_initial_call=True,
)
def explain(tab: str, number: int | str | None, shown: ShownFrame | None) -> Any:
    if tab != "step":
        raise PreventUpdate
    if not isinstance(number, int):
        return hint("Click a row on the map, or type its number, to see what it asks of the map.")
    if (view := view_at(shown)) is None:
        return hint(absence(shown))
    try:
        step = view.one_step(row := number - 1)
    except InputError as error:
        return problem(str(error))
    return [
        html.Div(graph(_around_winner(step, view.map.grid)), className="around-winner"),
        *_sentences(view, row, step),
    ]


def _sentences(view: RunView, row: int, step: OneStep) -> list[Any]:
    place = [number + 1 for number in divmod(step.winner, view.map.grid.shape[1])]
    codes = pull_codes(step.pull)
    attracted, repelled = (int((codes == code).sum()) for code in range(len(PULLS)))
    kappa, verb, label = view.settings.kappa, view.target.verb, view.taught_label(row)
    guessed = ", as guessed from labelled rows like it" * bool(view.labels[row] < 0)
    measured = "" if view.map.network.lens is None else ", through the lens,"
    aims = [
        *(["rebuild the row"] if kappa < 1 else []),
        *([f"{verb} {label}{guessed}"] if kappa > 0 and label is not None else []),
    ]
    does = "is held out, but would attract" if view.is_held_out[row] else "attracts"
    steps: list[list[Any]] = [
        [
            html.B("Winner. "),
            f"The nearest prototype{measured} is at row {place[0]}, column {place[1]}.",
        ],
        [html.B("Neighbourhood. "), "The grey discs show how far each unit takes part."],
        [
            html.B("Gradient. "),
            f"At κ = {kappa:g} the map tries to {' and to '.join(aims)}. For that, row "
            f"{row + 1:,} {does} {counted(attracted, 'prototype')} (▲) and "
            f"{'repel' if view.is_held_out[row] else 'repels'} {repelled} (▼)."
            if aims
            else "Training has no label for this row, so at κ = 1 it has no gradient of its own.",
        ],
    ]
    return [
        html.Ol([html.Li(parts) for parts in steps], className="step-words"),
        hint(
            "Triangles grow with the pull; those under 1% of the strongest are left out. "
            "The anchor also draws the whole neighbourhood a little toward the row."
        ),
    ]


def _around_winner(step: OneStep, grid: Grid) -> Figure:
    offsets = grid.positions - grid.positions[step.winner]
    is_near = np.abs(offsets).max(axis=1) <= REACH
    shares, codes = step.pull / (np.abs(step.pull).max() or 1), pull_codes(step.pull)

    def marks(chosen: Any, texts: list[str], **marker: Any) -> dict[str, Any]:
        x, y = offsets[chosen].T.tolist()
        look = {"mode": "markers", "marker": {"line": {"width": 0}} | marker}
        return {"x": x, "y": y, "hovertext": texts, "hoverinfo": "text", **look}

    weights = step.neighbourhood[is_near]
    texts = [f"neighbourhood {weight:.2f}" for weight in weights]
    sizes = (3 + 25 * np.sqrt(weights)).tolist()
    traces = [marks(is_near, texts, size=sizes, color=SHADES["grey"], opacity=0.45)]
    for code, (group, symbol) in enumerate(zip(PULLS, ("up", "down"), strict=True)):
        strengths = np.abs(shares[chosen := is_near & (codes == code)])
        texts = [f"{group['name']}, {share:.0%} of the strongest" for share in strengths]
        sizes = (5 + 15 * np.sqrt(strengths)).tolist()
        style = {"color": group["colour"], "symbol": f"triangle-{symbol}", "opacity": 1}
        traces.append(marks(chosen, texts, size=sizes, **style))
    ring = {"symbol": "circle-open", "color": SHADES["accent"], "line": {"width": 3}}
    traces.append(marks([step.winner], ["winner"], size=30, **ring))
    axis = {"visible": False, "fixedrange": True}
    return figure(
        traces,
        xaxis=axis | {"range": [-REACH - 0.3, REACH + 0.3]},
        yaxis=axis | {"range": [REACH + 0.3, -REACH - 0.3], "scaleanchor": "x"},
    )


browser_callback("explore/page", "pinTyped", Input("step-row", "value"), prevent_initial_call=True)
