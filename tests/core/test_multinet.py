from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from sta_core.fitting.initialisation import initial_network
from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import Grid
from sta_core.model.multinet import PRIOR_ROWS, Links, firing, neighbour_weights, precision_at
from sta_core.model.rows import Rows

LINE = np.arange(6, dtype=np.float32)[:, None]


def network_of(prototypes):
    network = initial_network(Rows.of(LINE / 5), Recipe(0, Grid(2, 3)))[0]
    return replace(network, prototypes=prototypes)


def test_a_row_fires_the_units_that_fit_it():
    fired = firing(network_of(LINE), np.array([[4], [1.5], [100]], np.float32))
    assert fired.sum(axis=1) == pytest.approx(1)
    assert fired[0] == pytest.approx([0, 0, 0, 0, 1, 0], abs=1e-6)
    assert fired[1] == pytest.approx([0, 0.5, 0.5, 0, 0, 0], abs=1e-6)
    assert fired[2].argmax() == 5
    assert fired[2].max() < 0.3


def test_units_that_are_all_alike_fire_alike():
    assert firing(network_of(0 * LINE), LINE[:1])[0] == pytest.approx(1 / 6)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_links_count_the_rows_that_fire_both_ends(form):
    source = np.array([[1, 0, 0], [1, 0, 0], [0.5, 0.5, 0]])
    links = Links.learn(source, form(np.array([[1.0, 0], [1, 0], [0, 1]])))
    assert links.weights.tolist() == [[2, 0.5], [0, 0.5], [0, 0]]
    assert links.strengths[0] == pytest.approx(np.array([2, 0.5]) / (2.5 + PRIOR_ROWS))
    assert links.strengths[2].tolist() == [0, 0]


def test_nearer_neighbours_weigh_more():
    nearest, weights = neighbour_weights(np.array([[1.8]], np.float32), LINE[:3])
    assert nearest.tolist() == [[2, 1, 0]]
    assert weights == pytest.approx([6 / 11, 3 / 11, 2 / 11])


def test_precision_counts_the_best_answers():
    scores, relevant = np.array([[3, 2, 1], [1, 2, 3]]), np.array([[1, 0, 1], [0, 1, 1]])
    assert precision_at(2, scores, relevant) == 0.75
