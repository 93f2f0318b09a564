"""The models that a verdict judges: the map, and logistic regression to stand beside it."""

import warnings
from collections.abc import Callable

import numpy as np

from sta_core.analysis.sampling import even_sample, within_budget
from sta_core.arrays import Ints
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.trained_map import TrainedMap
from sta_core.training import train

MOST_LOGISTIC_ROWS = 20_000


def learn_map(rows: Rows, recipe: Recipe) -> Callable[[Rows], Ints]:
    trained = TrainedMap.of(train(rows, within_budget(recipe, rows)).network, rows)
    return lambda others: trained.place(others).predicted


def learn_logistic(rows: Rows) -> Callable[[Rows], Ints]:
    """The rows must have a label among them."""
    # Imported here so that a request for the verdict does not wait for scikit-learn.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    labelled = np.flatnonzero(rows.labelled)
    rows = rows.take(labelled[even_sample(rows.labels[labelled], MOST_LOGISTIC_ROWS, seed=0)])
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
