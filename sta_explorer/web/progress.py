"""Lets a page ask how far the slow reading in its own pending request has come."""

from contextlib import ExitStack

from flask import Blueprint, Response, g, jsonify

from sta_explorer.components.shared.context import current_person
from sta_explorer.tables.progress import described, reporting_to

progress_routes = Blueprint("progress", __name__)
_latest: dict[str, str] = {}


@progress_routes.before_app_request
def listen() -> None:
    person, stack = g.get("person"), g.setdefault("listening", ExitStack())

    def note(task: str, done: int, total: int) -> None:
        if person not in _latest:
            stack.callback(_latest.pop, person, None)
        _latest[person] = described(task, done, total)

    stack.enter_context(reporting_to(note))


@progress_routes.teardown_app_request
def stop_listening(_error: BaseException | None) -> None:
    g.pop("listening", ExitStack()).close()


@progress_routes.get("/api/progress")
def report_progress() -> Response:
    return jsonify(text=_latest.get(current_person()))
