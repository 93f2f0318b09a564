"""The tab that shows how a file was read and what each column is for, and lets a person edit it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html

from sta_explorer.components.data_page import parts
from sta_explorer.components.data_page.choices import surviving, with_bands_read
from sta_explorer.components.data_page.table_source import OPTIONS, TableSource, reading_of
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.text_model import ModelOffer
from sta_explorer.components.shared.widgets import (
    aria,
    as_items,
    busy,
    hint,
    problem,
    term,
    to_be_filled,
    while_busy,
)
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.preview import dataset_notes, preview_columns
from sta_explorer.service.inputs.uploads import is_upload
from sta_explorer.tables import limits
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.registry import TEXT_WAYS
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind, Role

FORMATS = "CSV, Excel, Parquet, R, FCS, AnnData and more; several of a kind; or a zip of pictures."
LIMITS = (
    f"Up to {limits.MAX_FILE_BYTES / 1e6:,.0f} MB, {limits.MAX_ROWS:,} rows, "
    f"{limits.MAX_COLUMNS:,} columns and {limits.MAX_CELLS // 10**6} million cells."
)

SOURCE = TableSource("", picker="table-picker", dropped="dropped-table", spinner="opening")
SOURCE.register()
MODEL = ModelOffer("text-by")
TEXT_BY = {way: f"by its {way}" for way in TEXT_WAYS}
SHOWN = [
    Output("preparing", "className"),
    *(Output(n, "children") for n in ("table-problem", "table-summary", "classes")),
]


def layout(query: Mapping[str, str]) -> html.Div:
    linked = current_runs().datasets.locate(query.get("data", ""))
    source = SOURCE.layout(
        linked if is_upload(linked) else None,
        "Or open one",
        "Drop a table here, or choose a file",
        FORMATS,
    )
    columns = [
        html.Div(id="table-problem"),
        html.Div(parts.WELCOME, id="table-summary"),
        *parts.column_grid(),
    ]
    labels = [
        dmc.MultiSelect(
            id="labels",
            label=term("Labels"),
            placeholder="Add…",
            searchable=True,
            limit=100,
            **to_be_filled(several=True),
        ),
        dmc.TextInput(
            id="bands",
            label=term("Bands"),
            description="A count, or edges: at 10, 15",
            placeholder="none",
            value="",
        ),
        html.Div(id="classes", tabIndex=0),
        dmc.Select(
            id="group",
            label=term("Hold out by"),
            description="Rows that share its value are held out together",
            searchable=True,
            clearable=True,
            clearButtonProps=aria("Hold out single rows"),
            limit=100,
            **to_be_filled(),
        ),
        dmc.Select(
            id="text-by",
            label=term("Text"),
            data=as_items(TEXT_BY),
            value=query["text"] if query.get("text") in TEXT_BY else TEXT_WAYS[0],
            allowDeselect=False,
            display="none",
        ),
        *MODEL.layout(),
        html.A("Map it", id="map-it", className="main-button"),
    ]
    return html.Div(
        [
            dcc.Store(id="intended"),
            dcc.Store(id="described"),
            html.Div([*source, hint(LIMITS)], className="panel stack"),
            html.Div([*columns, busy("opening"), busy("reading")], className="panel stack"),
            html.Div(labels, className="panel stack once-read"),
        ],
        id="preparing",
    )


@callback(
    Output("described", "data"),
    *SHOWN,
    Input("intended", "data"),
    prevent_initial_call=True,
    running=while_busy("reading"),
)
def describe_table(intended: dict[str, Any]) -> tuple[Any, ...]:
    """`assets/data/preparing.js` sends all that is on the screen, and ignores a stale answer."""
    datasets, opened = current_runs().datasets, intended["opened"]
    answer = {"edit": intended["edit"]}
    try:
        reading = reading_of(opened, dict(zip(OPTIONS, intended["form"], strict=True)))
        unchosen = datasets.relayout(opened["data"], Layout(reading=reading))
        table = datasets.table(unchosen)
        choices = surviving(intended["choices"], table.frame.columns)
        try:
            layout = Layout.parse(reading.model_dump(), with_bands_read(choices))
            data, complaint = datasets.relayout(unchosen, layout), None
            answer |= _controls(dataset := datasets.dataset(data), choices) | {"data": data}
            datasets.uploads.add_to_list(current_person(), data)
        except InputError as error:
            # The refused choice stays on the screen with the others, to be put right.
            complaint = problem(str(error))
            answer |= _controls(dataset := datasets.dataset(unchosen), choices)
    except InputError as error:
        advice = hint("Try the reading options, or another file.")
        return answer, "", problem(str(error)), advice, None
    if complaint:
        return answer, "read", complaint, html.H2(dataset.title), None
    summary = parts.summary(dataset, [*table.notes, *dataset_notes(dataset)])
    return answer, "read", None, summary, parts.class_counts(dataset)


def _controls(dataset: Dataset, choices: Mapping[str, Any]) -> dict[str, Any]:
    """What the controls show: the person's choices, and the guesses for the rest."""
    labels = choices["labels"]
    labels = [label.column for label in dataset.labels] if labels is None else labels
    rows = {p.name: asdict(p) for p in preview_columns(dataset, dataset.default_label)}
    for name, row in rows.items():
        unlabelled = Role.shown if row["role"] == Role.label else row["role"]
        row["role"] = Role.label if name in labels else choices["roles"].get(name, unlabelled)
        row["type"] = choices["kinds"].get(name, row["type"])
        row["transform"] = choices["transforms"].get(name, row["transform"])
    return {
        "rows": list(rows.values()),
        "headings": parts.column_headings(shows_na=any(row["na"] for row in rows.values())),
        "labels": labels,
        "hasText": bool(dataset.text_features(dataset.default_label)),
        "numbers": [name for name in labels if rows.get(name, {}).get("type") == Kind.number],
        "group": dataset.group if choices["group"] is None else choices["group"] or None,
        "heldOut": "Measured groups" if dataset.grouping_in_use else "Single rows",
    }


browser_callback(
    "data/preparing",
    "edit",
    *(Input(name, "value") for name in ("labels", "bands", "group", "text-by")),
    *(Input(f"ticked-{field}", "value") for field in ("role", "transform")),
    Input("map-it", "n_clicks"),
    *SOURCE.inputs(),
    prevent_initial_call=True,
)
browser_callback("data/preparing", "show", Input("described", "data"), prevent_initial_call=True)
browser_callback(
    "data/preparing", "find", Input("find-columns", "value"), prevent_initial_call=True
)
