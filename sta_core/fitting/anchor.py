"""The anchor: a batch Kohonen pull toward the rows that landed near each unit."""

import numpy as np

from sta_core.arrays import Floats, Ints, with_columns
from sta_core.fitting.gradients import weighted_offsets
from sta_core.model.grid import Grid

MOST_SAVED_STRENGTH, MOST_SAVED_STEPS = 0.033, 4


def steps_per_pull(strength: float) -> int:
    """How many steps' pulls can be saved up for one."""
    return min(max(int(MOST_SAVED_STRENGTH / strength), 1), MOST_SAVED_STEPS) if strength else 1


def pull(prototypes: Floats, values: Floats, neighbourhood: Floats, strength: float) -> Floats:
    """Each prototype's move, from every row's `neighbourhood` of shape (n, n_units)."""
    shares = neighbourhood / _divisors(neighbourhood.sum(axis=0), strength)
    return weighted_offsets(shares, values, prototypes)


def blurred_pull(
    prototypes: Floats, values: Floats, winners: Ints, grid: Grid, width: float, strength: float
) -> Floats:
    """As `pull`, at a cost that hardly grows with the batch: add up each unit's rows, then blur."""
    sums = grid.blur(_sums_by_unit(with_columns(values, 1), winners, grid.n_units), width)
    mass = sums[:, -1:]
    move: Floats = sums[:, :-1] - mass * prototypes
    move /= _divisors(mass, strength)
    return move


def _divisors(mass: Floats, strength: float) -> Floats:
    """No unit is pulled past the mean of its rows, however many of them crowd on it."""
    divisors: Floats = np.maximum(mass.sum() / mass.size / strength, mass)
    return divisors


def _sums_by_unit(values: Floats, units: Ints, n_units: int) -> Floats:
    width = values.shape[1]
    sums = np.zeros(n_units * width, values.dtype)
    # On flat arrays this has a fast path, which it lacks for whole rows.
    np.add.at(sums, (units[:, None] * width + np.arange(width)).ravel(), values.ravel())
    return sums.reshape(n_units, width)
