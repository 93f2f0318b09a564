"""New rows on a trained map. `assets/map/applied.js` draws them."""

import numpy as np
import pandas as pd
from dash import Input, Output, dcc, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.layers import RELIEF, groups
from sta_explorer.components.shared.palette import NEUTRAL
from sta_explorer.service.results.saved_map import SavedMap
from sta_explorer.service.training.frames import as_text, ground_message
from sta_explorer.service.training.training_data import drawn_rows


def layout(saved: SavedMap, placed: pd.DataFrame) -> html.Div:
    grid, names, order = saved.map.grid, saved.pipeline.class_names, drawn_rows(len(placed))
    rows, predicted, numbers = placed.iloc[order], placed["predicted"], {}
    if saved.map.band_edges is not None:
        classes = saved.map.bands(predicted.to_numpy())
        numbers["predicted_numbers"] = rows["predicted"].to_numpy(np.float32)
    else:
        classes = pd.Index(names).get_indexer(pd.Index(predicted)).astype(np.int32)
    message = ground_message(
        grid,
        classes,
        np.zeros(len(rows), bool),
        None,
        None,
        **numbers,
        is_unfamiliar=rows["unfamiliar"].to_numpy(np.uint8),
        positions=rows[["map_x", "map_y"]].to_numpy(np.float32),
        u_matrix=saved.map.u_matrix().astype(np.float32),
    )
    points = {
        "source": "labels",
        "groups": groups(names, ordered=bool(numbers)),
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
