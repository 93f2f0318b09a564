"""Presenter mode: which controls show, and the link that a class joins by."""

from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import dash_mantine_components as dmc
import segno
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.context import Invitation, current_invitation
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
OWN = "present", "theme", "follow", "away"
USUAL = ["kappa", "verdict", "readings"]
KEYS = (
    "Space plays and pauses, ← and → step, ↑ and ↓ move κ, and R rewinds. Page Down and Page Up "
    "turn a lesson's steps. Q shows the QR code by which a class follows you."
)
UNREACHABLE = (
    "Other devices cannot open this address. Start the server with --host 0.0.0.0, or, in Docker "
    "or behind a proxy, give it --public-url."
)


def is_hidden(control: str, shown: Collection[str] | None) -> bool:
    return shown is not None and control not in shown


def chosen_controls(query: Mapping[str, str], linked: LinkedRun) -> list[str]:
    names = query["present"].split(",")
    return [linked.choice({"control": name}, "control", CONTROLS) for name in names]


def buttons() -> list[Component]:
    """For the header. The style sheet shows those that suit the page."""
    titles = {"present": "Present", "invite": "QR code", "leave": "Leave"}
    return [
        _status("following", "switch-following"),
        _status("leading", "show-table", "Show it to the class"),
        *(html.Button(text, id=name, className="text-button") for name, text in titles.items()),
    ]


def _status(name: str, button: str, text: str | None = None) -> html.Div:
    """For a student's or a lecturer's header. The module of the same name fills it in."""
    parts = [
        html.Span(id=f"{name}-state", role="status"),
        html.Button(text, id=button, className="text-button"),
    ]
    return html.Div(parts, id=name, className="room-status", hidden=True)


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


def class_link(own: str, invitation: Invitation) -> str:
    """The lecturer's view for a student's device, at the best address that is known."""
    parts = urlsplit(own)
    query = {name: v for name, v in parse_qsl(parts.query) if name not in OWN}
    if "lead" in query:
        query["follow"] = query.pop("lead")
    fragment = parts.fragment if len(parts.fragment) <= LONGEST_SELECTION else ""
    root = invitation.public_url or (invitation.network_url if _is_local(own) else None)
    if root:
        parts = urlsplit(root + parts.path.rpartition("/")[2])
    query["token"] = invitation.token
    return parts._replace(query=urlencode(query), fragment=fragment).geturl()


def _is_local(link: str) -> bool:
    try:
        host = urlsplit(link).hostname
    except ValueError:
        return True
    return host in (None, "0.0.0.0", "::") or is_loopback(host)


@callback(
    Output("invite-dialog", "opened"),
    Output("class-link", "value"),
    Input("own-link", "data"),
    prevent_initial_call=True,
)
def invite(own: dict[str, Any]) -> tuple[bool, str]:
    return True, class_link(own["link"], current_invitation())


@callback(Output("qr-code", "children"), Input("class-link", "value"), prevent_initial_call=True)
def draw_code(link: str) -> list[Any]:
    if _is_local(link):
        return [problem(UNREACHABLE)]
    try:
        code = segno.make_qr(link)
    except segno.DataOverflowError:
        return [problem("This link is too long for a QR code.")]
    return [
        html.Img(src=code.svg_data_uri(light="#fff", omitsize=True), alt="QR code of the link"),
        hint("It follows your view. It holds the token, so whoever has it can use the server."),
    ]


browser_callback("shell/following", "start", Input("following", "id"))
browser_callback("shell/leading", "start", Input("leading", "id"))
browser_event("shell/leading", "showTable", Input("show-table", "n_clicks"))
browser_event("shell/following", "switchFollowing", Input("switch-following", "n_clicks"))
browser_event(
    "shell/presenter",
    "press",
    *(Input(name, "n_clicks") for name in ("present", "start-presenting", "invite", "leave")),
    State("presented", "value"),
)
