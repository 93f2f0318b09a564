"""`sta train`."""

from pathlib import Path
from typing import Any

import click

from sta_explorer.cli.common import (
    OUTPUT,
    json_option,
    print_json,
    print_table,
    refuse_overwriting,
    setting_options,
)
from sta_explorer.cli.source import open_with_settings, source_options

OF_A_NUMBER = ["r2", "csi", "reconstruction_error", "quantization_error", "topographic_error"]


@click.command()
@setting_options()
@click.option("--out", type=OUTPUT, help="Save the map to this .sta file.")
@click.option("--rows", type=OUTPUT, help="Write the placed rows to this .csv or .xlsx file.")
@json_option
@source_options
def train(out: Path | None, rows: Path | None, as_json: bool, **options: Any) -> None:
    """Train one map on SOURCE, a data set's name or a file, and print its measures."""
    from sta_explorer.service.inputs.preview import dataset_notes
    from sta_explorer.service.results.spreadsheets import write_table
    from sta_explorer.service.training.foreground import train_here

    refuse_overwriting([options["source"]], out, rows)
    opened, settings = open_with_settings(options)
    result = train_here(opened.dataset, settings)
    if out:
        result.save(out)
    if rows:
        write_table(result.rows(), rows)
    if as_json:
        matrices = {
            part: result.confusion(held_out=part == "held_out").tolist() for part in result.measures
        }
        confusion = {"classes": result.pipeline.class_names, **matrices}
        found = {"confusion": confusion, "importance": result.importance()}
        print_json({"settings": settings.model_dump(), **result.measures, **found})
        return
    shown = settings.differences(opened.dataset) | {"label": settings.label}
    click.echo(" ".join(f"{name}={value}" for name, value in shown.items()))
    for note in dataset_notes(opened.dataset):
        click.echo(note)
    train, held_out = result.measures["train"], result.measures["held_out"]
    names = list(train) if result.numbers is None else OF_A_NUMBER
    figures = [(name.replace("_", " "), train.get(name), held_out.get(name)) for name in names]
    print_table([("", "training", "held-out"), *figures])
    if result.numbers is not None:
        click.echo(
            f"{settings.label} is a number, and CSI is over its bands. --bands gives classes."
        )
    if settings.label is None:
        click.echo("There is no label, so kappa is 0. Name one with --label.")
    elif settings.kappa in (0, 1):
        head = "decoder" if settings.kappa else "classifier"
        click.echo(f"The {head} is untrained at kappa {settings.kappa:g}.")
