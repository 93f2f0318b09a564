"""Sequential clustering: train a map, cluster its units, and give each row its unit's cluster."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sta_core.arrays import Ints
from sta_core.clusterers.trial import Score, Trial
from sta_core.clusterers.visom import train_visom
from sta_core.clustering import kmeans_units, watershed_units
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.som import train_som
from sta_core.fitting.training import train
from sta_core.model.network import Network
from sta_core.model.readout import winners
from sta_core.model.rows import Rows
from sta_core.surfaces import u_matrix

# A repeat's work is rows seen × units × outputs. It may always take the least, and never more
# than the most. Between them, it stops when every row has been seen `ENOUGH_EPOCHS` times.
LEAST_WORK = 1e9
MOST_WORK = 1e10
ENOUGH_EPOCHS = 100
# What a unit's response costs, counted in outputs.
_RESPONSE_WORK = 30


def _train_sta(rows: Rows, recipe: Recipe) -> Network:
    return train(rows, recipe).network


MAPS: dict[str, tuple[str, Callable[[Rows, Recipe], Network]]] = {
    "sta": ("STA", _train_sta),
    "som": ("SOM", train_som),
    "visom": ("ViSOM", train_visom),
}


def score_map(
    family: str, trial: Trial, recipe: Recipe, k: int, seeds: Sequence[int]
) -> list[Score]:
    """The scores of one kind of map, clustered by k-means and by its U-matrix."""
    title, train_network = MAPS[family]
    rows, grid = trial.rows.take(slice(trial.n_fitted)), recipe.grid
    supervised = family == "sta" and recipe.kappa > 0
    saw_labels = bool(supervised and np.count_nonzero(rows.class_counts()) > 1)
    obstacle = trial.obstacle(saw_labels=saw_labels)
    recipe, shortening = shortened(recipe, rows)

    found: dict[str, list[Ints]] = {"k-means": [], "U-matrix": []}
    for seed in () if obstacle else seeds:
        network = train_network(rows, replace(recipe, seed=seed))
        units = winners(network, trial.rows.values[trial.scored])
        prototypes = network.lensed_prototypes
        found["k-means"].append(kmeans_units(prototypes, k, seed)[units])
        found["U-matrix"].append(watershed_units(u_matrix(prototypes, grid), grid, k)[units])
    remark, size = obstacle or shortening, f"{grid.rows}x{grid.columns}"
    return [
        trial.score(f"{title} + {way}", repeats, remark, size, saw_labels=saw_labels)
        for way, repeats in found.items()
    ]


def shortened(recipe: Recipe, rows: Rows) -> tuple[Recipe, str]:
    """A run short enough to repeat, the same for every kind of map, and a remark if it is cut."""
    row_work = recipe.grid.n_units * (rows.values.shape[1] + rows.n_classes + _RESPONSE_WORK)
    allowed = np.clip(ENOUGH_EPOCHS * len(rows), LEAST_WORK / row_work, MOST_WORK / row_work)
    shorter = replace(recipe, epochs=float(allowed / len(rows)))
    if shorter.rows_seen(len(rows)) >= recipe.rows_seen(len(rows)):
        return recipe, ""
    steps, full = shorter.total_steps(len(rows)), recipe.total_steps(len(rows))
    size, full_size = shorter.batch_size(len(rows)), recipe.batch_size(len(rows))
    batches = f", with {size} of {full_size} rows in each" if size < full_size else ""
    return shorter, f"trained for {steps:,} of {full:,} steps{batches}"
