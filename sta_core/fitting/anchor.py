"""The anchor: a batch Kohonen pull toward the rows that landed near each unit."""

import math

import numpy as np

from sta_core.arrays import Floats, Ints, with_columns
from sta_core.fitting.gradients import weighted_offsets
from sta_core.model.grid import Grid

LEAST_ANCHOR, MOST_ANCHOR = 0.006, 0.09
# The topographic error that the anchor lets a map have.
ALLOWED_DISORDER = 0.11


def adjusted(strength: float, disorder: float) -> float:
    """The anchor costs accuracy, so it lets go of an ordered map and tightens on a tangled one."""
    return min(max(strength * math.exp(disorder - ALLOWED_DISORDER), LEAST_ANCHOR), MOST_ANCHOR)


def steps_per_pull(strength: float) -> int:
    """A weak anchor pulls less often, and that much harder."""
    return max(int(MOST_ANCHOR / 2 / max(strength, 2 * LEAST_ANCHOR)), 1)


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
