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
    gains, target = found.gains, found.gains.target
    points: list[dict[str, Any]] = [
        point | {"headline": gains.headlines.get(kappa), "gain": gains.json_at(kappa)}
        for kappa, point in zip(chosen, found.points, strict=True)
    ]
    if as_json:
        findings = [finding.as_json() for finding in found.verdict.findings]
        verdict = {"verdict": found.verdict.as_json(), "findings": findings}
        print_json({"points": points, **verdict, **gains.as_json()})
        return
    rows = (
        [
            f"{point['kappa']:g}",
            None if point["headline"] is None else target.text(point["headline"]),
            gains.brief(point["kappa"]),
            *(each[part]["csi"] for each in (point, point["shuffled"]) for part in sweeps.PARTS),
        ]
        for point in points
    )
    header = ["kappa", target.headline, "gain", "CSI", "held-out", "shuffled CSI", "held-out"]
    print_table([header, *rows])
    if count > 1:
        click.echo(f"Each figure is the mean of {count} seeds.")
    click.echo(f"\n{gains.advice}\n\n{found.verdict.text()}")
