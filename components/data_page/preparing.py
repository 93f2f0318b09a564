"""The tab that shows how a file was read and what each column is for, and lets a person edit it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update

from sta_explorer.components.data_page import edits, parts
from sta_explorer.components.data_page.sources import drop_zone, file_options, source_picker
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import (
    busy,
    hint,
    problem,
    term,
    to_be_filled,
    while_busy,
)
from sta_explorer.data import limits
from sta_explorer.data.dataset import Dataset, Kind
from sta_explorer.data.errors import InputError
from sta_explorer.service.inputs.preview import preview_columns
from sta_explorer.service.inputs.uploads import is_upload

FORMATS = "CSV, TSV, Excel, ODS, Parquet, NumPy, ARFF, Orange, vectors, or a zip of pictures."
LIMITS = (
    f"Up to {limits.MAX_FILE_BYTES / 1e6:,.0f} MB, {limits.MAX_ROWS:,} rows, "
    f"{limits.MAX_COLUMNS:,} columns and {limits.MAX_CELLS // 10**6} million cells."
)

# What `edit_table` shows, as (element, property).
SHOWN = (
    *(("table", "data"), ("table-picker", "data"), ("table-picker", "value")),
    *(("table-problem", "children"), ("table-summary", "children"), ("preparing", "className")),
    *(("sheet", "data"), ("sheet", "display"), ("columns", "rowData"), ("classes", "children")),
    *(("labels", "data"), ("labels", "value"), ("group", "data"), ("group", "value")),
    *(("bands", "value"), ("bands", "display"), ("map-it", "href"), ("columns", "columnDefs")),
    *((option, "value") for option in edits.READING_OPTIONS),
)


def layout(query: Mapping[str, str]) -> html.Div:
    linked = current_runs().datasets.locate(query.get("data", ""))
    source = [
        drop_zone("dropped-table", "Drop a table here, or choose a file", FORMATS),
        source_picker("table-picker", "Or open one"),
        html.Div(parts.reading_options(), className="once-chosen"),
        hint(LIMITS),
    ]
    columns = [
        html.Div(id="table-problem"),
        html.Div(parts.WELCOME, id="table-summary"),
        html.Div(parts.column_grid(), className="once-read fill"),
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
        dmc.NumberInput(id="bands", label=term("Bands"), placeholder="automatic", debounce=500),
        html.Div(id="classes", tabIndex=0),
        dmc.Select(
            id="group",
            label=term("Hold out by"),
            placeholder="Single rows",
            searchable=True,
            clearable=True,
            limit=100,
            **to_be_filled(),
        ),
        html.A("Map it", id="map-it", className="main-button"),
    ]
    return html.Div(
        [
            dcc.Store(id="table", data=linked if is_upload(linked) else None),
            html.Div(source, className="panel stack"),
            html.Div([*columns, busy("reading")], className="panel stack"),
            html.Div(labels, className="panel stack once-read"),
        ],
        id="preparing",
        className="empty",
    )


@callback(
    [Output(*shown) for shown in SHOWN],
    inputs={
        "form": {
            **{name: Input(name, "value") for name in (*edits.READING_OPTIONS, *edits.LABELLING)},
            "columns": Input("columns", "cellValueChanged"),
            "table-picker": Input("table-picker", "value"),
            "dropped-table": Input("dropped-table", "data"),
            "dropped-metadata": Input("dropped-metadata", "data"),
        },
        "data": State("table", "data"),
    },
    running=while_busy("reading"),
)
def edit_table(form: dict[str, Any], data: str | None) -> list[Any]:
    try:
        before = data
        for control in ctx.triggered_prop_ids.values():
            data = edits.edited(data, control, form[control])
        # Pickers echo the values that this callback gives them.
        if ctx.triggered_id and data == before:
            return [no_update] * len(SHOWN)
        complaint = None
    except InputError as error:
        complaint = problem(str(error))
    shown: dict[tuple[str, str], Any] = {("table-problem", "children"): complaint}
    if data is not None:
        shown |= _describe(data)
    shown["table-picker", "data"] = file_options(maps=False)
    return [shown.get(target, no_update) for target in SHOWN]


def _describe(data: str) -> dict[tuple[str, str], Any]:
    datasets = current_runs().datasets
    shown: dict[tuple[str, str], Any] = {("preparing", "className"): "empty"}
    try:
        upload, chosen = datasets.uploads.find(data)
        shown |= {
            ("table", "data"): data,
            ("table-picker", "value"): upload.id,
            ("preparing", "className"): "chosen",
            ("sheet", "display"): "none",
            **{(name, "value"): value for name, value in edits.as_form(chosen.reading).items()},
        }
        dataset, table = datasets.dataset(data), datasets.table(data)
        previews = preview_columns(dataset, dataset.default_label)
    except InputError as error:
        advice = "Try the reading options, or another file."
        return shown | {
            ("table-problem", "children"): problem(str(error)),
            ("table-summary", "children"): hint(advice),
        }
    datasets.uploads.hold(current_person(), data)
    return shown | {
        ("preparing", "className"): "chosen read",
        ("table-summary", "children"): parts.summary(dataset, table.notes),
        ("sheet", "data"): list(table.sheets),
        ("sheet", "value"): table.sheet,
        ("sheet", "display"): "block" if len(table.sheets) > 1 else "none",
        ("columns", "rowData"): [asdict(preview) for preview in previews],
        ("columns", "columnDefs"): parts.column_headings(shows_na=any(p.na for p in previews)),
        ("map-it", "href"): f"./?{urlencode({'data': data})}",
        **_labelling(dataset, chosen.choices.bands),
    }


def _labelling(dataset: Dataset, bands: Mapping[str, Any]) -> dict[tuple[str, str], Any]:
    names, label = list(dataset.table.columns), dataset.default_label
    is_number = label is not None and dataset.column(label).kind is Kind.number
    count = bands.get(label or "")
    return {
        ("labels", "data"): names,
        ("labels", "value"): [offered.column for offered in dataset.labels],
        ("bands", "display"): "block" if is_number else "none",
        ("bands", "value"): count if isinstance(count, int) else "",
        ("classes", "children"): parts.class_counts(dataset),
        ("group", "data"): names,
        ("group", "value"): dataset.group,
    }


browser_callback("shared/uploads", "showTable", Input("table", "data"))
