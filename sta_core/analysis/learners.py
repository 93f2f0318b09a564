"""The models that a verdict judges: the map, and a linear one to stand beside it."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import even_sample, sample_index, within_budget
from sta_core.analysis.scoring import prediction
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import train
from sta_core.model.rows import Rows
from sta_core.model.trained_map import TrainedMap

MOST_LINEAR_ROWS = 20_000


def learn_map(rows: Rows, recipe: Recipe) -> Callable[[Rows], NDArray[Any]]:
    trained = TrainedMap.of(train(rows, within_budget(recipe, rows)).network, rows)
    return lambda others: prediction(trained.place(others))


def learn_linear(rows: Rows) -> Callable[[Rows], NDArray[Any]]:
    """Logistic regression, or ridge for a number. The rows must have a label among them."""
    # Imported here so that a request for the verdict does not wait for scikit-learn.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    labelled = np.flatnonzero(rows.labelled)
    if rows.numbers is not None:
        kept = labelled[sample_index(len(labelled), MOST_LINEAR_ROWS, seed=0)]
        numbers = rows.numbers[kept]
        if not np.ptp(numbers):
            return lambda others: np.full(len(others), numbers[0])
        ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 4, 13)))
        ridge.fit(rows.values[kept].astype(np.float64), numbers)
        return lambda others: ridge.predict(others.values)
    rows = rows.take(labelled[even_sample(rows.labels[labelled], MOST_LINEAR_ROWS, seed=0)])
    if np.count_nonzero(rows.class_counts()) == 1:
        return lambda others: np.full(len(others), rows.labels[0])
    model = make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=200)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(rows.values, rows.labels)
    return lambda others: model.predict(others.values)
