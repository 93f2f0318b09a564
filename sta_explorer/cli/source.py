"""SOURCE, and the options that say how to read a file and what its columns are for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sta_explorer.cli.common import Command, data_dir_option
from sta_explorer.data.errors import InputError
from sta_explorer.service.state.folders import DEFAULT_STATE_DIR, downloads_in

if TYPE_CHECKING:
    from sta_explorer.data.readers import Reading
    from sta_explorer.service.inputs.sources import Opened
    from sta_explorer.service.settings import RunSettings

READING = {
    "--sheet": "The sheet of a spreadsheet.",
    "--metadata": "The file that describes a file of vectors.",
    "--separator": "The character between fields.",
    "--decimal": "The decimal mark: . or ,",
    "--encoding": "The text encoding, such as cp1252.",
    "--header/--no-header": "Whether the table has a row of names.",
}
BY_COLUMN = {
    "--role": "COLUMN=feature, label, shown or ignored.",
    "--type": "COLUMN=number, category, text or date.",
    "--bands": "COLUMN=COUNT or COLUMN=at:EDGE,EDGE cuts a numeric label into bands.",
    "--na": "COLUMN=missing or value: what NA, None and the like mean in it.",
}


def reading_options(command: Command) -> Command:
    return _with(command, [click.option(n, default=None, help=t) for n, t in READING.items()])


def source_options(command: Command) -> Command:
    options = [
        click.argument("source"),
        *(click.option(name, multiple=True, help=text) for name, text in BY_COLUMN.items()),
        click.option("--no-guessed-label", is_flag=True, help="Use only labels that you name."),
        click.option("--group", help="Hold out whole groups of this column, such as subjects."),
        click.option("--download", is_flag=True, help="Fetch the activity data if it is absent."),
        data_dir_option,
    ]
    return _with(reading_options(command), options)


def take_reading(options: dict[str, Any]) -> "Reading":
    from sta_explorer.data.readers import Reading

    return Reading(**{name: options.pop(name) for name in Reading.model_fields if name in options})


def open_with_settings(options: dict[str, Any]) -> tuple["Opened", "RunSettings"]:
    """Open SOURCE. The options that are not about the file are the run's settings."""
    from sta_explorer.data.bundled.catalog import download_activity, needs_download
    from sta_explorer.service.inputs.layouts import Layout
    from sta_explorer.service.inputs.sources import open_source
    from sta_explorer.service.settings import RunSettings

    layout = Layout.parse(take_reading(options).model_dump(), _take_choices(options))
    source, data_dir = options.pop("source"), options.pop("data_dir")
    folders: tuple[Path | None, Path] = data_dir, downloads_in(DEFAULT_STATE_DIR)
    if options.pop("download") and all(needs_download(source, folder) for folder in folders):
        download_activity(folders[1])
    settings = RunSettings.parse({"data": source, **options})
    opened = open_source(source, layout, settings.label, data_dir)
    opened = replace(opened, dataset=settings.chosen_from(opened.dataset))
    return opened, settings.resolve(opened.dataset)


def _take_choices(options: dict[str, Any]) -> dict[str, Any]:
    roles, kinds, bands, words = (_pairs(n, options.pop(n[2:])) for n in BY_COLUMN)
    labels = [column for column, role in roles.items() if role == "label"]
    return {
        "labels": labels if options.pop("no_guessed_label") or labels else None,
        "roles": {column: role for column, role in roles.items() if role != "label"},
        "kinds": kinds,
        "bands": {c: v[3:].split(",") if v.startswith("at:") else v for c, v in bands.items()},
        "na_is_missing": {c: {"missing": True, "value": False}.get(v) for c, v in words.items()},
        "group": options.pop("group"),
    }


def _pairs(option: str, texts: tuple[str, ...]) -> dict[str, str]:
    parts = [text.rpartition("=") for text in texts]
    if not all(column for column, _, _ in parts):
        raise InputError(f"{option} takes {BY_COLUMN[option]}")
    return {column: value for column, _, value in parts}


def _with(command: Command, decorators: Sequence[Callable[[Any], Any]]) -> Command:
    for decorate in reversed(decorators):
        command = decorate(command)
    return command
