"""The Data page: one tab to prepare a table, and one to apply a saved map."""

from collections.abc import Mapping

import dash_mantine_components as dmc
from dash.development.base_component import Component

from sta_explorer.components.data_page import applying, preparing


def layout(query: Mapping[str, str]) -> Component:
    tabs = {"prepare": ("Prepare a table", preparing), "apply": ("Apply a saved map", applying)}
    page: Component = dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(title, value=name) for name, (title, _) in tabs.items()]),
            *(dmc.TabsPanel(part.layout(query), value=name) for name, (_, part) in tabs.items()),
        ],
        value="apply" if "map" in query else "prepare",
        id="data-tabs",
        className="data-page",
    )
    return page
