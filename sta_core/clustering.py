"""Clusters of units. A row takes its unit's cluster."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sta_core.analysis.sampling import sample_index
from sta_core.analysis.watershed import basins
from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time
from sta_core.model.grid import Grid

# A silhouette compares every pair of rows, so it looks at this many at most.
SILHOUETTE_ROWS = 1_500
MOST_RESTARTS = 10
# Points × features × clusters, summed over k-means' restarts: on prototypes, and on rows.
UNIT_RESTART_WORK = 7e6
ROW_RESTART_WORK = 3e7
_REFERENCE_ROWS = 2_000


def kmeans_units(prototypes: Floats, k: int, seed: int = 0) -> Ints:
    """k-means on the prototypes, shape (n_units,).

    Clusters are numbered in the order of their first unit, row by row. There are fewer than `k`
    if there are fewer distinct prototypes.
    """
    return _by_first_unit(fit_kmeans(prototypes, k, seed, UNIT_RESTART_WORK).labels_)


def watershed_units(heights: Floats, grid: Grid, k: int) -> Ints:
    """The basins of a U-matrix, merged down to `k` or fewer, numbered as by `kmeans_units`."""
    require_clusters(k)
    return _by_first_unit(basins(heights, grid, k))


def stable_numbers(
    unit_clusters: Ints, units_of_rows: Ints, values: Floats, k: int | None = None
) -> Ints:
    """Renumber the clusters by the rows that they hold, whatever the map's arrangement.

    Each takes the number of the cluster that it best matches in a fixed clustering of the rows.

    Args:
        units_of_rows, values: every row's unit (n,) and values (n, d), in the same order for
            every run: the table's, and not the training rows first.
        k: how many clusters were asked for. If a watershed found fewer, they keep the numbers
            that they would have among `k`, and some numbers go unused. Otherwise none does.
    """
    present, clusters = np.unique(unit_clusters, return_inverse=True)
    k = max(k or 0, len(present))
    chosen = sample_index(len(values), _REFERENCE_ROWS, 0)
    overlap = np.zeros((len(present), k))
    np.add.at(overlap, (clusters[units_of_rows[chosen]], _reference(values[chosen], k)), 1)
    numbers: Ints = _cheapest_pairing(-overlap)[clusters]
    return numbers.astype(np.int32)


def silhouettes(
    prototypes: Floats, units: Ints, values: Floats, ks: Iterable[int], seed: int = 0
) -> dict[int, float]:
    """The rows' mean silhouette under `kmeans_units` at each k, on `SILHOUETTE_ROWS` at most.

    It is 0 where the rows all share a cluster, or no two do.
    """
    with one_at_a_time:
        from sklearn.metrics import pairwise_distances, silhouette_score

    chosen = sample_index(len(values), SILHOUETTE_ROWS, seed)
    distances = pairwise_distances(values[chosen])

    def silhouette(k: int) -> float:
        clusters = kmeans_units(prototypes, k, seed)[units[chosen]]
        if not 1 < len(np.unique(clusters)) < len(clusters):
            return 0.0
        return float(silhouette_score(distances, clusters, metric="precomputed"))

    return {int(k): silhouette(k) for k in ks}


def fit_kmeans(points: Floats, k: int, seed: int, work: float) -> Any:
    """The best of as many restarts as `work` pays for, with no more clusters than points."""
    with one_at_a_time:
        from sklearn.cluster import KMeans

    require_clusters(k)
    k = min(k, len({point.tobytes() for point in points + 0.0}))  # Adding 0 turns -0.0 into 0.0.
    restarts = int(np.clip(work // (points.size * k), 1, MOST_RESTARTS))
    return KMeans(k, n_init=restarts, random_state=seed).fit(points)


def require_clusters(k: int) -> None:
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")


def _reference(sample: Floats, k: int) -> Ints:
    """k-means on a shuffled sample, numbered by pairing its centres off with the first rows.

    Neither a row that changes cluster nor a principal axis that turns round upsets that pairing.
    """
    with one_at_a_time:
        from scipy.spatial.distance import cdist

    model = fit_kmeans(sample, k, 0, ROW_RESTART_WORK)
    distances = cdist(model.cluster_centers_, sample[:k], "sqeuclidean")
    numbers: Ints = _cheapest_pairing(distances)[model.labels_]
    return numbers


def _cheapest_pairing(costs: Any) -> Any:
    with one_at_a_time:
        from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(costs)[1]


def _by_first_unit(clusters: Ints) -> Ints:
    _, first_units, clusters = np.unique(clusters, return_index=True, return_inverse=True)
    numbers: Ints = first_units.argsort().argsort()[clusters]
    return numbers.astype(np.int32)
