"""The sequential information bottleneck (Slonim, Friedman and Tishby, 2002), for counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints

MOST_PASSES = 10
# A pass that moves no more than this share of the rows is the last.
SETTLED = 0.01
# Restarts go on until they have covered this many rows between them.
_RESTART_ROWS = 2_000
_MOST_RESTARTS = 5
_TINY = 1e-300

# The columns that a row uses, and p(y|x) over them.
Shares = tuple[Ints, Floats]


def bottleneck(counts: NDArray[Any], k: int, seed: int) -> Callable[[NDArray[Any]], Ints]:
    """Cluster the rows, each weighing the same. A new row joins the cluster that costs least."""
    rows, rng = _shares(counts), np.random.default_rng(seed)
    restarts = int(np.clip(_RESTART_ROWS // len(rows), 1, _MOST_RESTARTS))
    joint = max((_settle(rows, counts.shape[1], k, rng) for _ in range(restarts)), key=_information)
    sizes = joint.sum(axis=0)
    return lambda new: np.array([merge_costs(row, joint, sizes).argmin() for row in _shares(new)])


def merge_costs(row: Shares, joint: Floats, sizes: Floats) -> Floats:
    """`(p(x) + p(t)) JS(p(y|x), p(y|t))` for each cluster t, with a row's weight as the unit.

    `joint` (columns, k) sums each cluster's shares, and `sizes` sums that over the columns.
    Columns that the row does not use cancel out.
    """
    columns, shares = row
    present, weight = joint[columns], shares.sum()
    mixing = (_xlogx(present) - _xlogx(present + shares[:, None])).sum(axis=0)
    costs: Floats = mixing + _xlogx(shares).sum() + _xlogx(sizes + weight) - _xlogx(sizes)
    return costs


def _settle(rows: list[Shares], n_columns: int, k: int, rng: np.random.Generator) -> Floats:
    """From a random partition, draw each row out in turn and merge it where that costs least."""
    clusters = rng.permutation(len(rows)) % k
    joint = np.zeros((n_columns, min(k, len(rows))))
    for (columns, shares), cluster in zip(rows, clusters, strict=True):
        joint[columns, cluster] += shares
    sizes = joint.sum(axis=0)
    for _ in range(MOST_PASSES):
        before = clusters.copy()
        for index in rng.permutation(len(rows)):
            columns, shares = rows[index]
            if len(columns):
                joint[columns, clusters[index]] -= shares
                sizes[clusters[index]] -= 1
                clusters[index] = merge_costs(rows[index], joint, sizes).argmin()
                joint[columns, clusters[index]] += shares
                sizes[clusters[index]] += 1
        if np.mean(clusters != before) <= SETTLED:
            break
    return joint


def _shares(counts: NDArray[Any]) -> list[Shares]:
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError("Counts must be finite and not negative.")
    rows: list[Shares] = []
    for line in counts:
        columns = np.flatnonzero(line)
        present = line[columns].astype(np.float64)
        rows.append((columns, present / present.sum()))
    return rows


def _information(joint: Floats) -> float:
    """I(T; Y), but for a scale and a term that are the same for every partition."""
    return float(_xlogx(joint).sum() - _xlogx(joint.sum(axis=0)).sum())


def _xlogx(amounts: Floats) -> Floats:
    """Drawing a row out can leave a rounding error below 0, which counts as 0."""
    terms: Floats = amounts * np.log(np.maximum(amounts, _TINY))
    return terms
