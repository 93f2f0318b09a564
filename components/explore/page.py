"""The Explore page: controls, the live map, and the measures and row beside it."""

import secrets
from collections.abc import Mapping

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sta_explorer.components import selection_panel
from sta_explorer.components.explore import (
    controls,
    dialogs,
    features_panel,
    follow_up,
    map_panel,
    measures_panel,
    row_panel,
)
from sta_explorer.components.links import read_link
from sta_explorer.components.widgets import aria


def layout(query: Mapping[str, str]) -> html.Div:
    linked = read_link(query)
    view = map_panel.read_view(query, linked)
    return html.Div(
        [
            dcc.Store(id="tab", data=secrets.token_hex(8)),
            dcc.Store(id="run"),
            # The browser changes this whenever the run's weights have moved on.
            dcc.Store(id="weights"),
            *dialogs.layout(),
            html.Aside(
                [*controls.layout(linked), *follow_up.layout()],
                className="controls panel stack",
                **aria("Settings"),
            ),
            html.Section(
                [html.Div(linked.notice(), id="link-problem"), *map_panel.layout(view)],
                className="stage panel",
                **aria("Map"),
            ),
            html.Aside(_readings(view.row), className="readings panel", **aria("Readings")),
        ],
        className="explore",
    )


def _readings(pinned: int | None) -> Component:
    invitation = "Draw around rows on the map, click a unit or a legend entry, or search."
    panels = {
        "measures": [measures_panel.layout(), row_panel.layout(pinned)],
        "selection": selection_panel.layout(invitation),
        "features": features_panel.layout(),
    }
    tabs: Component = dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(name.title(), value=name) for name in panels], grow=True),
            *(dmc.TabsPanel(content, value=name) for name, content in panels.items()),
        ],
        id="readings",
        value="measures",
    )
    return tabs
