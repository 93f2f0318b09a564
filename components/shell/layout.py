"""The frame around every page: header, theme and routing."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html, set_props
from dash.development.base_component import Component

from sta_explorer.components.clusters import page as clusters
from sta_explorer.components.compare import page as compare
from sta_explorer.components.data_page import page as data_page
from sta_explorer.components.explore import page as explore
from sta_explorer.components.learn import page as learn
from sta_explorer.components.shared import workbench
from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.widgets import aria, hint, icon_button, problem
from sta_explorer.components.shell import presenter, runs_drawer
from sta_explorer.service.errors import DISK_FULL, is_disk_full
from sta_explorer.tables.errors import InputError

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="assets/icons/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""

PAGES: dict[str, tuple[str, Callable[[Mapping[str, str]], Component]]] = {
    "": ("Explore", explore.layout),
    "compare": ("Compare", partial(workbench.layout, compare.STUDIES)),
    "clusters": ("Clusters", partial(workbench.layout, clusters.STUDIES)),
    "data": ("Data", data_page.layout),
    "learn": ("Learn", learn.layout),
}

# A dialog that is fading out can still hold the focus, and keeps the keys from the page.
GONE_AT_ONCE = {"defaultProps": {"transitionProps": {"exitDuration": 0}}}
THEME = {
    "primaryColor": "indigo",
    "primaryShade": {"light": 7, "dark": 7},
    "defaultRadius": "md",
    "fontFamily": "var(--font)",
    "components": {
        # Closed lists would be a good part of what a page takes to build.
        "Combobox": {"defaultProps": {"keepMounted": False}},
        "Modal": GONE_AT_ONCE,
        "Drawer": GONE_AT_ONCE,
    },
    "headings": {"fontFamily": "var(--font)"},
}


def layout() -> Component:
    links = [html.A(title, href=f"./{name}") for name, (title, _) in PAGES.items()]
    shuffled = [
        html.Span([html.B("The labels are shuffled"), ", so all results are about noise."]),
        html.Button("Use the real labels", id="unshuffle", className="text-button"),
    ]
    part = [html.B(id="part-size"), html.Button("Map all", id="map-all", className="text-button")]
    header = html.Header(
        [
            html.H1([html.Img(src="assets/icons/logo.svg", alt=""), "STA Explorer"]),
            html.Nav(links, id="pages", **aria("Pages")),
            html.Div(shuffled, id="shuffled-notice", role="status", hidden=True),
            html.Div(part, id="part-notice", role="status", hidden=True),
            *presenter.buttons(),
            html.Button("Runs", id="open-runs", className="text-button"),
            html.Button("Share", id="share", className="text-button"),
            icon_button("theme", "Switch between light and dark", id="switch-theme"),
        ],
        className="header",
    )
    provider: Component = dmc.MantineProvider(
        [
            dcc.Store(id="address"),
            header,
            html.Main(hint("Loading…"), id="page"),
            runs_drawer.layout(),
            *presenter.dialogs(),
            dcc.Store(id="complaint"),
            dcc.Store(id="answered"),
            html.Div(id="toast", role="status"),
        ],
        id="theme",
        theme=THEME,
    )
    return provider


def explain_error(error: Exception) -> None:
    """Whatever a callback finds wrong with its input reaches the person as a sentence."""
    if not isinstance(error, InputError) and not is_disk_full(error):
        raise error
    text = str(error) if isinstance(error, InputError) else DISK_FULL
    set_props("complaint", {"data": {"text": text, "at": time.time()}})


@callback(Output("page", "children"), Input("address", "data"), prevent_initial_call=True)
def open_page(address: dict[str, Any]) -> html.Div:
    """`assets/shell/navigation.js` sets the address."""
    name, visit = address["path"].rpartition("/")[2], address["visit"]
    page: Component = hint("There is no such page. Choose one above.")
    try:
        page = PAGES[name][1](address["query"]) if name in PAGES else page
    except InputError as error:
        page = problem(str(error))
    marks: dict[str, Any] = {"data-visit": visit}
    # With a new key, React keeps nothing of the page before.
    return html.Div(page, key=str(visit), **marks)


browser_callback("shell/navigation", "start", Input("pages", "id"))
browser_event("shell/navigation", "arrive", Input("page", "children"))
browser_event("shell/navigation", "unshuffle", Input("unshuffle", "n_clicks"))
browser_callback(
    "shell/header",
    "switchTheme",
    Output("theme", "forceColorScheme"),
    Input("switch-theme", "n_clicks"),
)
browser_callback("shell/header", "complain", Input("complaint", "data"), prevent_initial_call=True)
browser_event("shell/header", "share", Input("share", "n_clicks"))
browser_event("shell/navigation", "mapAllRows", Input("map-all", "n_clicks"))
