"""Where a row lies inside and between cells: at a weighted mean of the centres near its winner."""

from functools import lru_cache

import numpy as np

from sta_core.arrays import Floats, Ints, squared_norms
from sta_core.model.grid import NO_UNIT, Grid
from sta_core.model.network import Network, as_shares, sigmoid

REACH = 2.3
# A unit's weight falls by e at this multiple of the mean excess of the row's next nearest units.
SOFTNESS, NEXT_NEAREST = 1.2, 4
# At full strength, a weight goes with this power of the unit's agreement with the row's class.
AGREEMENT = 8.0
# The map's outer cells, and this much beyond them, share the room up to `_MARGIN` from the border.
_OVERSHOOT, _MARGIN = 1.2, 1.5
# How strongly the units around a row typically respond to it.
_USUAL_RESPONSE = 0.6


class Positions:
    """Places rows as (x, y), in the units of `Grid.positions`.

    A mean of real centres could never pass the outermost, and rows would pile up along them. So the
    map goes on past its border, with a mirror image of the units on the winner's other side.
    """

    def __init__(self, network: Network) -> None:
        self._grid = grid = network.grid
        self._offsets, units, opposite = _windows(grid)
        self._is_real = units != NO_UNIT
        self._measured = np.where(self._is_real, units, opposite)
        self._speakers = np.where(self._is_real, units, np.arange(grid.n_units)[:, None])
        # The image of W_j through the winner W is `2|W - W_j|²` further than W_j is nearer. It is
        # only a guess at a unit, so that term counts double.
        prototypes = network.lensed_prototypes
        self._handicaps = np.zeros(units.shape, prototypes.dtype)
        unit, slot = np.nonzero(~self._is_real)
        gaps = 4 * squared_norms(prototypes[unit] - prototypes[opposite[unit, slot]])
        self._handicaps[unit, slot] = np.where(opposite[unit, slot] == NO_UNIT, np.inf, gaps)
        self._power = AGREEMENT * network.lens_strength * (network.number_range is None)
        if self._power:
            votes = _USUAL_RESPONSE * grid.blur(network.classifier[:-1], network.width)
            self._unit_shares = as_shares(sigmoid(votes, network.classifier[-1]))

    def of(self, distances: Floats, winners: Ints, shares: Floats | None) -> Floats:
        """From the rows' squared `distances` to every unit, and their classes' `shares`."""
        rows, is_real = np.arange(len(winners))[:, None], self._is_real[winners]
        excess = distances[rows, self._measured[winners]] - distances[rows, winners[:, None]]
        count = min(NEXT_NEAREST, self._is_real.sum(axis=1).min() - 1)
        nearest = np.sort(np.where(is_real, excess, np.inf), axis=1)[:, 1 : count + 1]
        scale = SOFTNESS * nearest.mean(axis=1, keepdims=True) + 1e-12
        exponents = (np.where(is_real, -excess, excess) - self._handicaps[winners]) / scale
        if self._power and shares is not None:
            agreement = as_shares(shares * shares) @ self._unit_shares.T
            exponents += self._power * np.log(agreement[rows, self._speakers[winners]] + 1e-3)
        exponents -= exponents.max(axis=1, keepdims=True)
        weights = np.exp(exponents.clip(min=-30))
        return _within(
            self._grid, self._grid.positions[winners] + as_shares(weights) @ self._offsets
        )


@lru_cache(maxsize=8)
def _windows(grid: Grid) -> tuple[Floats, Ints, Ints]:
    """The offsets within reach, (slots, 2), and for each unit the units at them and opposite."""
    centres = Grid(7, 7, grid.hexagonal).positions
    offsets = centres - centres[len(centres) // 2]
    offsets = offsets[squared_norms(offsets) <= REACH**2]
    origins = grid.positions[:, None]
    return offsets, grid.units_at(origins + offsets), grid.units_at(origins - offsets)


def _within(grid: Grid, positions: Floats) -> Floats:
    """Squeeze each side's overshoot into the cells."""
    for axis, last in enumerate(grid.positions.max(axis=0)):
        margin = min(_MARGIN, last / 2)
        positions[:, axis] = np.interp(
            positions[:, axis],
            [-_OVERSHOOT, margin, last - margin, last + _OVERSHOOT],
            [-0.45, margin, last - margin, last + 0.45],
        )
    return positions
