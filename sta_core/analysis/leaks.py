"""Finding a column that alone gives the label, as one does that the label was made from."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.survey import balanced_weights, crossed, ranks
from sta_core.arrays import Floats, Ints, chunks

# A leak leaves at most this share of the errors of a guess,
_MOST_LEFT = 0.03
# or this share, if every other column leaves more than half.
_MOST_LEFT_IF_ALONE = 0.1
# With a row of each group, a few groups leave this much even at a clean threshold.
_MOST_LEFT_OF_GROUPS = 0.3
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
    rows are labelled, and in a random order.
    """
    if columns.shape[1] < 2 or len(labels) < _FEWEST_ROWS or not np.ptp(labels):
        return []
    truth = labels if numbers is None else ranks(numbers[:, None])[:, 0]
    found = _standing_apart(_errors_left(columns, is_category, labels, truth), columns)
    # Any trait of a patient gives the label of that patient's other rows, which is no leak.
    one_each = np.sort(np.unique(crossed(groups, labels), return_index=True)[1])
    if len(one_each) == len(labels) or not found:
        return found
    some = columns[one_each][:, found], is_category[found], labels[one_each], truth[one_each]
    return list(compress(found, _errors_left(*some) <= _MOST_LEFT_OF_GROUPS))


def _errors_left(
    columns: Floats, is_category: NDArray[np.bool_], labels: Ints, truth: NDArray[Any]
) -> Floats:
    """Of each column, as a share of a guess's. `truth` is the labels, or a number's ranks."""
    weights = balanced_weights(labels)

    def errors(rows: Ints, others: Ints) -> Floats:
        gaps = truth[rows] - truth[others]
        return np.asarray(gaps**2 if truth.dtype.kind == "f" else weights[rows] * (gaps != 0))

    rows = np.arange(len(labels))
    steps = range(1, min(9, len(rows)))
    guessing = np.mean([errors(rows, np.roll(rows, step)) for step in steps])
    left = np.empty(columns.shape[1])
    for part in chunks(len(left), 8 * len(rows)):
        values = np.nan_to_num(columns[:, part].T, nan=np.inf)
        order = np.argsort(values, axis=1, kind="stable")
        values = np.take_along_axis(values, order, axis=1)
        # A row is predicted by those before and after it: by those of its own value, if any are.
        sides = np.array([errors(order, np.roll(order, step, axis=1)) for step in (1, -1)])
        ties = np.array([values == np.roll(values, step, axis=1) for step in (1, -1)])
        sides[0, :, 0], sides[1, :, -1] = sides[1, :, 0], sides[0, :, -1]
        alone = np.where(is_category[part, None], guessing, sides.mean(axis=0))
        tied = (sides * ties).sum(axis=0) / np.maximum(ties.sum(axis=0), 1)
        wrong, is_known = np.where(ties.any(axis=0), tied, alone) / guessing, np.isfinite(values)
        # Its gaps may give the label, or else they are rows on which it is silent.
        known_truths = np.where(is_known, truth[order], np.nan)
        has_variety = np.ma.masked_invalid(known_truths).var(axis=1).filled(0) > truth.var() / 2
        is_known |= ~(has_variety & (is_known.mean(axis=1) >= _LEAST_KNOWN))[:, None]
        left[part] = np.minimum(wrong.mean(axis=1), wrong.mean(axis=1, where=is_known))
    return left


def _standing_apart(left: Floats, columns: Floats) -> list[int]:
    """A quantity counts once, in however many units and scales it is given."""
    order, one_row = np.argsort(left, kind="stable")[: _MOST_FORMS + 1], 2 / len(columns)
    ranked = ranks(columns[:, order])
    ranked /= np.linalg.norm(ranked, axis=0) + 1e-9
    quantities = np.cumsum(~np.triu(abs(ranked.T @ ranked) > _SAME_ORDER, 1).any(axis=0))
    for count in range(int((quantities[:-1] <= _MOST_LEAKS).sum()), 0, -1):
        worst, rest = left[order[count - 1]], left[order[count]]
        is_apart = rest >= max(_APART_FACTOR * worst, worst + _APART_ROWS * one_row)
        if is_apart and worst <= (_MOST_LEFT_IF_ALONE if rest > 0.5 else _MOST_LEFT):
            return list(order[:count].tolist())
    return []
