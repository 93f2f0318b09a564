import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from sta_core.model.grid import NO_UNIT, Grid, default_grid


def test_units_are_numbered_row_by_row():
    assert Grid(2, 3).coordinates.tolist() == [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2]]


def test_neighbours_stop_at_the_edges():
    grid = Grid(3, 4)
    assert set(grid.neighbours()[3]) == {2, 6, 7, NO_UNIT}
    assert set(grid.neighbours()[5]) == {0, 1, 2, 4, 6, 8, 9, 10}
    assert set(grid.neighbours(diagonals=False)[4]) == {0, 5, 8, NO_UNIT}


def test_adjacency_counts_corners_and_does_not_wrap():
    touching = Grid(3, 4).adjacent(np.array([0, 0, 3, 0]), np.array([1, 5, 4, 8]))
    assert_array_equal(touching, [True, True, False, False])


def test_neighbourhood_and_blur_are_gaussians_of_grid_distance():
    grid = Grid(4, 7)
    kernel = np.exp(-cdist(grid.coordinates, grid.coordinates, "sqeuclidean") / 3)
    winners, field = np.array([0, 9, 27]), np.random.default_rng(0).random((28, 2))
    assert_allclose(grid.neighbourhood(winners, 3), kernel[winners], atol=1e-6)
    assert_allclose(grid.blur(field, 3), kernel @ field, rtol=1e-6)


@pytest.mark.parametrize("shape", [(1, 5), (5, 65), (2.5, 4), ("3", 4)])
def test_a_side_out_of_range_is_refused(shape):
    with pytest.raises(ValueError, match="from 2 to 64"):
        Grid(*shape)


@pytest.mark.parametrize(
    ("n_rows", "n_classes", "side"),
    [(5, 0, 8), (1600, 0, 14), (10**6, 0, 30), (150, 9, 18), (5000, 200, 64)],
)
def test_the_default_grid_grows_with_rows_and_classes(n_rows, n_classes, side):
    assert default_grid(n_rows, n_classes) == Grid(side, side)
