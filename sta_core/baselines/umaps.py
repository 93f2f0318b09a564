"""UMAP, from the optional package umap-learn."""

import numpy as np
from umap import UMAP

from sta_core.arrays import Floats, Ints
from sta_core.baselines.fitted import Fitted
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows

NEIGHBOURS = 15


def plain(rows: Rows, recipe: Recipe) -> Fitted:
    return _fit(rows.values, None, recipe.seed)


def supervised(rows: Rows, recipe: Recipe) -> Fitted:
    """UMAP too reads the label -1 as none."""
    return _fit(rows.values, rows.labels, recipe.seed)


def _fit(values: Floats, labels: Ints | None, seed: int) -> Fitted:
    model = UMAP(n_neighbors=min(NEIGHBOURS, len(values) - 1), random_state=seed % 2**32, n_jobs=1)
    positions = model.fit_transform(values, labels)
    return Fitted(model.transform, positions)


def _compile() -> None:
    """Numba compiles on first use. That belongs to the import, not to the method's time."""
    values = np.random.default_rng(0).random((40, 3), np.float32)
    fitted = _fit(values[:30], np.arange(30, dtype=np.int32) % 2, seed=0)
    assert fitted.place is not None
    fitted.place(values[30:])


_compile()
