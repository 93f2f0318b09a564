"""The routes by which a person assigns labels, names clusters, and asks what to label next."""

from typing import Any

from flask import Blueprint, Response, g, jsonify, request
from pydantic import BaseModel, ConfigDict, StrictInt, ValidationError

from sta_explorer.components.shared.context import COOKIELESS_PERSON, current_person, current_runs
from sta_explorer.components.shared.pictures import thumbnails_address
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.spreadsheets import csv_chunks
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.label_states import Change
from sta_explorer.tables.cells import readable
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Role
from sta_explorer.web.file_routes import attachment

VALUES_SHOWN = 6
LONGEST_TEXT = 600
NEEDS_PERSON = (
    "Labels belong to one person, so this needs a cookie. In a browser, allow cookies and reload. "
    "In a script, send the cookie sta_person with your code, which the dashboard shows under Runs, "
    "or with 32 random hexadecimal digits that you keep."
)

label_routes = Blueprint("labels", __name__)


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")

    data: str = ""
    label: str | None = None
    only: str | None = None
    """The setting of a map of some rows, if rows are counted among those."""
    assign: list[tuple[str | None, list[StrictInt]]] = []
    """Classes, each with its rows from 0. A null class takes their assigned labels back."""
    head: str | None = None
    """The edit to undo."""
    skip: list[StrictInt] = []
    shuffled: str | bool | None = None
    """The setting of the map that the classes were chosen on."""
    names: dict[int, str | None] = {}
    """Of clusters, each by a row that it holds. Null takes that row's name away."""

    def settings(self) -> RunSettings:
        if not self.data:
            raise InputError("Name the data, such as iris or an upload's name.")
        return RunSettings.parse(self.model_dump(include={"data", "label", "only", "shuffled"}))


def _asked() -> Asked:
    try:
        return Asked.model_validate_json(request.get_data())
    except ValidationError:
        raise InputError(
            'Send JSON such as {"data": "iris", "assign": [["odd", [0, 5]]]}.'
        ) from None


def _editor() -> str:
    """Clients with no cookie count as one person, who must not be several people with the token."""
    if current_person() == COOKIELESS_PERSON and g.needs_token():
        raise InputError(NEEDS_PERSON)
    return current_person()


@label_routes.post("/api/labels/<any(read, assign, undo, redo):action>")
def edit_labels(action: str) -> Response:
    labelling, asked = current_runs().labelling, _asked()
    person, settings = current_person() if action == "read" else _editor(), asked.settings()
    if action == "assign":
        labelling.assign(person, settings, [Change(*change) for change in asked.assign])
    elif action == "undo":
        labelling.undo(person, settings, asked.head)
    elif action == "redo":
        labelling.redo(person, settings)
    return jsonify(labelling.summary(person, settings))


@label_routes.post("/api/cluster-names")
def name_clusters() -> Response:
    """Gives all of the caller's names on this data, after storing any that are sent."""
    labelling, asked = current_runs().labelling, _asked()
    data, only = asked.settings().data, asked.only
    if asked.names:
        labelling.name_clusters(_editor(), data, asked.names, only)
    return jsonify(labelling.cluster_names(current_person(), data, only))


@label_routes.get("/api/labels/<name>.csv")
def send_labels(name: str) -> Response:
    lines = current_runs().work.label_lines(name, current_person())
    return attachment(csv_chunks(lines), f"{name}.csv")


@label_routes.post("/api/runs/<run>/next-to-label")
def offer_rows(run: str) -> Response:
    """Each is an `Offer` of `assets/types.d.ts`."""
    runs = current_runs()
    if (view := runs.view(run)) is None:
        raise InputError("The map has yet to start forming.")
    rows = runs.labelling.next_rows(current_person(), view, _asked().skip)
    pictures, columns = thumbnails_address(view.settings.data, view.dataset, run), _telling(view)
    return jsonify(
        [
            {
                "row": row,
                "picture": pictures and f"{pictures}{row}",
                "values": [(name, _text(view.dataset.table[name].iloc[row])) for name in columns],
            }
            for row in rows
        ]
    )


def _telling(view: RunView) -> list[str]:
    """Texts and names first, then the features that matter most to the map."""
    dataset = view.dataset
    shown = [column.name for column in dataset.columns if column.role is Role.shown]
    is_readable = not (dataset.image_shape or dataset.thumbnails or dataset.shared_scale)
    features = list(view.importance()) if is_readable else []
    names = dict.fromkeys([*dataset.text_features(view.settings.label), *shown[:2], *features])
    return list(names)[:VALUES_SHOWN]


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else readable(value))[:LONGEST_TEXT]
