"""Whether what a model learnt of the labels carries over to unseen rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import commonest_labels, even_sample, group_folds, group_numbers
from sta_core.analysis.significance import Tallies, permutation_p_value, share_interval
from sta_core.arrays import Floats, Ints
from sta_core.rows import UNLABELLED, Rows

# Fixed beforehand: testing whichever κ scored best would find an effect in noise.
VERDICT_KAPPA = 1.0
VERDICT_LEVEL = 0.01
FOLDS = 5
MOST_TESTED_GROUPS = 2_000
# One split settles it with this many held-out groups, and this many outside the largest class.
ENOUGH_GROUPS, ENOUGH_OTHERS = 40, 10
# Folds train on each other's rows, which about doubles the variance of a score near chance.
_FOLD_VARIANCE = 2
_MOST_SCORED_TRAINING_ROWS = 5_000

Kind = Literal["real", "memorised", "too_few"]
Learner = Callable[[Rows], Callable[[Rows], Ints]]
"""From training rows to a function that predicts other rows."""


@dataclass(frozen=True)
class Verdict:
    """Scores are balanced accuracies in which each group counts once; None without labelled rows.

    Attributes:
        p_value: 1 where there is nothing to permute.
        interval: for the held-out score.
        chance: one over the number of classes that are scored.
        held_out_rows: how many were scored.
        held_out_groups: how many groups those are, if fewer.
        folds: of the cross-validation, or None for one split.
    """

    kind: Kind
    p_value: float
    held_out_score: float | None
    interval: tuple[float, float] | None
    train_score: float | None
    chance: float
    held_out_rows: int
    held_out_groups: int | None = None
    folds: int | None = None


@dataclass(frozen=True, eq=False)
class Predictions:
    """Labelled rows with what was predicted for each. `groups` count from 0."""

    labels: Ints
    predicted: Ints
    groups: Ints

    @classmethod
    def of(cls, labels: Ints, predicted: Ints, groups: Ints, among: NDArray[np.bool_]) -> Self:
        kept = among & (labels != UNLABELLED)
        return cls(labels[kept], predicted[kept], np.unique(groups[kept], return_inverse=True)[1])

    def class_sizes(self) -> Floats:
        """In groups, of which a mixed one gives a share to each of its classes."""
        return _sums(self.labels, self._shares())

    def score(self) -> float | None:
        hits = self.labels == self.predicted
        return min(float(self._weights() @ hits), 1.0) if len(hits) else None

    def interval(self, variance_factor: float) -> tuple[float, float] | None:
        if (score := self.score()) is None:
            return None
        hits, weights = self.labels == self.predicted, self._weights()
        recall = _sums(self.labels, self._shares() * hits)[self.labels]
        recall /= self.class_sizes()[self.labels]
        pulls = _sums(self.groups, weights * (hits - recall))
        variance = variance_factor * float(pulls @ pulls) * len(pulls) / max(len(pulls) - 1, 1)
        return share_interval(score, variance, _sums(self.groups, weights))

    def p_value(self, folds: Ints | None = None) -> float:
        """`folds` gives each row's. Groups are shuffled only within theirs."""
        if not len(self.labels):
            return 1.0
        # Choosing groups by their labels alone leaves the test exact.
        tested = even_sample(commonest_labels(self.labels, self.groups), MOST_TESTED_GROUPS, seed=0)
        fold_of = np.zeros(self.groups.max() + 1, np.intp)
        fold_of[self.groups] = 0 if folds is None else folds
        chosen = self.of(self.labels, self.predicted, self.groups, np.isin(self.groups, tested))
        return permutation_p_value(chosen._tallies(), fold_of[tested])

    def _tallies(self) -> Tallies:
        # The last column takes a prediction of `UNLABELLED`, which agrees with no class.
        width = max(self.labels.max(), self.predicted.max()) + 2
        truth, guess = np.zeros((2, self.groups.max() + 1, width))
        weights = self._weights()
        np.add.at(truth, (self.groups, self.labels), weights)
        np.add.at(guess, (self.groups, self.predicted), self._shares())
        agreement = _sums(self.groups, weights * (self.labels == self.predicted))
        return Tallies(truth, guess, agreement)

    def _shares(self) -> Floats:
        return 1 / np.bincount(self.groups)[self.groups]

    def _weights(self) -> Floats:
        """They sum to 1, and equally over the classes."""
        sizes = self.class_sizes()
        weights: Floats = self._shares() / sizes[self.labels] / np.count_nonzero(sizes)
        return weights


def unseen_rows(groups: Ints, is_held_out: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Held-out rows with no training row in their group. A file's own split may have others."""
    return is_held_out & ~np.isin(groups, groups[~is_held_out])


def needs_folds(labels: Ints, groups: Ints, is_held_out: NDArray[np.bool_]) -> bool:
    """Whether this split holds out too little to judge by, and cross-validation could do better."""
    known = labels != UNLABELLED
    if min(len(np.unique(labels[known])), len(np.unique(groups[known]))) < 2:
        return False
    unseen = Predictions.of(labels, labels, groups, unseen_rows(groups, is_held_out))
    sizes = unseen.class_sizes().round(6)
    others = sizes.sum() - sizes.max(initial=0)
    return bool(sizes.sum() < ENOUGH_GROUPS or others < ENOUGH_OTHERS or not _has_power(sizes))


def judge(labels: Ints, predicted: Ints, groups: Ints, is_held_out: NDArray[np.bool_]) -> Verdict:
    """On one split, from what a model that saw the other rows predicts for every row."""
    unseen = Predictions.of(labels, predicted, groups, unseen_rows(groups, is_held_out))
    seen = Predictions.of(labels, predicted, groups, ~is_held_out)
    return _verdict(unseen, seen, unseen.p_value(), unseen.class_sizes())


def judge_by_folds(rows: Rows, learner: Learner, seed: int) -> Verdict:
    """Score by cross-validation, and test by predicting each fold from the earlier ones alone.

    Cross-validated predictions cannot be shuffled for a test: two rows that predict each other
    count twice. A fold that no earlier prediction has used is fresh evidence.
    """
    folds, groups = _folds(rows, seed), group_numbers(rows)
    count = int(folds.max()) + 1
    predicted, forward = np.full((2, len(rows)), UNLABELLED)
    for fold in range(count):
        model, judged = learner(rows.take(folds != fold)), folds == fold
        predicted[judged] = model(rows.take(judged))
        if 0 < fold < count - 1:
            forward[judged] = learner(rows.take(folds < fold))(rows.take(judged))
    forward[judged] = predicted[judged]

    trained = rows.take(~judged & rows.labelled)
    trained = trained.take(even_sample(trained.labels, _MOST_SCORED_TRAINING_ROWS, seed))
    seen = Predictions.of(trained.labels, model(trained), group_numbers(trained), trained.labelled)
    is_tested = (folds > 0) & rows.labelled
    tested = Predictions.of(rows.labels, forward, groups, is_tested)
    unseen = Predictions.of(rows.labels, predicted, groups, rows.labelled)
    p_value = tested.p_value(folds[is_tested])
    verdict = _verdict(unseen, seen, p_value, tested.class_sizes(), _FOLD_VARIANCE)
    return replace(verdict, folds=count)


def score_by_folds(rows: Rows, learner: Learner, seed: int) -> float | None:
    """The score of `judge_by_folds`, alone."""
    folds, predicted = _folds(rows, seed), np.full(len(rows), UNLABELLED)
    for fold in range(folds.max() + 1):
        predicted[folds == fold] = learner(rows.take(folds != fold))(rows.take(folds == fold))
    return Predictions.of(rows.labels, predicted, group_numbers(rows), rows.labelled).score()


def _sums(keys: Ints, values: Floats) -> Floats:
    return np.bincount(keys, values).astype(np.float64)


def _folds(rows: Rows, seed: int) -> Ints:
    """With the smallest first, since it is never tested. Groups with no label always train."""
    folds, groups = np.full(len(rows), -1), group_numbers(rows)
    has_label = np.isin(groups, groups[rows.labelled])
    dealt = group_folds(rows.take(has_label), FOLDS, seed)
    folds[has_label] = dealt.max() - dealt
    return folds


def _verdict(
    unseen: Predictions,
    seen: Predictions,
    p_value: float,
    tested_sizes: Floats,
    variance_factor: float = 1,
) -> Verdict:
    score, interval = unseen.score(), unseen.interval(variance_factor)
    chance = 1 / max(len(np.unique((seen if score is None else unseen).labels)), 1)
    is_promising = interval is not None and interval[0] > chance
    kind: Kind = "memorised" if _has_power(tested_sizes) and not is_promising else "too_few"
    if p_value < VERDICT_LEVEL and score is not None and score > chance:
        kind = "real"
    n_rows, n_groups = len(unseen.labels), int(unseen.groups.max(initial=-1)) + 1
    return Verdict(
        kind=kind,
        p_value=p_value,
        held_out_score=score,
        interval=interval,
        train_score=seen.score(),
        chance=chance,
        held_out_rows=n_rows,
        held_out_groups=n_groups if n_groups < n_rows else None,
    )


def _has_power(class_sizes: Floats) -> bool:
    """Whether a map that knew half the rows, and guessed the rest, would more likely pass than not.

    It uses the normal approximation to that map's score on shuffled labels.
    """
    counts = class_sizes[class_sizes > 0]
    if len(counts) < 2:
        return False
    chance = 1 / len(counts)
    predicted_share = (counts / counts.sum() + chance) / 2
    spread = chance * math.sqrt((predicted_share * (1 - predicted_share) / counts).sum())
    return (1 - chance) / 2 > NormalDist().inv_cdf(1 - VERDICT_LEVEL) * spread
