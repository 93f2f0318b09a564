"""The optional principal-components stage between scaled features and the map."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sta_core.arrays import Arrays, Floats, chunks, is_sparse, squared_norms, with_fixed_signs
from sta_core.imports import one_at_a_time
from sta_core.model.rows import Rows

N_COMPONENTS = 64
# Up to this many features, a projection saves too little time to be worth what it loses.
MAX_UNPROJECTED_FEATURES = 100

_SAMPLE_ROWS = 10_000
_SAMPLE_CELLS = 40_000_000
_POWER_ITERATIONS = 4
_SPARSE_CHUNK_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Projection:
    """An orthogonal projection, so a squared distance splits into a kept part and a residual.

    `components` has shape (k, features). With k = 0 the projection is the identity.
    `relevance` has a weight for each feature, if the labels have had a part in the components.
    """

    mean: Floats
    components: Floats
    relevance: Floats | None = None

    @classmethod
    def fit(cls, scaled_train: Any) -> Self:
        """The identity for narrow data; for wide data, the components of a fixed sample.

        Wide data may be a CSR or CSC matrix, here and in `project`, and is never made dense.
        """
        n_rows, n_features = scaled_train.shape
        if n_features <= MAX_UNPROJECTED_FEATURES:
            return cls(np.zeros(n_features, np.float32), np.zeros((0, n_features), np.float32))
        if is_sparse(scaled_train):
            return cls(*_sparse_axes(scaled_train))

        # Imported here so that narrow data, and applying a saved map, never wait for it.
        with one_at_a_time:
            from sklearn.utils.extmath import randomized_svd

        size = min(n_rows, _SAMPLE_ROWS, max(_SAMPLE_CELLS // n_features, N_COMPONENTS))
        chosen = np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
        sample = scaled_train[chosen].astype(np.float32, copy=False)
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= mean
        _, _, axes = randomized_svd(
            sample, min(N_COMPONENTS, size), n_iter=_POWER_ITERATIONS, random_state=0
        )
        return cls(mean, np.ascontiguousarray(with_fixed_signs(axes)))

    @property
    def is_identity(self) -> bool:
        return len(self.components) == 0

    def project(self, scaled: Any, labels: ArrayLike | None = None, n_classes: int = 0) -> Rows:
        """Scaled features (n, features) as rows for the map."""
        n_features = len(self.mean)
        if scaled.ndim != 2 or scaled.shape[1] != n_features:
            raise ValueError(f"Expected rows of {n_features} features, not shape {scaled.shape}.")
        if self.is_identity:
            return Rows.of(scaled.toarray() if is_sparse(scaled) else scaled, labels, n_classes)

        n_rows = scaled.shape[0]
        values = np.empty((n_rows, len(self.components)), np.float32)
        residual = np.empty(n_rows, np.float32)
        parts = self._sparse_parts if is_sparse(scaled) else self._dense_parts
        for part, kept, lost in parts(scaled):
            values[part], residual[part] = kept, lost
        rows = Rows.of(values, labels, n_classes)
        return replace(rows, residual=residual, n_features=n_features, relevance=self._metric)

    def project_again(self, scaled: Any, rows: Rows) -> Rows:
        """`rows`, which came from `scaled` through the first of the components, through all."""
        values, residual = rows.values, rows.residual
        if len(added := self.components[values.shape[1] :]):
            more = Projection(self.mean, added).project(scaled).values
            values, residual = np.hstack([values, more]), (residual - squared_norms(more)).clip(0)
        return replace(rows, values=values, residual=residual, wide=None, relevance=self._metric)

    def restore(self, values: Floats) -> Floats:
        """Scaled features for points in the map's space. They may lie a little outside [0, 1]."""
        return values if self.is_identity else values @ self.components + self.mean

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        weights = {} if self.relevance is None else {"relevance": self.relevance}
        return {"mean": self.mean, "components": self.components, **weights}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["mean"], arrays["components"], arrays.get("relevance"))

    @cached_property
    def _metric(self) -> Floats | None:
        if self.relevance is None:
            return None
        return (self.components * self.relevance) @ self.components.T

    def _dense_parts(self, scaled: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        for part in chunks(*scaled.shape):
            centred = scaled[part].astype(np.float32, copy=False) - self.mean
            kept = centred @ self.components.T
            yield part, kept, squared_norms(centred - kept @ self.components)

    def _sparse_parts(self, scaled: Any) -> Iterator[tuple[slice, Floats, Floats]]:
        """Centring would fill the zeros, so the mean is taken off the products."""
        mean, axes = self.mean.astype(float), np.ascontiguousarray(self.components.T, float)
        for first in range(0, scaled.shape[0], _SPARSE_CHUNK_ROWS):
            part = slice(first, first + _SPARSE_CHUNK_ROWS)
            block = scaled[part].astype(float)
            kept = block @ axes - mean @ axes
            whole = block.multiply(block) @ np.ones(len(mean)) - 2 * (block @ mean) + mean @ mean
            yield part, kept, (whole - squared_norms(kept)).clip(min=0)


def _sparse_axes(matrix: Any) -> tuple[Floats, Floats]:
    """A sample's mean and principal axes, by subspace iteration with implicit centring."""
    random, (n_rows, n_features) = np.random.default_rng(0), matrix.shape
    size = min(n_rows, _SAMPLE_ROWS)
    sample = matrix[np.sort(random.choice(n_rows, size, replace=False))].astype(np.float32)
    mean = (np.ones(size) @ sample / size).astype(np.float32)
    axes = random.standard_normal((n_features, min(N_COMPONENTS + 10, size)), np.float32)
    for _ in range(_POWER_ITERATIONS + 1):
        basis = np.linalg.qr(sample @ axes - mean @ axes)[0]
        spanned = sample.T @ basis - np.outer(mean, basis.sum(axis=0))
        axes = np.linalg.svd(spanned, full_matrices=False)[0]
    return mean, np.ascontiguousarray(with_fixed_signs(axes.T[:N_COMPONENTS]))
