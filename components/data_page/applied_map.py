"""New rows on a trained map. `assets/map/applied.js` draws them."""

import numpy as np
import pandas as pd
from dash import Input, Output, dcc, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.layers import RELIEF, groups
from sta_explorer.components.shared.palette import NEUTRAL
from sta_explorer.components.shared.widgets import hint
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
    landmarks = _landmarks(saved)
    units = {"source": None} if landmarks else {"source": "u_matrix", **RELIEF}
    look = {"points": points, "units": units}
    picture = {"message": as_text(message), "landmarks": landmarks, "look": look}
    key = "Dots are the new rows, by prediction." + " Tints are the map's own." * bool(landmarks)
    return html.Div(
        [
            dcc.Store(id="applied-picture", data=picture),
            html.Div(id="applied-map", className="fill canvas-frame"),
            html.Div(id="applied-legend", className="gallery-legend"),
            hint(key),
            html.Div(id="tip"),
        ],
        className="stack",
    )


def _landmarks(saved: SavedMap) -> str | None:
    if (known := saved.landmarks) is None:
        return None
    count, classes = len(known), known[:, 2].astype(np.int32)
    places = known[drawn_rows(count), :2]
    return as_text(
        ground_message(saved.map.grid, classes, np.zeros(count, bool), None, positions=places)
    )


browser_callback(
    "map/applied", "show", Output("applied-map", "data-rows"), Input("applied-picture", "data")
)
