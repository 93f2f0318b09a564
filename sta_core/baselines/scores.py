"""The two scores that every method's picture is given."""

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.model.rows import UNLABELLED

NEIGHBOURS = 10
# Far below the gap between any two cells, and far above float64's rounding.
_TIE_BREAK = 1e-6


def trustworthiness(values: Floats, positions: Floats) -> float | None:
    """Near 1 if rows that are neighbours in the picture are near in the features; 0.5 by chance."""
    from sklearn import manifold  # slow to import

    count = min(NEIGHBOURS, (len(values) - 1) // 2)
    if count < 1:
        return None
    return float(manifold.trustworthiness(values, _untied(positions, seed=0), n_neighbors=count))


def neighbour_accuracy(
    train_positions: Floats, train_labels: Ints, positions: Floats, labels: Ints
) -> float | None:
    """The share of labelled rows whose nearest labelled training rows vote for their class."""
    from scipy.spatial import KDTree  # slow to import

    voters, asked = train_labels != UNLABELLED, labels != UNLABELLED
    if not voters.any() or not asked.any():
        return None
    both = _untied(np.concatenate([train_positions[voters], positions[asked]]), seed=1)
    known, new = np.split(both, [voters.sum()])
    ranks = np.arange(1, min(NEIGHBOURS, max(len(known) // 2, 1)) + 1)
    votes = train_labels[voters][KDTree(known).query(new, k=ranks)[1]]
    # The first of the commonest votes is the nearest, so a draw does not favour low class numbers.
    support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
    return float(np.mean(votes[np.arange(len(votes)), support.argmax(axis=1)] == labels[asked]))


def _untied(positions: Floats, seed: int) -> Floats:
    """Break ties at random. Row order would break them, and it often follows the classes."""
    centred = positions - positions.mean(axis=0, dtype=np.float64)
    scale = _TIE_BREAK * (np.abs(centred).max() or 1.0)
    untied: Floats = centred + np.random.default_rng(seed).normal(scale=scale, size=centred.shape)
    return untied
