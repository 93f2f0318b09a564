"""Landscapes over the grid, one height a unit."""

import numpy as np

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, chunks, squared_norms
from sta_core.imports import one_at_a_time
from sta_core.model.grid import NO_UNIT, Grid
from sta_core.model.network import squared_distances

# The P-matrix counts this many rows at most, and scales the counts up to all of them.
P_MATRIX_ROWS = 4_000
# Its radius is this percentile of the distances between the first `_RADIUS_ROWS` of those.
RADIUS_PERCENTILE = 18
_RADIUS_ROWS = 600


def u_matrix(prototypes: Floats, grid: Grid) -> Floats:
    """The mean distance from each prototype to its grid neighbours', shape (n_units,)."""
    neighbours = grid.neighbours()
    distances = np.column_stack(
        [np.sqrt(squared_norms(prototypes - prototypes[side])) for side in neighbours.T]
    )
    heights: Floats = distances.mean(axis=1, where=neighbours != NO_UNIT)
    return heights


def p_matrix(prototypes: Floats, values: Floats, seed: int = 0) -> Floats:
    """The rows within one radius of each prototype, float32 (n_units,): the data's density."""
    sample = values[sample_index(len(values), P_MATRIX_ROWS, seed)]
    squared_radius = _radius(sample[:_RADIUS_ROWS]) ** 2
    counts = np.zeros(len(prototypes), np.float32)
    for part in chunks(len(sample), len(prototypes)):
        counts += (squared_distances(sample[part], prototypes) <= squared_radius).sum(axis=0)
    return counts * (len(values) / max(len(sample), 1))


def u_star_matrix(u: Floats, p: Floats) -> Floats:
    """The U-matrix, flattened to 0 where the data is densest and raised where it is sparse."""
    if p.min() == p.max():
        return u.copy()
    # This is (P - mean P) / (mean P - max P) + 1, in a form that cannot round below 0.
    below_peak = p.max() - p
    heights: Floats = u * (below_peak / below_peak.mean())
    return heights


def _radius(sample: Floats) -> float:
    """Equal rows are left out, or a table with many of them would have a radius of 0."""
    with one_at_a_time:
        from scipy.spatial.distance import pdist

    distances = pdist(sample) if len(sample) else np.zeros(0)
    distances = distances[distances > 0]
    return float(np.percentile(distances, RADIUS_PERCENTILE)) if len(distances) else 0.0
