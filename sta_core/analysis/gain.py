"""What κ buys on unseen rows, and which κ to use.

Every map is read in the same way, by a row's nearest training rows in the picture. Comparing the
maps' own predictions would credit κ with the difference between a unit vote and a classifier.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.predictions import ClassPredictions, Predictions
from sta_core.analysis.sampling import sample_index
from sta_core.analysis.verdict import unseen_rows
from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time
from sta_core.model.rows import UNLABELLED
from sta_core.model.target import DECIMALS

NEIGHBOURS = 10
MOST_VOTERS, MOST_SCORED = 100_000, 20_000
# A κ is suggested when its interval lies above 0. Each of ten then has one chance in 200 to pass
# on random labels, so a table has at most one in 20.
GAIN_COVERAGE = 0.99


@dataclass(frozen=True, eq=False)
class Marks:
    """How well a map serves each unseen row. The score is `weights @ credit`.

    Attributes:
        credit: 1 or 0 for a class. For a number, 1 less the squared error over the variance.
        weights: equal for each class, and within it for each group.
        strata: the classes, or all 0 for a number.
        share: of the labelled rows, that are unseen.
    """

    predictions: Predictions
    credit: Floats
    weights: Floats
    strata: Ints
    groups: Ints
    share: float

    @property
    def score(self) -> float:
        return float(self.weights @ self.credit)


@dataclass(frozen=True)
class Gain:
    """`value` is `after - before`, in balanced accuracy or R². `p_value` is one-sided.

    The interval is cut where it would take the score past its limits.
    """

    value: float
    low: float
    high: float
    before: float
    after: float
    standard_error: float
    p_value: float

    @property
    def is_sure(self) -> bool:
        """Whether the interval, as it is printed, lies above 0."""
        return round(self.low, DECIMALS) > 0


@dataclass(frozen=True)
class Suggestion:
    """The gain, its interval and `p_value` are this κ's own."""

    kappa: float
    gain: float
    low: float
    high: float
    p_value: float
    splits: int


def mark_map(
    positions: Floats,
    labels: Ints,
    numbers: Floats | None,
    groups: Ints,
    is_held_out: NDArray[np.bool_],
) -> Marks | None:
    """None where the unseen rows are too few, or too much alike, to give a score."""
    # Some methods place only a sample of the rows.
    known = (labels != UNLABELLED) & np.isfinite(positions).all(axis=1)
    unseen = known & unseen_rows(groups, is_held_out)
    voters, scored = _some(known & ~is_held_out, MOST_VOTERS), _some(unseen, MOST_SCORED)
    truth = (labels if numbers is None else numbers)[scored]
    _, members, sizes = np.unique(groups[scored], return_inverse=True, return_counts=True)
    if not len(voters) or len(sizes) < 2 or truth.min() == truth.max():
        return None
    near = voters[_nearest(positions[voters], positions[scored])]
    strata = np.unique(truth, return_inverse=True)[1] if numbers is None else 0 * members
    weights = 1 / sizes[members]
    weights /= np.bincount(strata, weights)[strata] * (strata.max() + 1)
    if numbers is None:
        predicted: NDArray[Any] = _vote(labels[near], np.bincount(labels[voters]))
        credit = 1.0 * (predicted == truth)
    else:
        predicted = numbers[near].mean(axis=1)
        credit = 1 - (truth - predicted) ** 2 / (weights @ (truth - weights @ truth) ** 2)
    own = None if numbers is None else numbers[scored]
    predictions = Predictions.of(labels[scored], predicted, members, known[scored], own)
    share = float(unseen.sum() / known.sum())
    return Marks(predictions, credit, weights, strata, groups[scored], share)


def gain_over(before: Sequence[Marks], after: Sequence[Marks]) -> Gain:
    """Each has one entry a split, in the same order. Rows are paired, and a group counts once."""
    with one_at_a_time:
        from scipy.special import stdtr, stdtrit

    splits = len(before)
    pulls = np.concatenate([_pulls(*pair) for pair in zip(before, after, strict=True)]) / splits
    # A group that several splits hold out is still one piece of evidence.
    groups = np.unique(np.concatenate([marks.groups for marks in before]), return_inverse=True)[1]
    pulls = np.bincount(groups, pulls)
    freedom = len(pulls) - 1
    variance = float(pulls @ pulls) * len(pulls) / freedom
    # Splits train on each other's rows, which at worst doubles the variance.
    share = before[0].share
    variance *= 1 + min((splits - 1) * share / (1 - share), 1)
    # One more group on which the maps differ, or agreeing on a few rows would pass for certainty.
    weights = np.bincount(groups, np.concatenate([marks.weights for marks in before])) / splits
    error = math.sqrt(variance + float(weights @ weights**2))
    start, end = (float(np.mean([marks.score for marks in side])) for side in (before, after))
    value, reach = end - start, error * float(stdtrit(freedom, (1 + GAIN_COVERAGE) / 2))
    p_value = float(stdtr(freedom, -value / error))
    worst = 0 if isinstance(before[0].predictions, ClassPredictions) else -math.inf
    low, high = max(value - reach, worst - start), max(min(value + reach, 1 - start), value)
    return Gain(value, low, high, start, end, error, p_value)


def suggest_kappa(marks: Mapping[float, Sequence[Marks]]) -> Suggestion | None:
    """The least κ that surely beats κ=0, and is within a standard error of the best."""
    gains = {kappa: gain_over(marks[0], marks[kappa]) for kappa in sorted(marks) if kappa > 0}
    sure = [kappa for kappa, gain in gains.items() if gain.is_sure]
    if not sure:
        return None
    best = max(sure, key=lambda kappa: gains[kappa].value)
    shortfalls = ((kappa, gain_over(marks[kappa], marks[best])) for kappa in sure)
    chosen = next(kappa for kappa, short in shortfalls if short.value <= short.standard_error)
    gain = gains[chosen]
    return Suggestion(chosen, gain.value, gain.low, gain.high, gain.p_value, len(marks[0]))


def neighbour_count(n_voters: int) -> int:
    return min(NEIGHBOURS, math.isqrt(n_voters))


def _some(among: NDArray[np.bool_], most: int) -> Ints:
    """Shuffled, so that a table sorted by class does not decide ties."""
    rows = np.flatnonzero(among)
    return rows[sample_index(len(rows), most, seed=0)]


def _nearest(voters: Floats, places: Floats) -> Ints:
    with one_at_a_time:
        from scipy.spatial import KDTree

    count = neighbour_count(len(voters))
    return np.reshape(KDTree(voters).query(places, count)[1], (len(places), count))


def _vote(near: Ints, class_sizes: Ints) -> Ints:
    """Each class has the same weight in all, as in the score. The nearer row breaks a tie."""
    weights = (1 - 1e-6 * np.arange(near.shape[1])) / class_sizes[near]
    support = ((near[:, :, None] == near[:, None, :]) * weights[:, None, :]).sum(axis=2)
    winners: Ints = near[np.arange(len(near)), support.argmax(axis=1)]
    return winners


def _pulls(before: Marks, after: Marks) -> Floats:
    """Each row's part in the gain's error."""
    change, weights, strata = after.credit - before.credit, before.weights, before.strata
    sizes = np.bincount(strata)[strata]
    usual = (np.bincount(strata, weights * change) / np.bincount(strata, weights))[strata]
    # A class's only row has no mean to differ from but its own.
    pulls: Floats = weights * (change - usual * (sizes > 1))
    return pulls
