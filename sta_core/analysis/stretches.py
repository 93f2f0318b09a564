"""Stretches of one label in time, and telling them from a table that is only sorted."""

from functools import reduce

import numpy as np

from sta_core.analysis.sampling import commonest_labels
from sta_core.analysis.survey import (
    TIGHT,
    Survey,
    agree_beyond_chance,
    chance_of_agreeing,
    crossed,
    recur,
    spreads,
)
from sta_core.arrays import Floats, Ints

# So many rows of one label in a row start a stretch. Fewer may be stray labels.
_STEADY_ROWS = 4
_PIECES_A_CLASS = 12
# The correlation of a row with the one that is a piece later.
_WANDERING = 0.2
_STEADY = 0.6


def stretches(labels: Ints) -> Ints | None:
    """For labels in time order, each row's stretch of one label, if they come in spells.

    A class's only spell cannot be held out, but pieces of it can, with the replicates in them.
    """
    if (spells := _spells(labels)) is None or recur(spells, labels):
        return spells
    sizes = np.maximum(np.bincount(labels) / _PIECES_A_CLASS, _STEADY_ROWS)
    places = np.arange(len(labels)) - np.searchsorted(spells, spells)
    return crossed(spells, (places // sizes[commonest_labels(labels, spells)][spells]).astype(int))


def come_in_spells(labels: Ints) -> bool:
    """Whether labels in the order of some number change seldom, yet again and again.

    Along a measurement, they change often near a threshold and not at all far from it.
    """
    if (found := _spells(labels)) is None or not recur(found, labels):
        return False
    chance, cells = chance_of_agreeing(labels), crossed(found, labels)
    is_steady = np.mean(labels[1:] == labels[:-1]) > chance + _STEADY * (1 - chance)
    return bool(
        is_steady and np.median(np.bincount(cells)[cells] / np.bincount(labels)[labels]) < 0.4
    )


def is_only_sorted(count: int, survey: Survey, order: Ints, columns: list[Ints]) -> bool:
    """Whether so many stretches come from sorting independent rows, as by site and then by label.

    `order` puts the survey's rows in time order, and `columns` are those with a few values.
    """
    timed = survey.take(order)
    if _is_class_by_class(timed.labels) and _is_sorted_by_a_feature(timed):
        return True
    keys = [c for c in columns if agree_beyond_chance(np.diff(c[order]) == 0, c)]
    cells = reduce(crossed, keys, survey.labels)
    if not keys or count > cells.max() + 1:
        return False
    # The median, since the rows may be sorted by one of the features too.
    in_turn, at_random = spreads(timed, cells[order]), spreads(survey, cells)
    varies = at_random > 0
    return bool(varies.any() and np.median(in_turn[varies] / at_random[varies]) > TIGHT)


def drifts_class_by_class(timed: Survey) -> bool:
    """Whether the classes come one after another, and most features wander slowly within most.

    Time alone would then set them apart, and no split of the rows could show it.
    """
    if not _is_class_by_class(timed.labels) or _is_sorted_by_a_feature(timed):
        return False
    classes = np.unique(timed.labels)
    return 2 * sum(_wanders(timed.values[timed.labels == code]) for code in classes) > len(classes)


def _spells(labels: Ints) -> Ints | None:
    same = labels[1:] == labels[:-1]
    if not agree_beyond_chance(same, labels):
        return None
    starts = np.flatnonzero(np.r_[True, ~same])
    lengths = np.diff(starts, append=len(labels))
    steady = starts[lengths >= min(_STEADY_ROWS, np.median(lengths.repeat(lengths)))]
    changes = steady[1:][labels[steady[1:]] != labels[steady[:-1]]]
    return np.searchsorted(changes, np.arange(len(labels)), side="right")


def _wanders(values: Floats) -> bool:
    values, lag = values - values.mean(axis=0), len(values) // _PIECES_A_CLASS + 1
    likeness = (values[lag:] * values[:-lag]).sum(axis=0) / (np.square(values).sum(axis=0) + 1e-9)
    return bool(np.median(likeness) > max(_WANDERING, 3 / np.sqrt(len(values))))


def _is_class_by_class(labels: Ints) -> bool:
    return (spells := _spells(labels)) is not None and not recur(spells, labels)


def _is_sorted_by_a_feature(timed: Survey) -> bool:
    """Within the classes, but for one step in ten: people sort by eye, and add rows later."""
    steps = np.sign(np.diff(timed.values, axis=0)[np.diff(timed.labels) == 0])
    return bool((np.abs(steps.sum(axis=0)) > 0.8 * np.abs(steps).sum(axis=0)).any())
