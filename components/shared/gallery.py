"""Small maps side by side, with linked hover and selection. `assets/map/gallery.js` draws them."""

from collections.abc import Sequence
from typing import Any

from dash import Input, Output, dcc, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.layers import groups
from sta_explorer.components.shared.palette import NEUTRAL

Panel = dict[str, Any]


def layout() -> html.Div:
    stores = [dcc.Store(id="gallery-content"), dcc.Store(id="gallery-marks")]
    return html.Div([*stores, html.Div(id="gallery"), html.Div(id="tip")], className="gallery-area")


def panel(title: str, run: str | None, caption: str = "", **more: Any) -> Panel:
    """`run` is a finished run or method; without one, `caption` says why the panel is blank.

    `href` makes the title a link. `classes` gives the panel a legend of its own.
    """
    return {"title": title, "run": run, "caption": caption, **more}


def content(
    panels: Sequence[Panel],
    class_names: Sequence[str],
    columns: int,
    thumbnails: str | None,
    *,
    ordered: bool = False,
) -> dict[str, Any]:
    return {
        "panels": list(panels),
        "classes": groups(class_names, ordered=ordered),
        "neutral": NEUTRAL,
        "columns": columns,
        "thumbnails": thumbnails,
    }


browser_callback(
    "map/gallery",
    "show",
    Output("gallery", "data-panels"),
    Input("gallery-content", "data"),
    Input("gallery-marks", "data"),
)
