"""Selecting rows by a search."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, State, callback, no_update

from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.widgets import term
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.search import search, search_by_meaning
from sta_explorer.tables.errors import InputError


def search_box() -> Any:
    return dmc.TextInput(
        id="search", label=term("Search"), placeholder="name or value", debounce=400, size="xs"
    )


def _computed(view: RunView | None) -> pd.DataFrame:
    return view.predictions().assign(**view.label_sources()) if view else pd.DataFrame()


@callback(
    Output("selection", "data"),
    Output("search", "error"),
    Input("search", "value"),
    State("run", "data"),
    prevent_initial_call=True,
)
def select_rows(query: str | None, run: Watched | None) -> tuple[Any, str | None]:
    runs = current_runs()
    if not query or not query.strip() or not run:
        return None, None
    try:
        dataset = runs.datasets.dataset(runs.settings_of(run["id"]).data)
        view = runs.view(run["id"])
        texts = view.pipeline.preprocessor.by_model if view else []
        if (found := search_by_meaning(dataset, texts, query)) is None:
            found = search(dataset, query, partial(_computed, view))
    except InputError as error:
        return no_update, str(error)
    return found.tolist() or None, None if len(found) else "No row matches."
