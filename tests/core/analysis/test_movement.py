from dataclasses import replace

import numpy as np
import pytest

from sta_core.analysis import movement
from sta_core.analysis.movement import neighbourhood_change, who_moved
from sta_core.grid import Grid
from sta_core.recipe import Recipe
from sta_core.rows import Rows

GRID = Grid(10, 12)
PLANTED = np.arange(600) >= 575


def sheet(planted_class: int) -> tuple[Rows, Rows]:
    """A sheet with a class on each half, and a small knot of rows just above class 0's half."""
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.random((600, 2)), rng.normal(0.2, 0.03, 600)])
    values[PLANTED] = rng.normal((0.3, 0.5, 0.4), 0.04, (25, 3))
    rows = Rows.of(values, np.where(PLANTED, planted_class, values[:, 0] > 0.5), 2)
    return rows.take(slice(595)), rows.take(slice(595, None))


def test_rows_whose_label_contradicts_their_place_are_found():
    moved = who_moved(*sheet(planted_class=1), Recipe(0, GRID, lens=0), (0, 1))
    listed = moved.excess > 0
    assert listed[PLANTED].mean() >= 0.6
    assert listed[~PLANTED].mean() < 0.15
    assert (moved.change[listed] > moved.expected[listed]).all()


def test_few_rows_are_listed_where_the_labels_follow_the_features():
    moved = who_moved(*sheet(planted_class=0), Recipe(0, GRID, lens=0), (0, 1))
    assert moved.change.mean() > 0.05
    assert (moved.excess > 0).mean() < 0.02


def test_nothing_moves_without_labels(iris):
    rows = Rows.of(iris.values)
    moved = who_moved(rows, rows.take(slice(0)), Recipe(0, GRID, epochs=20), (0, 1))
    assert not moved.change.any()
    assert not moved.excess.any()


def test_a_mirrored_map_has_the_same_neighbourhoods():
    units = np.random.default_rng(0).integers(GRID.n_units, size=2000)
    mirror = np.arange(GRID.n_units).reshape(GRID.shape)[::-1].ravel()
    assert neighbourhood_change(GRID, units, mirror[units]).max() < 1e-4


def test_a_row_that_joins_another_crowd_changes_all_its_neighbours():
    before = np.repeat([0, GRID.n_units - 1], 30)
    after = np.concatenate([before[-1:], before[1:]])
    change = neighbourhood_change(GRID, before, after)
    assert change[0] == 1
    assert change[1:].max() < 0.05


def test_rows_outside_the_sample_are_marked(iris, monkeypatch):
    monkeypatch.setattr(movement, "MAX_PLACING_WORK", 100 * GRID.n_units)
    moved = who_moved(iris, iris.take(slice(0)), Recipe(0, GRID, epochs=10), (0, 1))
    assert moved.examined.sum() == 100
    assert ((moved.expected > 0) == moved.examined).all()


def test_awkward_rows_give_shares(awkward):
    train, held_out, recipe = awkward
    moved = who_moved(train, held_out, replace(recipe, anchor=0), (0.2, 0.9))
    for shares in (moved.change, moved.expected, moved.excess):
        assert shares == pytest.approx(np.full(len(train) + len(held_out), 0.5), abs=0.5)
