"""The routes by which a page tells its view: to get its run, and for a notebook to follow."""

from flask import Blueprint, Response, current_app, jsonify, request
from pydantic import BaseModel, NonNegativeInt, ValidationError

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.pictures import thumbnails_address
from sta_explorer.service.labelling import NO_EDITS
from sta_explorer.service.settings import SETTINGS, RunSettings, digest
from sta_explorer.tables.errors import InputError

watch_route = Blueprint("watch", __name__)


class Shown(BaseModel):
    """What a notebook's page shows."""

    view: dict[str, str]
    selection: list[NonNegativeInt] = []


@watch_route.put("/api/shown")
def note_shown() -> Response:
    """Only the views that a kernel has opened are noted."""
    try:
        shown = Shown.model_validate_json(request.get_data())
    except ValidationError:
        raise InputError("Send a view and a list of rows.") from None
    views = current_app.extensions["notebook_views"]
    if (key := shown.view.get("notebook")) in views:
        views[key] = shown
    return Response(status=204)


@watch_route.post("/api/watch")
def watch() -> Response:
    """The answer is `Run` of `assets/types.d.ts`. A claim that was paused stays paused."""
    runs, person, tab = current_runs(), current_person(), request.args["tab"]
    view = request.get_json(force=True)
    if "lesson" in view:  # Its words describe the given labels.
        view["edits"] = NO_EDITS
    try:
        asked = RunSettings.parse({name: view[name] for name in SETTINGS if name in view})
        joined = runs.join(person, asked, tab=tab)
    except InputError as error:
        runs.leave(person, tab)
        # A typing slip is an ordinary answer here, and no failed request.
        return jsonify(error=str(error))
    settings, dataset = joined.settings, runs.datasets.dataset_of(joined.settings)
    link = dict.fromkeys(SETTINGS) | settings.differences(dataset)
    is_named = asked.edits and "lesson" not in view
    link["edits"] = runs.labelling.in_link(person, settings) if is_named else None
    if settings.label is None:
        del link["kappa"]  # Its 0 is not the person's choice, and must not follow to other data.
    return jsonify(
        id=joined.id,
        kappa=settings.kappa,
        seenBefore=joined.seen_before,
        family=digest(settings.model_dump(exclude={"kappa"})),
        ground=digest(settings.data, settings.label, settings.grid, settings.hexagonal),
        thumbnails=thumbnails_address(settings.data, dataset, joined.id),
        link=link,
    )
