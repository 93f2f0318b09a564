"""The tab that places a new table's rows on a trained map."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from sta_core.surfaces import u_matrix
from sta_explorer.components.data_page.sources import (
    drop_zone,
    file_options,
    source_picker,
)
from sta_explorer.components.shared import figures
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.palette import NEUTRAL, class_colour
from sta_explorer.components.shared.pictures import plane_address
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
from sta_explorer.data.cells import counted, shortened
from sta_explorer.data.errors import InputError
from sta_explorer.service.inputs.uploads import is_upload
from sta_explorer.service.results.geometry import drawn_places, extent
from sta_explorer.service.results.saved_map import SavedMap

ROWS_LISTED, ROWS_DRAWN = 500, 3_000
PART_OF = {
    "apply-map.value": "map",
    "dropped-map.data": "map",
    "apply-table.value": "table",
    "dropped-rows.data": "table",
}
WELCOME = [
    html.H2("Place new rows on a trained map"),
    html.P(
        "Choose a map and a table. Columns are matched by name, each row gets its unit and "
        "prediction, and rows unlike anything in training are flagged."
    ),
]


def layout(query: Mapping[str, str]) -> html.Div:
    sources = [
        source_picker("apply-map", "Map"),
        drop_zone("dropped-map", "Or drop a .sta file"),
        source_picker("apply-table", "Table"),
        drop_zone("dropped-rows", "Or drop a table"),
    ]
    applied = [html.Div(WELCOME, id="applied", className="stack"), busy("placing")]
    return html.Div(
        [
            dcc.Store(id="applied-to", data={"map": query.get("map")}),
            html.Div(sources, className="panel stack"),
            html.Div(applied, className="panel"),
        ],
        id="applying",
    )


@callback(
    Output("applied", "children"),
    Output("applied-to", "data"),
    Output("apply-map", "data"),
    Output("apply-map", "value"),
    Output("apply-table", "data"),
    Output("apply-table", "value"),
    Input("apply-map", "value"),
    Input("dropped-map", "data"),
    Input("apply-table", "value"),
    Input("dropped-rows", "data"),
    Input("data-tabs", "value"),  # The other tab may have added a file, or changed its reading.
    State("applied-to", "data"),
    running=while_busy("placing"),
)
def apply_map(*values: Any) -> tuple[Any, ...]:
    runs, person, before = current_runs(), current_person(), values[-1]
    picked = {part: _listed_as(name) for part, name in before.items()}
    picked |= {PART_OF[t["prop_id"]]: t["value"] for t in ctx.triggered if t["prop_id"] in PART_OF}
    chosen = before
    try:
        chosen = {
            part: runs.datasets.as_held(person, name) for part, name in picked.items() if name
        }
        is_drawn = ctx.triggered_id is not None and chosen == before
        content = no_update if is_drawn else _apply(chosen.get("map"), chosen.get("table"))
    except InputError as error:
        content = [problem(str(error))]
    source, table = (_listed_as(chosen.get(part)) for part in ("map", "table"))
    return (
        *(content, chosen),
        *_listing_also(source, _map_options()),
        *_listing_also(table, file_options(maps=False)),
    )


def _listing_also(name: str | None, options: Options) -> tuple[Options, str | None]:
    """A picker's options and value. It would clear a value that it does not list, and call back."""
    is_listed = any(item["value"] == name for group in options for item in group["items"])
    linked = {name: "From the link"} if name and not is_listed else {}
    return options + grouped({"Shared with you": linked}), name


def _apply(source: str | None, data: str | None) -> list[Any]:
    runs, person = current_runs(), current_person()
    saved = runs.saved_map(source) if source else None
    table = runs.datasets.table(data) if data else None
    for name in (source, data):
        if name and is_upload(name):
            runs.datasets.uploads.hold(person, name)
    if saved is None:
        return WELCOME
    label = saved.settings["label"]
    about = f"{saved.title}, κ = {saved.settings['kappa']:g}" + (f", by {label}" if label else "")
    if table is None:
        needs = ", ".join(saved.pipeline.preprocessor.features[:30])
        more = len(saved.pipeline.preprocessor.features) > 30
        return [
            html.H2(about),
            html.P(f"Choose a table with the columns {needs}{'…' if more else '.'}"),
        ]
    rows = saved.apply(table)
    flagged = int(rows["unfamiliar"].sum())
    verdict = (
        f"{counted(flagged, 'row')} unlike anything in training, listed first and drawn as crosses."
        if flagged
        else "Every row resembles the training rows."
    )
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
        hint(verdict),
        html.Div(
            [_map(saved, flagged_first.head(ROWS_DRAWN)), _listing(flagged_first)], className="fill"
        ),
    ]


def _listing(rows: pd.DataFrame) -> html.Div:
    leading = ["predicted", "confidence", "unfamiliar_because", "map_row", "map_column"]
    shown = rows.head(ROWS_LISTED)
    findings = shown[leading].round(3)
    findings = findings.loc[:, (findings.notna() & findings.ne("")).any()]
    shown = pd.concat([findings, shown.drop(columns=leading)], axis=1)
    shown.insert(0, "row", shown.index + 1, allow_duplicates=True)
    more = [hint(f"The first {ROWS_LISTED} rows; the files hold them all.")] * (
        len(rows) > ROWS_LISTED
    )
    return html.Div([data_grid(id="applied-rows", **frame_props(shown)), *more], className="stack")


def _map(saved: SavedMap, rows: pd.DataFrame) -> Component:
    grid = saved.map.grid
    (left, top), (right, bottom) = extent(grid).tolist()
    shading = {
        "source": plane_address(grid, u_matrix(saved.map.prototypes, grid), "grey"),
        **{"xref": "x", "x": left, "sizex": right - left, "sizing": "stretch"},
        **{"yref": "y", "y": top, "sizey": bottom - top, "layer": "below", "opacity": 0.7},
    }
    places = drawn_places(grid, (rows["map_row"] * grid.columns + rows["map_column"]).to_numpy())
    traces = []
    for code, name in enumerate(saved.pipeline.class_names or [""]):
        chosen = (rows["predicted"] == name).to_numpy() if name else slice(None)
        traces.append(
            {
                "mode": "markers",
                "name": figures.plain(shortened(name, 24)),
                "x": places[chosen, 0].tolist(),
                "y": places[chosen, 1].tolist(),
                "text": [f"Row {row + 1} {figures.plain(name)}" for row in rows.index[chosen]],
                "hoverinfo": "text",
                "marker": {
                    "color": class_colour(code) if name else NEUTRAL,
                    "size": 9 if len(rows) < 500 else 5,
                    "symbol": ["x" if odd else "circle" for odd in rows["unfamiliar"][chosen]],
                },
            }
        )
    axis = {"visible": False, "constrain": "domain"}
    return figures.graph(
        figures.figure(
            traces,
            xaxis=axis | {"range": [left, right]},
            yaxis=axis | {"range": [bottom, top], "scaleanchor": "x"},
            showlegend=1 < len(traces) <= 20,
            images=[shading],
            legend={"orientation": "h", "y": 0, "yanchor": "top"},
        )
    )


def _map_options() -> Options:
    history = current_runs().history.runs(current_person())
    names = current_runs().history.names(history)
    finished = {r.id: claim.name or str(names[r.id]) for claim, r in history if r.status == "done"}
    return grouped({"Your runs": finished}) + file_options(maps=True)


def _listed_as(name: str | None) -> str | None:
    """A picker lists an upload once, whatever its layout."""
    return "-".join(name.split("-")[:2]) if name and is_upload(name) else name


browser_callback(
    "shared/downloads",
    "exportApplied",
    Input({"applied": ALL}, "n_clicks"),
    State("applied-to", "data"),
    prevent_initial_call=True,
)
