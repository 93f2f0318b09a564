"""Measure the verdict, the suggested κ, suspect labels and the other methods.

    python -m benchmarks.comparing [PART]...

The part `suggestions` fetches public tables as `benchmarks.supervised` does, with `apt-get` and the
r extra. It exits 1 if the verdict, the suggested κ or the suspect labels miss their target.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.supervised.tables import public_table
from sta_core.analysis.gain import Marks, mark_map
from sta_core.analysis.sampling import joined
from sta_core.analysis.suspects import suspect_labels
from sta_core.baselines import METHODS, embed
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.sources import open_source
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.gains import Gains
from sta_explorer.service.results.sweeps import Sweep, unasked_sweep
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.service.training.preparation import prepare
from sta_explorer.service.training.slices import train_whole
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.dataset import Dataset

FLIPPED_SHARE, TOP_SHARE, MIN_FOUND = 0.05, 0.1, 0.9
GAINING = ("vehicle", "letter", "dna", "spam")
NOISE_TABLES, MOST_FALSE_SHARE = 20, 0.05
NOISE_ROWS_SEEN = 20_000

Problem = tuple[Rows, Rows, Recipe]
loaded = cache(load_dataset)


def problem(name: str, seed: int = 0) -> Problem:
    """The dashboard's split and recipe."""
    settings = RunSettings(seed=seed).resolve(loaded(name))
    data = prepare(loaded(name), settings).data
    return data.train, data.held_out, settings.recipe()


def header(*titles: str) -> None:
    click.echo(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    click.echo(f"| {' | '.join(texts)} |")


def verdicts() -> list[str]:
    header("Data", "Verdict", "p", "Training", "Unseen", "Interval", "Logistic", "Chance")
    kinds = {}
    for name in ("digits", "iris", "bupa"):
        found = judge_here(loaded(name), Sweep(RunSettings().resolve(loaded(name))))
        kinds[name] = found.kind
        interval = " to ".join(f"{end:.2f}" for end in found.interval or ())
        scores = found.train_score, found.held_out_score, interval, found.logistic_score
        row(name, found.kind, f"{found.p_value:g}", *scores, found.chance)
    return [f"{name} is not called real" for name in ("digits", "iris") if kinds[name] != "real"]


def as_uploaded(values: np.ndarray, labels: np.ndarray) -> Dataset:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table = pd.DataFrame(values).add_prefix("x").assign(label=[f"c{n}" for n in labels])
        table.to_csv(path, index=False)
        return open_source(str(path), Layout(), {})[0].dataset


def explore_and_sweep(dataset: Dataset, **chosen: Any) -> list[Gains]:
    """What Explore's panel finds on its one split, and the default sweep on its three."""

    @cache
    def marks_of(job: Job) -> Marks | None:
        prepared = prepare(dataset, job.settings).for_map(job.settings.recipe())
        places = train_whole(prepared.data, job.settings.recipe()).placement.position
        held = prepared.data.is_held_out
        return mark_map(places, prepared.classes.codes, None, dataset.groups, held)

    settings = RunSettings(**chosen).resolve(dataset)
    sweeps = unasked_sweep(settings, prepare(dataset, settings).data), Sweep(settings)
    return [sweep.gains(marks_of, dataset.target(settings.label)) for sweep in sweeps]


def suggestions() -> list[str]:
    header("Data", "Explore suggests", "The sweep suggests", "κ=0 → 1", "Gain")
    missed = []
    for name in GAINING:
        found = explore_and_sweep(as_uploaded(*public_table(name)))
        kappas = [gains.suggestion.kappa if gains.suggestion else 0 for gains in found]
        row(name, *(f"{kappa:g}" for kappa in kappas), found[1].scores(1), found[1].brief(1))
        missed += [f"no κ is suggested for {name}"] * (0 in kappas)
    return missed


def noise() -> list[str]:
    """Real features under random labels. Each table takes 23 maps, so they are small and short."""
    header("Random labels", "A κ is suggested", "The gain's interval holds 0")
    found = []
    for number in range(NOISE_TABLES):
        source = loaded(("iris", "wine", "bupa", "four-clusters")[number % 4])
        values = source.table[source.features(source.default_label)].to_numpy()
        labels = np.random.default_rng(number).integers(2 + number % 3, size=len(values))
        epochs = NOISE_ROWS_SEEN / len(values)
        found.append(explore_and_sweep(as_uploaded(values, labels), grid=(6, 7), epochs=epochs))
    missed = []
    for name, each in zip(("Explore", "The sweep"), zip(*found, strict=True), strict=True):
        false = sum(gains.suggestion is not None for gains in each)
        held = sum(gains.by_kappa[1].low <= 0 <= gains.by_kappa[1].high for gains in each)
        row(name, f"{false} of {len(each)}", f"{held} of {len(each)}")
        missed += [f"{name} suggests a κ for noise"] * (false > MOST_FALSE_SHARE * len(each))
    return missed


def flipped_digits(seed: int) -> Iterator[float]:
    """The shares of flipped rows that lead the list, and whose true class is the likely one."""
    fitted, held, recipe = problem("digits", seed)
    rows, rng = joined(fitted, held), np.random.default_rng(seed)
    flipped = rng.choice(len(rows), round(FLIPPED_SHARE * len(rows)), replace=False)
    labels = rows.labels.copy()
    labels[flipped] += rng.integers(1, rows.n_classes, len(flipped))
    wrong = replace(rows, labels=labels % rows.n_classes)
    parts = wrong.take(slice(len(fitted))), wrong.take(slice(len(fitted), None))
    found = suspect_labels(*parts, recipe)
    yield float(np.isin(flipped, np.argsort(-found.score)[: round(TOP_SHARE * len(rows))]).mean())
    yield float(np.mean(found.likely[flipped] == rows.labels[flipped]))


def suspects() -> list[str]:
    header("Seed", "Flipped rows in the top 10%", "True class named")
    shares = [tuple(flipped_digits(seed)) for seed in range(3)]
    for seed, pair in enumerate(shares):
        row(seed, *pair)
    return ["too few flipped rows lead the list"] if min(shares)[0] < MIN_FOUND else []


def methods() -> list[str]:
    header("Digits", "Trustworthiness", "Map accuracy", "Seconds")
    digits = problem("digits")
    for name, method in METHODS.items():
        if method.available:
            drawn = embed(name, *digits)
            row(
                method.title,
                drawn.trustworthiness,
                drawn.map_score,
                f"{drawn.seconds:.1f}",
            )
    return []


PARTS = {part.__name__: part for part in (verdicts, suggestions, noise, suspects, methods)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: Sequence[str]) -> None:
    with threadpool_limits(1):
        missed = [miss for part in parts or PARTS for miss in PARTS[part]()]
    for miss in missed:
        click.echo(f"MISSED {miss}", err=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
