"""What the commands share: options, and how they print results and errors."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from sta_explorer.data.errors import InputError
from sta_explorer.data.progress import reporting_to
from sta_explorer.service.state.folders import DEFAULT_STATE_DIR

Command = TypeVar("Command", bound=Callable[..., Any])

FOLDER = click.Path(file_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

SETTING_HELP = {
    "label": "The column of classes. Default: the data's own.",
    "features": "For pictures: look, keywords, both or pixels.",
    "kappa": "From 0 (features only) to 1 (labels only). Default: 0.5.",
    "grid": "Rows by columns, such as 12x16. Default: chosen from the data.",
    "hexagonal": "true makes the cells hexagons.",
    "seed": "Fixes the held-out rows and the order of training. Default: 0.",
    "held_out": "The share of rows to test on. Default: the set's own test rows, or 0.2.",
    "epochs": "Passes over the training rows. Default: a fixed budget of steps.",
    "n0": "The neighbourhood's width at the start.",
    "n_inf": "The neighbourhood's width at the end.",
    "sigma": "Multiplies the default σ.",
    "prototype_rate": "Multiplies the prototypes' learning rate.",
    "output_rate": "Multiplies the output weights' learning rate.",
    "anchor": "Multiplies the pull that keeps the map in order; 0 turns it off.",
    "terms": "How many terms a text feature keeps. Default: 100.",
    "partitioned": "true chooses and groups those terms by class.",
    "shuffled": "true trains on shuffled labels, to see what chance looks like.",
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
state_dir_option = click.option(
    "--state-dir",
    type=FOLDER,
    default=DEFAULT_STATE_DIR,
    envvar="STA_STATE_DIR",
    help="Where the server keeps runs and uploads.",
)
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="STA_DATA_DIR",
    help="A folder of your own data.",
)


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with reporting_to(_show_progress):
                return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None


def _show_progress(task: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{task}: {done:,} of {total:,}", err=True, nl=done == total)


def setting_options(*, without: Iterable[str] = ()) -> Callable[[Command], Command]:
    """A run's settings as options. They stay text, for `RunSettings` to check."""

    def decorate(command: Command) -> Command:
        for name, text in reversed(SETTING_HELP.items()):
            if name not in without:
                option = click.option(f"--{name.replace('_', '-')}", metavar="VALUE", help=text)
                command = option(command)
        return command

    return decorate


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
