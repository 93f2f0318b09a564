"""Scrolling, sortable tables. AG Grid writes cells and headers as text."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash.development.base_component import Component

from sta_core.arrays import Ints
from sta_explorer.components.shared.pictures import picture_address, png_address
from sta_explorer.tables.cells import readable
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Role

MOST_COLUMNS = 100
ROW_SELECTION = {
    "rowSelection": {
        "mode": "multiRow",
        "enableClickSelection": True,
        "checkboxes": False,
        "headerCheckbox": False,
    }
}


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


def shown_columns(dataset: Dataset, leading: pd.DataFrame) -> list[str]:
    pixels = dataset.features(None) if dataset.image_shape else []
    hidden = {
        *leading.columns,
        *pixels,
        *(c.name for c in dataset.columns if c.role is Role.ignored),
    }
    return [name for name in dataset.table.columns if name not in hidden][:MOST_COLUMNS]


def row_props(dataset: Dataset, rows: Ints, leading: pd.DataFrame) -> dict[str, Any]:
    """The `leading` columns, then the rows' own values or their pictures. `row` counts from 1."""
    own = dataset.table[shown_columns(dataset, leading)].iloc[rows].reset_index(drop=True)
    props = frame_props(pd.concat([leading, own], axis=1))
    columns = [{"field": "row", "headerName": "row", "width": 76, "pinned": "left"}]
    for line, row in zip(props["rowData"], rows.tolist(), strict=True):
        line["row"] = row + 1
    if addresses := _picture_addresses(dataset, rows):
        picture = {"field": "picture", "headerName": "", "width": 50, "sortable": False}
        columns.append(picture | {"cellRenderer": "Picture"})
        for line, address in zip(props["rowData"], addresses, strict=True):
            line["picture"] = address
    texts, others = dataset.text_features(None), []
    for column in props["columnDefs"]:
        if column["headerName"] in texts:  # They are what a person has come to read.
            columns.append(column | {"width": 200, "tooltipField": column["field"]})
        else:
            others.append(column)
    return props | {"columnDefs": columns + others}


def _picture_addresses(dataset: Dataset, rows: Ints) -> list[str]:
    if dataset.thumbnails:
        return [png_address(dataset.thumbnails[row]) for row in rows.tolist()]
    if dataset.image_shape is None:
        return []
    values = dataset.table.iloc[rows][dataset.features(None)].to_numpy(dtype=float)
    return [picture_address(pixels.reshape(dataset.image_shape), values.max()) for pixels in values]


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
