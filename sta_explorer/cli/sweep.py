"""`sta sweep`."""

from typing import Any

import click

from sta_explorer.cli.common import json_option, print_json, print_table, setting_options
from sta_explorer.cli.source import open_with_settings, source_options
from sta_explorer.tables.errors import InputError


@click.command()
@click.option("--kappas", help="Such as 0,0.5,1. Default: 0, 0.2 … 1.")
@click.option("--seeds", help="How many seeds, each with its own split. Default: 3.")
@setting_options(without=["kappa"])
@json_option
@source_options
def sweep(kappas: str | None, seeds: str | None, as_json: bool, **options: Any) -> None:
    """Train SOURCE across κ, on its labels and on shuffled ones, and say whether they are real."""
    from sta_explorer.service.results import sweeps
    from sta_explorer.service.settings import RunSettings
    from sta_explorer.service.training.foreground import sweep_here

    values = (
        RunSettings.parse({"kappa": text.strip() or "empty"}).kappa
        for text in (kappas or "").split(",")
    )
    chosen = sweeps.SWEPT_KAPPAS if kappas is None else sorted({abs(value) for value in values})
    count = sweeps.SEED_COUNT.whole_number(seeds or sweeps.DEFAULT_SEEDS)
    opened, settings = open_with_settings(options)
    if settings.label is None:
        raise InputError("A sweep needs a label. Name one with --label.")
    plan = sweeps.Sweep(settings, chosen, count)
    found = sweep_here(opened.dataset, plan)
    if as_json:
        points = [point | {"gain": found.gains.json_at(point["kappa"])} for point in found.points]
        print_json(
            {"points": points, "verdict": found.judgement.as_json(), **found.gains.as_json()}
        )
        return
    score = ("R²", "r2") if found.gains.is_number else ("error", "prediction_error")
    header = ["kappa", "CSI", "held-out", score[0], "held-out", "shuffled CSI", "held-out", "gain"]
    rows = ([*_row(point, score[1]), found.gains.brief(point["kappa"])] for point in found.points)
    print_table([header, *rows])
    click.echo(f"\n{found.judgement.sentence} {found.judgement.evidence}")
    click.echo(found.gains.advice)


def _row(point: dict[str, Any], score: str) -> list[Any]:
    columns = (point, "csi"), (point, score), (point["shuffled"], "csi")
    figures = (series[part][name] for series, name in columns for part in ("train", "held_out"))
    return [f"{point['kappa']:g}", *figures]
