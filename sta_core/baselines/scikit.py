"""The methods that scikit-learn provides."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, Isomap, LocallyLinearEmbedding
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from sta_core.arrays import Floats
from sta_core.baselines.fitted import Fitted
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows

NEIGHBOURS = 15
PERPLEXITY = 30


def pca(rows: Rows, recipe: Recipe) -> Fitted:
    model = PCA(2, svd_solver="covariance_eigh").fit(_planar(rows.values, rows.values.dtype))
    return Fitted(lambda values: model.transform(_planar(values)))


def tsne(rows: Rows, recipe: Recipe) -> Fitted:
    # A single feature has no second component to start from.
    model = TSNE(
        perplexity=min(PERPLEXITY, (len(rows) - 1) / 3),
        init="pca" if rows.values.shape[1] > 1 else "random",
        random_state=_seed(recipe),
    )
    return Fitted(positions=model.fit_transform(_planar(rows.values)))


def isomap(rows: Rows, recipe: Recipe) -> Fitted:
    # The dense solver is the one that draws no random start.
    model = Isomap(n_neighbors=min(NEIGHBOURS, len(rows) - 1), eigen_solver="dense")
    positions = model.fit_transform(_planar(rows.values))
    return Fitted(lambda values: model.transform(_planar(values)), positions)


def lle(rows: Rows, recipe: Recipe) -> Fitted:
    # The sparse solver fails on the singular matrix that repeated rows give.
    model = LocallyLinearEmbedding(n_neighbors=min(NEIGHBOURS, len(rows) - 1), eigen_solver="dense")
    positions = model.fit_transform(_planar(rows.values))
    return Fitted(lambda values: model.transform(_planar(values)), positions)


def nca(rows: Rows, recipe: Recipe) -> Fitted:
    rows = rows.take(rows.labelled)
    model = NeighborhoodComponentsAnalysis(2, init="pca", random_state=_seed(recipe))
    model.fit(_planar(rows.values), rows.labels)
    return Fitted(lambda values: model.transform(_planar(values)))


def _planar(values: Floats, dtype: np.typing.DTypeLike = np.float64) -> Floats:
    """A single feature gets a column of zeros, since two components need two features."""
    values = values.astype(dtype, copy=False)
    return np.pad(values, ((0, 0), (0, 1))) if values.shape[1] == 1 else values


def _seed(recipe: Recipe) -> int:
    return recipe.seed % 2**32
