import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from sta_core.clustering import kmeans_units, silhouettes, stable_numbers, watershed_units
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.som import train_som
from sta_core.model.grid import NO_UNIT, Grid
from sta_core.model.readout import winning_units
from sta_core.surfaces import P_MATRIX_ROWS, p_matrix, u_matrix, u_star_matrix


def test_the_p_matrix_counts_rows_within_the_radius():
    rng = np.random.default_rng(0)
    values, prototypes = rng.random((300, 3)), rng.random((20, 3))
    radius = np.percentile(pdist(values), 18)
    assert_array_equal(p_matrix(prototypes, values), (cdist(prototypes, values) <= radius).sum(1))


def test_a_sampled_p_matrix_is_scaled_to_all_rows():
    values = np.random.default_rng(0).normal(0, 0.01, (5 * P_MATRIX_ROWS, 1))
    values[-P_MATRIX_ROWS:] = np.linspace(10, 1000, P_MATRIX_ROWS)[:, None]
    values[: 2 * P_MATRIX_ROWS] = 0
    distances = pdist(values[::20])
    exact = (np.abs(values) <= np.percentile(distances[distances > 0], 18)).sum()
    assert_allclose(p_matrix(np.array([[0.0], [-50.0]]), values), [exact, 0], rtol=0.1)


def test_the_u_star_matrix_follows_the_formula():
    u, p = np.array([2.0, 3.0, 5.0, 7.0]), np.array([0.0, 2.0, 1.0, 5.0])
    assert_allclose(u_star_matrix(u, p), u * ((p - p.mean()) / (p.mean() - p.max()) + 1))
    assert_array_equal(u_star_matrix(u, p_matrix(np.ones((4, 2)), np.ones((9, 2)))), u)


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        (1, [0, 0, 0, 0, 0, 0, 0, 0, 0]),
        (2, [0, 0, 0, 1, 1, 1, 1, 1, 1]),
        (3, [0, 0, 0, 1, 1, 1, 1, 2, 2]),
        (8, [0, 0, 0, 1, 1, 1, 1, 2, 2]),
    ],
)
def test_the_shallowest_basin_spills_over_its_lowest_pass(k, expected):
    heights = np.tile([0.0, 1, 9, 2, 1, 3, 5, 4, 4], 2)
    assert watershed_units(heights, Grid(2, 9), k).tolist() == 2 * expected


def test_a_broad_valley_outlasts_a_narrow_pit():
    heights = np.tile([0.0, 0, 0, 8, 5, 5, 5, 5, 5, 7, 1], 2)
    assert watershed_units(heights, Grid(2, 11), 2)[:11].tolist() == [0] * 4 + [1] * 7


@pytest.mark.parametrize("grid", [Grid(9, 13), Grid(9, 13, True)])
def test_every_unit_drains_to_its_lowest_neighbour(grid):
    heights, around = np.random.default_rng(0).random(117), grid.neighbours(diagonals=False)
    beside = np.where(around == NO_UNIT, np.inf, heights[around])
    sloping, lowest = beside.min(axis=1) < heights, around[np.arange(117), beside.argmin(axis=1)]
    for k in (5, 117):
        clusters = watershed_units(heights, grid, k)
        assert clusters.max() + 1 == min(k, np.sum(~sloping))
        assert_array_equal(clusters[sloping], clusters[lowest[sloping]])


def test_basins_are_connected_even_over_plateaus():
    heights = np.random.default_rng(0).integers(3, size=117).astype(float)
    clusters = watershed_units(heights, Grid(9, 13), 6).reshape(9, 13)
    assert [ndimage.label(clusters == each)[1] for each in range(6)] == [1] * 6
    assert not watershed_units(np.ones(117), Grid(9, 13), 6).any()


def test_numbers_hold_across_arrangements_seeds_and_methods(iris):
    numberings, raw = [], []
    for seed, grid in enumerate([Grid(6, 11), Grid(11, 6, True), Grid(8, 9)]):
        prototypes = train_som(iris, Recipe(0, grid, epochs=60, seed=seed)).prototypes
        if seed == 2:
            prototypes = prototypes[::-1]  # The same map, turned upside down.
        values, units = iris.values, winning_units(iris.values, prototypes)
        basins = watershed_units(u_matrix(prototypes, grid), grid, 3)
        for clusters in kmeans_units(prototypes, 3, seed), basins:
            typical = units[[7, 92, 102]]
            raw.append(tuple(clusters[typical]))
            numberings.append(tuple(stable_numbers(clusters, units, values)[typical]))
    assert len(set(raw)) > 1
    assert len(set(numberings)) == 1
    assert sorted(numberings[0]) == [0, 1, 2]


def test_a_cluster_keeps_its_number_when_two_others_merge():
    values, blobs = make_blobs(90, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    numbers = stable_numbers(np.arange(3), blobs, values)
    for alone in range(3):
        merged = (np.arange(3) == alone).astype(int)
        assert stable_numbers(merged, blobs, values, k=3)[alone] == numbers[alone]
        assert set(stable_numbers(merged, blobs, values)) == {0, 1}


def test_clusters_without_rows_get_numbers_too():
    numbers = stable_numbers(np.array([4, 4, 7, 9]), np.array([2, 2]), np.zeros((2, 3)))
    assert numbers[0] == numbers[1]
    assert set(numbers) == {0, 1, 2}


def test_the_silhouette_is_the_rows_and_peaks_at_the_true_k():
    values, blobs = make_blobs(200, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0)
    prototypes = values[:40]
    scores = silhouettes(prototypes, winning_units(values, prototypes), values, range(1, 7))
    assert max(scores, key=scores.get) == 4
    assert scores[4] == pytest.approx(silhouette_score(values, blobs))
    assert scores[1] == 0
