"""Presenter mode: which controls show, and the link that a class joins by."""

import ipaddress
import socket
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import dash_mantine_components as dmc
import psutil
import segno
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.shared.browser import browser_event
from sta_explorer.components.shared.context import current_token
from sta_explorer.components.shared.links import LinkedRun
from sta_explorer.components.shared.widgets import dialog, hint, problem
from sta_explorer.service.state.folders import is_loopback

CONTROLS = {
    "kappa": "κ",
    "data": "Data set",
    "label": "Label",
    "shuffled": "Shuffled labels",
    "grid": "Grid",
    "advanced": "Advanced",
    "actions": "Train and Export",
    "view": "Colour and background",
    "verdict": "The verdict",
    "readings": "Measures",
}
LONGEST_SELECTION = 300  # In letters. More makes a code too fine to scan across a room.
USUAL = ["kappa", "verdict", "readings"]
KEYS = "Space plays and pauses, ← and → step, ↑ and ↓ move κ, R rewinds, and Q shows the QR code."
LOCAL_ONLY = (
    "This server answers only on this machine. For a class, start it with "
    "sta serve --host 0.0.0.0 and open the link that it prints."
)


def is_hidden(control: str, shown: Collection[str] | None) -> bool:
    return shown is not None and control not in shown


def chosen_controls(query: Mapping[str, str], linked: LinkedRun) -> list[str]:
    names = query["present"].split(",")
    return [linked.choice({"control": name}, "control", CONTROLS) for name in names]


def buttons() -> list[Component]:
    """For the header. The style sheet shows those that suit the page."""
    titles = {"present": "Present", "invite": "QR code", "leave": "Leave"}
    return [html.Button(text, id=name, className="text-button") for name, text in titles.items()]


def dialogs() -> list[Component]:
    boxes = [dmc.Checkbox(label=title, value=name) for name, title in CONTROLS.items()]
    choosing = [
        dmc.CheckboxGroup(
            html.Div(boxes, className="pair"),
            id="presented",
            label="Keep in sight, beside the map",
            value=USUAL,
        ),
        hint(KEYS),
        dmc.Button("Start presenting", id="start-presenting"),
    ]
    inviting = [
        html.Div(id="qr-code"),
        dmc.TextInput(id="class-link", label="The link, if you need to correct it", debounce=400),
    ]
    return [
        dcc.Store(id="own-link"),
        dialog("present-dialog", "Present", "md", html.Div(choosing, className="stack")),
        dialog(
            "invite-dialog", "Join on your own device", "lg", html.Div(inviting, className="stack")
        ),
    ]


def class_link(own: str, token: str | None) -> str:
    """The lecturer's view for a student's device, on an address that it can reach."""
    parts = urlsplit(own)
    query = {name: v for name, v in parse_qsl(parts.query) if name not in ("present", "theme")}
    if token:
        query["token"] = token
        if is_loopback(parts.hostname) and (host := _network_address()):
            parts = parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host)
    fragment = parts.fragment if len(parts.fragment) <= LONGEST_SELECTION else ""
    return parts._replace(query=urlencode(query), fragment=fragment).geturl()


def _network_address() -> str | None:
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = (
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family == socket.AF_INET
    )
    return next((str(a) for a in addresses if not a.is_loopback and not a.is_link_local), None)


@callback(
    Output("invite-dialog", "opened"),
    Output("class-link", "value"),
    Input("own-link", "data"),
    prevent_initial_call=True,
)
def invite(own: dict[str, Any]) -> tuple[bool, str]:
    return True, class_link(own["link"], current_token())


@callback(Output("qr-code", "children"), Input("class-link", "value"), prevent_initial_call=True)
def draw_code(link: str) -> list[Any]:
    if current_token() is None:
        return [problem(LOCAL_ONLY)]
    try:
        code = segno.make_qr(link)
    except segno.DataOverflowError:
        return [problem("This link is too long for a QR code.")]
    return [
        html.Img(src=code.svg_data_uri(light="#fff", omitsize=True), alt="QR code of the link"),
        hint("It opens this view. It holds the token, so whoever has it can use the server."),
    ]


browser_event(
    "shell/presenter",
    "press",
    *(Input(name, "n_clicks") for name in ("present", "start-presenting", "invite", "leave")),
    State("presented", "value"),
)
