"""`sta inspect`."""

from dataclasses import asdict
from typing import Any

import click

from sta_explorer.cli.common import json_option, print_json, print_table, setting_options
from sta_explorer.cli.source import open_with_settings, source_options


@click.command()
@setting_options("label", "features")
@json_option
@source_options
def inspect(as_json: bool, **options: Any) -> None:
    """Show how SOURCE, a data set's name or a file, is read and what each column is for."""
    from sta_explorer.service.inputs.preview import dataset_notes, preview_columns

    opened, settings = open_with_settings(options)
    dataset, label = opened.dataset, settings.label
    features, classes = dataset.features(label), dataset.classes(label).counts()
    columns = preview_columns(dataset, label)
    notes = [*opened.notes, *dataset_notes(dataset)]
    if as_json:
        facts = {"rows": len(dataset.table), "features": features, "label": label}
        facts["label_is_number"] = dataset.target(label).is_number
        details: dict[str, Any] = {
            "columns": [asdict(column) for column in columns],
            "notes": notes,
        }
        details["questions"] = [asdict(question) for question in dataset.questions]
        print_json(facts | {"classes": classes, "group": dataset.group} | details)
        return
    click.echo(f"{dataset.title}: {len(dataset.table):,} rows, {len(features):,} features")
    click.echo("".join(f"{note}\n" for note in notes))
    listing = [(c.name, c.role, c.type, c.missing, c.reason) for c in columns]
    print_table([("column", "role", "type", "missing", "why"), *listing])
    click.echo()
    if label:
        print_table([(label, "rows"), *classes.items()])
        if note := dataset.label(label).note:
            click.echo(note)
    else:
        click.echo("There is no label. Name one with --label.")
