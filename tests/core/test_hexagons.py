from dataclasses import replace

import numpy as np
import pytest
from minisom import MiniSom
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

from sta_core import STA
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import start, train
from sta_core.measures.quality import class_similarity, evaluate
from sta_core.model.grid import NO_UNIT, Grid
from sta_core.model.network import Network
from sta_core.model.trained_map import TrainedMap
from sta_core.surfaces import u_matrix

GRIDS = [Grid(4, 7, True), Grid(7, 4, True), Grid(2, 2, True)]


def test_odd_rows_shift_right():
    height = 3**0.5 / 2
    expected = [[0, 0], [1, 0], [0.5, height], [1.5, height], [0, 2 * height], [1, 2 * height]]
    assert_allclose(Grid(3, 2, True).positions, expected, rtol=1e-6)
    assert_array_equal(Grid(3, 2, True).coordinates, Grid(3, 2).positions[:, ::-1])


@pytest.mark.parametrize("grid", GRIDS)
def test_neighbours_are_the_units_at_distance_one(grid):
    touching = np.isclose(cdist(grid.positions, grid.positions), 1)
    assert_array_equal(grid.adjacent(*np.indices(touching.shape)), touching)
    for unit, around in enumerate(grid.neighbours()):
        assert sorted(around[around != NO_UNIT]) == np.flatnonzero(touching[unit]).tolist()


@pytest.mark.parametrize("grid", GRIDS)
def test_neighbourhood_and_blur_are_gaussians_of_distance(grid):
    kernel = np.exp(-cdist(grid.positions, grid.positions, "sqeuclidean") / 3)
    rng = np.random.default_rng(0)
    winners, field = rng.permutation(grid.n_units), rng.random((grid.n_units, 3), np.float32)
    assert_allclose(grid.neighbourhood(winners, 3), kernel[winners], atol=1e-6)
    assert_allclose(grid.blur(field, 3), kernel @ field, rtol=1e-5)
    assert grid.blur(field, 3).dtype == grid.neighbourhood(winners, 3).dtype == np.float32


@pytest.mark.parametrize("grid", [Grid(4, 7), Grid(4, 7, True)])
def test_the_border_of_a_lone_unit_is_its_outline(grid):
    corners = grid.positions[9] + grid.cell_outline
    sides = np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)

    def as_set(segments):
        return {frozenset(map(tuple, ends)) for ends in segments.astype(float).round(3)}

    borders = grid.borders((np.arange(28) == 9).astype(int))
    assert len(borders) == len(sides)
    assert as_set(borders) == as_set(sides)
    assert grid.borders(np.zeros(28, int)).shape == (0, 2, 2)


def test_the_start_is_a_plane_over_the_centres(iris):
    grid = Grid(4, 7, True)
    prototypes = start(iris, Recipe(0, grid)).network.prototypes
    design = np.column_stack([grid.positions, np.ones(28)])
    assert_allclose(design @ np.linalg.lstsq(design, prototypes)[0], prototypes, atol=1e-5)


def test_csi_looks_at_all_six_neighbours(network):
    counts = np.tile([0, 1], (12, 1))
    counts[[5, 2, 10]] = 1, 0  # Unit 5, and the two of its neighbours that a square's are not.
    trained = TrainedMap(replace(network, grid=Grid(3, 4, True)), counts)
    assert_allclose(class_similarity(trained, np.array([5]), np.array([0])), 3 / 7)


def test_u_matrix_and_topographic_error_match_minisom(iris):
    # MiniSom indexes by (column, row), and staggers its rows as we do if their number is odd.
    grid = Grid(5, 8, True)
    som = MiniSom(8, 5, 4, topology="hexagonal", random_seed=0)
    som.train(iris.values, 300, random_order=True)
    prototypes = som.get_weights().swapaxes(0, 1).reshape(-1, 4).astype(np.float32)
    network = replace(start(iris, Recipe(0, grid)).network, prototypes=prototypes)

    error = evaluate(network, iris, iris).train["topographic_error"]
    heights = u_matrix(prototypes, grid).reshape(grid.shape)

    assert 0 < error < 1
    assert error == pytest.approx(som.topographic_error(iris.values))
    assert_allclose(heights / heights.max(), som.distance_map(scaling="mean").T, rtol=1e-5)


def test_the_geometry_is_saved_and_defaults_to_squares(iris):
    model = STA(grid=(4, 7), epochs=1, hexagonal=True).fit(iris.values)
    arrays = model.map_.network.to_arrays()
    assert Network.from_arrays(arrays).grid == Grid(4, 7, True)
    del arrays["hexagonal"]
    assert Network.from_arrays(arrays).grid == Grid(4, 7)
    with pytest.raises(ValueError, match="True or False"):
        STA(hexagonal="no").fit(iris.values)


def test_digits_meet_the_quality_targets(digits):
    grid = Grid(14, 16, True)
    free, taught = (
        evaluate(train(digits, Recipe(kappa, grid)).network, digits, digits.take([0]))
        for kappa in (0, 1)
    )
    places = grid.positions[free.train_placement.unit]
    assert trustworthiness(digits.values[::3], places[::3], n_neighbors=10) >= 0.92
    assert free.train["topographic_error"] <= 0.15
    assert taught.train["topographic_error"] <= 0.25
    assert taught.train["csi"] - free.train["csi"] >= 0.06
