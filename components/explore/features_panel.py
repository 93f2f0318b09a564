"""A small map of every feature, those that weigh most in its distances first."""

import math
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import ALL, Input, Output, callback, html, no_update, set_props
from dash.exceptions import PreventUpdate

from sta_explorer.components.explore.shown_frame import ShownFrame, absence, view_at
from sta_explorer.components.shared.context import pressed, remembered
from sta_explorer.components.shared.layers import FEATURE
from sta_explorer.components.shared.pictures import plane_address
from sta_explorer.components.shared.widgets import aria, hint
from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import readable
from sta_explorer.tables.schema import Kind

PAGE_SIZE = 12


def layout() -> html.Div:
    return html.Div(
        [
            dmc.TextInput(
                id="feature-filter",
                placeholder="Find a feature",
                debounce=300,
                size="xs",
                **aria("Find a feature"),
            ),
            html.Div(id="planes", className="fill"),
            dmc.Pagination(
                id="plane-page",
                total=1,
                value=1,
                size="sm",
                withControls=False,
                hideWithOnePage=True,
            ),
            hint("The most important come first. Click one to make it the background."),
        ],
        className="stack",
    )


@callback(
    Output("planes", "children"),
    Output("plane-page", "total"),
    Output("plane-page", "value"),
    Input("readings", "value"),
    Input("feature-filter", "value"),
    Input("plane-page", "value"),
    Input("shown-frame", "data"),
    prevent_initial_call=True,
)
def show_planes(
    tab: str, wanted: str | None, page: int, shown: ShownFrame | None
) -> tuple[Any, ...]:
    if tab != "features":
        raise PreventUpdate
    if (view := view_at(shown)) is None:
        return hint(absence(shown)), 1, no_update
    ranked = remembered(f"ranked/{view.version}", view.importance)
    names = [name for name in ranked if (wanted or "").casefold() in name.casefold()]
    pages = max(1, math.ceil(len(names) / PAGE_SIZE))
    page = min(page, pages)
    planes = [_plane(view, name) for name in names[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]]
    return planes or hint("No feature has that name."), pages, page


def _plane(view: RunView, name: str) -> html.Button:
    values = view.prototypes[name]
    if isinstance(values.dtype, pd.CategoricalDtype):
        commonest = values.cat.categories[0]
        shades, span = (values == commonest).to_numpy(dtype=float), f"is {commonest}"
    elif view.pipeline.preprocessor.encodings[name].uses_model:
        shades, span = view.map.u_matrix().astype(float), "where the meaning changes"
    elif view.dataset.column(name).kind is Kind.text:
        shades, span = values.str.count(r"[^,]+").fillna(0).to_numpy(dtype=float), "strong terms"
    else:
        shades = values.to_numpy().astype(np.float64)
        span = f"{readable(values.min(), 3)} to {readable(values.max(), 3)}"
    picture = html.Img(src=plane_address(view.map.grid, shades), alt="")
    return html.Button([html.B(name), picture, html.Span(span)], id={"plane": name}, title=name)


@callback(Input({"plane": ALL}, "n_clicks"), prevent_initial_call=True)
def use_as_background(_clicks: object) -> None:
    if plane := pressed():
        set_props("background", {"value": FEATURE + plane["plane"]})
