"""The models that a verdict judges: the map, and a linear one to stand beside it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import even_sample, sample_index, within_budget
from sta_core.arrays import Floats
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.relevance import focus_of
from sta_core.fitting.training import train
from sta_core.model.correction import Correction
from sta_core.model.rows import Rows, Wide
from sta_core.model.trained_map import TrainedMap

MOST_LINEAR_ROWS = 20_000


def correction_of(train: Rows) -> Callable[[Rows], Rows]:
    """Takes a nuisance out again, by these rows alone. That undoes what other rows added."""
    if train.nuisance is None:
        return lambda rows: rows

    def features(rows: Rows) -> Floats:
        return rows.wide.own_features() if rows.wide else rows.values

    correction = Correction.fit(features(train), train.nuisance)

    def corrected(rows: Rows) -> Rows:
        if rows.nuisance is None:
            return rows
        values = correction.apply(features(rows), rows.nuisance)
        if rows.wide is None:
            return replace(rows, values=values)
        wide = Wide(values, np.arange(len(rows)), rows.wide.projection)
        projected = wide.projection.project(values)
        return replace(rows, values=projected.values, residual=projected.residual, wide=wide)

    return corrected


def fold_map(rows: Rows, recipe: Recipe) -> tuple[TrainedMap, Callable[[Rows], Rows]]:
    """A map that has learnt from no labels but these rows', and the way that it sees others."""
    corrected = correction_of(rows)
    rows = corrected(rows)
    seen = focus_of(rows) if recipe.has_lens else lambda others: others
    rows = seen(rows)
    trained = TrainedMap.of(train(rows, within_budget(recipe, rows)).network, rows)
    return trained, lambda others: seen(corrected(others))


def learn_map(rows: Rows, recipe: Recipe) -> Callable[[Rows], NDArray[Any]]:
    trained, seen = fold_map(rows, recipe)
    return lambda others: trained.place(seen(others)).prediction


def learn_linear(rows: Rows) -> Callable[[Rows], NDArray[Any]]:
    """Logistic regression, or ridge for a number. The rows must have a label among them."""
    # Imported here so that a request for the verdict does not wait for scikit-learn.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, RidgeCV

    corrected = correction_of(rows)
    rows, labelled = corrected(rows), np.flatnonzero(rows.labelled)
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
    return lambda others: model.predict(standardised(corrected(others)))


def _standardiser(rows: Rows) -> Callable[[Rows], Floats]:
    """Principal components share one scale, or the last and noisiest would count as the first."""
    mean, variance = rows.values.mean(axis=0, dtype=float), rows.values.var(axis=0, dtype=float)
    if rows.projected:
        variance = variance.sum(keepdims=True) / rows.n_features
    scale = np.sqrt(np.where(variance > 1e-12, variance, 1))
    return lambda others: (others.values - mean) / scale
