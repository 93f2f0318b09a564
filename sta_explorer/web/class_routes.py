"""The routes of a class: its answers, its lesson's files, and the view that it follows."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from flask import Blueprint, Response, jsonify, request
from werkzeug.utils import secure_filename

from sta_explorer.components.shared.context import current_person, current_runs, known_person
from sta_explorer.service.results.spreadsheets import csv_chunks
from sta_explorer.service.settings import digest
from sta_explorer.tables.errors import InputError
from sta_explorer.web.file_routes import attachment

WAIT_SECONDS = 25  # A page that has moved on leaves its thread waiting this long.

class_routes = Blueprint("class", __name__)


@class_routes.get("/api/presentations/<name>")
def follow(name: str) -> Response:
    runs = current_runs()

    def read() -> dict[str, Any]:
        state: dict[str, Any] = {"link": (link := runs.presentations.link(name))}
        if lesson := parse_qs((link or "").partition("#")[0].partition("?")[2]).get("lesson"):
            with suppress(InputError):
                state["lessonVersion"] = runs.lessons.find(lesson[0]).lesson.version
        return state

    return _once_changed(runs.presentations.subject(name), read)


@class_routes.put("/api/presentations/<name>")
def lead(name: str) -> Response:
    """The body is the view's link, or nothing when the presenter leaves."""
    current_runs().presentations.show(known_person(), name, request.get_data(as_text=True) or None)
    return Response(status=204)


@class_routes.get("/api/lessons/<name>/questions/<question>")
def report_question(name: str, question: str) -> Response:
    runs, person = current_runs(), current_person()
    source = runs.lessons.find(name)
    step = source.asking(question)
    subject = runs.answers.subject(person, source)
    return _once_changed(subject, lambda: runs.answers.state(person, source, step))


@class_routes.post("/api/lessons/<name>/questions/<question>/<any(answer, close, reopen):action>")
def act_on_question(name: str, question: str, action: str) -> Response:
    """An answer is the body, as text."""
    runs, person = current_runs(), known_person()
    source = runs.lessons.find(name)
    step = source.asking(question)
    if action == "answer":
        row_count = 0 if step.choices else len(runs.resolve(step.settings())[0].table)
        runs.answers.give(person, source, step, request.get_data(as_text=True), row_count)
    else:
        runs.answers.set_closed(person, source, step, action == "close")
    return jsonify(runs.answers.state(person, source, step))


@class_routes.get("/api/lessons/<name>/<any('lesson.yaml', 'answers.csv'):file>")
def export_lesson(name: str, file: str) -> Response:
    runs, person = current_runs(), current_person()
    source = runs.lessons.find(name)
    source.check_owner(person)
    title = secure_filename(source.lesson.title) or "lesson"
    if file == "lesson.yaml":
        return attachment([source.text.encode()], f"{title}.yaml")
    return attachment(csv_chunks(runs.answers.table(person, source)), f"{title}-answers.csv")


def _once_changed(subject: Hashable, read: Callable[[], dict[str, Any]]) -> Response:
    """A request that has `seen` the present version waits for the next."""
    change = current_runs().changes.next(subject)
    if digest(state := read()) == request.args.get("seen"):
        change.wait(WAIT_SECONDS)
        state = read()
    response = jsonify(**state, version=digest(state))
    response.cache_control.no_store = True
    return response
