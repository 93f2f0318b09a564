"""The Explore page: controls, the live map, and the measures and row beside it."""

import secrets
from collections.abc import Mapping

from dash import dcc, html

from sta_explorer.components.explore import (
    controls,
    dialogs,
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
            html.Aside(
                [measures_panel.layout(), row_panel.layout(view.row)],
                className="readings",
                **aria("Measures and row"),
            ),
        ],
        className="explore",
    )
