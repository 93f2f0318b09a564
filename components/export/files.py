"""The files that a finished run can be taken away as."""

from collections.abc import Iterable

import pandas as pd
from pydantic import BaseModel, ConfigDict

from sta_core.imports import one_at_a_time
from sta_explorer.components.export.report import report_html
from sta_explorer.components.shared import layers
from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.spreadsheets import csv_chunks, excel_bytes
from sta_explorer.service.runs import Runs
from sta_explorer.service.training.frames import unpack


class ExportOptions(BaseModel):
    """The view that an export follows."""

    model_config = ConfigDict(extra="forbid")

    colour: str | None = None
    background: str | None = None
    k: int | None = None
    rows: list[int] | None = None


def run_file(runs: Runs, run: str, name: str, options: ExportOptions) -> Iterable[bytes]:
    result = runs.result(run)
    match name.partition("."):
        case "rows", _, kind:
            return table_file(result.rows(options.k, options.rows), kind)
        case "map", _, "sta":
            return [result.saved_map(options.k).to_bytes()]
        case "map", _, "png" | "svg" as kind:
            return [_picture(result, options, kind)]
        case "report", _, "html":
            chance = unpack(runs.frames(run, 0))[0]["chance"]
            recipe = runs.reproduction(run)
            return [report_html(result, _picture(result, options, "svg"), chance, recipe).encode()]
    raise NotFoundError(f"A run has no file called {name[:40]}.")


def table_file(table: pd.DataFrame, kind: str) -> Iterable[bytes]:
    if kind == "xlsx":
        return [excel_bytes(table)]
    if kind == "csv":
        return csv_chunks(table)
    raise NotFoundError("Rows come as .csv or .xlsx.")


def _picture(result: Result, options: ExportOptions, kind: str) -> bytes:
    with one_at_a_time:
        from sta_explorer.components.export.paper import image_bytes, map_figure

    subject = layers.Subject(result.dataset, result.settings.label, options.k, lambda: result)
    colours, backgrounds = layers.choices(subject.dataset, subject.label)
    points = layers.colour_layer(layers.kept_or_first(options.colour, colours), subject)
    units = layers.background_layer(layers.kept_or_first(options.background, backgrounds), subject)
    return image_bytes(map_figure(result, points, units), kind)
