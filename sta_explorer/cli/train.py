"""`sta train`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from sta_explorer.service.inputs.sources import Opened
    from sta_explorer.service.results.result import Result

OF_THE_PREDICTOR = "balanced_accuracy", "r2"


@click.command()
@setting_options()
@click.option("--out", type=OUTPUT, help="Save the map to this .sta file.")
@click.option("--rows", type=OUTPUT, help="Write the placed rows to this .csv or .xlsx file.")
@click.option("--html", type=OUTPUT, help="Write a page that explores the map offline.")
@click.option(
    "--leave-out", multiple=True, metavar="COLUMN", help="Keep a column out of that page."
)
@click.option(
    "--include", multiple=True, metavar="COLUMN", help="Put a shown column, such as names, in it."
)
@json_option
@source_options
def train(
    out: Path | None,
    rows: Path | None,
    html: Path | None,
    leave_out: tuple[str, ...],
    include: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Train one map on SOURCE, a data set's name or a file, and print its measures."""
    from sta_explorer.service.inputs.preview import dataset_notes
    from sta_explorer.service.results.findings import findings_text
    from sta_explorer.service.results.headline import headline_of
    from sta_explorer.service.results.leftovers import leftovers
    from sta_explorer.service.results.spreadsheets import write_table
    from sta_explorer.service.training.foreground import findings_here, train_here

    refuse_overwriting([options["source"]], out, rows, html)
    if (leave_out or include) and not html:
        raise click.UsageError("--leave-out and --include are for the page that --html writes.")
    opened, settings = open_with_settings(options)
    result = train_here(opened.dataset, settings)
    if out:
        result.save(out)
    if rows:
        write_table(result.rows(), rows)
    if html:
        _write_page(html, result, opened, leave_out, include)
    for note in result.pipeline.remarks(result.dataset.table):
        click.echo(note, err=as_json)
    headline, findings = headline_of(result), findings_here(result.dataset, settings)
    if as_json:
        matrices = {
            part: result.confusion(held_out=part == "held_out").tolist() for part in result.measures
        }
        confusion = {"classes": result.pipeline.class_names, **matrices}
        found: dict[str, Any] = {"confusion": confusion, "importance": result.importance()}
        found["headline"] = headline and headline.as_json()
        found["findings"] = [finding.as_json() for finding in findings]
        found["taken_out"] = [left.as_json() for left in leftovers(result)]
        print_json({"settings": settings.model_dump(), **result.measures, **found})
        return
    shown = settings.differences(opened.dataset) | {"label": settings.label}
    click.echo(" ".join(f"{name}={value}" for name, value in shown.items()))
    for note in dataset_notes(opened.dataset):
        click.echo(note)
    if headline:
        click.echo(f"\n{headline.sentence}\n")
    for left in leftovers(result):
        click.echo(f"{left.sentence}\n")
    if findings:
        click.echo(f"{findings_text(findings)}\n")
    _print_measures(result)
    if note := result.target.csi_note:
        click.echo(f"{settings.label} {note} --bands gives classes.")
    if settings.label is None:
        click.echo("There is no label, so kappa is 0. Name one with --label.")
    elif settings.kappa in (0, 1):
        head = "decoder" if settings.kappa else "classifier"
        click.echo(f"The {head} is untrained at kappa {settings.kappa:g}.")


def _print_measures(result: "Result") -> None:
    train, held_out = result.measures["train"], result.measures["held_out"]
    names = result.target.measures or list(train)
    titles = (
        "predictor's " * (name in OF_THE_PREDICTOR) + name.replace("_", " ") for name in names
    )
    figures = zip(titles, map(train.get, names), map(held_out.get, names), strict=True)
    print_table([("More measures", "training", "held-out"), *figures])


def _write_page(
    path: Path, result: "Result", opened: "Opened", leave_out: Sequence[str], include: Sequence[str]
) -> None:
    from sta_explorer.components.export.offline import held_columns, offline_html, slider_settings
    from sta_explorer.service.results.reproduction import reproduction
    from sta_explorer.service.results.sweeps import Sweep
    from sta_explorer.service.training.foreground import judge_here, train_here
    from sta_explorer.tables.cells import listing
    from sta_explorer.tables.drafts import replacing

    dataset, settings = result.dataset, result.settings
    columns = held_columns(result, leave_out, include)
    others = [train_here(dataset, each) for each in slider_settings(result)]
    verdict = judge_here(dataset, Sweep(settings)) if settings.label else None
    recipe = reproduction(settings, dataset, opened.layout, opened.files)
    with replacing(path) as file:
        file.write(offline_html(result, others, verdict, recipe, columns, {}).encode())
    held = f", and the columns {listing(columns, 12)}" if columns else ""
    click.echo(f"{path} holds each row's place, label and prediction{held}.", err=True)
