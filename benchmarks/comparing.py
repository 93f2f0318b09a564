"""Measure the verdict, the suggested κ, who moved, suspect labels and the other methods.

    python -m benchmarks.comparing [PART]...

It exits 1 if the verdict or the suspect labels miss their target.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import click
import numpy as np
from threadpoolctl import threadpool_limits

from sta_core.analysis.movement import who_moved
from sta_core.analysis.sampling import joined
from sta_core.analysis.suggestion import suggest_kappa
from sta_core.analysis.suspects import suspect_labels
from sta_core.baselines import METHODS, embed
from sta_core.measures import evaluate
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.training import train
from sta_explorer.data.bundled.catalog import load_dataset
from sta_explorer.data.columns.split import DEFAULT_SHARE
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.service.training.preparation import prepare

FLIPPED_SHARE, TOP_SHARE, MIN_FOUND = 0.05, 0.1, 0.9
KAPPAS = tuple(tenths / 10 for tenths in range(11))
SPLITS = 5

Problem = tuple[Rows, Rows, Recipe]
loaded = cache(load_dataset)


def problem(name: str, seed: int = 0, shuffle: int | None = None) -> Problem:
    """The dashboard's split and recipe. `shuffle` seeds random labels, the same for every split."""
    dataset = loaded(name)
    settings = RunSettings(seed=seed).resolve(dataset)
    prepared = prepare(dataset, settings)
    labels, data = prepared.classes.codes, prepared.data
    if shuffle is not None:
        labels = np.random.default_rng([1, shuffle]).permutation(labels)
    fitted = replace(data.train, labels=labels[~data.is_held_out])
    return fitted, replace(data.held_out, labels=labels[data.is_held_out]), settings.recipe()


def held_out_error(fitted: Rows, held: Rows, recipe: Recipe, kappa: float) -> float:
    scored = evaluate(train(fitted, replace(recipe, kappa=kappa)).network, fitted, held)
    return 1 - (scored.held_out["balanced_accuracy"] or 0)


def header(*titles: str) -> None:
    click.echo(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    click.echo(f"| {' | '.join(texts)} |")


def verdicts() -> list[str]:
    header("Data", "Verdict", "p", "Training", "Unseen", "Interval", "Logistic", "Chance")
    kinds = {}
    for name in ("digits", "iris", "bupa"):
        judged = judge_here(loaded(name), Sweep(RunSettings().resolve(loaded(name))))
        found, kinds[name] = judged.verdict, judged.verdict.kind
        interval = " to ".join(f"{end:.2f}" for end in found.interval or ())
        scores = found.train_score, found.held_out_score, interval, judged.linear, found.chance
        row(name, found.kind, f"{found.p_value:g}", *scores)
    return [f"{name} is not called real" for name in ("digits", "iris") if kinds[name] != "real"]


def suggested(name: str, repeat: int, *, shuffled: bool) -> str:
    seeds = range(repeat * SPLITS, (repeat + 1) * SPLITS)
    splits = [problem(name, seed, repeat if shuffled else None) for seed in seeds]
    errors = {kappa: [held_out_error(*split, kappa) for split in splits] for kappa in KAPPAS}
    found = suggest_kappa(errors, DEFAULT_SHARE)
    return f"{found.kappa:g} (gain {found.gain:.3f}, p {found.p_value:.3f})" if found else "none"


def suggestions() -> list[str]:
    header("Data", "Suggested κ, for each set of five splits")
    for name, shuffled, repeats in (("digits", False, 2), ("iris", False, 3), ("iris", True, 3)):
        found = (suggested(name, repeat, shuffled=shuffled) for repeat in range(repeats))
        row(name + ", random labels" * shuffled, ", ".join(found))
    return []


def movements() -> list[str]:
    header("Data", "Mean change, κ=0 to 1", "Mean expected", "Rows listed")
    for name in ("iris", "four-clusters", "bupa", "digits"):
        moved = who_moved(*problem(name), (0, 1))
        listed = f"{np.count_nonzero(moved.excess)} of {len(moved.excess):,}"
        row(name, float(moved.change.mean()), float(moved.expected.mean()), listed)
    return []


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
    header("Digits", "Trustworthiness", "Neighbour accuracy", "Seconds")
    digits = problem("digits")
    for name, method in METHODS.items():
        if method.available:
            drawn = embed(name, *digits)
            row(
                method.title,
                drawn.trustworthiness,
                drawn.neighbour_accuracy,
                f"{drawn.seconds:.1f}",
            )
    return []


PARTS = {part.__name__: part for part in (verdicts, suggestions, movements, suspects, methods)}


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
