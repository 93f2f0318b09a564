"""Clusters of units. A row takes its unit's cluster."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from sta_core.arrays import Floats, Ints
from sta_core.grid import Grid
from sta_core.sampling import sample_index
from sta_core.watershed import basins

# A silhouette compares every pair of rows, so it looks at this many at most.
SILHOUETTE_ROWS = 1_500
MOST_RESTARTS = 10
# Points × features × clusters, summed over k-means' restarts.
_RESTART_WORK = 7_000_000
_REFERENCE_ROWS = 2_000


def kmeans_units(prototypes: Floats, k: int, seed: int = 0) -> Ints:
    """k-means on the prototypes, shape (n_units,).

    Clusters are numbered in the order of their first unit, row by row. There are fewer than `k`
    if there are fewer distinct prototypes.
    """
    return _by_first_unit(fit_kmeans(prototypes, k, seed).labels_)


def watershed_units(heights: Floats, grid: Grid, k: int) -> Ints:
    """The basins of a U-matrix, merged down to `k` or fewer, numbered as by `kmeans_units`."""
    require_clusters(k)
    return _by_first_unit(basins(heights, grid, k))


def stable_numbers(unit_clusters: Ints, units_of_rows: Ints, values: Floats) -> Ints:
    """Renumber the clusters from 0 by the rows that they hold, whatever the map's arrangement.

    `values` (n, k) are the rows that landed on `units_of_rows` (n,). Clusters without a row
    come last.
    """
    _, clusters = np.unique(unit_clusters, return_inverse=True)
    chosen = sample_index(len(values), _REFERENCE_ROWS, 0)
    k = clusters.max() + 1
    overlap = np.zeros((k, k))
    np.add.at(overlap, (clusters[units_of_rows[chosen]], kmeans_units(values[chosen], k)), 1)
    numbers: Ints = linear_sum_assignment(overlap, maximize=True)[1][clusters]
    return numbers.astype(np.int32)


def silhouettes(
    prototypes: Floats, units: Ints, values: Floats, ks: Iterable[int], seed: int = 0
) -> dict[int, float]:
    """The rows' mean silhouette under `kmeans_units` at each k, on `SILHOUETTE_ROWS` at most.

    It is 0 where the rows all share a cluster, or no two do.
    """
    chosen = sample_index(len(values), SILHOUETTE_ROWS, seed)
    distances = pairwise_distances(values[chosen])

    def silhouette(k: int) -> float:
        clusters = kmeans_units(prototypes, k, seed)[units[chosen]]
        if not 1 < len(np.unique(clusters)) < len(clusters):
            return 0.0
        return float(silhouette_score(distances, clusters, metric="precomputed"))

    return {int(k): silhouette(k) for k in ks}


def fit_kmeans(points: Floats, k: int, seed: int, work: float = _RESTART_WORK) -> KMeans:
    """The best of as many restarts as `work` pays for, with no more clusters than points."""
    require_clusters(k)
    k = min(k, len({point.tobytes() for point in points + 0.0}))  # Adding 0 turns -0.0 into 0.0.
    restarts = int(np.clip(work // (points.size * k), 1, MOST_RESTARTS))
    return KMeans(k, n_init=restarts, random_state=seed).fit(points)


def require_clusters(k: int) -> None:
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")


def _by_first_unit(clusters: Ints) -> Ints:
    _, first_units, clusters = np.unique(clusters, return_index=True, return_inverse=True)
    numbers: Ints = first_units.argsort().argsort()[clusters]
    return numbers.astype(np.int32)
