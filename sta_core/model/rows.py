"""Rows as the map sees them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sta_core.arrays import Floats, Ints
from sta_core.model.target import Target

if TYPE_CHECKING:
    from sta_core.model.correction import Nuisance
    from sta_core.model.projection import Projection

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Wide:
    """The rows at `index` of a table's scaled `features`, and the projection that they took."""

    features: Floats
    index: Ints
    projection: "Projection"

    def own_features(self) -> Floats:
        return self.features[self.index]


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows in the space that the map trains in.

    Attributes:
        values: float32 (n, k): scaled features, or their principal components.
        residual: float32 (n,): the squared distance that the projection lost.
        labels: int32 (n,): class numbers, or `UNLABELLED`.
        n_classes: how many classes there are, whether or not these rows show them all.
        n_features: how many scaled features there were before the projection.
        groups: (n,): a number shared by rows that are one piece of evidence, such as a patient's
            or copies of one row. A split keeps them together. None means that each is alone.
        numbers: float64 (n,): a numeric label, with NaN for none. `labels` then has its bands.
        weights: (n,): how often training draws each row, with mean 1. None draws all alike.
        wide: the rows before their projection, so that each fold of an analysis can choose among
            the features by its own labels. Training does not use it.
        relevance: (k, k): the metric by which the labels weigh a projection's original features.
        nuisance: what was taken out of them, so that each fold can fit that correction again.
        in_time: the groups are stretches of time, numbered in its order.
    """

    values: Floats
    residual: Floats
    labels: Ints
    n_classes: int
    n_features: int
    groups: Ints | None = None
    numbers: Floats | None = None
    weights: Floats | None = None
    wide: "Wide | None" = None
    relevance: Floats | None = None
    nuisance: "Nuisance | None" = None
    in_time: bool = False

    def __post_init__(self) -> None:
        if self.values.ndim != 2:
            raise ValueError(f"Values must have shape (rows, features), not {self.values.shape}.")
        if self.labels.shape != (len(self),) or self.residual.shape != (len(self),):
            raise ValueError(f"Each of the {len(self)} rows needs one label and one residual.")
        if len(self) and not UNLABELLED <= self.labels.min() <= self.labels.max() < self.n_classes:
            raise ValueError(
                f"Labels must be class numbers below {self.n_classes}, or {UNLABELLED} for none."
            )

    @classmethod
    def of(cls, scaled: ArrayLike, labels: ArrayLike | None = None, n_classes: int = 0) -> Self:
        """Rows of scaled features, with no projection."""
        values = np.ascontiguousarray(scaled, dtype=np.float32)
        if labels is None:
            labels = np.full(len(values), UNLABELLED)
        residual = np.zeros(len(values), np.float32)
        return cls(values, residual, np.asarray(labels, np.int32), n_classes, values.shape[-1])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def target(self) -> Target:
        return Target.of(self.numbers)

    @property
    def projected(self) -> bool:
        return bool(self.values.shape[1] < self.n_features)

    @property
    def labelled(self) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = self.labels != UNLABELLED
        return mask

    @property
    def tells_classes_apart(self) -> bool:
        """Whether the rows show two classes or more. If not, labels have nothing to teach."""
        return bool(np.count_nonzero(self.class_counts()) > 1)

    def class_counts(self) -> Ints:
        return np.bincount(self.labels[self.labelled], minlength=self.n_classes)

    def take(self, index: NDArray[Any] | list[int] | slice) -> Self:
        """The rows at `index`: positions, a mask or a slice."""
        return type(self)(
            self.values[index],
            self.residual[index],
            self.labels[index],
            self.n_classes,
            self.n_features,
            None if self.groups is None else self.groups[index],
            None if self.numbers is None else self.numbers[index],
            None if self.weights is None else self.weights[index],
            None if self.wide is None else replace(self.wide, index=self.wide.index[index]),
            self.relevance,
            None if self.nuisance is None else self.nuisance.take(index),
            self.in_time,
        )
