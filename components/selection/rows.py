"""The selected rows as a table, which the server sorts and sends a block at a time."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Input, Output, callback
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_core.arrays import Ints
from sta_explorer.components.selection.selected import STATES, Selected
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.tables import ROW_SELECTION, data_grid, row_props, shown_columns
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.saved_map import with_columns

BLOCK_ROWS = 100


def layout(selected: Selected) -> Component:
    first = selected.rows[:1]
    return data_grid(
        ROW_SELECTION | {"cacheBlockSize": BLOCK_ROWS},
        id="selected-rows",
        rowModelType="infinite",
        getRowId="params.data.row",
        columnDefs=row_props(selected.view.dataset, first, _leading(selected, first))["columnDefs"],
    )


def table(selected: Selected) -> pd.DataFrame:
    rows = _in_order(selected)
    own = selected.view.dataset.as_written().iloc[rows]
    distances = {"distance": list(selected.distances.values())} if selected.distances else {}
    return with_columns(own, {"row": rows + 1} | distances)


def _in_order(selected: Selected) -> Ints:
    return np.array([*selected.distances]) if selected.distances else selected.rows


def _leading(selected: Selected, rows: Ints) -> pd.DataFrame:
    leading = _labels(selected.view, rows)
    if selected.distances:
        distances = [float(f"{selected.distances[row]:.3g}") for row in rows.tolist()]
        name = "distance (map)" if "distance" in selected.view.dataset.table else "distance"
        return pd.concat([pd.DataFrame({name: distances}), leading], axis=1)
    return leading


def _labels(view: RunView, rows: Ints) -> pd.DataFrame:
    if (label := view.settings.label) is None:
        return pd.DataFrame()
    sources = view.settings.edits and view.label_sources()
    taught = sources or view.learnt_label() or {label: view.label_values(view.shown_labels)}
    chosen = pd.DataFrame({name: values[rows] for name, values in taught.items()})
    if view.target.is_number:
        return chosen.join(view.predictions().iloc[rows].reset_index(drop=True))
    return chosen


@callback(
    Output("selected-rows", "getRowsResponse"), Input("selected-rows", "getRowsRequest"), *STATES
)
def send_block(request: dict[str, Any] | None, *states: Any) -> dict[str, Any]:
    """The order is over every selected row, and not only those loaded."""
    if not request or (selected := Selected.of(*states)) is None:
        raise PreventUpdate
    ordered, dataset = _in_order(selected), selected.view.dataset
    for sort in request["sortModel"][:1]:
        keys = _sort_keys(selected, ordered, sort["colId"])
        ordered = ordered[keys.sort_values(ascending=sort["sort"] == "asc", kind="stable").index]
    block = ordered[request["startRow"] : request["endRow"]]
    lines = row_props(dataset, block, _leading(selected, block))["rowData"] if len(block) else []
    return {"rowData": lines, "rowCount": len(ordered)}


def _sort_keys(selected: Selected, rows: Ints, field: str) -> "pd.Series[Any]":
    if field == "row":
        return pd.Series(rows)
    leading, dataset = _leading(selected, rows), selected.view.dataset
    name = [*leading.columns, *shown_columns(dataset, leading)][int(field.removeprefix("c"))]
    keys = leading[name] if name in leading else dataset.table[name].iloc[rows]
    return keys.reset_index(drop=True)


browser_callback(
    "state/selection",
    "markLines",
    Input("selected-rows", "selectedRows"),
    prevent_initial_call=True,
)
