"""A wide table through the service: the columns that its labels choose, and its probabilities."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sta_explorer.api import load_map, train

TRUE = {f"gene {i}" for i in range(5)}
QUICK = {"label": "class", "grid": (5, 6), "epochs": 40}


@pytest.fixture(scope="module")
def table():
    is_case = np.arange(160) % 3 == 0
    values = np.random.default_rng(0).normal(size=(160, 600))
    values[:, :5] += 1.5 * is_case[:, None]
    frame = pd.DataFrame(values).add_prefix("gene ")
    return frame.assign(**{"class": np.where(is_case, "ill", "well")})


def test_a_saved_map_keeps_the_chosen_columns_and_the_probabilities(table, tmp_path):
    result = train(table, kappa=1, **QUICK)
    assert set(list(result.importance())[:5]) == TRUE
    result.save(tmp_path / "wide.sta")
    rows, applied = result.rows(), load_map(tmp_path / "wide.sta").apply(table)
    names = ["map_x", "map_y", "confidence", "probability_ill", "probability_well"]
    assert_allclose(applied[names], rows[names], atol=1e-3)
    own = np.where(rows["predicted"] == "ill", rows["probability_ill"], rows["probability_well"])
    assert_allclose(rows["confidence"], own)


def test_at_kappa_zero_the_map_stores_nothing_that_the_labels_chose(table):
    assert train(table, kappa=0, **QUICK).pipeline.projection.relevance is None
