"""Methods that cluster the rows themselves. Each returns a function that assigns any rows."""

from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import kmeans_plusplus

from sta_core.arrays import Floats, Ints, chunks
from sta_core.clustering import ROW_RESTART_WORK, fit_kmeans
from sta_core.model.network import squared_distances
from sta_core.model.readout import winning_units

Assign = Callable[[Floats], Ints]

_FUZZY_STEPS = 150
_FUZZY_TOLERANCE = 1e-4
_MIN_SQUARED_DISTANCE = 1e-12


def kmeans(values: Floats, k: int, seed: int) -> Assign:
    centres = fit_kmeans(values, k, seed, ROW_RESTART_WORK).cluster_centers_
    return lambda new: winning_units(new, centres)


def fuzzy_cmeans(values: Floats, k: int, seed: int) -> Assign:
    """A row's highest membership is that of its nearest centre."""
    centres = fuzzy_centres(values, k, seed)
    return lambda new: winning_units(new.astype(np.float64), centres)


def fuzzy_centres(values: Floats, k: int, seed: int) -> Floats:
    """Bezdek's iteration with the usual fuzzifier of 2, from a k-means++ start."""
    values = values.astype(np.float64)
    centres: Floats = kmeans_plusplus(values, min(k, len(values)), random_state=seed)[0]
    for _ in range(_FUZZY_STEPS):
        closeness = 1 / squared_distances(values, centres).clip(min=_MIN_SQUARED_DISTANCE)
        weights = (closeness / closeness.sum(axis=1, keepdims=True)) ** 2
        before, centres = centres, weights.T @ values / weights.sum(axis=0)[:, None]
        if np.abs(centres - before).max() < _FUZZY_TOLERANCE:
            break
    return centres


def centroid_linkage(values: Floats, k: int, seed: int) -> Assign:
    """A new row joins the cluster with the nearest mean."""
    clusters = _agglomerate(values, k, "centroid")
    means = np.array([values[clusters == each].mean(axis=0) for each in np.unique(clusters)])
    return _remembering(values, clusters, lambda new: winning_units(new, means))


def complete_linkage(values: Floats, k: int, seed: int) -> Assign:
    """A new row joins the cluster whose farthest member is nearest."""
    clusters = _agglomerate(values, k, "complete")
    order = np.argsort(clusters)
    members, starts = values[order], np.unique(clusters[order], return_index=True)[1]

    def assign(new: Floats) -> Ints:
        joins = np.empty(len(new), np.int32)
        for part in chunks(len(new), len(members)):
            distances = squared_distances(new[part], members)
            joins[part] = np.maximum.reduceat(distances, starts, axis=1).argmin(axis=1)
        return joins

    return _remembering(values, clusters, assign)


def at_random(values: Floats, k: int, seed: int) -> Assign:
    return lambda new: np.random.default_rng(seed).integers(k, size=len(new))


def _agglomerate(values: Floats, k: int, method: str) -> Ints:
    """Each row's cluster, numbered from 0, when `k` are left."""
    if len(values) <= k:
        return np.arange(len(values))
    tree = linkage(values, method)
    # Cut by the order of the merges: their heights can tie, and under centroid linkage even fall.
    tree[:, 2] = np.arange(len(tree))
    clusters: Ints = fcluster(tree, k, "maxclust") - 1
    return clusters


def _remembering(values: Floats, clusters: Ints, assign: Assign) -> Assign:
    """Let a row of the tree keep its own cluster, which the rule for new rows might not give it."""
    known = {row.tobytes(): cluster for row, cluster in zip(values, clusters, strict=True)}
    return lambda new: np.array(
        [known.get(row.tobytes(), guess) for row, guess in zip(new, assign(new), strict=True)]
    )
