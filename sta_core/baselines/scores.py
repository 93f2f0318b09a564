"""The two scores that every method's picture is given."""

import numpy as np

from sta_core.analysis.gain import mark_map
from sta_core.analysis.sampling import group_numbers, joined
from sta_core.arrays import Floats
from sta_core.model.rows import Rows

NEIGHBOURS = 10
# Far below the gap between any two cells, and far above float64's rounding.
_TIE_BREAK = 1e-6


def trustworthiness(values: Floats, positions: Floats) -> float | None:
    """Near 1 if rows that are neighbours in the picture are near in the features; 0.5 by chance."""
    from sklearn import manifold  # slow to import

    count = min(NEIGHBOURS, (len(values) - 1) // 2)
    if count < 1:
        return None
    return float(manifold.trustworthiness(values, _untied(positions), n_neighbors=count))


def map_score(train: Rows, held_out: Rows, positions: Floats) -> float | None:
    """The headline score of any picture of the training rows, then the held-out ones."""
    rows = joined(train, held_out)
    is_held_out = np.arange(len(rows)) >= len(train)
    marks = mark_map(positions, rows.labels, rows.numbers, group_numbers(rows), is_held_out)
    return marks.score if marks else None


def _untied(positions: Floats) -> Floats:
    """Break ties at random. Row order would break them, and it often follows the classes."""
    centred = positions - positions.mean(axis=0, dtype=np.float64)
    scale = _TIE_BREAK * (np.abs(centred).max() or 1.0)
    untied: Floats = centred + np.random.default_rng(0).normal(scale=scale, size=centred.shape)
    return untied
