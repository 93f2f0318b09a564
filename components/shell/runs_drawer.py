"""The Runs drawer: name, reopen and delete one's runs and uploads."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import ALL, MATCH, Input, Output, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import aria, hint, icon_button
from sta_explorer.data.bundled.catalog import CATALOG
from sta_explorer.service.inputs.uploads import Holding, is_upload
from sta_explorer.service.scheduling.claims import Claim
from sta_explorer.service.state.history import LONGEST_NAME
from sta_explorer.service.state.run_store import RunRecord

QUESTIONS = {
    "run": "Delete this run?",
    "upload": "Delete this file and its runs? Links to them will stop working.",
}


def layout() -> Component:
    drawer: Component = dmc.Drawer(
        id="runs-drawer",
        title="Your runs and files",
        position="right",
        size=460,
        closeButtonProps=aria("Close"),
    )
    return drawer


def run_title(record: RunRecord) -> str:
    settings = record.settings
    if is_upload(settings.data):
        title = current_runs().datasets.uploads.find(settings.data)[0].file_name
    else:
        title = CATALOG[settings.data].title
    return f"{title}, κ = {settings.kappa:g}"


@callback(
    Output("runs-drawer", "opened"),
    Output("runs-drawer", "children"),
    Input("open-runs", "n_clicks"),
    Input({"delete": ALL, "kind": ALL}, "submit_n_clicks"),
    prevent_initial_call=True,
)
def list_history(*_clicks: object) -> tuple[Any, Any]:
    runs, person = current_runs(), current_person()
    if not ctx.triggered_id or not ctx.triggered[0]["value"]:
        return no_update, no_update
    if ctx.triggered_id != "open-runs":
        is_run = ctx.triggered_id["kind"] == "run"
        delete = runs.history.delete_run if is_run else runs.history.delete_upload
        delete(person, ctx.triggered_id["delete"])
    listed_runs = [_run(claim, record) for claim, record in runs.history.runs(person)]
    uploads = [_upload(holding) for holding in runs.datasets.uploads.held_by(person)]
    return True, [
        html.H2("Runs"),
        hint("Name a run to keep it in this list." if listed_runs else "Train a map on Explore."),
        html.Ul(listed_runs, className="history"),
        html.H2("Files"),
        html.Ul(uploads, className="history") if uploads else hint("Add one on the Data page."),
    ]


@callback(
    Output({"name": MATCH, "kind": MATCH}, "error"),
    Input({"name": MATCH, "kind": MATCH}, "value"),
    prevent_initial_call=True,
)
def rename(name: str) -> None:
    history, entry = current_runs().history, ctx.triggered_id
    if entry:
        give_name = history.name_run if entry["kind"] == "run" else history.name_upload
        give_name(current_person(), entry["name"], name or "")


def _run(claim: Claim, record: RunRecord) -> html.Li:
    settings, status = record.settings, current_runs().report(claim.person, record.id)["status"]
    facts = [
        run_title(record) if claim.name else None,
        settings.label,
        " × ".join(map(str, settings.grid or ())),
        f"seed {settings.seed}",
        status if status != "done" else None,
        f"{datetime.fromtimestamp(claim.touched):%d %b %H:%M}",
    ]
    address = f"./?{urlencode(settings.as_text())}"
    return _entry("run", record.id, claim.name, run_title(record), facts, address)


def _upload(holding: Holding) -> html.Li:
    upload = holding.upload
    name = holding.title if holding.title != upload.file_name else None
    facts = [name and upload.file_name, f"{max(upload.size / 1e6, 0.01):,.2f} MB"]
    address = f"./data?{urlencode({'map' if upload.is_map else 'data': holding.data})}"
    return _entry("upload", upload.id, name, upload.file_name, facts, address)


def _entry(
    kind: str, key: str, name: str | None, title: str, facts: list[Any], address: str
) -> html.Li:
    field = dmc.TextInput(
        id={"name": key, "kind": kind},
        value=name or "",
        placeholder=title,
        debounce=300,
        inputProps={"maxLength": LONGEST_NAME},
        **aria(f"Name for {title}"),
    )
    delete = dcc.ConfirmDialogProvider(
        icon_button("delete", f"Delete {name or title}"),
        id={"delete": key, "kind": kind},
        message=QUESTIONS[kind],
    )
    reopen = html.A("Open", href=address, className="text-button")
    return html.Li([field, reopen, delete, hint(" · ".join(filter(None, facts)))])
