"""Scrolling, sortable tables. AG Grid writes cells and headers as text."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash.development.base_component import Component

from sta_explorer.components.formats import readable

MOST_COLUMNS = 100


def data_grid(options: dict[str, Any] | None = None, **props: Any) -> Component:
    usual = {
        "rowHeight": 32,
        "headerHeight": 34,
        "animateRows": False,
        "enableCellTextSelection": True,
        "tooltipShowDelay": 300,
    }
    grid: Component = dag.AgGrid(
        dashGridOptions=usual | (options or {}), className="grid", style={"height": "100%"}, **props
    )
    return grid


def frame_props(frame: pd.DataFrame) -> dict[str, Any]:
    """`columnDefs` and `rowData` for a frame. Fields are numbered, as a name may hold a dot."""
    frame = frame.iloc[:, :MOST_COLUMNS]
    fields = [f"c{position}" for position in range(frame.shape[1])]
    columns = [_cells(values) for _, values in frame.items()]
    return {
        "columnDefs": [
            {
                "field": field,
                "headerName": name,
                "headerTooltip": name,
                "width": min(max(9 * len(name) + 44, 84), 220),
                "cellDataType": False,
            }
            for field, name in zip(fields, map(str, frame.columns), strict=True)
        ],
        "rowData": [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)],
    }


def _cells(values: "pd.Series[Any]") -> list[Any]:
    """Numbers stay numbers, so that they sort as numbers."""
    if values.dtype.kind == "f":
        return [None if pd.isna(value) else float(readable(value)) for value in values]
    is_exact = values.dtype.kind in "iu" and values.abs().max() < 2**53
    return [None if pd.isna(v) else int(v) if is_exact else str(v) for v in values]
