"""Column by column: the selected rows against the rest, or A against B."""

from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from sta_core.arrays import Floats
from sta_explorer.components.selection.selected import Selected
from sta_explorer.components.shared.pictures import captioned_pictures
from sta_explorer.components.shared.tables import MOST_COLUMNS, data_grid
from sta_explorer.components.shared.widgets import hint
from sta_explorer.service.results.comparison import Comparison, line_title
from sta_explorer.tables.cells import readable
from sta_explorer.tables.errors import InputError

COLOURS = ("#e8590c", "#4c6ef5")
EFFECT = (
    "Cohen's d for means and h for shares: 0.2 is small and 0.8 large. There is no p-value, "
    "because rows that were picked on a map differ by construction."
)


def layout(selected: Selected) -> list[Component]:
    comparison, view = _comparison(selected), selected.view
    sides = ("These", "Rest") if selected.held is None else ("A", "B")
    if view.dataset.image_shape:
        rows, titles = np.arange(len(view.labels)), ("these", "the rest")
        masks = (np.isin(rows, side) for side in (comparison.a, comparison.b))
        pairs = zip(titles if selected.held is None else sides, masks, strict=True)
        return [
            captioned_pictures({f"Mean of {t}": view.describer.mean_picture(m) for t, m in pairs})
        ]
    table = comparison.readable()
    lines = [_line(comparison, *line) for line in table.head(MOST_COLUMNS).to_numpy().tolist()]
    notes = [f"The largest {MOST_COLUMNS}; the file has all."] * (len(table) > MOST_COLUMNS)
    notes += ["From a sample of the rows."] * comparison.is_sampled
    grid = data_grid(
        {"defaultColDef": {"minWidth": 40}},
        id="differences",
        columnDefs=_columns(sides),
        rowData=lines,
    )
    return [grid, *[hint(" ".join(notes))] * bool(notes)]


def table(selected: Selected) -> pd.DataFrame:
    return _comparison(selected).table()


def _comparison(selected: Selected) -> Comparison:
    if selected.held is not None:
        return Comparison(selected.view.describer, selected.held, selected.rows)
    if selected.mask.all():
        raise InputError("Every row is selected, so there is nothing to compare them with.")
    return Comparison(selected.view.describer, selected.rows, np.flatnonzero(~selected.mask))


def _columns(sides: tuple[str, str]) -> list[dict[str, Any]]:
    figures = [
        {"field": field, "headerName": title, "width": 44, "type": "rightAligned"}
        | {"headerClass": f"side-{field} ag-right-aligned-header", "cellDataType": False}
        | {"valueFormatter": {"function": f"params.data.{field}_text"}}
        | {"tooltipField": f"{field}_text"}
        for field, title in zip("ab", sides, strict=True)
    ]
    name = {"field": "name", "headerName": "Column", "tooltipField": "name", "cellClass": "name"}
    return [
        name | {"flex": 1, "minWidth": 70},
        {"field": "shape", "headerName": "", "width": 48, "sortable": False}
        | {"cellRenderer": "Picture"},
        *figures,
        {"field": "effect", "headerName": "Effect", "headerTooltip": EFFECT, "width": 48}
        | {"type": "rightAligned"},
    ]


def _line(
    comparison: Comparison, column: str, level: Any, effect: float, a: Any, b: Any
) -> dict[str, Any]:
    line = {
        "name": line_title(column, level).replace("_", "_\u200b"),
        "shape": _histograms(comparison.distributions(column, level)),
        "effect": round(effect, 2),
    }
    for field, value in (("a", a), ("b", b)):
        text = readable(value, 3) if pd.isna(level) else f"{value:.0%}"
        line |= {field: None if pd.isna(value) else value, f"{field}_text": text}
    return line


def _histograms(shares: Floats) -> str:
    """The first set's bars stand on a line, and the second's hang from it."""
    heights, width = 12 * shares / max(shares.max(initial=0), 1e-9), 48 / max(shares.shape[1], 1)
    paths = "".join(
        f'<path fill="{colour}" d="M0 13'
        + "".join(f"v{sign * h:.1f}h{width - 0.5:.1f}V13h.5" for h in bars)
        + '"/>'
        for colour, sign, bars in zip(COLOURS, (-1, 1), heights, strict=True)
    )
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 48 26">{paths}</svg>'
    return f"data:image/svg+xml,{quote(picture)}"
