"""New rows on a trained map. `assets/map/applied.js` draws them."""

import numpy as np
import pandas as pd
from dash import Input, Output, dcc, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.layers import RELIEF, groups
from sta_explorer.components.shared.palette import NEUTRAL
from sta_explorer.service.results.geometry import cells_arrays, cells_header
from sta_explorer.service.results.saved_map import SavedMap
from sta_explorer.service.training.frames import as_text, pack
from sta_explorer.service.training.training_data import drawn_rows


def layout(saved: SavedMap, placed: pd.DataFrame) -> html.Div:
    grid, names, order = saved.map.grid, saved.pipeline.class_names, drawn_rows(len(placed))
    rows = placed.iloc[order]
    if (numbers := saved.map.band_edges) is not None:
        classes = saved.map.bands(rows["predicted"].to_numpy())
    else:
        classes = pd.Index(names).get_indexer(pd.Index(rows["predicted"])).astype(np.int32)
    message = pack(
        cells_header(grid),
        **cells_arrays(grid),
        rows=order.astype(np.uint32),
        labels=classes.astype(np.int16),
        is_held_out=np.zeros(len(rows), np.uint8),
        is_unfamiliar=rows["unfamiliar"].to_numpy(np.uint8),
        positions=rows[["map_x", "map_y"]].to_numpy(np.float32),
        u_matrix=saved.map.u_matrix().astype(np.float32),
    )
    points = {
        "source": "labels",
        "groups": groups(names, ordered=numbers is not None),
        "missing": {"name": "", "colour": NEUTRAL},
    }
    look = {"points": points, "units": {"source": "u_matrix", **RELIEF}}
    return html.Div(
        [
            dcc.Store(id="applied-picture", data={"message": as_text(message), "look": look}),
            html.Div(id="applied-map", className="fill canvas-frame"),
            html.Div(id="applied-legend", className="gallery-legend"),
            html.Div(id="tip"),
        ],
        className="stack",
    )


browser_callback(
    "map/applied", "show", Output("applied-map", "data-rows"), Input("applied-picture", "data")
)
