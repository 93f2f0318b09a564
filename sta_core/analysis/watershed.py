"""The basins of a landscape over the grid, found by flooding it."""

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time
from sta_core.model.grid import Grid


def basins(heights: Floats, grid: Grid, k: int) -> Ints:
    """Each unit's basin, shape (n_units,). All but `k` spill over their lowest pass."""
    with one_at_a_time:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

    passes, held = _flood(heights, grid)
    dams = np.argsort(-held, kind="stable")[: min(k - 1, np.count_nonzero(held))]
    first, second = np.delete(passes, dams, axis=0).T
    links = coo_array((np.ones(len(first)), (first, second)), shape=(grid.n_units, grid.n_units))
    labels: Ints = connected_components(links, directed=False)[1]
    return labels


def _flood(heights: Floats, grid: Grid) -> tuple[Ints, Floats]:
    """The pairs of units where two lakes meet as the water rises, and what the lesser one holds.

    A unit on a slope is a lake that holds nothing, and joins its lowest neighbour.
    """
    pairs = np.column_stack(grid.side_pairs())
    low, high = np.sort(heights[pairs], axis=1).T
    order = np.lexsort((low, high))
    parent, area = list(range(grid.n_units)), [1] * grid.n_units
    surface, water = heights.tolist(), [0.0] * grid.n_units

    def lake_of(unit: int) -> int:
        while parent[unit] != unit:
            parent[unit] = parent[parent[unit]]
            unit = parent[unit]
        return unit

    passes, held = [], []
    for pair, level in zip(pairs[order].tolist(), high[order].tolist(), strict=True):
        one, other = map(lake_of, pair)
        if one == other:
            continue
        volumes = [water[lake] + area[lake] * (level - surface[lake]) for lake in (one, other)]
        passes.append(pair)
        held.append(min(volumes))
        parent[other], surface[one], water[one] = one, level, sum(volumes)
        area[one] += area[other]
    return np.array(passes), np.array(held)
