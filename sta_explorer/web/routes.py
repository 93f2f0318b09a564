"""The HTTP routes beside the dashboard."""

import sqlite3
import threading

from cachetools import TTLCache
from flask import Blueprint, Response, g, jsonify, request
from werkzeug.exceptions import HTTPException

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.service.errors import (
    DISK_FULL,
    DamagedError,
    NoRoomError,
    NotFoundError,
    NotYoursError,
    TooMuchError,
    is_disk_full,
)
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.frames import pack
from sta_explorer.tables.errors import InputError

YEAR = 365 * 24 * 3600
STATUSES = {
    NotYoursError: 403,
    NotFoundError: 404,
    DamagedError: 409,
    TooMuchError: 429,
    NoRoomError: 507,
}
LONGEST_WAIT_SECONDS = 50  # Proxies give up after 60.
REPEAT_SECONDS = 1

routes = Blueprint("routes", __name__)
_told: TTLCache[tuple[str, str], float] = TTLCache(10_000, REPEAT_SECONDS)
_told_lock = threading.Lock()


@routes.app_errorhandler(InputError)
def explain_bad_input(error: InputError) -> tuple[Response, int]:
    return jsonify(error=str(error)), STATUSES.get(type(error), 400)


@routes.app_errorhandler(OSError)
@routes.app_errorhandler(sqlite3.Error)
def explain_full_disk(error: Exception) -> tuple[Response, int]:
    if not is_disk_full(error):
        raise error
    return jsonify(error=DISK_FULL), 507


@routes.app_errorhandler(HTTPException)
def explain_bad_request(error: HTTPException) -> tuple[Response, int] | HTTPException:
    if not request.blueprint:
        return error
    return jsonify(error=error.description), error.code or 500


@routes.before_app_request
def redeem_ticket() -> None:
    if request.view_args and "run" in request.view_args:
        request.view_args["run"] = current_runs().tickets.run_of(request.view_args["run"])


@routes.get("/healthz")
def healthz() -> Response:
    return jsonify(status="ok")


@routes.get("/api/access")
def report_access() -> Response:
    """Whoever gets an answer is let in. It says what a link from their page would need."""
    return jsonify(needsToken=g.needs_token(), publicUrl=g.invitation.public_url)


@routes.post("/api/runs")
def start_run() -> Response:
    body = request.get_json(force=True, silent=True)
    if not isinstance(body, dict):
        raise InputError('Send the settings as a JSON object, such as {"data": "iris"}.')
    settings, tab = RunSettings.parse(body), request.args.get("tab")
    joined = current_runs().start(current_person(), settings, tab=tab)
    return jsonify(id=joined.id, seen_before=joined.seen_before)


@routes.get("/api/runs/<run>")
def report_run(run: str) -> Response:
    """With `wait`, an unfinished run's report comes once it changes, or after so many seconds."""
    runs, person = current_runs(), current_person()
    change = runs.changes.next(run)
    report = runs.report(person, run)
    if report["status"] in ("queued", "running"):
        with _told_lock:
            is_repeated = _told.get((person, run)) == report["progress"]
        # A script that asks in a tight loop would take the core that its run needs.
        seconds = request.args.get("wait", REPEAT_SECONDS * is_repeated, type=float)
        if seconds > 0:
            change.wait(min(seconds, LONGEST_WAIT_SECONDS))
            report = runs.report(person, run)
        with _told_lock:
            _told[person, run] = report["progress"]
    return jsonify(report)


@routes.post("/api/runs/<run>/<any(pause, resume, cancel):action>")
def steer_run(run: str, action: str) -> Response:
    runs, person = current_runs(), current_person()
    if action == "resume":
        runs.resume(person, run, tab=request.args.get("tab"))
    elif action == "pause":
        runs.pause(person, run)
    else:
        runs.cancel(person, run)
    return jsonify(runs.report(person, run))


@routes.delete("/api/uploads/<data>")
def delete_upload(data: str) -> Response:
    runs, person = current_runs(), current_person()
    upload, _ = runs.datasets.uploads.find(data)
    if upload.owner != person:
        raise InputError("Only whoever uploaded a file can delete it.")
    runs.history.delete_upload(person, upload.id)
    return jsonify(deleted=upload.id)


@routes.get("/api/runs/<run>/frames")
def stream_frames(run: str) -> Response:
    """The report, then the run's messages from number `start` on."""
    runs = current_runs()
    start = min(max(request.args.get("start", 0, type=int), 0), 2**31)
    if start == 0:
        runs.await_first_frame(run)
    # The report is read first, so that "done" always comes with the last frame.
    report = pack(runs.report(current_person(), run))
    return Response(
        report + runs.frames(run, start),
        mimetype="application/octet-stream",
        headers={"Cache-Control": "no-store"},
    )


@routes.get("/api/runs/<run>/points")
def send_points(run: str) -> Response:
    """A finished run never changes, so the browser may keep this."""
    return Response(
        current_runs().batches.points(run),
        mimetype="application/octet-stream",
        headers={"Cache-Control": f"private, max-age={YEAR}"},
    )
