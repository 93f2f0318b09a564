"""The routes by which a person assigns labels, and asks which rows to label next."""

from typing import Any

from flask import Blueprint, Response, jsonify, request
from pydantic import BaseModel, ConfigDict, StrictInt, ValidationError

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.pictures import thumbnails_address
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.label_store import Change
from sta_explorer.tables.cells import readable
from sta_explorer.tables.dataset import Role
from sta_explorer.tables.errors import InputError

VALUES_SHOWN = 6
LONGEST_TEXT = 600

label_routes = Blueprint("labels", __name__)


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")

    data: str = ""
    label: str | None = None
    assign: list[tuple[str | None, list[StrictInt]]] = []
    """Classes, each with its rows from 0. A null class takes their assigned labels back."""
    head: str | None = None
    """The edit to undo."""
    skip: list[StrictInt] = []


def _asked() -> Asked:
    try:
        return Asked.model_validate_json(request.get_data())
    except ValidationError:
        raise InputError(
            'Send JSON such as {"data": "iris", "assign": [["odd", [0, 5]]]}.'
        ) from None


@label_routes.post("/api/labels/<any(read, assign, undo, redo):action>")
def edit_labels(action: str) -> Response:
    labelling, person, asked = current_runs().labelling, current_person(), _asked()
    if not asked.data:
        raise InputError("Name the data, such as iris or an upload's name.")
    settings = RunSettings.parse({"data": asked.data, "label": asked.label})
    if action == "assign":
        labelling.assign(person, settings, [Change(*change) for change in asked.assign])
    elif action == "undo":
        labelling.undo(person, settings, asked.head)
    elif action == "redo":
        labelling.redo(person, settings)
    return jsonify(labelling.summary(person, settings))


@label_routes.post("/api/runs/<run>/next-to-label")
def offer_rows(run: str) -> Response:
    """Each is an `Offer` of `assets/types.d.ts`."""
    runs = current_runs()
    if (view := runs.view(run)) is None:
        raise InputError("The map has yet to start forming.")
    rows = runs.labelling.next_rows(current_person(), view, _asked().skip)
    pictures, columns = thumbnails_address(view.settings.data, view.dataset), _telling(view)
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
