"""The scaling of a whole array or sparse matrix, for `STA`."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, chunks, is_sparse
from sta_core.model.scaling import (
    Depth,
    Scale,
    Transform,
    column_figures,
    discrete_weights,
    is_count,
    sample_rows,
)

# Features that are taken as they are stay within this, so that their squares fit in float32.
_MAX_UNSCALED = 1e6


@dataclass(frozen=True, eq=False)
class ArrayScaling:
    scale: Scale
    counts: NDArray[np.bool_]
    """The columns that `depth` evens."""
    depth: Depth | None = None
    is_on: bool = True

    @classmethod
    def off(cls, width: int) -> Self:
        return cls(Scale(0.0, 1.0, 1.0), np.zeros(width, bool), is_on=False)

    @classmethod
    def fit(cls, features: Any, transform: Transform) -> Self:
        if is_sparse(features):
            return cls._by_range(features, transform)
        if transform in ("log", "clr") and features.min() < 0:
            raise ValueError(f"transforms={transform!r} needs values of 0 or more. Use 'arcsinh'.")
        columns = features[sample_rows(*features.shape)].astype(np.float64).T
        counts = is_count(columns) if transform == "auto" else np.full(len(columns), False)
        counts |= transform == "clr"
        depth = Depth.fit(columns[counts].T) if counts.any() else None
        if depth:
            columns[counts] *= depth.factors(columns[counts].T)
        transforms: list[Transform] = ["clr" if each else transform for each in counts]
        found = column_figures(columns, transforms, depth.pseudocount if depth else 0)
        found["span"] /= discrete_weights(found["two_valued"])
        return cls(Scale(**{f.name: found[f.name] for f in fields(Scale)}), counts, depth)

    @classmethod
    def _by_range(cls, features: Any, transform: Transform) -> Self:
        """Sorting a sparse column to see its shape would fill its zeros."""
        if transform not in ("auto", "none"):
            raise ValueError(f"transforms={transform!r} needs a dense X, or at most 100 columns.")
        low, high = (end(axis=0).toarray().ravel() * 1.0 for end in (features.min, features.max))
        scale = Scale(low, high, np.where(high > low, high - low, 1.0))
        return cls(scale, np.zeros(len(low), bool))

    @property
    def zeros(self) -> Floats:
        """What a row of zeros becomes."""
        return np.ravel(self.apply(np.zeros((1, len(self.counts)))))

    def apply(self, features: Any) -> Any:
        """Sparse features come back less `zeros`, which would fill them."""
        if is_sparse(features):
            return self._apply_to_sparse(features)
        scaled = np.empty(features.shape, np.float32)
        for part in chunks(*features.shape):
            chunk = features[part]
            if self.depth:
                factors = self.depth.factors(chunk[:, self.counts].astype(np.float64))
                chunk = chunk * np.where(self.counts, factors[:, None], 1)
            scaled[part] = self._scaled(chunk, self.scale)
        return scaled

    def restore(self, scaled: Floats) -> Floats:
        return self.scale.restore(scaled) if self.is_on else scaled

    def _scaled(self, values: NDArray[Any], scale: Scale) -> Floats:
        if self.is_on:
            return scale.apply(values)
        return np.asarray(np.clip(values, -_MAX_UNSCALED, _MAX_UNSCALED, dtype=np.float64))

    def _apply_to_sparse(self, features: Any) -> Any:
        scaled, zeros = features.astype(np.float32, copy=True), self.zeros
        rows = np.repeat(np.arange(features.shape[0], dtype=np.int32), np.diff(features.indptr))
        factors = self.depth.factors(features[:, self.counts]) if self.depth else None
        for part in chunks(features.nnz, 1):
            values, columns = features.data[part], features.indices[part]
            if factors is not None:
                values = values * np.where(self.counts[columns], factors[rows[part]], 1)
            own = {k: v[columns] for k, v in vars(self.scale).items() if np.ndim(v)}
            scaled.data[part] = self._scaled(values, replace(self.scale, **own)) - zeros[columns]
        return scaled
