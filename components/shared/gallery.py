"""Small maps side by side, with linked hover and selection. `assets/map/gallery.js` draws them."""

from collections.abc import Sequence
from typing import Any

from dash import Input, Output, dcc, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.layers import class_layer
from sta_explorer.components.shared.pictures import thumbnails_address
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.dataset import Dataset

Panel = dict[str, Any]
"""As `assets/map/gallery.js` describes it."""


def layout() -> html.Div:
    stores = [dcc.Store(id="gallery-content"), dcc.Store(id="gallery-marks")]
    return html.Div([*stores, html.Div(id="gallery"), html.Div(id="tip")], className="gallery-area")


def content(panels: Sequence[Panel], columns: int, dataset: Dataset, settings: RunSettings) -> Any:
    run = next(filter(None, (panel.get("run") for panel in panels)), None)
    return {
        "panels": list(panels),
        "points": class_layer(dataset, settings.label),
        "columns": columns,
        "thumbnails": thumbnails_address(settings.data, dataset, run),
    }


browser_callback(
    "map/gallery",
    "show",
    Output("gallery", "data-panels"),
    Input("gallery-content", "data"),
    Input("gallery-marks", "data"),
)
