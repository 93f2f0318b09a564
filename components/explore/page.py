"""The Explore page: controls, the live map, and the measures and row beside it."""

import secrets
from collections.abc import Mapping

from dash import dcc, html

from sta_explorer.components.explore import controls, dialogs, map_panel, measures_panel, row_panel
from sta_explorer.components.links import read_link
from sta_explorer.components.widgets import aria, problem


def layout(query: Mapping[str, str]) -> html.Div:
    linked = read_link(query)
    view = map_panel.read_view(query, linked)
    notice = None
    if linked.complaints:
        notice = problem(*(f"{c} " for c in linked.complaints), "The default is used instead.")
    return html.Div(
        [
            dcc.Store(id="tab", data=secrets.token_hex(8)),
            dcc.Store(id="run"),
            # The browser changes this whenever the run's weights have moved on.
            dcc.Store(id="weights"),
            *dialogs.layout(),
            html.Aside(
                controls.layout(linked), className="controls panel stack", **aria("Settings")
            ),
            html.Section(
                [html.Div(notice, id="link-problem"), *map_panel.layout(view)],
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
