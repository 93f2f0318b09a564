"""SOURCE, and the options that say how to read a file and what its columns are for."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, get_args

import click

from sta_explorer.cli.common import Command, data_dir_option, late_options, text_model_option
from sta_explorer.tables.errors import InputError

if TYPE_CHECKING:
    from sta_explorer.service.inputs.layouts import Layout
    from sta_explorer.service.inputs.sources import Opened
    from sta_explorer.service.settings import RunSettings

BY_COLUMN = {
    "--role": "COLUMN=feature, label, shown or ignored.",
    "--type": "COLUMN=number, category, text or date.",
    "--bands": "COLUMN=COUNT or COLUMN=at:EDGE,EDGE cuts a numeric label into classes.",
    "--na": "COLUMN=missing or value: what NA, None and the like mean in it.",
    "--transform": "[COLUMN=]auto, none, log, arcsinh or clr: how skewed numbers are evened out.",
}


@late_options
def reading_options() -> Iterator[click.Option]:
    from sta_explorer.tables.formats import Reading

    for name, field in Reading.model_fields.items():
        flag, text = f"--{name.replace('_', '-')}", field.description
        if bool in get_args(field.annotation):
            yield click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=text)
        elif field.default == ():
            yield click.Option([flag], multiple=True, metavar="VALUE", help=f"{text} Repeatable.")
        else:
            yield click.Option([flag], metavar="VALUE", help=text)


def source_options(command: Command) -> Command:
    options: list[Callable[[Any], Any]] = [
        click.argument("source"),
        click.argument("more_files", nargs=-1),
        *(click.option(name, multiple=True, help=text) for name, text in BY_COLUMN.items()),
        click.option("--no-guessed-label", is_flag=True, help="Use only labels that you name."),
        click.option("--group", help="Hold out whole groups of this column, such as subjects."),
        click.option("--no-group", is_flag=True, help="Hold out single rows, and no groups."),
        click.option("--keep-group", is_flag=True, help="Accept the groups that were found."),
        click.option("--trust", multiple=True, help="A column that is no leak or nuisance."),
        click.option("--assigned", metavar="FILE", help="Labels that the dashboard exported."),
        click.option("--download", is_flag=True, help="Fetch the activity data or the text model."),
        text_model_option,
        data_dir_option,
    ]
    for decorate in reversed([*options, reading_options]):
        command = decorate(command)
    return command


def take_layout(options: dict[str, Any], choices: dict[str, Any]) -> "Layout":
    from sta_explorer.service.inputs.layouts import Layout
    from sta_explorer.tables.formats import Reading

    return Layout.parse({name: options.pop(name) for name in Reading.model_fields}, choices)


def open_with_settings(options: dict[str, Any]) -> tuple["Opened", "RunSettings"]:
    """Open SOURCE. The options that are not about the file are the run's settings."""
    from sta_explorer.service.inputs.label_files import LabelFile
    from sta_explorer.service.inputs.sources import open_source

    layout = take_layout(options, _take_choices(options))
    source = [options.pop("source"), *options.pop("more_files")]
    data_dir, download = map(options.pop, ("data_dir", "download"))
    assigned = LabelFile.read(path) if (path := options.pop("assigned")) else None
    found = open_source(source, layout, options, data_dir, download=download, assigned=assigned)
    for warning in (*found[0].warnings, *(q.for_commands() for q in found[0].dataset.questions)):
        click.echo(warning, err=True)
    return found


def _take_choices(options: dict[str, Any]) -> dict[str, Any]:
    from sta_explorer.tables.schema import EVERY_COLUMN

    options["transform"] = [t if "=" in t else f"{EVERY_COLUMN}={t}" for t in options["transform"]]
    roles, kinds, bands, words, transforms = (_pairs(n, options.pop(n[2:])) for n in BY_COLUMN)
    group = options.pop("group")
    labels = [column for column, role in roles.items() if role == "label"]
    return {
        "labels": labels if options.pop("no_guessed_label") or labels else None,
        "roles": {column: role for column, role in roles.items() if role != "label"},
        "kinds": kinds,
        "bands": {c: v[3:].split(",") if v.startswith("at:") else v for c, v in bands.items()},
        "na_is_missing": {c: {"missing": True, "value": False}.get(v) for c, v in words.items()},
        "transforms": transforms,
        "group": False if options.pop("no_group") else group,
        "keep_group": options.pop("keep_group"),
        "trusted": list(options.pop("trust")),
    }


def _pairs(option: str, texts: tuple[str, ...]) -> dict[str, str]:
    parts = [text.rpartition("=") for text in texts]
    if not all(column for column, _, _ in parts):
        raise InputError(f"{option} takes {BY_COLUMN[option]}")
    return {column: value for column, _, value in parts}
