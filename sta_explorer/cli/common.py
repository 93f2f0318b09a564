"""What the commands share: options, and how they print results and errors."""

import io
import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import click

from sta_explorer.service.state.folders import usual_state_dir
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.progress import described, reporting_to

Command = TypeVar("Command", bound=Callable[..., Any])

FOLDER = click.Path(file_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
state_dir_option = click.option(
    "--state-dir",
    type=FOLDER,
    default=usual_state_dir,
    show_default="STA_STATE_DIR, or your user state folder",
    help="Where the server keeps runs and uploads.",
)
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="STA_DATA_DIR",
    help="A folder of your own data.",
)


def _use_text_model(context: click.Context, _option: click.Parameter, model: str | None) -> None:
    from sta_explorer.tables.encoders.meaning.models import chosen_model, use_text_model

    if model:
        context.call_on_close(partial(use_text_model, chosen_model()))
        use_text_model(model)


text_model_option = click.option(
    "--text-model",
    metavar="NAME|FOLDER",
    expose_value=False,
    callback=_use_text_model,
    help="The sentence encoder for text by meaning. Default: STA_TEXT_MODEL, or all-MiniLM-L6-v2.",
)


class BadInput(click.ClickException):
    exit_code = 2


class LateOptions(click.Option):
    """Stands for options that a model generates. Importing it would slow `sta --help`."""

    def __init__(self, names: Sequence[str], make: Callable[[], Iterable[click.Option]]) -> None:
        super().__init__(names)
        self.make = make


def late_options(make: Callable[[], Iterable[click.Option]]) -> Callable[[Command], Command]:
    return click.option("--late", cls=LateOptions, make=make)


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # Windows writes redirected output in a code page that has no κ, nor most people's labels.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        return super().main(*arguments, **options)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            made = (p.make() if isinstance(p, LateOptions) else [p] for p in command.params)
            command.params = list(chain.from_iterable(made))
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with reporting_to(_show_progress):
                return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None


def _show_progress(task: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{described(task, done, total)}", err=True, nl=done == total)


def setting_options(*only: str, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """A run's settings as options. They stay text, for `RunSettings` to check."""

    def make() -> Iterator[click.Option]:
        from sta_explorer.service.settings import SETTINGS

        for name in only or [name for name in SETTINGS if name not in ("data", "edits", *without)]:
            setting = SETTINGS[name]
            is_list = setting.kind == "columns"
            default = "" if setting.default in (None, ()) else f" Default: {setting.default}."
            values = {"number": f"{setting.low}..{setting.high}", "switch": "true|false"}
            values["columns"] = "COLUMN"
            metavar = values.get(setting.kind) or "|".join(setting.choices) or "NAME"
            yield click.Option(
                [f"--{name.replace('_', '-')}"],
                metavar="ROWSxCOLUMNS" if name == "grid" else metavar,
                help=setting.help + default.replace("False", "false") + " Repeatable." * is_list,
                multiple=is_list,
            )

    return late_options(make)


def refuse_overwriting(inputs: Iterable[str | Path], *outputs: Path | None) -> None:
    """Check where results go before the work starts."""
    read = {Path(path).resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in read:
            raise InputError(f"{path} is an input. Write the result to another file.")
        if not os.access(path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is missing or read-only.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
