"""Selections that need the server: a search, and a gesture on a map that shows only a sample."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, callback, ctx, dcc, no_update
from dash.development.base_component import Component

from sta_core.arrays import Ints
from sta_core.imports import one_at_a_time
from sta_explorer.components.explore.moments import Watched
from sta_explorer.components.shared import layers
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.widgets import term
from sta_explorer.data.errors import InputError
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.search import search
from sta_explorer.service.training.training_data import drawn_rows


def search_box() -> list[Component]:
    box = dmc.TextInput(
        id="search", label=term("Search"), placeholder="name or value", debounce=400, size="xs"
    )
    return [box, dcc.Store(id="gesture")]


@callback(
    Output("selection", "data"),
    Output("search", "error"),
    Input("search", "value"),
    Input("gesture", "data"),
    State("run", "data"),
    prevent_initial_call=True,
)
def select_rows(
    query: str | None, gesture: dict[str, Any], run: Watched | None
) -> tuple[Any, str | None]:
    runs = current_runs()
    if ctx.triggered_id == "gesture":
        view = runs.view(gesture["run"])
        return (_swept(view, gesture).tolist() or None) if view else no_update, None
    if not query or not query.strip() or not run:
        return None, None
    try:
        rows = search(runs.datasets.dataset(runs.settings_of(run["id"]).data), query).tolist()
    except InputError as error:
        return no_update, str(error)
    return rows or None, None if rows else "No row matches."


def _swept(view: RunView, gesture: dict[str, Any]) -> Ints:
    """Every row that the gesture takes in, on the finished map."""
    rows = drawn_rows(len(view.labels), every=True)
    placement = view.placed()
    if "polygon" in gesture:
        with one_at_a_time:
            from matplotlib.path import Path

        inside = Path(gesture["polygon"]).contains_points(placement.position[rows])
    elif "units" in gesture:
        inside = np.isin(placement.unit[rows], gesture["units"])
    else:
        subject = layers.Subject(
            view.dataset, view.settings.label, gesture["k"], lambda: view, rows
        )
        layer = layers.colour_layer(gesture["colour"], subject)
        inside = layers.point_codes(layer, view, rows) == gesture["group"]
    return np.sort(rows[inside])
