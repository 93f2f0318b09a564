"""The models that a verdict judges: the map, and a linear one to stand beside it."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import even_sample, sample_index, within_budget
from sta_core.analysis.scoring import prediction
from sta_core.arrays import Floats
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.relevance import focus_of
from sta_core.fitting.training import train
from sta_core.model.rows import Rows
from sta_core.model.trained_map import TrainedMap

MOST_LINEAR_ROWS = 20_000


def fold_map(rows: Rows, recipe: Recipe) -> tuple[TrainedMap, Callable[[Rows], Rows]]:
    """A map that has learnt from no labels but these rows', and the way that it sees others."""
    seen = focus_of(rows) if recipe.has_lens else lambda others: others
    rows = seen(rows)
    return TrainedMap.of(train(rows, within_budget(recipe, rows)).network, rows), seen


def learn_map(rows: Rows, recipe: Recipe) -> Callable[[Rows], NDArray[Any]]:
    trained, seen = fold_map(rows, recipe)
    return lambda others: prediction(trained.place(seen(others)))


def learn_linear(rows: Rows) -> Callable[[Rows], NDArray[Any]]:
    """Logistic regression, or ridge for a number. The rows must have a label among them."""
    # Imported here so that a request for the verdict does not wait for scikit-learn.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, RidgeCV

    labelled = np.flatnonzero(rows.labelled)
    if rows.numbers is None:
        rows = rows.take(labelled[even_sample(rows.labels[labelled], MOST_LINEAR_ROWS, seed=0)])
        model = LogisticRegression(class_weight="balanced", max_iter=200)
    else:
        rows = rows.take(labelled[sample_index(len(labelled), MOST_LINEAR_ROWS, seed=0)])
        model = RidgeCV(np.logspace(-2, 5, 15))
    truth = rows.labels if rows.numbers is None else rows.numbers
    if not np.ptp(truth):
        return lambda others: np.full(len(others), truth[0])
    standardised = _standardiser(rows)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(standardised(rows), truth)
    return lambda others: model.predict(standardised(others))


def _standardiser(rows: Rows) -> Callable[[Rows], Floats]:
    """Principal components share one scale, or the last and noisiest would count as the first."""
    mean, variance = rows.values.mean(axis=0, dtype=float), rows.values.var(axis=0, dtype=float)
    if rows.projected:
        variance = variance.sum(keepdims=True) / rows.n_features
    scale = np.sqrt(np.where(variance > 1e-12, variance, 1))
    return lambda others: (others.values - mean) / scale
