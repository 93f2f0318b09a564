"""The anchor: a batch Kohonen pull toward the rows that landed near each unit."""

import math

import numpy as np

from sta_core.arrays import Floats, Ints, column_sums, with_columns
from sta_core.model.grid import Grid

LEAST_ANCHOR, MOST_ANCHOR = 0.003, 0.09
# The pulls of up to four steps are saved for one of at most this strength.
MOST_SAVED = 0.06
# The topographic error that the anchor lets a map have. Without a lens, labels must fold it.
ALLOWED_DISORDER, FOLDING_DISORDER = 0.15, 0.25


def adjusted(strength: float, disorder: float, *, must_fold: bool = False) -> float:
    """The anchor costs accuracy, so it lets go of an ordered map and tightens on a tangled one."""
    excess = disorder - (FOLDING_DISORDER if must_fold else ALLOWED_DISORDER)
    return min(max(strength * math.exp(excess), LEAST_ANCHOR), MOST_ANCHOR)


def steps_per_pull(strength: float) -> int:
    """A weak anchor pulls less often, and that much harder."""
    return max(int(MOST_SAVED / max(strength, MOST_SAVED / 4)), 1)


def pull(prototypes: Floats, values: Floats, neighbourhood: Floats, strength: float) -> Floats:
    """Each prototype's move, from every row's `neighbourhood` of shape (n, n_units)."""
    mass = column_sums(neighbourhood)[:, None]
    return _move(prototypes, neighbourhood.T @ values, mass, strength)


def blurred_pull(
    prototypes: Floats, values: Floats, winners: Ints, grid: Grid, width: float, strength: float
) -> Floats:
    """As `pull`, at a cost that hardly grows with the batch: add up each unit's rows, then blur."""
    sums = grid.blur(_sums_by_unit(with_columns(values, 1), winners, grid.n_units), width)
    return _move(prototypes, sums[:, :-1], sums[:, -1:], strength)


def _move(prototypes: Floats, sums: Floats, mass: Floats, strength: float) -> Floats:
    """No unit is pulled past the mean of its rows, however many of them crowd on it."""
    move: Floats = sums - mass * prototypes
    move /= np.maximum(mass.sum() / mass.size / strength, mass)
    return move


def _sums_by_unit(values: Floats, units: Ints, n_units: int) -> Floats:
    width = values.shape[1]
    sums = np.zeros(n_units * width, values.dtype)
    # On flat arrays this has a fast path, which it lacks for whole rows.
    np.add.at(sums, (units[:, None] * width + np.arange(width)).ravel(), values.ravel())
    return sums.reshape(n_units, width)
