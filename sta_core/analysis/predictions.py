"""What was predicted for labelled rows, scored so that each group counts once."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import commonest_labels, even_sample, group_numbers
from sta_core.analysis.significance import (
    Tallies,
    permutation_p_value,
    ratio_interval,
    share_interval,
)
from sta_core.arrays import Floats, Ints
from sta_core.model.rows import UNLABELLED, Rows

MOST_TESTED_GROUPS = 2_000


@dataclass(frozen=True, eq=False)
class Predictions(ABC):
    """`truth` and `predicted` are classes or numbers; `labels` are classes or bands."""

    labels: Ints
    truth: NDArray[Any]
    predicted: NDArray[Any]
    groups: Ints

    @staticmethod
    def of(
        labels: Ints,
        predicted: NDArray[Any],
        groups: Ints,
        among: NDArray[np.bool_],
        numbers: Floats | None = None,
    ) -> "Predictions":
        every = (
            ClassPredictions(labels, labels, predicted.astype(np.intp), groups)
            if numbers is None
            else NumberPredictions(labels, numbers, predicted, groups)
        )
        return every._take(among & (labels != UNLABELLED))

    @property
    def n_groups(self) -> int:
        return int(self.groups.max(initial=-1)) + 1

    @abstractmethod
    def score(self) -> float | None: ...

    @abstractmethod
    def chance(self) -> float:
        """The best score of a guess that is the same for every row."""

    @abstractmethod
    def interval(self, variance_factor: float) -> tuple[float, float] | None: ...

    def has_power(self, level: float) -> bool:
        """Whether a map that knew half the rows, and guessed the rest, would likely pass."""
        return self._half_known_z() > NormalDist().inv_cdf(1 - level)

    def class_sizes(self) -> Floats:
        """In groups, of which a mixed one gives a share to each of its classes."""
        return _sums(self.labels, self._shares())

    def p_value(self, folds: Ints | None = None) -> float:
        """`folds` gives each row's. Groups are shuffled only within theirs."""
        if not len(self.labels):
            return 1.0
        # Choosing groups by their labels alone leaves the test exact.
        tested = even_sample(commonest_labels(self.labels, self.groups), MOST_TESTED_GROUPS, seed=0)
        fold_of = np.zeros(self.n_groups, np.intp)
        fold_of[self.groups] = 0 if folds is None else folds
        chosen = self._take(np.isin(self.groups, tested))
        return permutation_p_value(chosen._tallies(), fold_of[tested])

    @abstractmethod
    def _tallies(self) -> Tallies: ...

    @abstractmethod
    def _half_known_z(self) -> float:
        """That map's lead over chance, in standard deviations of its score on shuffled labels."""

    def _take(self, kept: NDArray[np.bool_]) -> Self:
        """With `groups` counted from 0."""
        parts = {name: part[kept] for name, part in vars(self).items()}
        return replace(
            self, **parts | {"groups": np.unique(parts["groups"], return_inverse=True)[1]}
        )

    def _shares(self) -> Floats:
        return 1 / np.bincount(self.groups)[self.groups]


class ClassPredictions(Predictions):
    """Scored by balanced accuracy."""

    def score(self) -> float | None:
        hits = self.labels == self.predicted
        return min(float(self._weights() @ hits), 1.0) if len(hits) else None

    def chance(self) -> float:
        return 1 / max(len(np.unique(self.labels)), 1)

    def interval(self, variance_factor: float) -> tuple[float, float] | None:
        if (score := self.score()) is None:
            return None
        hits, weights = self.labels == self.predicted, self._weights()
        recall = _sums(self.labels, self._shares() * hits)[self.labels]
        recall /= self.class_sizes()[self.labels]
        variance = variance_factor * _variance(_sums(self.groups, weights * (hits - recall)))
        return share_interval(score, variance, _sums(self.groups, weights))

    def _tallies(self) -> Tallies:
        # The last column takes a prediction of `UNLABELLED`, which agrees with no class.
        width = max(self.labels.max(), self.predicted.max()) + 2
        truth, guess = np.zeros((2, self.n_groups, width))
        weights = self._weights()
        np.add.at(truth, (self.groups, self.labels), weights)
        np.add.at(guess, (self.groups, self.predicted), self._shares())
        agreement = _sums(self.groups, weights * (self.labels == self.predicted))
        return Tallies(truth, guess, agreement)

    def _half_known_z(self) -> float:
        sizes, chance = self.class_sizes(), self.chance()
        counts = sizes[sizes > 0]
        if len(counts) < 2:
            return 0
        predicted_share = (counts / counts.sum() + chance) / 2
        spread = chance * math.sqrt((predicted_share * (1 - predicted_share) / counts).sum())
        return (1 - chance) / 2 / spread

    def _weights(self) -> Floats:
        """They sum to 1, and equally over the classes."""
        sizes = self.class_sizes()
        weights: Floats = self._shares() / sizes[self.labels] / np.count_nonzero(sizes)
        return weights


class NumberPredictions(Predictions):
    """Scored by R², which equal numbers do not have."""

    def score(self) -> float | None:
        if not len(self.truth) or not np.ptp(self.truth):
            return None
        missed, spread = self._squares()
        return 1 - float(missed.sum() / spread.sum())

    def chance(self) -> float:
        return 0.0

    def interval(self, variance_factor: float) -> tuple[float, float] | None:
        if (score := self.score()) is None:
            return None
        missed, spread = self._squares()
        pulls = missed / (missed.sum() or 1) - spread / spread.sum()
        low, high = ratio_interval(1 - score, variance_factor * _variance(pulls))
        return 1 - high, 1 - low

    def _tallies(self) -> Tallies:
        # Ranks, so that no single extreme value decides the test.
        truth, guess = _centred_ranks(self.truth), _centred_ranks(self.predicted)
        agreement = self._means(truth * guess)
        return Tallies(self._means(truth)[:, None], self._means(guess)[:, None], agreement)

    def _half_known_z(self) -> float:
        # Its correlation is a half. Rows that all have the commonest value tell little.
        commonest = _sums(np.unique(self.truth, return_inverse=True)[1], self._shares()).max(
            initial=0
        )
        return math.sqrt(max(self.n_groups - max(commonest, 1), 0)) / 2

    def _squares(self) -> tuple[Floats, Floats]:
        """Each group's mean squared distance from its predictions, and from the overall mean."""
        mean = self._means(self.truth).mean()
        return self._means((self.truth - self.predicted) ** 2), self._means(
            (self.truth - mean) ** 2
        )

    def _means(self, values: Floats) -> Floats:
        return _sums(self.groups, self._shares() * values)


def predictions_of(rows: Rows, predicted: NDArray[Any], among: NDArray[np.bool_]) -> Predictions:
    """`predicted` has numbers where `rows.numbers` does."""
    return Predictions.of(rows.labels, predicted, group_numbers(rows), among, rows.numbers)


def _sums(keys: Ints, values: Floats) -> Floats:
    return np.bincount(keys, values).astype(np.float64)


def _variance(pulls: Floats) -> float:
    """Of an estimate, from how far each group pulls it."""
    return float(pulls @ pulls) * len(pulls) / max(len(pulls) - 1, 1)


def _centred_ranks(values: Floats) -> Floats:
    """From -0.5 to 0.5. Equal values share a rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - counts / 2)[index] / len(values) - 0.5
    return ranks
