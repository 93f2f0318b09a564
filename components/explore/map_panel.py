"""The map, its colour and background pickers, and its playback bar.

The browser draws the map itself (`assets/explore/`), from frames and the layers chosen here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.explore import selecting
from sta_explorer.components.explore.shown_frame import ShownFrame, absence, view_at
from sta_explorer.components.shared import layers
from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.layers import OF_PINNED_ROW
from sta_explorer.components.shared.links import LinkedRun
from sta_explorer.components.shared.path_layer import path_layer, subjects
from sta_explorer.components.shared.widgets import (
    Options,
    aria,
    as_items,
    grouped,
    icon_button,
    problem,
    term,
)
from sta_explorer.service.results.run_view import CLUSTER_COUNT
from sta_explorer.service.setting_fields import Range
from sta_explorer.service.training.frames import FRAMES_PER_RUN
from sta_explorer.tables.errors import InputError

OPTIONS_SHOWN = 100  # MNIST has 784 columns; typing finds the rest.
LOOK = "show", "colour", "background", "k", "paths", "order", "readings"


@dataclass(frozen=True)
class View:
    colours: dict[str, str]
    backgrounds: dict[str, str]
    shows: dict[str, str]
    show: str
    colour: str
    background: str
    k: int | None
    row: int | None
    subjects: list[str]
    orders: list[str]
    paths: str | None
    order: str | None


def read_view(query: Mapping[str, str], linked: LinkedRun) -> View:
    """The link's colour, background, k and pinned row. Complaints are added to `linked`."""
    dataset = linked.dataset
    colours, backgrounds = layers.choices(dataset, linked.label)
    backgrounds[OF_PINNED_ROW] = "Pinned row"
    row = linked.number(
        query, "row", Range("The row", 1, len(dataset.table) if dataset else 1, whole=True)
    )
    linked.number(query, "frame", Range("The frame", 0, FRAMES_PER_RUN, whole=True))
    background = linked.choice(query, "background", backgrounds, OF_PINNED_ROW if row else "")
    repeated = list(subjects(dataset))
    orders = list(dataset.table.columns) if dataset and repeated else []
    return View(
        colours,
        backgrounds,
        shows=layers.shows(dataset),
        show=layers.kept_or_first(query.get("show"), layers.shows(dataset)),
        colour=linked.choice(query, "colour", colours),
        background="islands" if background == OF_PINNED_ROW and not row else background,
        k=linked.number(query, "k", CLUSTER_COUNT),
        row=row - 1 if row else None,
        subjects=repeated,
        orders=orders,
        paths=linked.choice(query, "paths", ["", *repeated]) or None,
        order=linked.choice(query, "order", ["", *orders]) or None,
    )


def _pickers(view: View) -> list[Component]:
    return [
        dmc.Select(
            id="show",
            label=term("Show"),
            data=as_items(view.shows),
            value=view.show,
            allowDeselect=False,
            size="xs",
            display="block" if len(view.shows) > 1 else "none",
        ),
        _picker("colour", "Colour", view.colours, view.colour),
        _picker("background", term("Background"), view.backgrounds, view.background),
        dmc.NumberInput(
            id="k",
            label=term("k"),
            value=view.k or "",
            placeholder="auto",
            min=CLUSTER_COUNT.low,
            max=CLUSTER_COUNT.high,
            clampBehavior="none",
            debounce=300,
            size="xs",
            className="k-field",
            display="none",
        ),
        _column_picker("paths", "Paths", view.subjects, view.paths, is_shown=bool(view.subjects)),
        _column_picker("order", "In order of", view.orders, view.order, is_shown=bool(view.paths)),
        selecting.search_box(),
    ]


def _column_picker(
    name: str, label: str, columns: list[str], value: str | None, *, is_shown: bool
) -> Component:
    picker: Component = dmc.Select(
        id=name,
        label=label,
        data=columns,
        value=value,
        placeholder="None",
        clearable=True,
        clearButtonProps={"aria-label": f"Clear {label}"},
        searchable=True,
        limit=OPTIONS_SHOWN,
        size="xs",
        comboboxProps={"width": 240, "position": "bottom-start"},
        display="block" if is_shown else "none",
    )
    return picker


def layout(view: View, *, hides_pickers: bool) -> list[Component]:
    tools = [
        icon_button("lasso", "Drag to select rows", id="tool-lasso"),
        icon_button("unit", "Click to select a unit", id="tool-unit"),
        icon_button("zoom", "Drag to zoom in", id="tool-zoom"),
        icon_button("pan", "Drag to move the map", id="tool-pan"),
        icon_button("whole", "Show the whole map", id="whole-map"),
    ]
    playback = [
        icon_button("rewind", "Rewind", id="rewind"),
        icon_button("play", "Play", id="play"),
        icon_button("step", "Step one frame", id="step"),
        html.Div(id="timeline"),
        html.Div(id="progress"),
        html.Button("Cancel", id="cancel", className="text-button"),
    ]
    return [
        dcc.Store(id="layers"),
        html.Div(id="problem"),
        html.Div(id="layer-problem"),
        html.Div(_pickers(view), className="pickers", hidden=hides_pickers),
        html.Div(
            [
                html.Div(
                    [html.Div(id="map"), html.Div(id="curtain", role="status"), html.Div(id="tip")],
                    className="map-frame",
                ),
                html.Div(
                    [
                        html.Div(tools, className="tools"),
                        html.Div(id="legend", role="group", **aria("Legend")),
                    ],
                    className="beside-map",
                ),
            ],
            className="map-and-legend",
        ),
        html.Div(playback, id="playback"),
    ]


def _picker(name: str, label: Any, options: dict[str, str], value: str) -> Component:
    picker: Component = dmc.Select(
        id=name,
        label=label,
        data=_as_data(options),
        value=value,
        allowDeselect=False,
        searchable=True,
        limit=OPTIONS_SHOWN,
        maxDropdownHeight=380,
        size="xs",
        comboboxProps={"width": 240, "position": "bottom-start"},
    )
    return picker


def _as_data(options: dict[str, str]) -> Options:
    def group(name: str) -> str:
        if name.startswith(layers.GENE):
            return "Genes"
        return "Columns" if ":" in name else "More" if name in layers.MORE else "Map"

    titles = "Map", "More", "Columns", "Genes"
    return grouped({t: {k: v for k, v in options.items() if group(k) == t} for t in titles})


@callback(
    Output("layers", "data"),
    Output("layer-problem", "children"),
    Output("k", "display"),
    Output("order", "display"),
    Output("order", "placeholder"),
    Input("shown-frame", "data"),
    *(Input(name, "value") for name in LOOK),
    Input("pinned", "data"),
    prevent_initial_call=True,
)
def describe_layers(
    shown: ShownFrame | None,
    show: str,
    colour: str,
    background: str,
    k: object,
    paths: str | None,
    order: str | None,
    panel: str,
    pinned: int | None,
) -> tuple[dict[str, Any], html.Div | None, str, str, str]:
    """`Layers` of `assets/types.d.ts`. They name their frame, so that a late answer is known."""
    if shown is None:
        raise PreventUpdate
    runs = current_runs()
    settings = runs.settings_of(shown["run"])
    uses_k = colour == "cluster" or background == "clusters"
    most = min(CLUSTER_COUNT.high, settings.recipe().grid.n_units)
    try:
        count = replace(CLUSTER_COUNT, high=most).whole_number(k) if k != "" else None
        complaint = None
    except InputError as error:
        count, complaint = None, problem(f"{error} The default is used instead.")
    dataset = runs.datasets.dataset_of(settings)
    subject = layers.Subject(
        dataset, settings.label, count, lambda: view_at(shown), settings.shuffled
    )
    drawn: dict[str, layers.Layer] = {
        "points": layers.colour_layer(colour, subject),
        "units": layers.background_layer(background, subject, pinned, panel),
        "prototypes": layers.prototypes_layer(subject) if show == "pictures" else {"source": None},
    }
    for layer in drawn.values():
        if layer.get("usesWeights") and layer["source"] is None:
            layer["note"] = absence(shown)
    latest = runs.view(shown["run"]) if pinned is not None else None
    joined = path_layer(dataset, paths, order)
    about = {
        "shown": shown,
        "nearest": [pinned, *latest.nearest(pinned)] if latest and pinned is not None else [],
        "paths": joined,
        "choices": {"colour": colour, "background": background, "k": count, "show": show}
        | {"paths": paths, "order": order},
    }
    order_field = "block" if joined else "none", (joined and joined["order"]) or "the table"
    return drawn | about, complaint if uses_k else None, "block" if uses_k else "none", *order_field


browser_event("explore/page", "changeLook", *(Input(name, "value") for name in LOOK))
browser_callback("explore/page", "setLayers", Input("layers", "data"), prevent_initial_call=True)
