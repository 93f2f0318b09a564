"""The optional principal-components stage between scaled features and the map."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sta_core.arrays import Arrays, Floats, chunks, squared_norms, with_fixed_signs
from sta_core.imports import one_at_a_time
from sta_core.rows import Rows

N_COMPONENTS = 64
# Up to this many features, a projection saves too little time to be worth what it loses.
MAX_UNPROJECTED_FEATURES = 100

_SAMPLE_ROWS = 10_000
_SAMPLE_CELLS = 40_000_000


@dataclass(frozen=True, eq=False)
class Projection:
    """An orthogonal projection, so a squared distance splits into a kept part and a residual.

    `components` has shape (k, features). With k = 0 the projection is the identity.
    """

    mean: Floats
    components: Floats

    @classmethod
    def fit(cls, scaled_train: Floats) -> Self:
        """The identity for narrow data; for wide data, the components of a fixed sample."""
        n_rows, n_features = scaled_train.shape
        if n_features <= MAX_UNPROJECTED_FEATURES:
            return cls(np.zeros(n_features, np.float32), np.zeros((0, n_features), np.float32))

        # Imported here so that narrow data, and applying a saved map, never wait for it.
        with one_at_a_time:
            from sklearn.utils.extmath import randomized_svd

        size = min(n_rows, _SAMPLE_ROWS, max(_SAMPLE_CELLS // n_features, N_COMPONENTS))
        chosen = np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
        sample = scaled_train[chosen].astype(np.float32, copy=False)
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= mean
        _, _, axes = randomized_svd(sample, min(N_COMPONENTS, size), n_iter=4, random_state=0)
        return cls(mean, np.ascontiguousarray(with_fixed_signs(axes)))

    @property
    def is_identity(self) -> bool:
        return len(self.components) == 0

    def project(self, scaled: Floats, labels: ArrayLike | None = None, n_classes: int = 0) -> Rows:
        """Scaled features (n, features) as rows for the map."""
        n_features = len(self.mean)
        if scaled.ndim != 2 or scaled.shape[1] != n_features:
            raise ValueError(f"Expected rows of {n_features} features, not shape {scaled.shape}.")
        if self.is_identity:
            return Rows.of(scaled, labels, n_classes)

        values = np.empty((len(scaled), len(self.components)), np.float32)
        residual = np.empty(len(scaled), np.float32)
        for part in chunks(len(scaled), n_features):
            centred = scaled[part].astype(np.float32, copy=False) - self.mean
            values[part] = centred @ self.components.T
            residual[part] = squared_norms(centred - values[part] @ self.components)
        return replace(Rows.of(values, labels, n_classes), residual=residual, n_features=n_features)

    def restore(self, values: Floats) -> Floats:
        """Scaled features for points in the map's space. They may lie a little outside [0, 1]."""
        return values if self.is_identity else values @ self.components + self.mean

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"mean": self.mean, "components": self.components}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["mean"], arrays["components"])
