"""The Runs drawer: a person's runs, files, labels and background work, and their code."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import ALL, MATCH, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from sta_explorer.components.shared.browser import browser_event
from sta_explorer.components.shared.context import current_person, current_runs, pressed
from sta_explorer.components.shared.widgets import aria, hint, icon_button, poll, while_polling
from sta_explorer.service.inputs.uploads import ListedUpload
from sta_explorer.service.labelling import NO_EDITS
from sta_explorer.service.results.run_names import RunName
from sta_explorer.service.scheduling.claims import Claim
from sta_explorer.service.state.history import LONGEST_NAME
from sta_explorer.service.state.run_store import RunRecord
from sta_explorer.service.state.work import PERSON_PATTERN, ListedLabels
from sta_explorer.tables.cells import counted

QUESTIONS = {
    "run": "Delete this run?",
    "upload": (
        "Delete this file and its runs? Links to them will stop working. Labels that anyone "
        "assigned to its rows are kept, and come back with the same rows."
    ),
    "labels": "Delete these for good, with the runs that were trained on them?",
}


def layout() -> Component:
    drawer: Component = dmc.Drawer(
        [
            html.Div(id="background-work"),
            dcc.Store(id="background-titles", data=[]),
            poll("background-poll"),
            html.Div(id="history"),
        ],
        id="runs-drawer",
        title="Your runs and files",
        position="right",
        size=460,
        closeButtonProps=aria("Close"),
    )
    return drawer


@callback(
    Output("background-work", "children"),
    Output("background-titles", "data"),
    Output("background-poll", "max_intervals"),
    Input("runs-drawer", "opened"),
    Input("background-poll", "n_intervals"),
    State("background-titles", "data"),
    running=while_polling("background-poll"),
    prevent_initial_call=True,
)
def list_background_work(is_open: bool, _polls: object, shown: list[str]) -> tuple[Any, ...]:
    running = current_runs().batches.running(current_person()) if is_open else {}
    left = {title: f"{counted(count, 'run')} left" for title, count in running.items()}
    ticks = -1 if running else 0
    if list(left) == shown:
        # Only the counts change: a button that is rebuilt under the pointer loses its click.
        for title, text in left.items():
            set_props({"runs-left": title}, {"children": text})
        return no_update, no_update, ticks
    entries = html.Ul([_batch(title, text) for title, text in left.items()], className="history")
    return [html.H2("In the background"), entries] if left else None, list(left), ticks


@callback(Input({"cancel-batch": ALL}, "n_clicks"), prevent_initial_call=True)
def cancel_batch(_clicks: object) -> None:
    if button := pressed():
        current_runs().batches.cancel(current_person(), button["cancel-batch"])
        set_props(button, {"disabled": True, "children": "Cancelled"})


@callback(
    Output("runs-drawer", "opened"),
    Output("history", "children"),
    Input("open-runs", "n_clicks"),
    Input({"delete": ALL, "kind": ALL}, "submit_n_clicks"),
    prevent_initial_call=True,
)
def list_history(*_clicks: object) -> tuple[Any, Any]:
    runs, person = current_runs(), current_person()
    if not (button := pressed()):
        return no_update, no_update
    if button != "open-runs":
        if button["kind"] == "labels":
            runs.work.delete_labels(button["delete"], person)
        elif button["kind"] == "run":
            runs.history.delete_run(person, button["delete"])
        else:
            runs.history.delete_upload(person, button["delete"])
    history = runs.history.runs(person)
    names = runs.history.names(history)
    listed_runs = [_run(claim, record, names[record.id]) for claim, record in history]
    uploads = [_upload(listed) for listed in runs.datasets.uploads.listed_for(person)]
    labels = [_labels(listed) for listed in runs.work.labels(person)]
    return True, [
        html.H2("Runs"),
        hint("Name a run to keep it in this list." if listed_runs else "Train a map on Explore."),
        html.Ul(listed_runs, className="history"),
        html.H2("Files"),
        html.Ul(uploads, className="history") if uploads else hint("Add one on the Data page."),
        *([html.H2("Labels"), html.Ul(labels, className="history")] if labels else []),
        _carrying(person, has_work=bool(labels or uploads or runs.lessons.owned_by(person))),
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


browser_event(
    "shell/person", "useCode", Input("use-code", "n_clicks"), Input("other-code", "n_submit")
)


def _batch(title: str, left: str) -> html.Li:
    cancel = html.Button(
        "Cancel", id={"cancel-batch": title}, className="text-button", **aria(f"Cancel {title}")
    )
    return html.Li([html.Span(title), cancel, html.P(left, {"runs-left": title}, className="hint")])


def _run(claim: Claim, record: RunRecord, name: RunName) -> html.Li:
    settings, status = record.settings, current_runs().report(claim.person, record.id)["status"]
    facts = [claim.name and name.title, *name.details, status if status != "done" else None]
    address = f"./?{urlencode({'edits': NO_EDITS} | settings.as_text())}"
    return _entry("run", record.id, claim.name, name.title, facts, address)


def _upload(listed: ListedUpload) -> html.Li:
    upload = listed.upload
    name = listed.title if listed.title != upload.file_name else None
    facts = [name and upload.file_name, f"{max(upload.size / 1e6, 0.01):,.2f} MB"]
    address = f"./data?{urlencode({'map' if upload.is_map else 'data': listed.data})}"
    return _entry("upload", upload.id, name, upload.file_name, facts, address)


def _labels(listed: ListedLabels) -> html.Li:
    delete = dcc.ConfirmDialogProvider(
        icon_button("delete", f"Delete {listed.title}"),
        id={"delete": listed.id, "kind": "labels"},
        message=QUESTIONS["labels"],
    )
    save = html.A("CSV", href=f"./api/labels/{listed.id}.csv", download="", className="text-button")
    return html.Li([html.Span(listed.title), save, delete, hint(counted(listed.rows, "row"))])


def _carrying(person: str, *, has_work: bool) -> html.Details | None:
    """Closed at first, as the page may be on a lecture room's wall."""
    if not PERSON_PATTERN.fullmatch(person):
        return None
    facts: dict[str, Any] = {"data-code": person, "data-has-work": str(has_work).lower()}
    field = dmc.TextInput(
        id="other-code", placeholder="A code from another browser", **aria("Another code")
    )
    parts = [
        html.Summary("Use your work in another browser"),
        hint("This code opens your runs, files, labels, lessons and answers. Keep it to yourself."),
        html.Code(person, id="own-code"),
        html.Div([field, html.Button("Use this code", id="use-code", className="text-button")]),
    ]
    return html.Details(parts, id="carrying", **facts)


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
