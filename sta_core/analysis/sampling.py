"""Choosing rows for an analysis: samples that bound its work, and folds of whole groups."""

from dataclasses import replace
from typing import Any

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import UNLABELLED, Rows

# Rows seen × units × outputs: a few seconds, and over half of a default run on MNIST.
MAX_TRAINING_WORK = 3e10
# What a unit's response costs, counted in outputs.
_RESPONSE_WORK = 30


def sample_index(n_rows: int, most: int, seed: int) -> Ints:
    """At most `most` positions in a shuffled order. A smaller sample is a larger one's start."""
    return np.random.default_rng(seed).permutation(n_rows)[:most]


def within_budget(recipe: Recipe, rows: Rows) -> Recipe:
    """The recipe itself, or a shorter run of it where it would take too long to repeat."""
    outputs = rows.values.shape[1] + rows.n_classes + _RESPONSE_WORK
    affordable = MAX_TRAINING_WORK / (recipe.grid.n_units * outputs)
    if recipe.rows_seen(len(rows)) <= affordable:
        return recipe
    return replace(recipe, epochs=affordable / len(rows))


def joined(first: Rows, second: Rows) -> Rows:
    """The rows of `first`, then those of `second`."""

    def both(name: str) -> Any:
        parts = getattr(first, name), getattr(second, name)
        return None if any(part is None for part in parts) else np.concatenate(parts)

    wide = None
    if first.wide and second.wide:
        wide = replace(first.wide, index=np.concatenate([first.wide.index, second.wide.index]))
    nuisance = first.nuisance and second.nuisance and first.nuisance.followed_by(second.nuisance)
    names = ("values", "residual", "labels", "groups", "numbers")
    return replace(first, wide=wide, nuisance=nuisance, **{name: both(name) for name in names})


def group_numbers(rows: Rows) -> Ints:
    """Each row's group, counted from 0."""
    if rows.groups is None:
        return np.arange(len(rows))
    return np.unique(rows.groups, return_inverse=True)[1]


def commonest_labels(labels: Ints, groups: Ints) -> Ints:
    """Of each group from 0 up, or `UNLABELLED` for one with no labelled row."""
    known, base = labels != UNLABELLED, int(labels.max(initial=0)) + 1
    pairs, counts = np.unique(groups[known] * np.int64(base) + labels[known], return_counts=True)
    group, label = np.divmod(pairs[np.argsort(-counts, kind="stable")], base)
    found, first = np.unique(group, return_index=True)
    commonest = np.full(groups.max(initial=-1) + 1, UNLABELLED)
    commonest[found] = label[first]
    return commonest


def group_folds(rows: Rows, count: int, seed: int) -> Ints:
    """Each row's fold. Whole groups are dealt round by class, so a small class is in many folds."""
    groups = group_numbers(rows)
    labels = commonest_labels(rows.labels, groups)
    folds, turns = np.empty(len(labels), np.int32), np.arange(len(labels))
    order: Ints
    if rows.in_time:
        order = places_in_time(labels, is_number=rows.numbers is not None).argsort(kind="stable")
        folds[order] = turns * min(count, len(turns)) // len(turns)
    else:
        order = sample_index(len(labels), len(labels), seed)
        folds[order[labels[order].argsort(kind="stable")]] = turns % count
    return folds[groups]


def places_in_time(labels: Ints, *, is_number: bool) -> Floats:
    """From 0 to 1: where each of consecutive stretches stands among those of its class.

    Neighbours are held out together. Alone, a stretch is given away by the two beside it if the
    label is a number, and is taken for their class if it is not.
    """
    classes, places = labels * (not is_number), np.empty(len(labels))
    for code, size in zip(*np.unique(classes, return_counts=True), strict=True):
        places[classes == code] = (np.arange(size) + 0.5) / size
    return places


def even_sample(labels: Ints, most: int, seed: int) -> Ints:
    """Positions of about `most` labelled rows, thinning only the largest classes."""
    counts = np.bincount(labels)
    if len(labels) <= most:
        return np.arange(len(labels))
    sizes = np.sort(counts)
    smaller = np.cumsum(sizes) - sizes
    # The level at which cutting off the larger classes leaves `most` rows in all.
    level = ((most - smaller) / np.arange(len(sizes), 0, -1)).max()
    kept_share = level / np.maximum(counts, 1)
    return np.flatnonzero(np.random.default_rng(seed).random(len(labels)) < kept_share[labels])
