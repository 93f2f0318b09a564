"""The hidden layer, computed only where it is not zero.

A narrow neighbourhood reaches a few grid rows either side of the winner, and their units are one
slice of every weight matrix. So rows whose winners lie in the same strip of the grid share small
dense products, and the rest of the map is never touched.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.model.grid import NEGLIGIBLE
from sta_core.model.network import Network, sigmoid

# Thinner strips skip more units, but each strip costs some Python.
_STRIP_HEIGHT = 4
_MIN_STRIP_ROWS = 64


@dataclass(frozen=True, eq=False)
class Strip:
    """Some rows, by position, and their H over the slice of units in their reach."""

    rows: Ints | slice
    units: slice
    hidden: Floats


def strips(
    network: Network, distances: Floats, winners: Ints, faint: float = NEGLIGIBLE
) -> Iterator[Strip]:
    """H of Eq. 2 in strips, which between them hold every row once.

    A strip leaves out the grid rows where all of its neighbourhoods are below `faint`.
    """
    grid = network.grid
    reach = grid.rows_reached(network.width, faint)
    order = np.argsort(winners, kind="stable")
    winners = winners[order]
    heights = winners // grid.columns
    for part in _parts(heights):
        first = max(int(heights[part.start]) - reach, 0)
        last = min(int(heights[part.stop - 1]) + reach + 1, grid.rows)
        rows, units = order[part], slice(first * grid.columns, last * grid.columns)
        neighbourhood = grid.neighbourhood(winners[part], network.width, slice(first, last))
        yield Strip(rows, units, network.hidden(distances[rows, units], neighbourhood))


def strip_output(weights: Floats, layer: Sequence[Strip], n_rows: int) -> Floats:
    """`head_output` for a hidden layer in strips."""
    inputs = np.zeros((n_rows, weights.shape[1]), weights.dtype)
    for strip in layer:
        inputs[strip.rows] = strip.hidden @ weights[strip.units]
    return sigmoid(inputs, weights[-1])


def _parts(heights: Ints) -> Iterator[slice]:
    """Cut sorted grid rows into runs, never between two equal ones."""
    start = 0
    while start < len(heights):
        least = heights[min(start + _MIN_STRIP_ROWS, len(heights)) - 1]
        top = max(heights[start] + _STRIP_HEIGHT - 1, least)
        stop = int(heights.searchsorted(top, "right"))
        yield slice(start, stop)
        start = stop
