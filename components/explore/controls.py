"""The settings column. A control's id is its name in the view, which the browser keeps."""

from collections.abc import Collection, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.explore import take_out
from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.context import current_runs, remembered
from sta_explorer.components.shared.data_picker import data_picker, label_picker
from sta_explorer.components.shared.links import LinkedRun
from sta_explorer.components.shared.text_model import ModelOffer
from sta_explorer.components.shared.widgets import aria, hint, term
from sta_explorer.components.shell.presenter import is_hidden
from sta_explorer.service.settings import SETTINGS, RunSettings
from sta_explorer.service.training.preparation import preparation_key
from sta_explorer.tables.bundled.catalog import CATALOG

TYPING_PAUSE_MS = 500
ADVANCED = {name: setting for name, setting in SETTINGS.items() if setting.advanced}
MODEL = ModelOffer("text")


def layout(
    linked: LinkedRun, shown: Collection[str] | None, verdict: Sequence[Component]
) -> list[Component]:
    dataset, settings = linked.dataset, linked.settings
    usual = RunSettings(data=settings.data)
    usual = usual.resolve(dataset) if dataset else usual
    rows, columns = settings.grid or usual.grid or ("", "")
    grid = [
        term("Grid"),
        _number("grid-rows", "grid", value=rows, **aria("Grid rows")),
        html.Span("×"),
        _number("grid-columns", "grid", value=columns, **aria("Grid columns")),
    ]
    advanced = _advanced(linked, usual)
    text = [advanced.pop("text"), *MODEL.layout()]
    on_its_own = [advanced.pop("shuffled")] if shown and "shuffled" in shown else []
    is_changed = settings.model_dump(include=set(ADVANCED) - {"text"}, exclude_defaults=True)
    papers = dmc.Button(
        "Use the paper's network", id="papers-network", variant="default", size="xs"
    )
    more = [html.Summary("Advanced"), html.Div([*advanced.values(), papers], className="advanced")]
    actions = [
        dmc.Button("Train", id="train"),
        dmc.Button("Export", id="export", variant="default"),
    ]
    groups: dict[str, Sequence[Any]] = {
        "data": [data_picker("data", linked), *_about_data(linked)],
        "label": [
            label_picker("label", linked),
            *take_out.layout(linked),
            _features(linked),
            *text,
            html.Div(id="about-label"),
        ],
        "kappa": [_kappa_slider(settings.kappa if linked.label else None)],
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


def _about_data(linked: LinkedRun) -> list[Component]:
    about = linked.dataset or CATALOG[linked.settings.data]
    words = html.Div([hint(about.description), html.P(about.credit, className="credit")])
    offer = [dmc.Button("Download it", id="download"), dcc.Store(id="downloaded")]
    return [words] if linked.dataset else [words, *offer]


def _features(linked: LinkedRun) -> Any:
    choices = linked.dataset.feature_choices if linked.dataset else ()
    return dmc.Select(
        id="features",
        label=term("Features"),
        data=list(choices),
        value=linked.settings.features or next(iter(choices), None),
        display="block" if choices else "none",
        allowDeselect=False,
    )


def _kappa_slider(kappa: float | None) -> html.Div:
    """Without a label there is no κ. `assets/explore/slider.js` reads the slider."""
    figure = html.Output(f"{kappa or 0:.2f}", id="kappa-value")
    return html.Div(
        [
            html.Div([term("κ"), figure], className="big"),
            dmc.Slider(
                id="kappa",
                value=kappa or 0,
                min=0,
                max=1,
                step=0.01,
                precision=2,
                size="lg",
                label=None,
                thumbLabel="κ",
                updatemode="mouseup",
                disabled=kappa is None,
            ),
            html.Div([html.Span("structure"), html.Span("labels")], className="ends"),
        ],
        className="kappa",
    )


def _advanced(linked: LinkedRun, usual: RunSettings) -> dict[str, Component]:
    """A control for each setting that has none of its own. An empty one shows its default."""
    has_text = linked.dataset and linked.dataset.text_features(linked.label)
    controls: dict[str, Component] = {}
    for name, setting in sorted(ADVANCED.items(), key=lambda item: item[1].kind == "switch"):
        value, default = getattr(linked.settings, name), getattr(usual, name)
        props: dict[str, Any] = {"label": term(setting.title), "size": "xs"}
        is_idle = linked.settings.only if name == "held_out" else setting.for_text and not has_text
        props["display"] = "none" if is_idle else "block"
        if setting.kind == "switch":
            controls[name] = dmc.Switch(id=name, checked=value, **props)
        elif setting.kind == "choice":
            data = list(setting.choices)
            controls[name] = dmc.Select(
                id=name, value=value, data=data, allowDeselect=False, **props
            )
        else:
            props["placeholder"] = "automatic" if default is None else f"{default:g}"
            controls[name] = _number(name, name, value="" if value is None else value, **props)
    return controls


def _number(element: str, name: str, **props: Any) -> Component:
    setting = SETTINGS[name]
    field: Component = dmc.NumberInput(
        id=element,
        min=setting.low,
        max=setting.high,
        step=setting.step,
        clampBehavior="none",  # A typed value out of range is explained, not silently changed.
        debounce=TYPING_PAUSE_MS,
        **props,
    )
    return field


@callback(Output("about-label", "children"), Input("run", "data"), prevent_initial_call=True)
def remark_on(run: Watched) -> list[html.P]:
    """What a person should know of this label and these features."""
    datasets, settings = current_runs().datasets, current_runs().settings_of(run["id"])
    dataset = datasets.dataset_of(settings)
    unlabelled = "This table has no label, so κ is fixed at 0 until you label rows under Selection."
    remarks = [dataset.label(settings.label).note if settings.label else unlabelled]
    texts = dataset.text_features(settings.label)[:3]

    def text_notes() -> dict[str, str]:
        if settings.text_encoder.uses_model:  # Without waiting for the vectors.
            return {name: settings.text_encoder.note_ahead(dataset.table[name]) for name in texts}
        return datasets.prepared(settings).pipeline.preprocessor.notes(dataset.table)

    if texts:
        notes = remembered(f"notes/{preparation_key(dataset, settings)}", text_notes)
        remarks += [f"{name}: {notes[name]}." for name in texts if name in notes]
    if view := current_runs().view(run["id"]):
        key = f"remarks/{preparation_key(dataset, settings)}"
        remarks += remembered(key, lambda: view.pipeline.remarks(dataset.table))
    return [hint(remark) for remark in dict.fromkeys(remarks) if remark]


@callback(
    Output("downloaded", "data"),
    Input("download", "n_clicks"),
    running=[(Output("download", "loading"), True, False)],
    prevent_initial_call=True,
)
def download(_clicks: int) -> dict[str, str]:
    current_runs().datasets.download_activity()
    return {"data": "activity"}


browser_callback("state/view", "reopenPage", Input("downloaded", "data"), prevent_initial_call=True)
browser_event("explore/page", "train", Input("train", "n_clicks"))
browser_event("explore/page", "askAgain", Input(MODEL.arrived, "data"))
browser_event("explore/page", "usePapersNetwork", Input("papers-network", "n_clicks"))
# These decide what the other controls offer, so they build the page again.
browser_event(
    "shell/navigation", "reopen", *(Input(name, "value") for name in ("data", "label", "features"))
)
browser_event(
    "explore/page",
    "changeSettings",
    Input("grid-rows", "value"),
    Input("grid-columns", "value"),
    Input("regress_out", "value"),
    *(Input(name, "checked" if s.kind == "switch" else "value") for name, s in ADVANCED.items()),
)
