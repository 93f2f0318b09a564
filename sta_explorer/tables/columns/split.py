"""Which rows are held out of training."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import commonest_labels, places_in_time
from sta_core.analysis.verdict import unseen_rows
from sta_core.arrays import Ints
from sta_core.model.target import NUMBER
from sta_explorer.tables.cells import counted, distinct_texts, listing, shortened
from sta_explorer.tables.columns.groups import Codes, parts_of
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.parts import Part

DEFAULT_SHARE = 0.2
# So few repeated rows can follow their first without upsetting the classes' shares.
_FEW_COPIES = 0.05


def held_out_rows(dataset: Dataset, share: float | None, seed: int) -> NDArray[np.bool_]:
    """Mark the held-out rows: the same ones whichever label is trained on.

    With `share=None` these are the set's own test rows, or else a fifth of it. Every class keeps a
    training row: of every label, or of the default label when whole groups are held out.
    """
    if isinstance(dataset, Part):
        return _unseen_test_rows(dataset)
    if share is None:
        if (own := _unseen_test_rows(dataset)).any():
            return own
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
    groups = _groups(dataset)
    repeats = len(groups) - (groups.max() + 1)
    if not dataset.is_grouped and repeats <= _FEW_COPIES * len(groups):
        first_rows = np.unique(groups, return_index=True)[1]
        held_out = _stratified(strata, share, rng)[first_rows[groups]]
    else:
        order = _order(dataset, groups, strata, share, rng)
        held_out = _whole_groups(groups, order, strata, share)
    if not dataset.is_grouped:
        for label in dataset.labels:
            codes = dataset.classes(label.name).codes
            for lost in np.setdiff1d(codes[codes >= 0], codes[~held_out]):
                held_out[groups == groups[np.argmax(codes == lost)]] = False
    elif not held_out.any():
        raise InputError(
            f"None of the {units_of(dataset)} can be held out: each holds all the rows of some "
            "class. Choose another group column, or set the held-out share to 0."
        )
    return held_out


def _unseen_test_rows(dataset: Dataset) -> NDArray[np.bool_]:
    """The set's own test rows, without those that the training rows give away."""
    own = dataset.own_test_rows
    if own is None:
        return np.zeros(0, dtype=bool)
    return own.copy() if dataset.plain_split else unseen_rows(dataset.groups, own)


def split_notes(dataset: Dataset) -> list[str]:
    """What is held out together, in words."""
    notes, own = [], dataset.own_test_rows
    if own is not None and (seen := int(own.sum() - _unseen_test_rows(dataset).sum())):
        kin = "other rows of their groups" if dataset.is_grouped else "copies of them"
        notes.append(f"Moved {counted(seen, 'test row')} to training, which holds {kin}.")
    if (grouping := dataset.grouping_in_use) and grouping.is_derived:
        notes.append(measured_note(dataset))
    elif dataset.group is not None:
        count = counted(dataset.table[dataset.group].nunique(), "group")
        notes.append(
            f"Rows are held out by {dataset.group!r} ({count}), so that none is on both sides."
        )
    elif own is None and (repeats := len(dataset.table) - int(_groups(dataset).max() + 1)):
        rows = "1 row repeats" if repeats == 1 else f"{repeats:,} rows repeat"
        notes.append(
            f"{rows} the features of another. Identical rows stay on one side of the split."
        )
    return notes


def measured_note(dataset: Dataset) -> str:
    return f"Rows are held out in {described(dataset)}, so that none is on both sides."


def units_of(dataset: Dataset) -> str | None:
    """What to call the groups that are held out, if any are."""
    if (grouping := dataset.grouping_in_use) is None:
        return (name := dataset.group or dataset.unsplit_group) and f"groups of {name!r}"
    if dataset.is_in_time:
        return "stretches of rows"
    return f"groups {'of' if grouping.by == 'values' else 'in'} {listing(grouping.columns)}"


def described(dataset: Dataset) -> str:
    """The measured groups, whether or not they are held out."""
    grouping, names = dataset.grouping, dataset.group_names(dataset.grouping)
    if grouping is None or names is None:
        return "no groups"
    count, columns = f"{names.nunique():,}", listing(grouping.columns)
    if grouping.by == "stretches":
        return f"{count} stretches of one label" + (columns and f" along {columns}")
    if grouping.by == "values":
        return f"{count} groups of {columns}"
    ids = dataset.table[grouping.columns[0]][names.notna()]
    first = next(parts_of(ids[:1], grouping.by))[slice(*grouping.parts)]
    example = shortened(first[0].string[first[0].start() : first[-1].end()], 30)
    return f"{count} groups in {columns}, such as {example!r}"


def _groups(dataset: Dataset) -> Codes:
    """-1 marks a row that a plain split never holds out: one whose group is not given."""
    if not dataset.plain_split:
        return dataset.groups
    if dataset.group is None:
        return np.arange(len(dataset.table))
    return distinct_texts(dataset.table[dataset.group])[0]


def _stratified(strata: Ints, share: float, rng: np.random.Generator) -> NDArray[np.bool_]:
    # Rounding the running total keeps each stratum, and the whole, within a row of its share.
    sizes = np.bincount(strata)
    quotas = np.diff(np.round(np.cumsum(sizes) * share), prepend=0).astype(int)
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.flatnonzero(sizes):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        held_out[rows[: min(quotas[stratum], len(rows) - 1)]] = True
    return held_out


def _order(
    dataset: Dataset, groups: Codes, strata: Ints, share: float, rng: np.random.Generator
) -> Codes:
    """The groups in a random order, any start of which has its share of each class's groups."""
    if dataset.plain_split:
        return rng.permutation(groups.max() + 1)
    classes, sizes = commonest_labels(strata, groups), np.bincount(groups)
    if dataset.is_in_time:
        is_number = dataset.target(dataset.default_label) is NUMBER
        place = (places_in_time(classes, is_number=is_number) + rng.random()) % 1
    else:
        place = np.empty(len(classes))
        for stratum in np.unique(classes):
            members = rng.permutation(np.flatnonzero(classes == stratum))
            place[members] = (np.arange(len(members)) + rng.random()) / len(members)
    # The first is taken whatever its size, so an outsize group comes last.
    return np.lexsort((place, sizes >= 2 * share * len(groups)))


def _whole_groups(
    groups: Codes, order: Iterable[int], strata: Ints, share: float
) -> NDArray[np.bool_]:
    """Take groups in this order while each brings the total nearer to the share."""
    by_group = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[by_group], np.arange(groups.max() + 2))
    in_training = np.bincount(strata)
    is_class = np.arange(len(in_training)) > 0
    held_out = np.zeros(len(strata), dtype=bool)
    target = wanted = share * len(strata)
    for group in order:
        if wanted <= 0:
            break
        rows = by_group[starts[group] : starts[group + 1]]
        if wanted < target and len(rows) >= 2 * wanted:
            continue
        left = in_training - np.bincount(strata[rows], minlength=len(in_training))
        if left.any() and left[is_class].all():
            held_out[rows] = True
            in_training = left
            wanted -= len(rows)
    return held_out
