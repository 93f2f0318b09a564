"""The pickers for what a page is about: a data set and a label."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input

from sta_explorer.components.shared.browser import browser_event
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.links import LinkedRun
from sta_explorer.components.shared.widgets import Options, grouped, term
from sta_explorer.service.inputs.uploads import is_upload
from sta_explorer.tables.bundled.catalog import CATALOG
from sta_explorer.tables.dataset import OWN_LABEL


def data_picker(element: Any, linked: LinkedRun) -> Any:
    return dmc.Select(
        id=element,
        label="Data set",
        data=_data_options(linked.settings.data),
        value=linked.settings.data,
        allowDeselect=False,
        maxDropdownHeight=420,
    )


def label_picker(element: Any, linked: LinkedRun) -> Any:
    offered = linked.dataset.offering(OWN_LABEL).labels if linked.dataset else ()
    labels = [label.name for label in offered]
    numbers = {n.name: n.name for n in linked.dataset.number_labels} if linked.dataset else {}
    return dmc.Select(
        id=element,
        label=term("Label"),
        data=[*labels, *grouped({"Numbers": numbers})],
        value=linked.label,
        placeholder="none",
        disabled=not labels,
        allowDeselect=False,
    )


def pickers(linked: LinkedRun) -> list[Any]:
    """For a page that is built from its link: a choice opens the page again."""
    return [data_picker({"opens": "data"}, linked), label_picker({"opens": "label"}, linked)]


def _data_options(data: str) -> Options:
    """A file is listed once: under the link's layout, or else the person's latest."""
    uploads = current_runs().datasets.uploads
    tables = (h for h in uploads.listed_for(current_person()) if not h.upload.is_map)
    held = {listed.upload.id: (listed.data, listed.title) for listed in tables}
    if is_upload(data):
        upload = uploads.find(data)[0]
        held[upload.id] = data, held.get(upload.id, (None, upload.file_name))[1]
    bundled = {name: entry.title for name, entry in CATALOG.items()}
    return grouped({"Your files": dict(held.values()), "Examples": bundled})


browser_event("shell/navigation", "reopen", Input({"opens": ALL}, "value"))
