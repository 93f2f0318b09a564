"""What sets some rows apart, and which rows are alike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints, chunks, squared_norms

_ORIGIN_ROWS = 64
# For a column that is constant on each side.
LARGEST_D = 99


def contrast(values: NDArray[Any], chosen_mask: NDArray[np.bool_]) -> Floats:
    """For each column, the chosen rows' mean minus the rest's, in standard deviations of all rows.

    Columns rank as by Cohen's d, but one that splits the rows perfectly stays finite. NaN and
    infinities are left out. A column scores 0 if it is constant, or empty on either side.
    """
    chosen = np.asarray(chosen_mask, bool)
    if chosen.shape != (len(values),):
        raise ValueError(f"The mask needs one entry for each of the {len(values)} rows.")
    effects = np.zeros(values.shape[1])
    if chosen.all() or not chosen.any():
        return effects
    counts, sums, squares = _moments(values, np.stack([chosen, ~chosen]))
    means, total = sums / np.maximum(counts, 1), np.maximum(counts.sum(axis=0), 1)
    spread = np.sqrt((squares / total - (sums.sum(axis=0) / total) ** 2).clip(min=0))
    np.divide(means[0] - means[1], spread, out=effects, where=counts.all(axis=0) & (spread > 0))
    return effects


def cohens_d(effects: Floats, share: Any) -> Floats:
    """From `contrast`'s effects, where the chosen rows are this share of those with a value."""
    within = np.maximum(1 - effects**2 * share * (1 - share), 1e-12)
    return np.asarray(np.clip(effects / np.sqrt(within), -LARGEST_D, LARGEST_D))


def share_effect(first: Any, second: Any) -> Any:
    """Cohen's h between two shares. It reads like his d: 0.2 is small, and 0.8 is large."""
    return 2 * (np.arcsin(np.sqrt(first)) - np.arcsin(np.sqrt(second)))


def nearest_rows(values: NDArray[Any], row: int, count: int) -> tuple[Ints, Floats]:
    """The `count` other rows nearest to `values[row]`, nearest first, and their distances."""
    target = values[row].astype(np.result_type(values, np.float32))
    squared = np.empty(len(values), target.dtype)
    for part in chunks(*values.shape):
        squared[part] = squared_norms(values[part] - target)
    squared[row] = np.nan  # Sorts last, and is below no limit.
    count = max(min(count, len(values) - 1), 0)
    near = np.flatnonzero(squared <= np.partition(squared, count - 1)[count - 1])
    near = near[np.argsort(squared[near], kind="stable")[:count]]
    return near, np.sqrt(squared[near])


def _moments(values: NDArray[Any], sides: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
    """Of the offsets from `_origin`: each side's count and sum (2, k), and all squares (k,)."""
    origin = _origin(values)
    counts, sums = np.zeros((2, 2, len(origin)))
    squares = np.zeros(len(origin))
    for part in chunks(*values.shape):
        weights = sides[:, part].astype(origin.dtype)
        with np.errstate(over="ignore"):
            offsets = values[part] - origin
            squared = squared_norms(offsets.T)
        if np.isfinite(squared).all():
            counts += weights.sum(axis=1, keepdims=True)
        else:  # A gap, or a square too large for float32.
            known = np.isfinite(offsets)
            offsets = np.where(known, offsets, 0).astype(np.float64)
            squared = squared_norms(offsets.T)
            counts += weights @ known
        sums += weights @ offsets
        squares += squared
    return counts, sums, squares


def _origin(values: NDArray[Any]) -> Floats:
    """A middling value of each column: sums taken from it do not cancel, and constants give 0."""
    sample = values[:: max(len(values) // _ORIGIN_ROWS, 1)]
    sample = sample.astype(np.result_type(values, np.float32))
    known = np.isfinite(sample)
    ranked = np.sort(np.where(known, sample, np.nan), axis=0)
    origin: Floats = ranked[known.sum(axis=0) // 2, np.arange(values.shape[1])]
    for column in np.flatnonzero(np.isnan(origin)):
        present = values[np.isfinite(values[:, column]), column]
        origin[column] = present[0] if len(present) else 0
    return origin
