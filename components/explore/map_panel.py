"""The map, its colour and background pickers, and its playback bar.

The browser draws the map itself (`assets/explore/page.js`), from frames and the layers chosen here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.explore import selecting
from sta_explorer.components.shared import layers
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.links import LinkedRun, read_link
from sta_explorer.components.shared.widgets import (
    Options,
    aria,
    as_items,
    icon_button,
    problem,
    term,
)
from sta_explorer.data.dataset import Dataset
from sta_explorer.data.errors import InputError
from sta_explorer.service.results.run_view import CLUSTER_COUNT
from sta_explorer.service.setting_fields import Range
from sta_explorer.service.settings import RunSettings

OPTIONS_SHOWN = 100  # MNIST has 784 columns; typing finds the rest.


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


def read_view(query: Mapping[str, str], linked: LinkedRun) -> View:
    """The link's colour, background, k and pinned row. Complaints are added to `linked`."""
    dataset = linked.dataset
    colours, backgrounds = layers.choices(dataset, linked.label)

    def number(name: str, limits: Range) -> int | None:
        try:
            return limits.whole_number(query[name]) if name in query else None
        except InputError as error:
            linked.complaints.append(str(error))
            return None

    row = number("row", Range("The row", 1, len(dataset.table), whole=True)) if dataset else None
    return View(
        colours,
        backgrounds,
        shows=_shows(dataset),
        show=linked.choice(query, "show", _shows(dataset)),
        colour=linked.choice(query, "colour", colours),
        background=linked.choice(query, "background", backgrounds),
        k=number("k", CLUSTER_COUNT),
        row=row - 1 if row else None,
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
        ),
        *selecting.search_box(),
    ]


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


def _shows(dataset: Dataset | None) -> dict[str, str]:
    has_pictures = dataset is not None and bool(dataset.image_shape or dataset.thumbnails)
    return {
        name: title for name, title in layers.SHOWS.items() if has_pictures or name != "pictures"
    }


def _as_data(options: dict[str, str]) -> Options:
    items = as_items(options)
    return [
        {"group": "Map", "items": [item for item in items if ":" not in item["value"]]},
        {"group": "Columns", "items": [item for item in items if ":" in item["value"]]},
    ]


@callback(
    Output("colour", "data"),
    Output("colour", "value"),
    Output("background", "data"),
    Output("background", "value"),
    Output("show", "data"),
    Output("show", "value"),
    Input("data", "value"),
    Input("label", "value"),
    Input("features", "value"),
    State("colour", "value"),
    State("background", "value"),
    State("show", "value"),
    prevent_initial_call=True,
)
def offer_layers(
    data: str, label: str | None, features: str | None, colour: str, background: str, show: str
) -> tuple[Any, ...]:
    linked = read_link({"data": data, "label": label or "", "features": features or ""})
    colours, backgrounds = layers.choices(linked.dataset, linked.label)
    return (
        _as_data(colours),
        layers.kept_or_first(colour, colours),
        _as_data(backgrounds),
        layers.kept_or_first(background, backgrounds),
        as_items(_shows(linked.dataset)),
        layers.kept_or_first(show, _shows(linked.dataset)),
    )


@callback(
    Output("layers", "data"),
    Output("layer-problem", "children"),
    Input("run", "data"),
    Input("show", "value"),
    Input("colour", "value"),
    Input("background", "value"),
    Input("k", "value"),
    Input("pinned", "data"),
    Input("readings", "value"),
    Input("weights", "data"),
)
def describe_layers(
    run: dict[str, Any] | None,
    show: str,
    colour: str,
    background: str,
    k: object,
    pinned: int | None,
    panel: str,
    _weights: object,
) -> tuple[Any, html.Div | None]:
    if not run or not run["id"]:
        raise PreventUpdate
    runs, label = current_runs(), run["label"]
    dataset = runs.datasets.dataset_of(RunSettings(data=run["data"], features=run["features"]))
    colours, backgrounds = layers.choices(dataset, label)
    offered = {"show": _shows(dataset), "colour": colours, "background": backgrounds}
    show, colour, background = map(
        layers.kept_or_first, (show, colour, background), offered.values()
    )
    uses_k = colour == "cluster" or background == "clusters"
    try:
        count = CLUSTER_COUNT.whole_number(k) if uses_k and k != "" else None
        subject = layers.Subject(dataset, label, count, lambda: runs.view(run["id"]))
        drawn = _layers(subject, show, colour, background, pinned, panel)
    except InputError as error:
        return no_update, problem(str(error))
    link: dict[str, object] = {
        name: None if value == next(iter(options)) else value
        for (name, options), value in zip(offered.items(), (show, colour, background), strict=True)
    }
    about = {"ground": run["ground"], "choices": {"colour": colour, "k": count}, "usesK": uses_k}
    return drawn | about | {
        "show": show,
        "link": link | {"k": count, "panel": None if panel == "measures" else panel},
    }, None


def _layers(
    subject: layers.Subject, show: str, colour: str, background: str, pinned: int | None, panel: str
) -> dict[str, Any]:
    """A pinned row's activation, or its pull, takes the background's place."""
    of_row = layers.pull_layer if panel == "step" else layers.activation_layer
    view = subject.view() if pinned is not None else None
    return {
        "points": layers.colour_layer(colour, subject),
        "units": layers.background_layer(background, subject)
        if pinned is None
        else of_row(pinned, subject),
        "prototypes": layers.prototypes_layer(subject) if show == "pictures" else {},
        "nearest": [pinned, *view.nearest(pinned)] if view and pinned is not None else [],
    }


browser_callback("explore/page", "watch", Input("run", "data"), State("pinned", "data"))
browser_callback(
    "explore/page",
    "setLayers",
    Input("layers", "data"),
    State("pinned", "data"),
    prevent_initial_call=True,
)
