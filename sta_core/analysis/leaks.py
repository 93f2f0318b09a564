"""Finding a column that alone gives the label, as one does that the label was made from."""

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.survey import balanced_weights, ranks
from sta_core.arrays import Floats, Ints, chunks

# A leak leaves at most this share of the errors of a guess,
_MOST_LEFT = 0.03
# or this share, if every other column leaves more than half.
_MOST_LEFT_IF_ALONE = 0.1
# Among good markers, one is the best by luck. A leak stands apart: by this factor and these rows.
_APART_FACTOR, _APART_ROWS = 3, 6
_MOST_LEAKS = 3
_FEWEST_ROWS = 20


def leaks(
    columns: Floats, is_category: NDArray[np.bool_], labels: Ints, numbers: Floats | None
) -> list[int]:
    """The positions of the few columns that give the label alone, the surest first.

    `columns` is (rows, columns), with a category as its codes and NaN for a missing value. The
    rows are labelled, and in a random order.
    """
    if columns.shape[1] < 2 or len(labels) < _FEWEST_ROWS or not np.ptp(labels):
        return []
    truth = labels if numbers is None else ranks(numbers[:, None])[:, 0]
    weights = balanced_weights(labels)

    def errors(rows: Ints, others: Ints) -> Floats:
        gaps = truth[rows] - truth[others]
        return np.asarray(weights[rows] * (gaps != 0) if numbers is None else gaps**2)

    rows = np.arange(len(labels))
    guessing = np.mean([errors(rows, np.roll(rows, step)).sum() for step in range(1, 9)])
    left = np.empty(columns.shape[1])
    for part in chunks(len(left), 8 * len(rows)):
        values = np.nan_to_num(columns[:, part].T, nan=np.inf)
        order = np.argsort(values, axis=1, kind="stable")
        values = np.take_along_axis(values, order, axis=1)
        # A row is predicted by those before and after it: by those of its own value, if any are.
        sides = np.array([errors(order, np.roll(order, step, axis=1)) for step in (1, -1)])
        ties = np.array([values == np.roll(values, step, axis=1) for step in (1, -1)])
        sides[0, :, 0], sides[1, :, -1] = sides[1, :, 0], sides[0, :, -1]
        alone = np.where(is_category[part, None], guessing / len(rows), sides.mean(axis=0))
        tied = (sides * ties).sum(axis=0) / np.maximum(ties.sum(axis=0), 1)
        left[part] = np.where(ties.any(axis=0), tied, alone).sum(axis=1) / guessing
    return _standing_apart(left, one_row=2 / len(rows))


def _standing_apart(left: Floats, one_row: float) -> list[int]:
    order = np.argsort(left, kind="stable")
    for count in range(min(_MOST_LEAKS, len(order) - 1), 0, -1):
        worst, rest = left[order[count - 1]], left[order[count]]
        is_apart = rest >= max(_APART_FACTOR * worst, worst + _APART_ROWS * one_row)
        if is_apart and worst <= (_MOST_LEFT_IF_ALONE if rest > 0.5 else _MOST_LEFT):
            return list(order[:count].tolist())
    return []
