"""Rows as the map sees them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sta_core.arrays import Arrays, Floats, Ints

UNLABELLED = -1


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
    """

    values: Floats
    residual: Floats
    labels: Ints
    n_classes: int
    n_features: int
    groups: Ints | None = None

    def __post_init__(self) -> None:
        if self.values.ndim != 2:
            raise ValueError(f"Values must have shape (rows, features), not {self.values.shape}.")
        if self.labels.shape != (len(self),) or self.residual.shape != (len(self),):
            raise ValueError(f"Each of the {len(self)} rows needs one label and one residual.")
        if ((self.labels < UNLABELLED) | (self.labels >= self.n_classes)).any():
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
    def projected(self) -> bool:
        return bool(self.values.shape[1] < self.n_features)

    @property
    def labelled(self) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = self.labels != UNLABELLED
        return mask

    def class_counts(self) -> Ints:
        return np.bincount(self.labels[self.labelled], minlength=self.n_classes)

    def take(self, index: NDArray[Any] | list[int] | slice) -> Self:
        """The rows at `index`: positions, a mask or a slice."""
        return replace(
            self,
            values=self.values[index],
            residual=self.residual[index],
            labels=self.labels[index],
            groups=None if self.groups is None else self.groups[index],
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "values": self.values,
            "residual": self.residual,
            "labels": self.labels,
            "n_classes": np.array(self.n_classes),
            "n_features": np.array(self.n_features),
            **({} if self.groups is None else {"groups": self.groups}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        counts = int(arrays["n_classes"]), int(arrays["n_features"])
        return cls(
            arrays["values"], arrays["residual"], arrays["labels"], *counts, arrays.get("groups")
        )
