"""Which rows are held out of training."""

import numpy as np
from numpy.typing import NDArray

from sta_explorer.data.cells import distinct_texts
from sta_explorer.data.dataset import Dataset
from sta_explorer.data.errors import InputError

DEFAULT_SHARE = 0.2


def held_out_rows(dataset: Dataset, share: float | None, seed: int) -> NDArray[np.bool_]:
    """Mark the held-out rows: the same ones whichever label is trained on.

    With `share=None` these are the set's own test rows, or else a fifth of it. Every class keeps a
    training row: of every label, or of the default label when whole groups are held out.
    """
    if share is None:
        if dataset.own_test_rows is not None:
            return dataset.own_test_rows.copy()
        share = DEFAULT_SHARE
    if not 0 <= share < 1:
        raise InputError(f"The held-out share must be at least 0 and below 1, not {share}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if share == 0:
        return np.zeros(len(dataset.table), dtype=bool)

    rng = np.random.default_rng(seed)
    # Rows without a label form stratum 0.
    strata = dataset.classes(dataset.stratify_by or dataset.default_label).codes + 1
    if dataset.group is not None:
        return _whole_groups(dataset, dataset.group, strata, share, rng)
    held_out = _stratified(strata, share, rng)
    for label in dataset.labels:
        codes = dataset.classes(label.name).codes
        for lost in np.setdiff1d(codes[codes >= 0], codes[~held_out]):
            held_out[np.argmax(codes == lost)] = False
    return held_out


def _stratified(
    strata: NDArray[np.int32], share: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    # Rounding the running total keeps each stratum, and the whole, within a row of its share.
    sizes = np.bincount(strata)
    quotas = np.diff(np.round(np.cumsum(sizes) * share), prepend=0).astype(int)
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.flatnonzero(sizes):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        held_out[rows[: min(quotas[stratum], len(rows) - 1)]] = True
    return held_out


def _whole_groups(
    dataset: Dataset, column: str, strata: NDArray[np.int32], share: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Take groups in random order while each brings the total nearer to the share."""
    groups, names = distinct_texts(dataset.table[column])
    order = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[order], np.arange(len(names) + 1))
    in_training = np.bincount(strata)
    is_class = np.arange(len(in_training)) > 0
    held_out = np.zeros(len(strata), dtype=bool)
    target = wanted = share * len(strata)
    for group in rng.permutation(len(names)):
        rows = order[starts[group] : starts[group + 1]]
        if wanted < target and len(rows) >= 2 * wanted:
            continue
        left = in_training - np.bincount(strata[rows], minlength=len(in_training))
        if left.any() and left[is_class].all():
            held_out[rows] = True
            in_training = left
            wanted -= len(rows)
    if not held_out.any():
        raise InputError(
            f"No group of {column!r} can be held out: each holds all the rows of some class. "
            "Choose another group column, or set the held-out share to 0."
        )
    return held_out
