"""The selected rows: their class mix, what sets them apart, and a table of them all.

A page sets the store `selection` to row numbers, and `inspected` to a run's id.
"""

from typing import Any

import numpy as np
import pandas as pd
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.pictures import captioned_pictures
from sta_explorer.components.shared.tables import ROW_SELECTION, data_grid, row_props, shown_columns
from sta_explorer.components.shared.widgets import class_bars, hint, plain_table
from sta_explorer.service.results.descriptions import Mask
from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import counted

DIFFERENCES_SHOWN = 5
BLOCK_ROWS = 100
INVITATION = "Draw around rows on the map, click a unit or a legend entry, or search."


def layout(*above: Component) -> html.Div:
    stores = [dcc.Store(id="selection"), dcc.Store(id="inspected")]
    return html.Div(
        [*stores, *above, html.Div(id="selected", className="stack"), hint(INVITATION)],
        className="selection-panel",
    )


def _view_of(run: str | None, rows: list[int] | None) -> RunView | None:
    view = current_runs().view(run) if run and rows else None
    # A selection outlives its data set by a moment when a person switches to another.
    return view if view and rows and 0 <= min(rows) <= max(rows) < len(view.labels) else None


@callback(Output("selected", "children"), Input("selection", "data"), Input("inspected", "data"))
def describe_selection(rows: list[int] | None, run: str | None) -> list[Any] | None:
    if not rows or (view := _view_of(run, rows)) is None:
        return None
    chosen = np.zeros(len(view.labels), dtype=bool)
    chosen[rows] = True
    names, labels = view.pipeline.class_names, view.shown_labels[chosen]
    mix = np.bincount(labels[labels >= 0], minlength=len(names)).tolist()
    words = view.describer.telling_words(chosen)
    grid = data_grid(
        ROW_SELECTION | {"cacheBlockSize": BLOCK_ROWS},
        id="selected-rows",
        rowModelType="infinite",
        getRowId="params.data.row",
        columnDefs=row_props(view.dataset, np.array(rows[:1]), _leading(view, rows[:1]))[
            "columnDefs"
        ],
    )
    return [
        html.H2(f"{counted(len(rows), 'row')} of {len(chosen):,}{words and ': '}{words}"),
        html.Div(
            class_bars(dict(zip(names, mix, strict=True)), largest_first=True),
            className="class-mix",
            tabIndex=0,
        ),
        _set_apart(view, chosen),
        # A new key makes the grid forget the blocks of the selection before.
        html.Div(grid, className="fill", key=str(hash((run, *rows)))),
    ]


def _set_apart(view: RunView, chosen: Mask) -> Component:
    if chosen.all():
        return hint("Every row is selected, so there is nothing to compare them with.")
    if view.dataset.image_shape:
        sides = {"Mean of these": chosen, "Mean of the rest": ~chosen}
        return captioned_pictures({t: view.describer.mean_picture(m) for t, m in sides.items()})
    rows = [
        (html.Span(d.title, title=d.title), d.figure(d.chosen), d.figure(d.rest))
        for d in view.describer.differences(chosen, DIFFERENCES_SHOWN)
    ]
    return plain_table(("What sets them apart", "These", "The rest"), rows)


def _leading(view: RunView, rows: Any) -> pd.DataFrame:
    if (label := view.settings.label) is None:
        return pd.DataFrame()
    if view.numbers is None:
        taught = view.learnt_label() or {label: view.pipeline.named(view.shown_labels)}
        if view.settings.edits and not view.settings.shuffled:
            taught = view.label_sources()
        return pd.DataFrame({name: values[rows] for name, values in taught.items()})
    numbers = pd.DataFrame(view.learnt_label() or {label: view.numbers})
    chosen: pd.DataFrame = numbers.join(view.predictions()).iloc[rows]
    return chosen.reset_index(drop=True)


@callback(
    Output("selected-rows", "getRowsResponse"),
    Input("selected-rows", "getRowsRequest"),
    State("selection", "data"),
    State("inspected", "data"),
)
def send_block(request: dict[str, Any] | None, rows: list[int], run: str) -> dict[str, Any]:
    """The server sorts, so that the order is over every selected row and not only those loaded."""
    if not request or (view := _view_of(run, rows)) is None:
        raise PreventUpdate
    ordered = np.sort(rows)
    for sort in request["sortModel"][:1]:
        keys = _sort_keys(view, ordered, sort["colId"])
        ordered = ordered[keys.sort_values(ascending=sort["sort"] == "asc", kind="stable").index]
    block = ordered[request["startRow"] : request["endRow"]]
    lines = row_props(view.dataset, block, _leading(view, block))["rowData"] if len(block) else []
    return {"rowData": lines, "rowCount": len(ordered)}


def _sort_keys(view: RunView, rows: Any, field: str) -> "pd.Series[Any]":
    if field == "row":
        return pd.Series(rows)
    leading, position = _leading(view, rows), int(field.removeprefix("c"))
    name = [*leading.columns, *shown_columns(view.dataset, leading)][position]
    keys = leading[name] if name in leading else view.dataset.table[name].iloc[rows]
    return keys.reset_index(drop=True)


browser_callback(
    "state/selection",
    "followSelection",
    Output("selected", "data-ready"),
    Input("selection", "data"),
)
browser_callback(
    "state/selection",
    "markLines",
    Input("selected-rows", "selectedRows"),
    prevent_initial_call=True,
)
