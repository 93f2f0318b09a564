from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from sta_core.grid import Grid
from sta_core.network import Network
from sta_core.rows import Rows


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
