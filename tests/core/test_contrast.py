import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from sta_core.contrast import contrast, nearest_rows

pytestmark = pytest.mark.filterwarnings("error")


def plain_contrast(values, chosen):
    values = np.where(np.isfinite(values), values, np.nan).astype(np.float64)
    return (np.nanmean(values[chosen], 0) - np.nanmean(values[~chosen], 0)) / np.nanstd(values, 0)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64, np.int64, bool])
def test_contrast_is_the_gap_in_standard_deviations(dtype):
    rng = np.random.default_rng(0)
    values = (rng.integers(256, size=(3000, 200)) * (rng.random((3000, 200)) < 0.5)).astype(dtype)
    chosen = values[:, 7] > 0
    assert_allclose(contrast(values, chosen), plain_contrast(values, chosen), atol=1e-5)


def test_gaps_offsets_and_huge_values_do_no_harm():
    rng = np.random.default_rng(0)
    values, chosen = rng.random((1000, 4)), np.arange(1000) < 300
    values = ((values + chosen[:, None]) * [1, 1, 1e30, 1] + [0, 1e6, 0, 0]).astype(np.float32)
    values[::3, 0], values[5, 3] = np.nan, np.inf
    assert_allclose(contrast(values, chosen), plain_contrast(values, chosen), rtol=1e-4)


def test_columns_that_say_nothing_score_zero():
    chosen, values = np.arange(1000) == 1, np.full((1000, 5), np.nan, np.float32)
    values[:, 0], values[1:8, 1], values[2:, 2], values[:, 3] = 0.1, 0.1, np.arange(998), chosen
    assert_allclose(contrast(values, chosen), [0, 0, 0, (0.001 * 0.999) ** -0.5, 0])
    assert not contrast(values, np.ones(1000, bool)).any()
    assert not contrast(values, np.zeros(1000, bool)).any()


def test_pictures_are_never_copied_whole():
    values = np.zeros((20_000, 784), np.uint8)
    tracemalloc.start()
    contrast(values, np.arange(20_000) < 99)
    nearest_rows(values, 0, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 2


def test_nearest_rows_match_a_full_sort():
    values = np.random.default_rng(0).integers(256, size=(3000, 200), dtype=np.uint8)
    distances = cdist(values[[2500]], values)[0]
    rows, found = nearest_rows(values, 2500, 8)
    assert_array_equal(rows, distances.argsort()[1:9])
    assert_allclose(found, distances[rows], rtol=1e-6)


@pytest.mark.parametrize(("count", "expected"), [(0, []), (2, [0, 1]), (9, [0, 1, 3])])
def test_a_row_is_not_its_own_neighbour_but_its_twins_are(count, expected):
    assert nearest_rows(np.zeros((4, 2)), 2, count)[0].tolist() == expected
    assert nearest_rows(np.zeros((1, 2)), 0, count)[0].tolist() == []
