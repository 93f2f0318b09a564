from dataclasses import replace

import numpy as np
import pytest
from minisom import MiniSom
from numpy.testing import assert_allclose
from sklearn.metrics import balanced_accuracy_score

from sta_core.clustering import kmeans_units
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import start, train
from sta_core.measures.quality import chance, evaluate
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows
from sta_core.surfaces import u_matrix

# A case small enough to work by hand. Each prototype is its own cell, and these are the rows:
#
#     A A B | A |   |
#     ------+---+---+---
#     B     |   |   | B
GRID = Grid(2, 4)
TRAIN = Rows.of([[0, 0]] * 3 + [[0, 1], [1, 0], [1, 3]], [0, 0, 1, 0, 1, 1], 2)
NO_ROWS = TRAIN.take([])


@pytest.fixture
def lattice():
    network = start(TRAIN, Recipe(0, GRID)).network
    return replace(network, prototypes=GRID.coordinates.astype(np.float32))


def test_csi_worked_by_hand(lattice):
    corner_a, corner_b = (2 / 3 + 1 + 0) / 3, (1 / 3 + 0 + 1) / 3
    terms = [corner_a, corner_a, corner_b, (1 + 2 / 3) / 2, (1 + 1 / 3) / 2, 1]
    assert evaluate(lattice, TRAIN, NO_ROWS).train["csi"] == pytest.approx(np.mean(terms))


def test_held_out_csi_uses_the_training_shares_or_else_the_prior(lattice):
    training = TRAIN.take(slice(5))  # Leaves the right half empty, and A at 3 in 5.
    held_out = Rows.of([[0, 2], [1, 1], [1, 3], [0, 0]], [0, 1, 0, -1], 2)
    expected = np.mean([1, (0 + 1) / 2, 3 / 5])
    assert evaluate(lattice, training, held_out).held_out["csi"] == pytest.approx(expected)


def test_the_vote_comes_from_the_nearest_occupied_unit(lattice):
    held_out = Rows.of([[0, 1.6], [0.2, 2.4], [0, 0]], [0, 1, 1], 2)
    result = evaluate(lattice, TRAIN, held_out)
    assert result.held_out_placement.unit.tolist() == [2, 2, 0]
    assert result.held_out_placement.predicted.tolist() == [0, 1, 0]
    assert_allclose(result.held_out_placement.confidence, [1, 1, 2 / 3])
    assert result.held_out["unit_vote_error"] == pytest.approx(1 / 3)
    assert result.train["unit_vote_error"] == pytest.approx(1 / 6)
    assert result.map.unit_classes()[[0, 1, 3, 4, 7]].tolist() == [0, 0, 1, 1, 1]


def test_chance_worked_by_hand():
    training = Rows.of([[0, 0], [0, 0], [0, 0], [1, 0]], [1, 1, 1, 0], 2)
    held_out = Rows.of([[0.25, 1], [0.25, 0], [0.25, 0]], [0, 0, 1], 2)
    assert chance(training, held_out) == pytest.approx(
        {"csi": (1 + 1 + 3) / 12, "reconstruction_error": 1 / 6, "classification_error": 2 / 3}
    )
    assert chance(training, NO_ROWS)["classification_error"] == 1 / 4


def test_an_untrained_network_scores_chance(iris):
    training, held_out = iris.take(slice(20, 140)), iris.take(slice(0, 150, 7))
    found = evaluate(start(training, Recipe(0.5, GRID)).network, training, held_out).held_out
    for name in ("reconstruction_error", "classification_error"):
        assert found[name] == pytest.approx(chance(training, held_out)[name], rel=1e-5)


def test_undefined_measures_are_none(iris):
    unlabelled = Rows.of(iris.values)
    result = evaluate(start(unlabelled, Recipe(0, GRID)).network, unlabelled, unlabelled.take([]))
    defined = {name for name, value in result.train.items() if value is not None}
    errors = "reconstruction", "prototype", "quantization", "topographic"
    assert defined == {f"{name}_error" for name in errors}
    assert result.held_out == dict.fromkeys(result.train)
    assert (result.train_placement.predicted == -1).all()
    assert chance(unlabelled, unlabelled)["csi"] is None


def test_balanced_accuracy_matches_scikit_learn(iris):
    rows = iris.take(slice(30, 112))
    result = evaluate(train(rows, Recipe(1, GRID, epochs=10)).network, rows, rows)
    expected = balanced_accuracy_score(rows.labels, result.train_placement.predicted)
    assert result.train["balanced_accuracy"] == pytest.approx(expected)
    assert expected != pytest.approx(1 - result.train["prediction_error"])


def test_u_matrix_and_map_errors_match_minisom(iris):
    grid = Grid(5, 8)
    som = MiniSom(*grid.shape, 4, random_seed=0)
    som.train(iris.values, 300, random_order=True)
    prototypes = som.get_weights().reshape(-1, 4).astype(np.float32)
    network = replace(start(iris, Recipe(0, grid)).network, prototypes=prototypes)

    measures = evaluate(network, iris, iris).train
    heights = u_matrix(prototypes, grid).reshape(grid.shape)

    assert 0 < measures["topographic_error"] < 1
    assert measures["topographic_error"] == pytest.approx(som.topographic_error(iris.values))
    assert measures["quantization_error"] == pytest.approx(som.quantization_error(iris.values))
    assert_allclose(heights / heights.max(), som.distance_map(scaling="mean"), rtol=1e-5)


def test_the_u_matrix_is_in_the_prototypes_units():
    heights = u_matrix(3.0 * GRID.coordinates, GRID)
    assert heights[0] == pytest.approx(3 * (1 + 1 + 2**0.5) / 3)


@pytest.mark.parametrize("seed", range(4))
def test_kmeans_numbers_its_clusters_by_position(seed):
    prototypes = np.array([9, 9.1, 0, 0.1, 5, 9.2, 0.2, 5.1])[:, None]
    assert kmeans_units(prototypes, 3, seed).tolist() == [0, 0, 1, 1, 2, 0, 1, 2]


def test_kmeans_makes_no_more_clusters_than_there_are_distinct_prototypes():
    assert kmeans_units(np.array([[1.0], [1.0], [0.0], [1.0]]), 9).tolist() == [0, 0, 1, 0]
