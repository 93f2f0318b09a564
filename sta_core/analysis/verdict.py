"""Whether what a map learnt of the labels carries over to unseen rows, and at which κ."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from sta_core.analysis.sampling import even_sample
from sta_core.arrays import Ints, chunks
from sta_core.imports import one_at_a_time
from sta_core.measures import balanced_accuracy
from sta_core.rows import UNLABELLED, Rows

# Fixed beforehand: testing whichever κ scored best would find an effect in noise.
VERDICT_KAPPA = 1.0
VERDICT_LEVEL = 0.01
PERMUTATIONS = 999
MOST_TESTED_ROWS = 2_000
# Labels belong to groups if this share of the rows is in groups with one label.
PURE_SHARE = 0.8
MOST_LOGISTIC_ROWS = 20_000
# The chance of suggesting any κ when none is better than 0.
SUGGESTION_LEVEL = 0.05

Kind = Literal["real", "memorised", "too_few"]


@dataclass(frozen=True)
class Verdict:
    """Scores are balanced accuracies, and None without labelled rows.

    Attributes:
        p_value: 1 where there is nothing to permute.
        chance: one over the number of classes that are scored.
        held_out_rows: how many have a label.
        held_out_groups: how many groups were tested in their place, if any were.
    """

    kind: Kind
    p_value: float
    held_out_score: float | None
    train_score: float | None
    chance: float
    held_out_rows: int
    held_out_groups: int | None = None


@dataclass(frozen=True)
class Suggestion:
    """`gain` is the mean fall in held-out error from κ=0. `p_value` allows for every κ tried."""

    kappa: float
    gain: float
    p_value: float
    splits: int


def judge(
    train_labels: Ints,
    train_predicted: Ints,
    held_labels: Ints,
    held_predicted: Ints,
    held_groups: Ints | None = None,
) -> Verdict:
    """Test the held-out predictions against their labels, shuffled. Unlabelled rows are skipped.

    Where a label belongs to a whole group, as a diagnosis does to a patient, its rows are one piece
    of evidence, and the group's commonest prediction is tested.
    """
    train_labels, train_predicted = _labelled(train_labels, train_predicted)
    labels, predicted = _labelled(held_labels, held_predicted)
    n_rows, votes = len(labels), None
    if held_groups is not None and n_rows:
        votes = _group_votes(labels, predicted, held_groups[held_labels != UNLABELLED])
    labels, predicted = votes or (labels, predicted)
    p_value = _permutation_p_value(labels, predicted)
    kind: Kind = "real"
    if p_value >= VERDICT_LEVEL:
        kind = "memorised" if _has_power(labels) else "too_few"
    n_classes = int(np.count_nonzero(np.bincount(labels if len(labels) else train_labels)))
    return Verdict(
        kind=kind,
        p_value=p_value,
        held_out_score=balanced_accuracy(labels, predicted),
        train_score=balanced_accuracy(train_labels, train_predicted),
        chance=1 / max(n_classes, 1),
        held_out_rows=n_rows,
        held_out_groups=len(labels) if votes else None,
    )


def logistic_score(train: Rows, held_out: Rows) -> float | None:
    """Logistic regression's held-out balanced accuracy, or None if it cannot be fit or scored."""
    # Imported here so that a request for the verdict does not wait for scikit-learn.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if np.count_nonzero(train.class_counts()) < 2 or not held_out.labelled.any():
        return None
    train, held_out = _thinned(train), _thinned(held_out)
    model = make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=200)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(train.values, train.labels)
    return balanced_accuracy(held_out.labels, model.predict(held_out.values))


def suggest_kappa(
    errors: Mapping[float, Sequence[float]], held_out_share: float
) -> Suggestion | None:
    """The least κ that surely beats κ=0 and is within a standard error of the best that does.

    `errors` has each κ's held-out error on the same splits, in the same order. The test is Nadeau
    and Bengio's corrected resampled t-test, one-sided, with Bonferroni's correction.
    """
    with one_at_a_time:
        from scipy.special import stdtr

    if 0 not in errors or len({len(scores) for scores in errors.values()}) > 1:
        raise ValueError("Give κ=0 and every other κ an error for each of the same splits.")
    kappas, splits = sorted(kappa for kappa in errors if kappa > 0), len(errors[0])
    if not kappas or splits < 2 or not 0 < held_out_share < 1:
        return None

    gains = np.array(errors[0]) - np.array([errors[kappa] for kappa in kappas])
    mean, variance = gains.mean(axis=1), gains.var(axis=1, ddof=1)
    # Errors on few rows take few values, so one κ's gains can agree exactly by luck.
    variance = np.maximum(variance, max(np.median(variance), 1e-12))
    # Splits share most of their rows, so more of them cannot shrink the error to nothing.
    standard_error = np.sqrt(variance * (1 / splits + held_out_share / (1 - held_out_share)))
    p_values = len(kappas) * stdtr(splits - 1, -mean / standard_error)

    sure = p_values < SUGGESTION_LEVEL
    if not sure.any():
        return None
    best = np.where(sure, mean, -np.inf).argmax()
    chosen = int((sure & (mean >= mean[best] - standard_error[best])).argmax())
    return Suggestion(kappas[chosen], float(mean[chosen]), float(p_values[chosen]), splits)


def _group_votes(labels: Ints, predicted: Ints, groups: Ints) -> tuple[Ints, Ints] | None:
    """Each group's commonest label and prediction, or None if labels vary within groups."""
    _, groups = np.unique(groups, return_inverse=True)
    counts = np.zeros((2, groups.max() + 1, max(labels.max(), predicted.max()) + 1), np.int32)
    np.add.at(counts[0], (groups, labels), 1)
    np.add.at(counts[1], (groups, predicted), 1)
    is_pure = np.count_nonzero(counts[0], axis=1) == 1
    if is_pure[groups].mean() < PURE_SHARE:
        return None
    return counts[0].argmax(axis=1), counts[1].argmax(axis=1)


def _labelled(labels: Ints, predicted: Ints) -> tuple[Ints, Ints]:
    if len(labels) != len(predicted):
        raise ValueError(f"There are {len(labels)} labels but {len(predicted)} predictions.")
    known = np.asarray(labels) != UNLABELLED
    return np.asarray(labels, np.intp)[known], np.asarray(predicted)[known]


def _thinned(rows: Rows) -> Rows:
    labelled = np.flatnonzero(rows.labelled)
    return rows.take(labelled[even_sample(rows.labels[labelled], MOST_LOGISTIC_ROWS, seed=0)])


def _permutation_p_value(labels: Ints, predicted: Ints) -> float:
    """The share of shuffles, counting the true order as one, that score at least as well."""
    # Choosing rows by their label alone leaves the test exact.
    tested = even_sample(labels, MOST_TESTED_ROWS, seed=0)
    labels, predicted = labels[tested], predicted[tested].astype(np.intp)
    if len(labels) < 2:
        return 1.0
    weights = 1 / np.bincount(labels)[labels]
    # A tie counts against the map, even where rounding makes its sum a little smaller.
    to_reach = (predicted == labels) @ weights - 1e-9
    rng, reached = np.random.default_rng(0), 1
    for part in chunks(PERMUTATIONS, len(labels)):
        shuffled = rng.permuted(np.tile(predicted, (part.stop - part.start, 1)), axis=1)
        reached += int(np.count_nonzero((shuffled == labels) @ weights >= to_reach))
    return reached / (PERMUTATIONS + 1)


def _has_power(labels: Ints) -> bool:
    """Whether a map that knew half the rows, and guessed the rest, would more likely pass than not.

    It uses the normal approximation to that map's score on shuffled labels.
    """
    counts = np.bincount(labels)
    counts = counts[counts > 0]
    if len(counts) < 2:
        return False
    chance = 1 / len(counts)
    predicted_share = (counts / len(labels) + chance) / 2
    spread = chance * math.sqrt((predicted_share * (1 - predicted_share) / counts).sum())
    return (1 - chance) / 2 > NormalDist().inv_cdf(1 - VERDICT_LEVEL) * spread
