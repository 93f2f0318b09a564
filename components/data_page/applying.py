"""The tab that places a new table's rows on a trained map."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import ALL, Input, Output, State, callback, dcc, html

from sta_explorer.components.data_page import applied_map
from sta_explorer.components.data_page.sources import (
    drop_zone,
    file_options,
    source_picker,
)
from sta_explorer.components.data_page.table_source import (
    OPTIONS,
    TableSource,
    reading_notes,
    reading_of,
)
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.tables import data_grid, frame_props
from sta_explorer.components.shared.widgets import (
    Options,
    busy,
    download_button,
    grouped,
    hint,
    problem,
    while_busy,
)
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.uploads import is_upload
from sta_explorer.service.results.saved_map import SavedMap
from sta_explorer.tables.cells import counted
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, Table

ROWS_LISTED = 500
SOURCE = TableSource("apply-", picker="apply-table", dropped="dropped-rows", spinner="opening-rows")
SOURCE.register()
WELCOME = [
    html.H2("Place new rows on a trained map"),
    html.P(
        "Choose a map and a table. Columns are matched by name, each row gets its unit and "
        "prediction, and rows unlike anything in training are flagged. Columns that have shifted "
        "are named, and a table with labels is scored."
    ),
]


def layout(query: Mapping[str, str]) -> html.Div:
    sources = [
        drop_zone("dropped-map", "Drop a .sta file"),
        source_picker("apply-map", "Or choose a map"),
        *SOURCE.layout(None, "Or choose a table", "Drop the new rows"),
    ]
    applied = html.Div(WELCOME, id="applied", className="stack")
    return html.Div(
        [
            dcc.Store(id="linked-map", data=query.get("map")),
            dcc.Store(id="applied-to"),
            html.Div(sources, className="panel stack"),
            html.Div([applied, busy("opening-rows"), busy("placing")], className="panel"),
        ],
        id="applying",
    )


@callback(
    Output("apply-map", "data"),
    Output("apply-map", "value"),
    Input("dropped-map", "data"),
    State("linked-map", "data"),
)
def list_maps(dropped: str | None, linked: str | None) -> tuple[Options, str | None]:
    runs, person, name = current_runs(), current_person(), dropped or linked
    finished = [(c, r) for c, r in runs.history.runs(person) if r.status == "done"]
    names = runs.history.names(finished)
    titles = {record.id: claim.name or str(names[record.id]) for claim, record in finished}
    options = grouped({"Your runs": titles}) + file_options(maps=True, also=dropped or "")
    # A picker would clear a value that it does not list.
    if name and not any(item["value"] == name for group in options for item in group["items"]):
        options += grouped({"Shared with you": {name: "From the link"}})
    return options, name


@callback(
    Output("applied", "children"),
    Output("applied-to", "data"),
    Input("apply-map", "value"),
    *SOURCE.inputs(),
    prevent_initial_call=True,
    running=while_busy("placing"),
)
def apply_map(source: str | None, opened: dict[str, Any] | None, *form: Any) -> tuple[Any, Any]:
    runs, data, notes = current_runs(), None, []
    try:
        table, source = None, source and runs.datasets.locate(source)
        saved = runs.saved_map(source) if source else None
        if opened:
            reading = reading_of(opened, dict(zip(OPTIONS, form, strict=True)))
            data = _read_for(saved, opened["data"], reading)
            table = runs.datasets.table(data)
            notes = [reading_notes(table.notes)] if table.notes else []
            _add_to_files(data)
        if not (source and saved):
            return [*WELCOME, *notes], None
        if is_upload(source):
            _add_to_files(source)
        heading, *rest = _apply(saved, table)
    except InputError as error:
        return [problem(str(error)), *notes], None
    return [heading, *notes, *rest], {"map": source, "table": data}


def _read_for(saved: SavedMap | None, upload: str, reading: Reading) -> str:
    """The upload's name under the reading that suits the map."""
    datasets = current_runs().datasets

    def named(each: Reading) -> str:
        return datasets.relayout(upload, Layout(reading=each))

    if saved:
        _, reading = saved.laid_out(lambda each: datasets.table(named(each)), reading)
    return named(reading)


def _add_to_files(data: str) -> None:
    """A file that is listed already keeps the roles that it was given on the other tab."""
    uploads, person = current_runs().datasets.uploads, current_person()
    if not any(data.startswith(listed.upload.id) for listed in uploads.listed_for(person)):
        uploads.add_to_list(person, data)


def _apply(saved: SavedMap, table: Table | None) -> list[Any]:
    label = saved.settings["label"]
    about = f"{saved.title}, κ = {saved.settings['kappa']:g}" + (f", by {label}" if label else "")
    if table is None:
        needs = ", ".join(saved.pipeline.columns[:30])
        more = len(saved.pipeline.columns) > 30
        return [
            html.H2(about),
            html.P(f"Choose a table with the columns {needs}{'…' if more else '.'}"),
        ]
    found = saved.examine(table)
    rows, (drift, *shifts) = found.rows, found.drift_lines
    flagged = int(rows["unfamiliar"].sum())
    verdict = (
        f"{counted(flagged, 'row')} unlike anything in training, listed first and drawn as crosses."
        if flagged
        else "No single row is unlike those in training."
    )
    if table.matrix and saved.matrix not in (None, table.matrix):
        verdict += f" The map was made on {saved.matrix}, and these features are {table.matrix}."
    buttons = [
        download_button(text, {"applied": kind})
        for text, kind in (("CSV", "csv"), ("Excel", "xlsx"))
    ]
    heading = html.H2(
        [about, " ", html.Span(f"{counted(len(rows), 'row')} placed", className="tag")]
    )
    flagged_first = rows.sort_values("unfamiliar", ascending=False, kind="stable")
    return [
        html.Div([heading, *buttons], className="offer"),
        html.Div(
            [
                html.P(found.score_sentence),
                html.P(drift, className="shifted" * bool(shifts)),
                html.Ul([html.Li(line) for line in shifts]),
            ],
            className="new-rows",
        ),
        hint(" ".join([verdict, *saved.pipeline.remarks(rows)])),
        html.Div(
            [applied_map.layout(saved, rows), _listing(saved, flagged_first)], className="fill"
        ),
    ]


def _listing(saved: SavedMap, rows: pd.DataFrame) -> html.Div:
    sureness = "residual" if saved.pipeline.number_column else "confidence"
    wanted = ["predicted", sureness, "unfamiliar_because", "map_row", "map_column"]
    leading = [name for name in wanted if name in rows]
    shown = rows.head(ROWS_LISTED)
    findings = shown[leading].round({"confidence": 3})
    findings = findings.loc[:, (findings.notna() & findings.ne("")).any()]
    shown = pd.concat([findings, shown.drop(columns=leading)], axis=1)
    shown.insert(0, "row", shown.index + 1, allow_duplicates=True)
    more = [hint(f"The first {ROWS_LISTED} rows; the files hold them all.")] * (
        len(rows) > ROWS_LISTED
    )
    return html.Div([data_grid(id="applied-rows", **frame_props(shown)), *more], className="stack")


browser_callback(
    "shared/downloads",
    "exportApplied",
    Input({"applied": ALL}, "n_clicks"),
    State("applied-to", "data"),
    prevent_initial_call=True,
)
