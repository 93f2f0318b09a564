"""Choosing a file: drop one in, or pick one that the server already has."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, dcc, html

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import Options, grouped, to_be_filled
from sta_explorer.service.inputs.uploads import MAP_SUFFIX
from sta_explorer.tables.limits import MAX_FILE_BYTES, MAX_FILES_AT_ONCE


def drop_zone(name: str, invitation: str, detail: str = "", *, several: bool = False) -> html.Div:
    """`assets/data/uploads.js` streams a dropped file, and names it in store `name`."""
    marks: dict[str, Any] = {
        "data-store": name,
        "data-limit": MAX_FILE_BYTES,
        "data-most-files": MAX_FILES_AT_ONCE if several else 1,
    }
    return html.Div(
        [
            dcc.Store(id=name),
            html.Button([html.B(invitation), html.Span(detail, className="hint")], **marks),
            html.Div(role="status", className="upload-status"),
        ],
        className="drop-zone",
        id=f"{name}-zone",
    )


def source_picker(element: str, label: str) -> Any:
    return dmc.Select(
        id=element,
        label=label,
        placeholder="Choose…",
        nothingFoundMessage="Nothing found",
        searchable=True,
        allowDeselect=False,
        limit=200,
        **to_be_filled(),
    )


def file_options(*, maps: bool, also: str = "") -> Options:
    """The person's uploads and the data folder's files: their tables, or their saved maps.

    `also` is the upload on show, which a picker would clear if it were not listed.
    """
    datasets = current_runs().datasets
    shown = [datasets.uploads.find(also)[0]] if also else []
    held = [h for h in datasets.uploads.listed_for(current_person()) if h.upload.is_map == maps]
    titles = {u.id: u.file_name for u in shown} | {h.upload.id: h.title for h in held}
    files = [name for name in datasets.files() if name.lower().endswith(MAP_SUFFIX) == maps]
    return grouped({"Your files": titles, "The data folder": {name: name for name in files}})


# Dash runs a callback for a page that has just opened only if it has an output there.
browser_callback(
    "data/uploads", "enableDropZones", Output("preparing", "data-ready"), Input("preparing", "id")
)
