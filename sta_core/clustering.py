"""Clusters of units. A row takes its unit's cluster."""

import numpy as np
from sklearn.cluster import KMeans

from sta_core.arrays import Floats, Ints


def kmeans_units(prototypes: Floats, k: int, seed: int = 0) -> Ints:
    """k-means on the prototypes, shape (n_units,).

    Clusters are numbered in the order of their first unit, row by row, so similar maps get
    similar numbers. There are fewer than `k` if there are fewer distinct prototypes.
    """
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    k = min(k, len(np.unique(prototypes, axis=0)))
    clusters = KMeans(k, n_init=4, random_state=seed).fit_predict(prototypes)
    _, first_units, clusters = np.unique(clusters, return_index=True, return_inverse=True)
    numbers: Ints = first_units.argsort().argsort()[clusters]
    return numbers.astype(np.int32)
