"""`sta train`."""

from pathlib import Path

import click

from sta_explorer.cli.common import (
    DEFAULT_STATE_DIR,
    data_dir_option,
    json_option,
    print_json,
    print_table,
    setting_options,
)


@click.command()
@click.argument("source")
@setting_options()
@data_dir_option
@json_option
def train(source: str, data_dir: Path | None, as_json: bool, **options: str | None) -> None:
    """Train one map on SOURCE, a data set's name, and print its measures."""
    from sta_explorer.data.catalog import load_dataset
    from sta_explorer.service.foreground import train_here
    from sta_explorer.service.settings import RunSettings

    settings = RunSettings.parse({"data": source, **options})
    dataset = load_dataset(source, data_dir or DEFAULT_STATE_DIR / "data")
    settings = settings.resolve(dataset)
    measures = train_here(dataset, settings)[1].measures
    if as_json:
        print_json({"settings": settings.model_dump(), **measures})
        return
    click.echo(" ".join(f"{k}={v}" for k, v in settings.differences(dataset).items()))
    print_table(
        [
            ("", "training", "held-out"),
            *(
                (name.replace("_", " "), value, measures["held_out"][name])
                for name, value in measures["train"].items()
            ),
        ]
    )
    if settings.label and settings.kappa in (0, 1):
        head = "decoder" if settings.kappa else "classifier"
        click.echo(f"The {head} is untrained at kappa {settings.kappa:g}.")
