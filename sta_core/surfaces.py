"""Landscapes over the grid, one height a unit."""

import numpy as np

from sta_core.arrays import Floats, squared_norms
from sta_core.grid import NO_UNIT, Grid


def u_matrix(prototypes: Floats, grid: Grid) -> Floats:
    """The mean distance from each prototype to its grid neighbours', shape (n_units,)."""
    neighbours = grid.neighbours()
    distances = np.column_stack(
        [np.sqrt(squared_norms(prototypes - prototypes[side])) for side in neighbours.T]
    )
    heights: Floats = distances.mean(axis=1, where=neighbours != NO_UNIT)
    return heights
