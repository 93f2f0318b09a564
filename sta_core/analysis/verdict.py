"""Whether what a model learnt of the labels carries over to unseen rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.predictions import Predictions, predictions_of
from sta_core.analysis.sampling import even_sample, group_folds, group_numbers, joined
from sta_core.arrays import Floats, Ints
from sta_core.model.rows import UNLABELLED, Rows

# Fixed beforehand: testing whichever κ scored best would find an effect in noise.
VERDICT_KAPPA = 1.0
# Half of the usual 1%: a person tries many labels, and noise must hardly ever pass.
VERDICT_LEVEL = 0.005
FOLDS = 5
# One split settles it with this many held-out groups, and this many outside the largest class.
ENOUGH_GROUPS, ENOUGH_OTHERS = 40, 10
# Folds train on each other's rows, which about doubles the variance of a score near chance.
_FOLD_VARIANCE = 2
_MOST_SCORED_TRAINING_ROWS = 5_000

Kind = Literal["real", "memorised", "too_few", "confounded"]
Learner = Callable[[Rows], Callable[[Rows], NDArray[Any]]]
"""From training rows to a function that predicts other rows' classes or numbers."""


@dataclass(frozen=True)
class HeldOutTest:
    """Scores are balanced accuracies, or R², with each group counted once; None without labels.

    Attributes:
        p_value: 1 where there is nothing to permute.
        interval: for the held-out score.
        chance: one over the number of classes that are scored, or 0 for a number.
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
    is_few = sizes.sum() < ENOUGH_GROUPS or others < ENOUGH_OTHERS
    return bool(is_few or not unseen.has_power(VERDICT_LEVEL))


def judge(
    labels: Ints,
    predicted: NDArray[Any],
    groups: Ints,
    is_held_out: NDArray[np.bool_],
    numbers: Floats | None = None,
) -> HeldOutTest:
    """On one split, from what a model that saw the other rows predicts for every row."""
    unseen = Predictions.of(labels, predicted, groups, unseen_rows(groups, is_held_out), numbers)
    seen = Predictions.of(labels, predicted, groups, ~is_held_out, numbers)
    return _test(unseen, seen, unseen.p_value(), unseen)


def judge_by_folds(rows: Rows, learner: Learner, seed: int) -> HeldOutTest:
    """Score by cross-validation, and test by predicting each fold from the earlier ones alone.

    Cross-validated predictions cannot be shuffled for a test: two rows that predict each other
    count twice. A fold that no earlier prediction has used is fresh evidence.
    """
    folds = _folds(rows, seed)
    count = int(folds.max()) + 1
    predicted, forward = np.full((2, len(rows)), UNLABELLED, np.float64)
    for fold in range(count):
        model, judged = learner(rows.take(folds != fold)), folds == fold
        predicted[judged] = model(rows.take(judged))
        if 0 < fold < count - 1:
            forward[judged] = learner(rows.take(folds < fold))(rows.take(judged))
    forward[judged] = predicted[judged]

    trained = rows.take(~judged & rows.labelled)
    trained = trained.take(even_sample(trained.labels, _MOST_SCORED_TRAINING_ROWS, seed))
    seen = predictions_of(trained, model(trained), trained.labelled)
    is_tested = (folds > 0) & rows.labelled
    tested = predictions_of(rows, forward, is_tested)
    unseen = predictions_of(rows, predicted, rows.labelled)
    p_value = tested.p_value(folds[is_tested])
    test = _test(unseen, seen, p_value, tested, _FOLD_VARIANCE)
    return replace(test, folds=count)


def score_by_folds(rows: Rows, learner: Learner, seed: int) -> float | None:
    """The score of `judge_by_folds`, alone."""
    folds, predicted = _folds(rows, seed), np.full(len(rows), UNLABELLED, np.float64)
    for fold in range(folds.max() + 1):
        predicted[folds == fold] = learner(rows.take(folds != fold))(rows.take(folds == fold))
    return predictions_of(rows, predicted, rows.labelled).score()


def unseen_score(
    train: Rows, held_out: Rows, learner: Learner, seed: int, *, may_fold: bool = True
) -> float | None:
    """On the rows that the verdict scores: the held-out ones, or all by cross-validation."""
    rows = joined(train, held_out)
    groups, is_held_out = group_numbers(rows), np.arange(len(rows)) >= len(train)
    if may_fold and needs_folds(rows.labels, groups, is_held_out):
        return score_by_folds(rows, learner, seed)
    if np.count_nonzero(train.class_counts()) < 2:
        return None
    unseen = unseen_rows(groups, is_held_out)[is_held_out]
    return predictions_of(held_out, learner(train)(held_out), unseen).score()


def _folds(rows: Rows, seed: int) -> Ints:
    """With the smallest first, since it is never tested. Groups with no label always train."""
    folds, groups = np.full(len(rows), -1), group_numbers(rows)
    has_label = np.isin(groups, groups[rows.labelled])
    dealt = group_folds(rows.take(has_label), FOLDS, seed)
    folds[has_label] = dealt.max() - dealt
    return folds


def _test(
    unseen: Predictions,
    seen: Predictions,
    p_value: float,
    tested: Predictions,
    variance_factor: float = 1,
) -> HeldOutTest:
    score, interval = unseen.score(), unseen.interval(variance_factor)
    chance = (seen if score is None else unseen).chance()
    is_promising = interval is not None and interval[0] > chance
    kind: Kind = "memorised" if tested.has_power(VERDICT_LEVEL) and not is_promising else "too_few"
    if p_value < VERDICT_LEVEL and score is not None and score > chance:
        kind = "real"
    n_rows = len(unseen.labels)
    return HeldOutTest(
        kind=kind,
        p_value=p_value,
        held_out_score=score,
        interval=interval,
        train_score=seen.score(),
        chance=chance,
        held_out_rows=n_rows,
        held_out_groups=unseen.n_groups if unseen.n_groups < n_rows else None,
    )
