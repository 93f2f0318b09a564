"""The files that a finished run can be taken away as."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, field_validator

from sta_core.imports import one_at_a_time
from sta_explorer.components.export.offline import held_columns, offline_html, slider_settings
from sta_explorer.components.shared import layers
from sta_explorer.components.shared.path_layer import path_layer
from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.spreadsheets import csv_chunks, excel_bytes
from sta_explorer.service.results.sweeps import FEW_KAPPAS, Sweep
from sta_explorer.service.results.verdict import verdict_of
from sta_explorer.service.runs import Runs
from sta_explorer.service.scheduling.claims import Priority
from sta_explorer.service.state.run_store import RunRecord
from sta_explorer.service.training.frames import unpack
from sta_explorer.tables.cells import readable
from sta_explorer.tables.errors import InputError

if TYPE_CHECKING:
    from sta_explorer.components.export.picture import Picture

POLL_SECONDS = 0.2
LISTS = "rows", "kappas", "leave_out", "include"


class ExportOptions(BaseModel):
    """The view that an export follows."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    colour: str | None = None
    background: str | None = None
    k: int | None = None
    rows: list[int] | None = None
    title: Annotated[str, Field(max_length=300)] | None = None
    zoom: tuple[float, float, float, float] | None = None
    """Left, right, bottom and top, or as in a link."""
    frame: Annotated[int, Field(ge=0, le=1000)] | None = None
    show: str | None = None
    pinned: int | None = None
    panel: str | None = None
    paths: str | None = None
    order: str | None = None
    names: dict[int, str] = {}
    """Of clusters, each by a row that it holds. By default, those that the person has stored."""
    kappas: Annotated[
        list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=2, max_length=6)
    ] = list(FEW_KAPPAS)
    leave_out: list[str] = []
    include: list[str] = []

    @field_validator("zoom", mode="before")
    @classmethod
    def _read_as_in_a_link(cls, zoom: Any) -> Any:
        return zoom.split("_") if isinstance(zoom, str) else zoom

    @field_validator("zoom")
    @classmethod
    def _be_a_box(cls, zoom: Any) -> Any:
        if zoom and not all(0.01 < side < 1000 for side in (zoom[1] - zoom[0], zoom[2] - zoom[3])):
            raise ValueError("not a part of a map")
        return zoom


def run_file(
    runs: Runs, run: str, name: str, options: ExportOptions, person: str = ""
) -> Iterable[bytes]:
    """A strip and the offline file wait for the other maps that they need, as `person`'s work."""
    result = runs.result(run)
    if "names" not in options.model_fields_set and person:
        stored = runs.labelling.cluster_names(person, result.settings.data, result.settings.only)
        options = options.model_copy(update={"names": stored})
    match name.partition("."):
        case "rows", _, kind:
            return table_file(
                replace(result, cluster_names=options.names).rows(options.k, options.rows), kind
            )
        case stem, _, "csv" if stem.partition("-")[0] == "labels":
            return csv_chunks(runs.labelling.lines(result.settings))
        case "map", _, "sta":
            return [result.saved_map(options.k).to_bytes()]
        case "map", _, "png" | "svg" | "pdf" as kind:
            view = result if options.frame is None else runs.view_at(run, options.frame)
            if view is None:
                raise InputError("That frame cannot be worked out again. Go to the last frame.")
            return [figure_bytes([view], options, kind, _progress(runs, run, options.frame))]
        case "strip", _, "png" | "svg" | "pdf" as kind:
            if result.settings.label is None:
                raise InputError("Without a label there is only the map at κ = 0.")
            jobs = [Job(result.settings).varied(kappa=abs(kappa)) for kappa in options.kappas]
            records = _finished(runs, person, run, jobs)
            return [figure_bytes([runs.result(record.id) for record in records], options, kind)]
        case "explore", _, "html":
            return [_explorer(runs, person, run, options).encode()]
        case "report", _, "html":
            view_options = options.model_dump()
            return [
                offline_html(result, [], None, runs.reproduction(run), [], view_options).encode()
            ]
    raise NotFoundError(f"A run has no file called {name[:40]}.")


def table_file(table: pd.DataFrame, kind: str) -> Iterable[bytes]:
    if kind == "xlsx":
        return [excel_bytes(table)]
    if kind == "csv":
        return csv_chunks(table)
    raise NotFoundError("Rows come as .csv or .xlsx.")


def short_name(view: RunView) -> str:
    return re.sub(r"\.\w+(\.gz)?$", "", view.dataset.title)


def usual_title(view: RunView) -> str:
    label, shuffled = view.settings.label, "shuffled " * view.settings.shuffled
    return short_name(view) + (f": {shuffled}{label}" if label else "")


def _finished(runs: Runs, person: str, run: str, jobs: Sequence[Job]) -> list[RunRecord]:
    batch = f"Maps for export {run[:4]}"
    if len(runs.batches.state(person, batch, jobs).done) < len(set(jobs)):
        runs.batches.start(person, batch, list(dict.fromkeys(jobs)), Priority.ASKED_FOR)
    while (state := runs.batches.state(person, batch, jobs)).is_running:
        time.sleep(POLL_SECONDS)
    if len(done := state.done) < len(set(jobs)):
        raise InputError(next(iter(state.errors), "The maps for this export were cancelled."))
    return [done[job] for job in jobs]


def _explorer(runs: Runs, person: str, run: str, options: ExportOptions) -> str:
    result, verdict, others = runs.result(run), None, list[Result]()
    columns = held_columns(result, options.leave_out, options.include)
    if result.settings.label:
        jobs = [*Sweep(result.settings).verdict_jobs(), *map(Job, slider_settings(result))]
        tested, rest, *maps = _finished(runs, person, run, jobs)
        verdict = verdict_of(result.dataset, rest.facts or {}, lambda: runs.result(tested.id))
        others = [runs.result(record.id) for record in maps]
    view = options.model_dump()
    return offline_html(result, others, verdict, runs.reproduction(run), columns, view)


def _progress(runs: Runs, run: str, frame: int | None) -> str:
    """How far training had come at a frame, unless that is the last."""
    if frame is None:
        return ""
    scene, *frames = unpack(runs.frames(run, 0))
    if frame >= len(frames) - 1:
        return ""
    epoch = scene["epochs"] * frames[frame]["step"] / scene["steps"]
    return f"epoch {readable(epoch, 2)} of {readable(scene['epochs'], 2)}"


def figure_bytes(
    views: Sequence[RunView], options: ExportOptions, kind: str, progress: str = ""
) -> bytes:
    with one_at_a_time:
        from sta_explorer.components.export.map_figure import map_figure
        from sta_explorer.components.export.paper import image_bytes

    options = options if len(views) == 1 else options.model_copy(update={"zoom": None})
    pictures = [replace(picture_of(view, options), progress=progress) for view in views]
    return image_bytes(map_figure(pictures, title_of(views[0], options)), kind)


def title_of(view: RunView, options: ExportOptions) -> str:
    title = usual_title(view) if options.title is None else options.title
    if view.settings.shuffled and "shuffled" not in title:
        title = f"With shuffled labels: {title}".removesuffix(": ")
    return title


def picture_of(view: RunView, options: ExportOptions) -> "Picture":
    with one_at_a_time:
        from sta_explorer.components.export.picture import Picture

    subject, zoom = layers.Subject.of(view, options.k), options.zoom
    colours, backgrounds = layers.choices(subject.dataset, subject.label)
    backgrounds |= {} if options.pinned is None else {layers.OF_PINNED_ROW: ""}
    colour = layers.kept_or_first(options.colour, colours)
    background = layers.kept_or_first(options.background, backgrounds)
    points = layers.colour_layer(colour, subject)
    units = layers.background_layer(background, subject, options.pinned, options.panel)
    has_pictures = options.show == "pictures" and "pictures" in layers.shows(view.dataset)
    return Picture(
        view,
        layers.renamed(points, view, options.names),
        layers.renamed(units, view, options.names),
        layers.prototypes_layer(subject) if has_pictures else None,
        options.rows,
        None if zoom is None else np.array([[zoom[0], zoom[3]], [zoom[1], zoom[2]]]),
        path_layer(view.dataset, options.paths, options.order),
    )
