"""The pieces of the preparing tab."""

import json
from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from sta_core.model.scaling import TRANSFORMS
from sta_explorer.components.data_page.table_source import as_shown
from sta_explorer.components.shared.tables import data_grid
from sta_explorer.components.shared.widgets import aria, class_bars, hint
from sta_explorer.tables.cells import counted
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Answer, Kind, Role

WELCOME = [
    html.H2("Bring the table that you have"),
    html.P(
        "There is no need to tidy it. Each column gets a role, missing values are filled and "
        "categories are encoded. You will see every guess here, and can change it."
    ),
]


def column_grid() -> list[Component]:
    find = dmc.TextInput(id="find-columns", placeholder="Find columns", size="xs", **aria("Find"))
    role = dmc.Select(
        id="ticked-role",
        data=list(Role),
        value=None,
        placeholder="Role of ticked columns",
        disabled=True,
        size="xs",
        **aria("Role of the ticked columns"),
    )
    transform = dmc.Select(
        id="ticked-transform",
        data=list(TRANSFORMS),
        value=None,
        placeholder="Transform all numbers",
        size="xs",
        **aria("Transform of the ticked columns, or of all"),
    )
    grid = data_grid(
        id="columns",
        columnDefs=column_headings(shows_na=False),
        rowData=[],
        getRowId="params.data.name",
        options={
            "suppressClickEdit": True,
            "stopEditingWhenCellsLoseFocus": True,
            "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
            "selectionColumnDef": {"pinned": "left", "width": 38},
        },
    )
    return [
        html.Div([find, role, transform], className="column-tools once-read"),
        html.Div(grid, className="fill once-read"),
    ]


def column_headings(*, shows_na: bool) -> list[dict[str, Any]]:
    def choice(values: Sequence[str], **more: Any) -> dict[str, Any]:
        editor = {"cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": values}}
        return {"editable": True, "cellRenderer": "Choice", "width": 92, **editor, **more}

    def text(field: str, title: str, **more: Any) -> dict[str, Any]:
        return {"field": field, "headerName": title, "tooltipField": field, **more}

    wrapped = {"wrapText": True, "autoHeight": True}
    has_na = {"function": "params.data.na != null"}
    is_number = {"function": "params.data.transform != null"}
    return [
        text(
            "name", "Column", width=126, pinned="left", filter=True, suppressHeaderFilterButton=True
        ),
        {"field": "role", **choice(list(Role))},
        {"field": "type", **choice(list(Kind))},
        {"field": "transform", **choice(TRANSFORMS, editable=is_number)},
        {"field": "missing", "width": 68, "type": "rightAligned"},
        text("reason", "Why", flex=3, minWidth=170, cellClass="wrapped", **wrapped),
        text("examples", "Examples", flex=2, minWidth=100, cellClass="wrapped examples", **wrapped),
        {
            "field": "na",
            "headerName": "NA or code is",
            **choice(["missing", "a value"], editable=has_na, width=125),
            "hide": not shows_na,
        },
    ]


def summary(dataset: Dataset, notes: Sequence[str]) -> list[Component]:
    features = dataset.features(dataset.default_label)
    size = f"{counted(len(dataset.table), 'row')} · {counted(len(features), 'feature')}"
    advice = "Click a role or a type to change it." if features else "Make a column a feature."
    return [
        html.H2([dataset.title, " ", html.Span(size, className="tag")]),
        *(
            html.Div([html.P(asked.text), *map(_button, asked.answers)], className="table-question")
            for asked in dataset.questions[:1]
        ),
        html.Ul(
            [_note(note, dataset.undos.get(note)) for note in (*notes, advice)],
            className="notes",
            tabIndex=0,
        ),
    ]


def _note(text: str, undo: Answer | None) -> html.Li:
    return html.Li(html.P([text, _button(undo) if undo else None], className="hint"))


def _button(answer: Answer) -> html.Button:
    """`assets/data/preparing.js` adds its choices and its reading to those on the screen."""
    form = {name: as_shown(value) for name, value in answer.reading.items()}
    marks: dict[str, Any] = {
        "data-choices": json.dumps(answer.choices),
        "data-form": json.dumps(form),
    }
    return html.Button(answer.caption, className="text-button", **marks)


def class_counts(dataset: Dataset) -> list[Component]:
    label = dataset.default_label
    if label is None:
        return [hint("With no label, κ stays at 0 and only the features shape the map.")]
    classes = dataset.classes(label)
    unlabelled = int((classes.codes < 0).sum())
    remarks = [dataset.label(label).note]
    if unlabelled:
        remarks.append(f"{counted(unlabelled, 'row')} without a label will still be mapped.")
    return [html.H2(label), class_bars(classes.counts()), hint(" ".join(remarks))]
