"""Where a person labels rows. `assets/labelling/bar.js` fills it in, and sends the edits."""

from typing import Any

from dash import Input, Output, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.links import LinkedRun


def layout(linked: LinkedRun) -> html.Details:
    parts = [html.Summary("Label rows"), html.Div(id="label-bar")]
    facts: dict[str, Any] = {"data-has-label": str(linked.label is not None).lower()}
    return html.Details(parts, id="labelling", hidden=linked.dataset is None, **facts)


browser_callback(
    "labelling/bar", "follow", Output("labelling", "data-ready"), Input("selection", "data")
)
