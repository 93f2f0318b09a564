"""The settings column. Any change claims the run that the settings now describe."""

from collections.abc import Collection, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs, remembered
from sta_explorer.components.shared.data_picker import data_picker
from sta_explorer.components.shared.links import LinkedRun, read_link
from sta_explorer.components.shared.pictures import thumbnails_address
from sta_explorer.components.shared.widgets import aria, hint, problem, term
from sta_explorer.components.shell.presenter import is_hidden
from sta_explorer.data.bundled.catalog import CATALOG, NeedsDownload
from sta_explorer.data.dataset import Dataset, Kind
from sta_explorer.data.errors import InputError
from sta_explorer.service.settings import SETTINGS, RunSettings, digest
from sta_explorer.service.training.preparation import preparation_key

TYPING_PAUSE_MS = 500

# Setting: its term, and the step of its arrows.
ADVANCED = {
    "epochs": ("Epochs", 10),
    "seed": ("Seed", 1),
    "n0": ("N₀", 5),
    "n_inf": ("N∞", 0.5),
    "sigma": ("σ", 0.1),
    "anchor": ("Anchor", 0.25),
    "prototype_rate": ("Prototype rate", 0.25),
    "output_rate": ("Output rate", 0.25),
    "held_out": ("Held-out share", 0.05),
    "terms": ("Terms", 10),
}
SWITCHES = {
    "hexagonal": "Hexagons",
    "shuffled": "Shuffled labels",
    "partitioned": "Partitioned terms",
}
FOR_TEXT = ("terms", "partitioned")


def layout(
    linked: LinkedRun, shown: Collection[str] | None, verdict: Sequence[Component]
) -> list[Component]:
    """Controls that are not `shown` stay in the page, hidden, since they hold the settings."""
    props = _data_dependent_props(linked)
    grid = [
        term("Grid"),
        _number("grid-rows", "grid", **aria("Grid rows"), **props["grid-rows"]),
        html.Span("×"),
        _number("grid-columns", "grid", **aria("Grid columns"), **props["grid-columns"]),
    ]
    advanced = [
        _number(name, name, label=term(title), step=step, size="xs", **props[name])
        for name, (title, step) in ADVANCED.items()
    ]
    switches = {
        name: dmc.Switch(id=name, label=term(title), size="xs", mt=8, **props[name])
        for name, title in SWITCHES.items()
    }
    on_its_own = [switches.pop("shuffled")] if shown and "shuffled" in shown else []
    is_changed = linked.settings.model_dump(include={*ADVANCED, *SWITCHES}, exclude_defaults=True)
    more = [html.Summary("Advanced"), html.Div(advanced, className="advanced"), *switches.values()]
    actions = [
        dmc.Button("Train", id="train"),
        dmc.Button("Export", id="export", variant="default"),
    ]
    groups: dict[str, Sequence[Any]] = {
        "data": [data_picker("data", linked), html.Div(id="about-data", **props["about-data"])],
        "label": [
            dmc.Select(id="label", label=term("Label"), allowDeselect=False, **props["label"]),
            dmc.Select(
                id="features", label=term("Features"), allowDeselect=False, **props["features"]
            ),
            html.Div(id="about-label"),
        ],
        "kappa": [_kappa_slider(linked.settings.kappa, **props["kappa"])],
        "shuffled": on_its_own,
        "verdict": verdict,
        "grid": [html.Div(grid, className="grid-size")],
        "advanced": [html.Details(more, open=bool(is_changed))],
        "actions": [html.Div(actions, className="pair")],
    }
    return [
        html.Div(parts, className=f"stack group-{name}", hidden=is_hidden(name, shown))
        for name, parts in groups.items()
    ]


def _kappa_slider(kappa: float, *, disabled: bool) -> html.Div:
    return html.Div(
        [
            html.Div([term("κ"), html.Output(f"{kappa:.2f}", id="kappa-value")], className="big"),
            dmc.Slider(
                id="kappa",
                value=kappa,
                min=0,
                max=1,
                step=0.01,
                precision=2,
                size="lg",
                label=None,
                thumbLabel="κ",
                updatemode="mouseup",
                disabled=disabled,
            ),
            dcc.Store(id="released"),
            html.Div([html.Span("structure"), html.Span("labels")], className="ends"),
        ],
        className="kappa",
    )


def _number(element: str, setting: str, **props: Any) -> Component:
    limits = SETTINGS[setting]
    field: Component = dmc.NumberInput(
        id=element,
        min=limits.low,
        max=limits.high,
        clampBehavior="none",  # A typed value out of range is explained, not silently changed.
        debounce=TYPING_PAUSE_MS,
        **props,
    )
    return field


def _data_dependent_props(linked: LinkedRun) -> dict[str, dict[str, Any]]:
    """What each control shows for these settings. An empty field shows its default, greyed."""
    dataset, settings = linked.dataset, linked.settings
    usual = RunSettings(data=settings.data)
    usual = usual.resolve(dataset) if dataset else usual
    labels = [label.name for label in dataset.labels] if dataset else []
    rows, columns = settings.grid or usual.grid or ("", "")
    own_test_rows = dataset is not None and dataset.own_test_rows is not None
    placeholders = {
        "epochs": "automatic",
        "n0": f"{usual.n0:g}" if usual.n0 else "",
        "n_inf": f"{usual.n_inf:g}" if usual.n_inf else "",
        "held_out": "test rows" if own_test_rows else "0.2",
    }
    about = dataset or CATALOG[settings.data]
    choices = dataset.feature_choices if dataset else ()
    has_text = "keywords" in choices or bool(dataset and _text_features(dataset, linked.label))
    props: dict[str, dict[str, Any]] = {
        "features": {
            "data": list(choices),
            "value": settings.features or next(iter(choices), None),
            "display": "block" if choices else "none",
        },
        "about-data": {
            "children": [hint(about.description), html.P(about.credit, className="credit")]
        },
        "label": {"data": labels, "value": settings.label or usual.label, "disabled": not labels},
        "kappa": {"disabled": not labels},
        **{name: {"checked": getattr(settings, name)} for name in SWITCHES},
        "grid-rows": {"value": rows},
        "grid-columns": {"value": columns},
        **{
            name: {
                "value": "" if (value := getattr(settings, name)) is None else value,
                "placeholder": placeholders.get(name, ""),
            }
            for name in ADVANCED
        },
    }
    for name in FOR_TEXT:
        props[name]["display"] = "block" if has_text else "none"
    return props


def _text_features(dataset: Dataset, label: str | None) -> list[str]:
    return [name for name in dataset.features(label) if dataset.column(name).kind is Kind.text]


@callback(
    Output("run", "data"),
    Output("problem", "children"),
    Output("about-label", "children"),
    inputs={
        "form": {
            name: Input(name, "value")
            for name in ("data", "label", "features", "grid-rows", "grid-columns", *ADVANCED)
        }
        | {name: Input(name, "checked") for name in SWITCHES}
        | {"kappa": State("kappa", "value"), "released": Input("released", "data")},
        "tab": State("tab", "data"),
        "shown": State("run", "data"),
    },
)
def choose_run(form: dict[str, Any], tab: str, shown: dict[str, Any] | None) -> tuple[Any, ...]:
    del form["released"]
    sides = form.pop("grid-rows"), form.pop("grid-columns")
    form["grid"] = None if sides == ("", "") else sides
    if ctx.triggered_id:
        set_props("link-problem", {"children": None})
    if ctx.triggered_id == "data":
        form = _switch_data(form["data"], form["kappa"])
    runs = current_runs()
    try:
        joined = runs.join(current_person(), RunSettings.parse(form), tab=tab)
    except InputError as error:
        return _refuse(error, form["data"], tab, shown)
    settings, dataset = joined.settings, runs.datasets.dataset_of(joined.settings)
    run = {
        "id": joined.id,
        "tab": tab,
        "title": dataset.title,
        "kappa": settings.kappa,
        # Runs of one family differ only in κ.
        "family": digest(settings.model_dump(exclude={"kappa"})),
        "seenBefore": joined.seen_before,
        "link": {**dict.fromkeys(RunSettings.model_fields), **settings.differences(dataset)},
        "data": settings.data,
        "label": settings.label,
        "features": settings.features,
        "thumbnails": thumbnails_address(settings.data, dataset),
        # Runs on one ground draw the same rows and classes on the same cells.
        "ground": digest(settings.data, settings.label, settings.grid, settings.hexagonal),
    }
    # After a release the page may be ahead of what Dash knows to be shown.
    unchanged = (
        shown is not None and shown.get("id") == joined.id and ctx.triggered_id != "released"
    )
    return no_update if unchanged else run, None, _remarks(dataset, settings)


def _switch_data(data: str, kappa: float) -> dict[str, Any]:
    """Another data set keeps κ and starts from its own defaults for everything else."""
    linked = read_link({"data": data, "kappa": str(kappa)})
    for element, props in _data_dependent_props(linked).items():
        set_props(element, props)
    return {"data": data, "kappa": kappa}


def _refuse(
    error: InputError, data: str, tab: str, shown: dict[str, Any] | None
) -> tuple[Any, ...]:
    offer = [dmc.Button("Download it", id="download", size="xs", ml="sm")]
    message = problem(str(error), *(offer if isinstance(error, NeedsDownload) else []))
    if shown and shown["data"] == data:
        return no_update, message, no_update
    # Another data set's map under these controls would mislead.
    current_runs().leave(current_person(), tab)
    link = {**dict.fromkeys(RunSettings.model_fields), "data": data}
    return {"id": None, "data": data, "link": link}, message, None


def _remarks(dataset: Dataset, settings: RunSettings) -> list[html.P]:
    """What a person should know of this label and these features."""
    unlabelled = "This table has no label, so κ is fixed at 0: only the features shape the map."
    remarks = [dataset.label(settings.label).note if settings.label else unlabelled]
    if texts := _text_features(dataset, settings.label):
        notes = remembered(
            f"notes/{preparation_key(dataset, settings)}",
            lambda: (
                current_runs()
                .datasets.prepared(settings)
                .pipeline.preprocessor.notes(dataset.table)
            ),
        )
        remarks += [f"{name}: {notes[name]}." for name in texts[:3] if name in notes]
    return [hint(remark) for remark in remarks if remark]


@callback(
    Input("download", "n_clicks"),
    running=[(Output("download", "loading"), True, False)],
    prevent_initial_call=True,
)
def download(clicks: int | None) -> None:
    if not clicks:
        return
    try:
        current_runs().datasets.download_activity()
    except InputError as error:
        set_props("link-problem", {"children": problem(str(error))})
    else:
        set_props("address", {"href": "./?data=activity"})


browser_callback("explore/page", "train", Input("train", "n_clicks"), prevent_initial_call=True)
browser_callback(
    "explore/page",
    "releaseKappa",
    Output("released", "data"),
    Input("kappa", "value"),
    prevent_initial_call=True,
)
