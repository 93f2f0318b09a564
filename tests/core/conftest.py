from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import Grid
from sta_core.model.network import Network
from sta_core.model.rows import Rows


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """These matrices are so small that threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def iris() -> Rows:
    features, labels = load_iris(return_X_y=True)
    return Rows.of(minmax_scale(features), labels, 3)


@pytest.fixture
def batch() -> Rows:
    """Seven float64 rows, two of them without a label."""
    values = np.random.default_rng(1).random((7, 5))
    return replace(Rows.of(values, [0, 2, -1, 1, 1, -1, 2], 3), values=values)


@pytest.fixture
def network() -> Network:
    """Random float64 weights for `batch`, so that no term of a gradient vanishes."""
    rng = np.random.default_rng(2)
    return Network(
        grid=Grid(3, 4),
        prototypes=rng.random((12, 5)),
        decoder=rng.normal(size=(13, 5)),
        classifier=rng.normal(size=(13, 3)),
        decoder_low=np.zeros(5),
        decoder_span=np.ones(5),
        sigma=0.6,
        width=2.5,
    )


@pytest.fixture
def digits() -> Rows:
    features, labels = load_digits(return_X_y=True)
    return Rows.of(features / 16, labels, 10)


@pytest.fixture(
    params=["no labels", "some labels", "one-row classes", "one feature", "all alike", "one row"]
)
def awkward(request) -> tuple[Rows, Rows, Recipe]:
    """Training rows, held-out rows and a short recipe."""
    values, labels = np.random.default_rng(3).random((60, 3)), np.arange(60)
    rows, n_train = {
        "no labels": (Rows.of(values), 50),
        "some labels": (Rows.of(values, labels % 3 - 1, 2), 60),
        "one-row classes": (Rows.of(values, labels, 200), 50),
        "one feature": (Rows.of(values[:, :1].round(1), labels % 2, 2), 50),
        "all alike": (Rows.of(np.zeros_like(values), labels % 2, 2), 50),
        "one row": (Rows.of(values[:1], [0], 1), 1),
    }[request.param]
    return (
        rows.take(slice(n_train)),
        rows.take(slice(n_train, None)),
        Recipe(1, Grid(3, 5), epochs=5),
    )
