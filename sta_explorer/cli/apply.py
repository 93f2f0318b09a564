"""`sta apply`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from sta_explorer.cli.common import (
    OUTPUT,
    json_option,
    print_json,
    refuse_overwriting,
    text_model_option,
)
from sta_explorer.cli.source import reading_options, take_layout


@click.command()
@click.argument("map_file", metavar="FILE.sta", type=Path)
@click.argument("tables", metavar="TABLE...", type=Path, nargs=-1, required=True)
@click.option("--out", type=OUTPUT, help="A .csv or .xlsx file. Default: CSV on standard output.")
@text_model_option
@click.option("--download", is_flag=True, help="Fetch the text model, if the map needs it.")
@json_option
@reading_options
def apply(
    map_file: Path, tables: tuple[Path, ...], out: Path | None, as_json: bool, **options: Any
) -> None:
    """Place TABLE's rows on a saved map. Columns are matched by name.

    Several files are one table. It is scored if it has labels, and shifted columns are named.
    """
    from sta_explorer.service.results.saved_map import SavedMap
    from sta_explorer.service.results.spreadsheets import csv_chunks, write_table

    refuse_overwriting([map_file, *tables], out)
    saved = SavedMap.load(map_file)
    if options.pop("download"):
        for encoding in saved.pipeline.preprocessor.by_model:
            encoding.download()
    found = saved.examine(tables, take_layout(options, {}).reading.model_dump())
    rows = found.rows
    for note in (*found.notes, *saved.pipeline.remarks(rows)):
        click.echo(note, err=True)
    unfamiliar = int(rows["unfamiliar"].sum())
    if out:
        write_table(rows, out)
    elif not as_json:
        sys.stdout.buffer.writelines(csv_chunks(rows))
    if as_json:
        facts = {"rows": len(rows), "unfamiliar": unfamiliar, "out": out and str(out)}
        drift = None if found.drift is None else [asdict(shift) for shift in found.drift]
        print_json(facts | {"drift": drift} | ({"scores": found.scores} if found.scores else {}))
    else:
        summary = f"Placed {len(rows):,} rows; {unfamiliar:,} unlike anything in training."
        lines = summary, found.score_sentence, "\n  ".join(found.drift_lines)
        click.echo("\n".join(filter(None, lines)), err=out is None)
