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
_MOST_LEAKS, _MOST_FORMS, _SAME_ORDER = 3, 12, 0.999
_FEWEST_ROWS, _LEAST_KNOWN = 20, 0.5


def leaks(
    columns: Floats,
    is_category: NDArray[np.bool_],
    labels: Ints,
    numbers: Floats | None,
    groups: Ints,
) -> list[int]:
    """The positions of the few columns that give the label alone, the surest first.

    `columns` is (rows, columns), with a category as its codes and NaN for a missing value. The
    rows are labelled, and in a random order. No row is predicted from its own group.
    """
    if columns.shape[1] < 2 or len(labels) < _FEWEST_ROWS or not np.ptp(labels):
        return []
    truth = labels if numbers is None else ranks(numbers[:, None])[:, 0]
    weights = balanced_weights(labels)

    def errors(rows: Ints, others: Ints) -> Floats:
        gaps = truth[rows] - truth[others]
        return np.asarray(weights[rows] * (gaps != 0) if numbers is None else gaps**2)

    rows = np.arange(len(labels))
    guessing = np.mean([errors(rows, np.roll(rows, step)) for step in range(1, 9)])
    left = np.empty(columns.shape[1])
    for part in chunks(len(left), 8 * len(rows)):
        values = np.nan_to_num(columns[:, part].T, nan=np.inf)
        order = np.argsort(values, axis=1, kind="stable")
        values = np.take_along_axis(values, order, axis=1)
        # A row is predicted by those before and after it: by those of its own value, if any are.
        sides = np.array([np.roll(order, step, axis=1) for step in (1, -1)])
        counts = groups[sides] != groups[order]
        counts[0, :, 0] = counts[1, :, -1] = False
        ties = counts & [values == np.roll(values, step, axis=1) for step in (1, -1)]
        is_tied = ties.any(axis=0)
        counts = np.where(is_tied, ties, counts)
        wrong = (errors(order, sides) * counts).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        wrong = np.where(is_category[part, None] & ~is_tied, guessing, wrong) / guessing
        # Its gaps may give the label, or else they are rows on which it is silent.
        is_scored, is_known = counts.any(axis=0), np.isfinite(values)
        has_variety = (errors(order, order[:, ::-1]) * is_known).mean(axis=1) > guessing / 4
        is_known |= ~(has_variety & (is_known.mean(axis=1) >= _LEAST_KNOWN))[:, None]
        scored = np.array([is_scored, is_scored & is_known])
        left[part] = (((wrong * scored).sum(axis=2) + 1e-9) / (scored.sum(axis=2) + 1e-9)).min(0)
    return _standing_apart(left, columns, one_row=2 / len(rows))


def _standing_apart(left: Floats, columns: Floats, one_row: float) -> list[int]:
    """A quantity counts once, in however many units and scales it is given."""
    order = np.argsort(left, kind="stable")[: _MOST_FORMS + 1]
    ranked = ranks(columns[:, order])
    ranked /= np.linalg.norm(ranked, axis=0) + 1e-9
    quantities = np.cumsum(~np.triu(abs(ranked.T @ ranked) > _SAME_ORDER, 1).any(axis=0))
    for count in range(int((quantities[:-1] <= _MOST_LEAKS).sum()), 0, -1):
        worst, rest = left[order[count - 1]], left[order[count]]
        is_apart = rest >= max(_APART_FACTOR * worst, worst + _APART_ROWS * one_row)
        if is_apart and worst <= (_MOST_LEFT_IF_ALONE if rest > 0.5 else _MOST_LEFT):
            return list(order[:count].tolist())
    return []
