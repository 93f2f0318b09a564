"""The routes that files come in and go out by."""

import mimetypes
from collections.abc import Iterable

from flask import Blueprint, Response, jsonify, request
from pydantic import ValidationError

from sta_explorer.components.export.files import LISTS, ExportOptions, run_file, table_file
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.pictures import thumbnail
from sta_explorer.service.errors import NotFoundError
from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.folders import title_of, zipped

file_routes = Blueprint("files", __name__)


@file_routes.put("/api/uploads")
def receive_upload() -> Response:
    """The body is the file. With `describes`, it is the metadata of that upload's vectors."""
    request.max_content_length = limits.MAX_FILE_BYTES
    uploads, person = current_runs().datasets.uploads, current_person()
    name, vectors = request.args.get("name"), request.args.get("describes")
    if not name:
        raise InputError("Give the file's name, as in api/uploads?name=table.csv.")
    if vectors:
        return jsonify(data=uploads.receive_metadata(person, vectors, name, request.stream))
    return jsonify(data=uploads.receive(person, name, request.stream).id)


@file_routes.post("/api/uploads")
def receive_several() -> Response:
    """The body is a form of files, which are one table. They are kept as a zip."""
    request.max_content_length = limits.MAX_FILE_BYTES
    request.max_form_parts = limits.MAX_FILES_AT_ONCE
    files = [(file.filename or "table", file.stream) for file in request.files.getlist("file")]
    if len(files) < 2:
        raise InputError("Send a form with two or more files, each in a field called file.")
    title = title_of(sorted(name for name, _ in files))
    with zipped(files) as bundle:
        upload = current_runs().datasets.uploads.receive(current_person(), title, bundle)
    return jsonify(data=upload.id)


@file_routes.route("/api/runs/<run>/files/<name>", methods=["GET", "POST"])
def export_run(run: str, name: str) -> Response:
    """POST is for a selection of rows, which may be too long for an address."""
    query = {k: v if k in LISTS else v[0] for k, v in request.args.lists()}
    try:
        options = ExportOptions.model_validate(request.get_json(silent=True) or query)
    except ValidationError as error:
        wrong = str(next(iter(error.errors()[0]["loc"]), "request"))[:40]
        takes = ", ".join(ExportOptions.model_fields)
        raise InputError(f"An export cannot use this {wrong}. It takes {takes}.") from None
    content = run_file(current_runs(), run, name, options, current_person())
    return attachment(content, "shuffled " * current_runs().settings_of(run).shuffled + name)


@file_routes.get("/api/maps/<source>/applied/<data>/rows.<kind>")
def export_applied(source: str, data: str, kind: str) -> Response:
    runs = current_runs()
    saved = runs.saved_map(source)
    rows = saved.apply(runs.datasets.table(runs.datasets.locate(data)))
    shuffled = "shuffled " if saved.settings.get("shuffled") else ""
    return attachment(table_file(rows, kind), f"{shuffled}rows.{kind}")


@file_routes.get("/api/data/<data>/thumbnails/<int:row>")
@file_routes.get("/api/runs/<run>/thumbnails/<int:row>")
def send_thumbnail(row: int, data: str = "", run: str = "") -> Response:
    runs = current_runs()
    dataset = (
        runs.datasets.dataset_of(runs.settings_of(run)) if run else runs.datasets.dataset(data)
    )
    if (png := thumbnail(dataset, row)) is None:
        raise NotFoundError("There is no such picture.")
    headers = {"Cache-Control": "private, max-age=3600"}
    return Response(png, mimetype="image/png", headers=headers)


def attachment(content: Iterable[bytes], name: str) -> Response:
    response = Response(
        content, mimetype=mimetypes.guess_type(name)[0] or "application/octet-stream"
    )
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
