"""Measure how often a cluster keeps its number from one run to another.

    python -m benchmarks.cluster_numbers

Each data set gets a map for every seed (with its own split) and kappa, clustered both by k-means
and by watershed. Over every two clusterings, a figure is the share of the matching clusters that
have the same number.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import click
import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.clustering import kmeans_units, stable_numbers, watershed_units
from sta_core.grid import Grid, default_grid
from sta_core.pair_scores import class_by_cluster
from sta_core.readout import winning_units
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.surfaces import u_matrix
from sta_core.training import train
from sta_explorer.data.bundled.catalog import load_dataset
from sta_explorer.data.columns.split import held_out_rows
from sta_explorer.data.features.preprocess import Preprocessor

SETS = ("iris", "wine", "penguins", "digits")
KAPPAS = (0, 0.5, 1)
# Two clusters match if this share of the rows in either is in both.
MATCH = 0.7


@dataclass(frozen=True)
class Run:
    grid: Grid
    prototypes: Floats
    values: Floats
    seed: int


def runs(name: str, seeds: Sequence[int]) -> Iterator[Run]:
    dataset = load_dataset(name)
    labels = dataset.classes(dataset.default_label).codes
    for seed in seeds:
        fitted = ~held_out_rows(dataset, None, seed)
        preprocessor = Preprocessor.fit(dataset, dataset.features(dataset.default_label), fitted)
        rows = Rows.of(preprocessor.transform(dataset.table), labels, labels.max() + 1)
        grid = default_grid(len(rows), rows.n_classes)
        for kappa in KAPPAS:
            network = train(rows.take(fitted), Recipe(kappa, grid, seed=seed)).network
            yield Run(grid, network.prototypes, rows.values, seed)


def clusterings(run: Run, k: int) -> Iterator[tuple[Ints, Ints]]:
    """Each row's cluster, numbered by its place on the map and by `stable_numbers`."""
    units, heights = winning_units(run.values, run.prototypes), u_matrix(run.prototypes, run.grid)
    for found in kmeans_units(run.prototypes, k, run.seed), watershed_units(heights, run.grid, k):
        yield found[units], stable_numbers(found, units, run.values, k)[units]


def kept(numbered: Sequence[Ints], k: int) -> float:
    matches = np.zeros((k, k))
    for first, second in combinations(numbered, 2):
        both = class_by_cluster(first, second, k, k)
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        matches += both >= MATCH * np.maximum(either, 1)
    return float(np.trace(matches) / matches.sum())


@click.command(help=__doc__)
@click.option("--seed", "seeds", type=int, multiple=True, default=(4, 5, 6, 7), show_default=True)
def main(seeds: Sequence[int]) -> None:
    click.echo("| Data | k | By place on the map | `stable_numbers` |\n|---|---|---|---|")
    for name in SETS:
        dataset, maps = load_dataset(name), list(runs(name, seeds))
        n_classes = dataset.classes(dataset.default_label).codes.max() + 1
        for k in (n_classes, 2 * n_classes):
            numberings = zip(*(pair for run in maps for pair in clusterings(run, k)), strict=True)
            shares = " | ".join(f"{kept(numbered, k):.1%}" for numbered in numberings)
            click.echo(f"| {name} | {k} | {shares} |")


if __name__ == "__main__":
    main()
