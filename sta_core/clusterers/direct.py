"""The scores of the methods that use no map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Ints
from sta_core.clusterers import classic
from sta_core.clusterers.bottleneck import bottleneck
from sta_core.clusterers.trial import Counts, Score, Trial

CENTRE_ROWS = 10_000
# Linkage compares every pair of rows, and the bottleneck moves one row at a time.
LINKAGE_ROWS = 2_000
BOTTLENECK_ROWS = 2_000


@dataclass(frozen=True)
class Method:
    """`fit` takes rows, k and a seed. It gets a sample of `most_rows`, or with None, every row."""

    name: str
    fit: Callable[[NDArray[Any], int, int], classic.Assign]
    most_rows: int | None
    reads_counts: bool = False


METHODS = (
    Method("k-means", classic.kmeans, CENTRE_ROWS),
    Method("Fuzzy c-means", classic.fuzzy_cmeans, CENTRE_ROWS),
    Method("Centroid linkage", classic.centroid_linkage, LINKAGE_ROWS),
    Method("Complete linkage", classic.complete_linkage, LINKAGE_ROWS),
    Method("Sequential information bottleneck", bottleneck, BOTTLENECK_ROWS, reads_counts=True),
    Method("Random", classic.at_random, None),
)


def score_direct(trial: Trial, counts: Counts | None, k: int, seeds: Sequence[int]) -> list[Score]:
    scores = []
    for method in METHODS:
        parts = counts if method.reads_counts else (trial.rows.values,)
        if parts is not None:
            scores.append(_score(method, trial, parts, k, seeds))
    return scores


def _score(
    method: Method, trial: Trial, parts: Sequence[NDArray[Any]], k: int, seeds: Sequence[int]
) -> Score:
    if obstacle := trial.obstacle():
        return trial.score(method.name, [], obstacle)
    size = min(method.most_rows or trial.n_fitted, trial.n_fitted)
    scored, repeats = _lines(parts, trial.scored), []
    for seed in seeds:
        fitted = _lines(parts, np.sort(sample_index(trial.n_fitted, size, seed)))
        repeats.append(method.fit(fitted, k, seed)(scored))
    remark = f"fitted on a sample of {size:,} of {trial.n_fitted:,} rows"
    return trial.score(method.name, repeats, remark if size < trial.n_fitted else "")


def _lines(parts: Sequence[NDArray[Any]], ascending: Ints) -> NDArray[Any]:
    """Rows of the parts laid end to end, without copying the parts whole."""
    lines, first = [], 0
    for part in parts:
        inside = (first <= ascending) & (ascending < first + len(part))
        lines.append(part[ascending[inside] - first])
        first += len(part)
    return np.concatenate(lines)
