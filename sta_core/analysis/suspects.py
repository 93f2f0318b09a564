"""Rows that look mislabelled to a map and to neighbours that never saw their label."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.learners import fold_map
from sta_core.analysis.sampling import group_folds, joined, sample_index
from sta_core.analysis.verdict import VERDICT_KAPPA
from sta_core.arrays import Floats, chunks
from sta_core.fitting.initialisation import class_weights
from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import MIN_SIDE, Grid
from sta_core.model.rows import UNLABELLED, Rows

FOLDS = 5
NEIGHBOURS = 10
SUSPECT_MISS = 3
# Rows judged × rows searched for their neighbours.
MAX_SEARCH_WORK = 2_000_000_000
MOST_WITNESSES = 100_000
# Rows judged × units.
MAX_PLACING_WORK = 900_000_000


@dataclass(frozen=True, eq=False)
class Suspects:
    """Arrays over the training rows, then the held-out ones.

    Attributes:
        score: from 0 to 1, and above 0.5 where another class is likelier than the row's own.
            For a number, 0.5 is a miss of `SUSPECT_MISS` times the usual one. It is 0 for a row
            without a label.
        likely: the likeliest class, or `UNLABELLED` where no other row has a label; or else the
            expected number, or NaN.
    """

    score: Floats
    likely: NDArray[Any]


def suspect_labels(train: Rows, held_out: Rows, recipe: Recipe) -> Suspects:
    """Judge each fifth of the rows by the other four. `recipe.kappa` is not used."""
    rows = joined(train, held_out)
    score, likely = np.zeros(len(rows), np.float32), np.full(len(rows), UNLABELLED, np.int32)
    expected = np.full(len(rows), np.nan)
    folds = group_folds(rows, FOLDS, recipe.seed)
    recipe = replace(recipe, kappa=VERDICT_KAPPA, grid=_affordable(recipe.grid, len(rows)))
    for fold in np.unique(folds):
        judged, others = np.flatnonzero(folds == fold), (folds != fold) & rows.labelled
        if not others.any():
            continue
        # Shuffled, so that any first rows are a fair sample.
        order = sample_index(int(others.sum()), MOST_WITNESSES, recipe.seed)
        witnesses = rows.take(np.flatnonzero(others)[order])
        by_map = _map_opinion(witnesses, recipe)
        by_neighbours = _neighbour_opinion(witnesses.take(slice(MAX_SEARCH_WORK // len(rows))))
        for part in chunks(len(judged), rows.n_classes):
            chunk = rows.take(judged[part])
            opinion = (by_map(chunk) + by_neighbours(chunk)) / 2
            if rows.numbers is None:
                score[judged[part]] = _doubt(opinion, chunk)
                likely[judged[part]] = opinion.argmax(axis=1)
            else:
                expected[judged[part]] = opinion
    if rows.numbers is None:
        return Suspects(score, likely)
    return Suspects(_surprise(rows.numbers - expected), expected)


def _affordable(grid: Grid, n_rows: int) -> Grid:
    """Every row is judged, so a very long table gets a coarser map."""
    side = max(math.isqrt(MAX_PLACING_WORK // n_rows), MIN_SIDE)
    return replace(grid, rows=min(grid.rows, side), columns=min(grid.columns, side))


def _map_opinion(witnesses: Rows, recipe: Recipe) -> Callable[[Rows], Floats]:
    trained, seen = fold_map(witnesses, recipe)
    if witnesses.numbers is None:
        return lambda rows: trained.shares(seen(rows))
    return lambda rows: trained.place(seen(rows)).prediction


def _neighbour_opinion(witnesses: Rows) -> Callable[[Rows], Floats]:
    """Class shares among a row's nearest witnesses, favouring the nearer and the rarer.

    For a number it is their median, which one wrong witness does not move.
    """
    from sklearn.neighbors import NearestNeighbors  # slow to import

    count = min(NEIGHBOURS, len(witnesses))
    index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(witnesses.values)
    if (numbers := witnesses.numbers) is not None:
        return lambda rows: np.median(numbers[index.kneighbors(rows.values)[1]], axis=1)
    weights = class_weights(witnesses)

    def opinion(rows: Rows) -> Floats:
        votes = np.zeros((len(rows), rows.n_classes), np.float32)
        classes = witnesses.labels[index.kneighbors(rows.values, return_distance=False)]
        for rank, voted in enumerate(classes.T):
            votes[np.arange(len(rows)), voted] += weights[voted] * (count - rank)
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    return opinion


def _doubt(shares: Floats, rows: Rows) -> Floats:
    """The strongest other class's lead over the row's own, moved from [-1, 1] to [0, 1]."""
    is_own = rows.labels[:, None] == np.arange(rows.n_classes)
    lead = shares.max(axis=1, where=~is_own, initial=0) - shares.sum(axis=1, where=is_own)
    return np.where(rows.labelled, ((1 + lead) / 2).clip(0, 1), 0)


def _surprise(residuals: Floats) -> Floats:
    """Each miss against the root mean square of them all, moved to [0, 1]."""
    misses = np.nan_to_num(np.abs(residuals))
    usual = math.sqrt(misses @ misses / max(np.isfinite(residuals).sum(), 1))
    surprise: Floats = misses / (misses + (SUSPECT_MISS * usual or 1))
    return surprise
