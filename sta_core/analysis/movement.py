"""Which rows the labels move between two maps."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import joined, sample_index, within_budget
from sta_core.arrays import Floats, Ints, chunks, squared_norms
from sta_core.grid import Grid
from sta_core.readout import winners
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.schedule import rates_at
from sta_core.training import train as train_map

# A row's neighbourhood is this share of the landmarks: a fixed sample of the rows.
NEIGHBOUR_SHARE = 0.15
MIN_NEIGHBOURS = 10
MOST_LANDMARKS = 1_500
# Maps without labels for each κ. Every pairing of the two sets is one control.
CONTROL_SEEDS = 3
# So few controls seldom show a row's worst case. This much is added to the worst one seen.
MARGIN = 0.1
# Rows × units, for each map.
MAX_PLACING_WORK = 300_000_000


@dataclass(frozen=True, eq=False)
class Movement:
    """Arrays over the training rows, then the held-out ones.

    Attributes:
        change: the share of the row's map neighbours that differ between the two maps.
        expected: the most that another seed and the fading anchor change it without labels.
        excess: how far the change is beyond that, under this seed and the next; otherwise 0.
        examined: False, with zeros above, for rows left out of a very large table's sample.
    """

    change: Floats
    expected: Floats
    excess: Floats
    examined: NDArray[np.bool_]


def who_moved(train: Rows, held_out: Rows, recipe: Recipe, kappas: tuple[float, float]) -> Movement:
    """Compare the maps at two κ. `recipe.kappa` is not used."""
    recipe, rows = within_budget(recipe, train), joined(train, held_out)
    chosen = sample_index(len(rows), MAX_PLACING_WORK // recipe.grid.n_units, recipe.seed)
    values = rows.values[chosen]

    @cache
    def units(run: Recipe) -> Ints:
        return winners(train_map(train, run).network, values)

    def change(first: Recipe, second: Recipe) -> Floats:
        return neighbourhood_change(recipe.grid, units(first), units(second))

    def seeded(kappa: float, count: int) -> list[Recipe]:
        return [replace(recipe, kappa=kappa, seed=recipe.seed + n) for n in range(count)]

    shown, repeated = map(change, *(seeded(kappa, 2) for kappa in kappas))
    unlabelled = [map(_without_labels, seeded(kappa, CONTROL_SEEDS)) for kappa in kappas]
    controls = [change(*pair) for pair in product(*unlabelled)]
    expected = (np.max(controls, axis=0) + MARGIN).clip(max=1)
    excess = (np.minimum(shown, repeated) - expected).clip(min=0)

    figures, examined = np.zeros((3, len(rows)), np.float32), np.zeros(len(rows), bool)
    figures[:, chosen], examined[chosen] = (shown, expected, excess), True
    return Movement(figures[0], figures[1], figures[2], examined)


def neighbourhood_change(grid: Grid, first: Ints, second: Ints) -> Floats:
    """The share of each row's neighbours that differ between two placements of the same rows.

    The first rows serve as the landmarks, so the rows of a long table must come shuffled.
    """
    n_landmarks = min(len(first), MOST_LANDMARKS)
    before, first = _neighbourhoods(grid, first, n_landmarks)
    after, second = _neighbourhoods(grid, second, n_landmarks)
    shared = (before @ after.T)[first, second]
    size_before, size_after = squared_norms(before)[first], squared_norms(after)[second]

    # A landmark is not its own neighbour.
    own = np.arange(n_landmarks)
    own_before, own_after = before[first[own], own], after[second[own], own]
    shared[own] -= own_before * own_after
    size_before[own] -= own_before**2
    size_after[own] -= own_after**2

    size = np.sqrt(size_before * size_after)
    kept = np.divide(shared, size, out=np.ones_like(shared), where=size > 0)
    change: Floats = (1 - kept).round(5).clip(0, 1)
    return change


def _neighbourhoods(grid: Grid, units: Ints, n_landmarks: int) -> tuple[Floats, Ints]:
    """The root of each landmark's membership, for each occupied unit; and each row's line of that.

    Landmarks tied at the edge share the places left. The roots make a dot product an overlap.
    """
    size = min(max(round(NEIGHBOUR_SHARE * n_landmarks), MIN_NEIGHBOURS), n_landmarks // 2) + 1
    occupied, lines = np.unique(units, return_inverse=True)
    membership = np.empty((len(occupied), n_landmarks), np.float32)
    for part in chunks(len(occupied), grid.n_units):
        # So wide a neighbourhood falls with distance over the whole grid.
        closeness = grid.neighbourhood(occupied[part], max(grid.shape) ** 2)[:, units[:n_landmarks]]
        edge = np.partition(closeness, -size, axis=1)[:, [-size]]
        tied = np.isclose(closeness, edge, rtol=1e-6, atol=0)
        inside = (closeness > edge) & ~tied
        share = (size - inside.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
        membership[part] = inside + tied * share
    return np.sqrt(membership), lines


def _without_labels(recipe: Recipe) -> Recipe:
    """An autoencoder whose anchor has faded as far as it has at the recipe's κ."""
    plain = replace(recipe, anchor=1.0)
    faded, full = (rates_at(0, plain, kappa, 0).anchor for kappa in (recipe.kappa, 0))
    return replace(recipe, kappa=0.0, anchor=recipe.anchor * (faded / full))
