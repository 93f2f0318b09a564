"""The selected rows: their classes and their rule, what can be done with them, and three tables."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.selection import differences, rows, ruling
from sta_explorer.components.selection.selected import STATES, Selected, rows_in
from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.context import current_runs, pressed
from sta_explorer.components.shared.widgets import as_items, class_bars, hint, icon_button
from sta_explorer.service.results.comparison import rows_like
from sta_explorer.service.results.rules import commonest_class, has_readable_rules
from sta_explorer.service.results.spreadsheets import csv_chunks
from sta_explorer.tables.cells import counted
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.parts import part_text

TABLES = {"differences": "Differences", "kinds": "Kinds", "rows": "Rows"}
STORES = ["selection", "inspected", "held-rows", "followed-rule", "part"]
STORES += ["asked-alike", "asked-csv", "asked-map-only"]
USUAL_ALIKE, CLASSES_OFFERED = 20, 30
INVITATION = (
    "Draw around rows on the map, click a unit or a legend entry, or search. "
    "Shift adds to a selection."
)


def layout(*above: Component) -> html.Div:
    return html.Div(
        [
            *(dcc.Store(id=name) for name in STORES),
            dcc.Download(id="selected-file"),
            *above,
            html.Div(id="held"),
            html.Div(id="selected", className="stack"),
            html.Div([hint(INVITATION), html.Div(id="class-offers")], className="invitation"),
        ],
        className="selection-panel",
    )


@callback(Output("class-offers", "children"), Input("inspected", "data"))
def offer_classes(run: str | None) -> list[Component]:
    if (view := current_runs().view(run) if run else None) is None:
        return []
    codes = np.unique(view.labels[view.labels >= 0])[:CLASSES_OFFERED].tolist()
    buttons = [
        html.Button(view.class_name(c), id={"take-class": c}, className="tag") for c in codes
    ]
    return [hint("Or take a class, for its rule and its kinds:"), *buttons] if buttons else []


@callback(
    Output("selection", "data", allow_duplicate=True),
    Input({"take-class": ALL}, "n_clicks"),
    Input("asked-alike", "data"),
    Input("alike-count", "value", allow_optional=True),
    *STATES,
    prevent_initial_call=True,
)
def select_rows(
    _classes: object, _alike: object, count: Any, now: Any, run: str, _held: Any, pinned: int | None
) -> list[int]:
    if not (clicked := pressed()) or (view := current_runs().view(run)) is None:
        raise PreventUpdate
    if isinstance(clicked, dict):
        return [*np.flatnonzero(view.shown_labels == clicked["take-class"]).tolist()]
    count = USUAL_ALIKE if clicked == "asked-alike" else count
    if pinned is None or not isinstance(count, int) or count < 1:
        raise PreventUpdate
    if clicked == "alike-count" and count == len(now or ()) - 1:
        raise PreventUpdate
    return [pinned, *rows_like(view, pinned, count)]


@callback(Output("held", "children"), *(Input(s.component_id, "data") for s in STATES[:3]))
def show_held(now: list[int] | None, run: str | None, held: list[int] | None) -> Any:
    view = current_runs().view(run) if run and held else None
    if view is None or (own := rows_in(view, held)) is None:
        return None
    labels, about = view.shown_labels[own], f": {counted(len(own), 'row')}"
    if (labels >= 0).any():
        counts = np.bincount(labels[labels >= 0])
        about += f", {counts.max() / counts.sum():.0%} {view.class_name(int(counts.argmax()))}"
    if not now or set(now) == set(own.tolist()):
        about += ". Now select B."
    name = html.Span([html.B("A", className="side-a"), about])
    return [name, icon_button("close", "Stop comparing", id={"action": "let-go"})]


@callback(
    Output("selected", "children"),
    *(Input(state.component_id, "data") for state in STATES[:3]),
    STATES[3],
    State("followed-rule", "data"),
    State("selected-view", "value", allow_optional=True),
)
def describe_selection(*values: Any) -> list[Any] | None:
    *states, followed, shown = values
    if (selected := Selected.of(*states)) is None:
        return None
    view, labels = selected.view, selected.view.shown_labels[selected.rows]
    names = view.pipeline.class_names
    mix = np.bincount(labels[labels >= 0], minlength=len(names)).tolist()
    bars = class_bars(dict(zip(names, mix, strict=True)), largest_first=True)
    tables = {name: title for name, title in TABLES.items() if name != "kinds" or any(mix)}
    switch = dmc.SegmentedControl(
        id="selected-view",
        data=as_items(tables),
        value=_opening(selected, tables, shown),
        size="xs",
    )
    download = html.Span(
        html.Button("CSV", id={"action": "csv"}, className="text-button"), id="selected-csv"
    )
    hold_title = "Hold these rows as A, and compare them with the next that you select"
    actions = [
        html.Button("Map only these", id={"action": "map-only"}, className="text-button"),
        html.Button("Compare…", id={"action": "hold"}, className="text-button", title=hold_title),
    ]
    return [
        _heading(selected),
        html.Div(bars, className="class-mix", tabIndex=0),
        None if selected.mask.all() else ruling.rule_card(selected, followed),
        html.Div(actions[bool(selected.mask.all()) :], className="selection-actions"),
        html.Div([switch, download], className="selection-tables"),
        html.Div(id="selected-table", className="fill"),
    ]


def _heading(selected: Selected) -> Component:
    size, total = len(selected.rows), len(selected.mask)
    side: list[Any] = [] if selected.held is None else [html.B("B", className="side-b"), ": "]
    if selected.distances and selected.pinned is not None:
        count = dcc.Input(
            id="alike-count", type="number", value=size - 1, min=1, step=1, debounce=True
        )
        parts: list[Any] = [*side, f"Row {selected.pinned + 1:,} and its ", count, " nearest"]
        return html.H2(html.Label(parts))
    words = selected.view.describer.telling_words(selected.mask)
    return html.H2([*side, f"{counted(size, 'row')} of {total:,}{words and ': '}{words}"])


def _opening(selected: Selected, tables: dict[str, str], shown: str | None) -> str:
    """The table that the selection was made for, or else the one that is on show."""
    view, code = selected.view, commonest_class(selected.view, selected.mask)
    if selected.held is not None:
        return "differences"
    if selected.distances:
        return "rows"
    is_to_read = view.dataset.thumbnails or view.dataset.text_features(view.settings.label)
    is_class = not is_to_read and np.array_equal(selected.mask, view.shown_labels == code)
    if is_class and has_readable_rules(view.describer) and ruling.kinds(view, code)[1:]:
        return "kinds"
    return shown if shown in tables else "rows" if is_to_read else "differences"


@callback(
    Output("selected-table", "children"),
    Output("selected-csv", "hidden"),
    Input("selected-view", "value"),
    Input("run", "data", allow_optional=True),
    *STATES,
)
def show_table(name: str, _run: object, *states: Any) -> tuple[Any, Any]:
    if (selected := Selected.of(*states)) is None:
        raise PreventUpdate
    if ctx.triggered_prop_ids.keys() == {"run.data"} and name == "differences":
        return no_update, no_update
    try:
        show = {"kinds": ruling.kinds_list, "differences": differences.layout}.get(name)
        content = show(selected) if show else [rows.layout(selected)]
    except InputError as error:
        return hint(str(error)), True
    # A new key makes a grid forget the selection before.
    key = str(hash((name, selected.view.version, selected.rows.tobytes())))
    return html.Div(content, key=key), name == "kinds"


@callback(
    Output("selected-file", "data"),
    Input("asked-csv", "data"),
    State("selected-view", "value", allow_optional=True),
    *STATES,
    prevent_initial_call=True,
)
def download(_clicks: object, name: str, *states: Any) -> Any:
    if (selected := Selected.of(*states)) is None:
        raise PreventUpdate
    table = rows.table(selected) if name == "rows" else differences.table(selected)
    return {"content": b"".join(csv_chunks(table)).decode(), "filename": f"{name}.csv"}


@callback(
    Output("part", "data"),
    Input("asked-map-only", "data"),
    *STATES,
    prevent_initial_call=True,
)
def map_only_these(_clicks: object, *states: Any) -> str:
    if (selected := Selected.of(*states)) is None:
        raise PreventUpdate
    return part_text(selected.view.dataset, selected.mask, selected.view.is_held_out)


browser_event("state/selection", "act", Input({"action": ALL}, "n_clicks"))
browser_callback("shell/navigation", "mapRows", Input("part", "data"), prevent_initial_call=True)
for function, store in (("followSelection", "selection"), ("followHeld", "held-rows")):
    browser_callback(
        "state/selection", function, Output("selected", f"data-{store}"), Input(store, "data")
    )
