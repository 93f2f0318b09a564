"""Choosing a table and saying how to read it, alike on both tabs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, get_origin

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.data_page.choices import as_typed
from sta_explorer.components.data_page.sources import drop_zone, file_options, source_picker
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import as_items, hint, while_busy
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, sheet_names

OPTIONS = tuple(Reading.model_fields)
# The file gives the choices of these, so they stand in sight, and only when it has some.
FROM_THE_FILE = ("sheet", "matrix", "metadata")


@dataclass(frozen=True)
class TableSource:
    """The server fills these controls only when a file opens, so no reply can undo an edit."""

    prefix: str
    picker: str
    dropped: str
    spinner: str

    @property
    def opened(self) -> str:
        """A store: the file's data name, and the form and the choices that it opened with."""
        return f"{self.prefix}opened"

    def inputs(self) -> list[Input]:
        return [Input(self.opened, "data"), *(Input(self.prefix + n, "value") for n in OPTIONS)]

    def layout(self, data: str | None, label: str, *invitation: str) -> list[Component]:
        controls = {name: _control(self.prefix + name, name) for name in OPTIONS}
        in_sight = [controls.pop(name) for name in FROM_THE_FILE]
        metadata = drop_zone(f"{self.prefix}dropped-metadata", "Add a sample sheet or metadata")
        folded = html.Div([*controls.values(), metadata], className="advanced")
        options = [*in_sight, html.Details([html.Summary("Reading options"), folded])]
        return [
            dcc.Store(id=self.opened, data=data and {"data": data}),
            drop_zone(self.dropped, *invitation, several=True),
            source_picker(self.picker, label),
            html.Div(options, id=f"{self.prefix}options", hidden=True),
        ]

    def register(self) -> None:
        prefix = self.prefix
        callback(
            output={
                "listed": Output(self.picker, "data"),
                "picked": Output(self.picker, "value"),
                "opened": Output(self.opened, "data"),
                "hidden": Output(f"{prefix}options", "hidden"),
                "describes": Output(f"{prefix}dropped-metadata-zone", "data-describes"),
                "form": {name: Output(prefix + name, "value") for name in OPTIONS},
                "offered": {name: Output(prefix + name, "data") for name in FROM_THE_FILE},
                "displays": {name: Output(prefix + name, "display") for name in FROM_THE_FILE},
            },
            inputs={
                "picked": Input(self.picker, "value"),
                "dropped": Input(self.dropped, "data"),
                "described": Input(f"{prefix}dropped-metadata", "data"),
                "opened": State(self.opened, "data"),
                "form": {name: State(prefix + name, "value") for name in OPTIONS},
            },
            running=while_busy(self.spinner),
        )(self._open)
        callback(
            Output(self.picker, "data", allow_duplicate=True),
            Input("data-tabs", "value"),  # The other tab may have added a file.
            State(self.opened, "data"),
            prevent_initial_call="initial_duplicate",
        )(lambda _tab, opened: file_options(maps=False, also=opened["data"] if opened else ""))

    def _open(
        self,
        picked: str | None,
        dropped: str,
        described: str,
        opened: dict[str, Any] | None,
        form: dict[str, Any],
    ) -> dict[str, Any]:
        datasets, changed = current_runs().datasets, ctx.triggered_prop_ids.values()
        current = opened["data"] if opened else ""
        if self.dropped in changed:
            return _opening(dropped)
        if opened and f"{self.prefix}dropped-metadata" in changed:
            metadata = datasets.uploads.find(described)[1].reading.metadata
            reading = reading_of(opened, form).model_copy(update={"metadata": metadata})
            return _opening(datasets.relayout(described, Layout(reading=reading)), is_same=True)
        if picked and not current.startswith(picked):
            return _opening(datasets.as_listed(current_person(), picked))
        if opened and "form" not in opened:
            return _opening(current)
        raise PreventUpdate


def reading_of(opened: Mapping[str, Any], form: Mapping[str, Any]) -> Reading:
    """The reading that the file opened with, and whatever the form now says otherwise."""
    reading = current_runs().datasets.uploads.find(opened["data"])[1].reading
    changes = {name: value for name, value in form.items() if value != opened["form"][name]}
    if "metadata" in changes:
        changes["metadata"] = None  # It is a path, which only an upload may set.
    return Layout.parse(reading.model_dump() | changes, {}).reading


def reading_notes(notes: Sequence[str]) -> html.Ul:
    return html.Ul([html.Li(hint(note)) for note in notes], className="notes", tabIndex=0)


def _opening(data: str, *, is_same: bool = False) -> dict[str, Any]:
    datasets = current_runs().datasets
    upload, layout = datasets.uploads.find(data)
    form = {name: as_shown(value) for name, value in layout.reading}
    sheets: Sequence[str] = ()
    matrices: Sequence[str] = ()
    with suppress(InputError):  # Whoever needs the table says why it cannot be read.
        if upload.id not in datasets.uploads.lent:
            sheets = sheet_names(datasets.uploads.path(upload))
        table = datasets.table(data)
        sheets, matrices = table.sheets, table.matrices
        form |= {"sheet": table.sheet if len(sheets) > 1 else form["sheet"], "matrix": table.matrix}
    metadata = layout.reading.metadata
    offered = {
        "matrix": {name: name for name in matrices},
        "sheet": {name: name for name in sheets if len(sheets) > 1 or form["sheet"]},
        "metadata": {metadata: PurePath(metadata).name} if metadata else {},
    }
    choices = None if is_same else as_typed(layout.choices)
    return {
        "listed": file_options(maps=False, also=data),
        "picked": upload.id,
        "opened": {"data": data, "form": form, "choices": choices},
        "hidden": False,
        "describes": upload.id,
        "form": form,
        "offered": {name: as_items(titles) for name, titles in offered.items()},
        "displays": {name: "block" if titles else "none" for name, titles in offered.items()},
    }


def _control(element: str, name: str) -> Any:
    field = Reading.model_fields[name]
    label = html.Span(field.title, title=field.description)
    if get_origin(field.annotation) is tuple:
        return dmc.TagsInput(
            id=element, label=label, description=field.description, value=[], size="xs"
        )
    return dmc.Select(
        id=element,
        label=label,
        data=as_items({str(value): title for value, title in Reading.choices(name).items()}),
        value=None,
        placeholder="automatic",
        clearable=name not in ("sheet", "matrix"),
        clearButtonProps={"aria-label": f"Clear {field.title}"},
        allowDeselect=False,
        size="sm" if name in FROM_THE_FILE else "xs",
    )


def as_shown(value: object) -> list[str] | str | None:
    if isinstance(value, tuple | list):
        return list(value)
    return None if value is None else str(value)
