"""How well clusters agree with classes (Ahmad and Vrusias). Unlabelled rows are left out."""

import math

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.model.rows import UNLABELLED

SCORE_NAMES = ("precision", "recall", "f1", "jaccard", "fowlkes_mallows")


def pair_scores(labels: Ints, clusters: Ints) -> dict[str, float]:
    """`SCORE_NAMES`, over pairs of rows: a true positive shares both a class and a cluster.

    A score with no pairs to count is 0.
    """
    labels, clusters = _labelled(labels, clusters)
    clusters = np.unique(clusters, return_inverse=True)[1]
    both = _pairs_within(labels * len(labels) + clusters)
    same_class, same_cluster = _pairs_within(labels), _pairs_within(clusters)
    if not both:
        return dict.fromkeys(SCORE_NAMES, 0.0)
    precision, recall = both / same_cluster, both / same_class
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * both / (same_class + same_cluster),
        "jaccard": both / (same_class + same_cluster - both),
        "fowlkes_mallows": math.sqrt(precision * recall),
    }


def class_by_cluster(labels: Ints, clusters: Ints, n_classes: int, k: int) -> Ints:
    """The rows of each class in each cluster, shape (n_classes, k): Tables 8 and 9."""
    cells = np.ravel_multi_index(_labelled(labels, clusters), (n_classes, k))
    return np.bincount(cells, minlength=n_classes * k).reshape(n_classes, k)


def f_table(counts: Ints) -> Floats:
    """The F1, from 0 to 1, of each cluster as a guess at each class: Tables 10 and 11."""
    sizes = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0)
    table: Floats = 2.0 * counts / np.maximum(sizes, 1)
    return table


def _labelled(labels: Ints, clusters: Ints) -> tuple[Ints, Ints]:
    labels, clusters = np.asarray(labels, np.int64), np.asarray(clusters, np.int64)
    if labels.shape != clusters.shape:
        raise ValueError(f"There are {len(labels)} labels for {len(clusters)} clustered rows.")
    known = labels != UNLABELLED
    return labels[known], clusters[known]


def _pairs_within(groups: Ints) -> int:
    sizes = np.unique(groups, return_counts=True)[1].astype(np.int64)
    return int((sizes * (sizes - 1) // 2).sum())
