"""The Explore page: controls, the live map, and the measures and row beside it."""

from collections.abc import Collection, Mapping

import dash_mantine_components as dmc
from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.explore import (
    changes_panel,
    controls,
    dialogs,
    features_panel,
    follow_up,
    map_panel,
    measures_panel,
    row_panel,
    shown_frame,
    step_panel,
)
from sta_explorer.components.selection import panel as selection_panel
from sta_explorer.components.shared import label_bar
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.links import LinkedRun, read_link
from sta_explorer.components.shared.widgets import aria
from sta_explorer.components.shell import presenter
from sta_explorer.components.shell.presenter import is_hidden

# Here κ untangles classes that the features mix. A link that names anything has the defaults.
FIRST_VISIT = {"data": "vehicle", "kappa": "0"}
PANELS = {
    "measures": "Measures",
    "selection": "Selection",
    "features": "Features",
    "step": "Step",
    "fold": "3-D",
}


def layout(
    query: Mapping[str, str],
    guide: Component | None = None,
    shown: Collection[str] | None = None,
    *,
    replays: bool = False,
) -> html.Div:
    """A lesson brings a `guide` and the controls that are `shown`, and may replay the forming."""
    if query.keys() <= {"theme"}:
        query = {**query, **FIRST_VISIT}
    linked = read_link(query)
    view = map_panel.read_view(query, linked)
    shown = presenter.chosen_controls(query, linked) if "present" in query else shown
    readings = _readings(view.row, linked, linked.choice(query, "panel", PANELS))
    settings = [guide, *controls.layout(linked, shown, follow_up.layout())]
    stage = [
        html.Div(linked.notice(), id="link-problem"),
        *map_panel.layout(view, hides_pickers=is_hidden("view", shown)),
    ]
    usable = {**query, **linked.corrections()}
    if "row" in query or "background" in query:
        usable["background"] = view.background
    modes = {"guided": guide is not None, "presenting": "present" in query}
    return html.Div(
        [
            dcc.Store(id="opening", data={"view": usable, "replays": replays}),
            *shown_frame.stores(),
            *dialogs.layout(),
            html.Aside(settings, className="controls panel stack", **aria("Settings")),
            html.Section(stage, className="stage panel", **aria("Map")),
            html.Aside(
                [changes_panel.layout(), readings],
                className="readings panel",
                hidden=is_hidden("readings", shown),
                **aria("Readings"),
            ),
        ],
        className=" ".join(["explore", *(mode for mode, is_on in modes.items() if is_on)]),
    )


def _readings(pinned: int | None, linked: LinkedRun, chosen: str) -> Component:
    panels = {
        "measures": [measures_panel.layout(), row_panel.layout(pinned)],
        "selection": selection_panel.layout(label_bar.layout(linked)),
        "features": features_panel.layout(),
        "step": step_panel.layout(pinned),
        "fold": [
            html.Div(id="fold"),
            html.P(id="fold-hint", className="hint"),
        ],
    }
    titles = [
        dmc.TabsTab(title, value=name, className=f"tab-{name}") for name, title in PANELS.items()
    ]
    tabs: Component = dmc.Tabs(
        [
            dmc.TabsList(titles, grow=True),
            *(dmc.TabsPanel(content, value=name) for name, content in panels.items()),
        ],
        id="readings",
        value=chosen,
    )
    return tabs


browser_callback("explore/page", "open", Output("playback", "data-ready"), Input("opening", "data"))
