"""The labels choose among a wide table's columns, from training rows alone and never at κ=0."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sta_core import STA
from sta_core.analysis.learners import learn_map
from sta_core.analysis.verdict import score_by_folds
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.relevance import focus_of, focused, relevance
from sta_core.model.grid import Grid
from sta_core.model.projection import N_COMPONENTS, Projection
from sta_core.model.rows import Wide

LABELS = np.arange(200) % 2
TARGETS = 2.0 * LABELS[:, None] - 1


def needles(shift=1.2, seed=0):
    """2,000 columns of noise. The classes differ in the first ten."""
    features = np.random.default_rng(seed).normal(size=(200, 2000))
    features[:, :10] += shift * LABELS[:, None]
    return (0.5 + features / 8).astype(np.float32)


def wide_rows(features, labels=LABELS):
    projection = Projection.fit(features)
    wide = Wide(features, np.arange(len(features)), projection)
    return replace(projection.project(features, labels, 2), wide=wide)


def test_few_true_columns_among_many_are_found_and_place_unseen_rows():
    model = STA(1, (6, 7), epochs=60).fit(needles(), LABELS)
    assert set(np.argsort(-model.feature_importances_)[:10]) == set(range(10))
    assert model.score(needles(seed=1), LABELS) > 0.9


@pytest.mark.parametrize("setting", [{"kappa": 0}, {"lens": 0}], ids=str)
def test_without_a_lens_the_labels_choose_nothing(setting):
    model = STA(grid=(4, 5), epochs=2, **setting).fit(needles(), LABELS)
    assert_array_equal(model.projection_.components, model.fit(needles()).projection_.components)


def test_random_labels_seldom_weigh_any_column():
    assert sum(np.ptp(relevance(needles(0, seed), TARGETS)) > 0 for seed in range(20)) <= 5


def test_sparse_columns_are_weighed_as_dense_ones():
    features = (needles() - 0.5).clip(min=0)
    dense = relevance(features, TARGETS)
    assert dense[:10].min() > 10 * np.median(dense)
    assert_allclose(relevance(sparse.csr_array(features), TARGETS), dense, rtol=1e-2)


def test_added_directions_keep_the_projection_orthogonal():
    features, rows = needles(), wide_rows(needles())
    focus = focused(rows.wide.projection, features, rows)
    width = len(focus.components)
    assert width > N_COMPONENTS
    assert_allclose(focus.components @ focus.components.T, np.eye(width), atol=1e-4)
    again, anew = focus.project_again(features, rows), focus.project(features)
    assert_allclose(again.values, anew.values, atol=1e-4)
    assert_allclose(again.residual, anew.residual, rtol=1e-4)


def test_a_fold_chooses_by_its_own_labels_alone():
    rows = wide_rows(needles())
    train, judged = rows.take(slice(150)), rows.take(slice(150, None))
    seen = focus_of(train)
    assert_array_equal(seen(judged).values, seen(replace(judged, labels=1 - judged.labels)).values)

    def score(features):
        recipe = Recipe(1, Grid(4, 5), epochs=30)
        return score_by_folds(wide_rows(features), lambda fold: learn_map(fold, recipe), seed=0)

    assert score(needles()) > 0.85
    assert score(needles(shift=0)) < 0.6
