"""Selecting rows by a search."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html

from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.widgets import term
from sta_explorer.service.results.search import search_map
from sta_explorer.tables.errors import InputError


def search_box() -> html.Div:
    box = dmc.TextInput(
        id="search", label=term("Search"), placeholder="name or value", debounce=400, size="xs"
    )
    return html.Div([box, dcc.Store(id="found"), dcc.Store(id="search-again")])


@callback(
    Output("found", "data"),
    Output("search", "error"),
    Input("search", "value"),
    Input("search-again", "data"),
    State("run", "data"),
    prevent_initial_call=True,
)
def find_rows(query: str | None, _again: int, run: Watched | None) -> tuple[Any, str | None]:
    """`Found` of `assets/explore/search.js`."""
    runs = current_runs()
    found = {"rows": [], "isAgain": ctx.triggered_id == "search-again", "of": None}
    if not query or not query.strip() or not run:
        return found, None
    try:
        dataset = runs.datasets.dataset_of(runs.settings_of(run["id"]))
        rows, is_of_map = search_map(dataset, runs.view(run["id"]), query)
    except InputError as error:
        return found | {"of": run}, str(error)  # Another map may have the column or the value.
    found |= {"rows": rows.tolist(), "of": run if is_of_map else None}
    return found, None if len(rows) else "No row matches."


browser_callback(
    "explore/search",
    "follow",
    Input("found", "data"),
    Input("run", "data"),
    prevent_initial_call=True,
)
