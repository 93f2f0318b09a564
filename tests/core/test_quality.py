"""Quick checks that the default recipe makes good maps. The benchmark has the full targets."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs, make_classification
from sklearn.manifold import trustworthiness
from sklearn.preprocessing import minmax_scale

from sta_core.fitting import initialisation
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import start, train
from sta_core.measures.quality import evaluate
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows


def split(features, labels):
    rows = Rows.of(minmax_scale(features), labels, labels.max() + 1)
    held_out = np.random.default_rng(0).random(len(rows)) < 0.25
    return rows.take(~held_out), rows.take(held_out)


def measured(training, held_out, recipe):
    return evaluate(train(training, recipe).network, training, held_out)


def test_the_unsupervised_map_is_ordered_and_better_than_its_start():
    training, held_out = split(*load_digits(return_X_y=True))
    recipe = Recipe(0, Grid(12, 16))
    before = evaluate(start(training, recipe).network, training, held_out)
    after = measured(training, held_out, recipe)

    def trust(result):
        cells = recipe.grid.coordinates[result.train_placement.unit]
        return trustworthiness(training.values, cells, n_neighbors=10)

    assert trust(before) < 0.92 < trust(after)
    assert after.train["topographic_error"] < 0.15
    assert after.held_out["reconstruction_error"] < before.held_out["reconstruction_error"] / 2


def test_csi_rises_gradually_with_kappa_and_the_map_stays_ordered():
    training, held_out = split(*load_digits(return_X_y=True))

    def over_three_seeds(kappa):
        recipes = [Recipe(kappa, Grid(14, 16), seed=seed) for seed in range(3)]
        results = [measured(training, held_out, recipe) for recipe in recipes]
        figures = [
            (r.train["csi"], r.train["topographic_error"], r.held_out["prediction_error"])
            for r in results
        ]
        return np.mean(figures, axis=0)

    (low, middle, high), disorder, error = np.transpose([over_three_seeds(k) for k in (0, 0.5, 1)])
    assert low + 0.015 < middle < high - 0.015
    assert high - low > 0.06
    assert disorder.max() < 0.25
    assert error[-1] < 0.05


def test_the_labels_and_not_the_fading_anchor_raise_held_out_csi():
    features, labels = make_classification(800, 12, n_informative=4, random_state=0)
    training, held_out = split(features, labels)
    shuffled, _ = split(features, np.random.default_rng(0).permutation(labels))
    recipe = Recipe(1, Grid(10, 13))
    honest = measured(training, held_out, recipe)
    misled = evaluate(train(shuffled, recipe).network, training, held_out)
    assert honest.held_out["csi"] > misled.held_out["csi"] + 0.1


def test_the_anchor_keeps_the_map_ordered(iris):
    anchored, free = (
        measured(iris, iris, Recipe(0, Grid(10, 12), anchor=anchor)).train for anchor in (1, 0)
    )
    assert anchored["topographic_error"] < 0.15 < free["topographic_error"]


def test_a_tenth_of_the_labels_is_enough():
    features, labels = load_breast_cancer(return_X_y=True)
    training, held_out = split(features, labels)
    few = np.where(np.arange(len(training)) % 10 == 0, training.labels, -1)
    result = measured(Rows.of(training.values, few, 2), held_out, Recipe(0.8, Grid(9, 12)))
    assert result.held_out["balanced_accuracy"] > 0.85


def test_class_weights_help_a_rare_class(monkeypatch):
    data = make_classification(3000, 6, n_informative=3, weights=[0.95], flip_y=0, random_state=1)
    training, held_out = split(*data)
    weighted = measured(training, held_out, Recipe(0.5, Grid(9, 12))).held_out
    monkeypatch.setattr(initialisation, "MAX_CLASS_WEIGHT", 1.0)
    plain = measured(training, held_out, Recipe(0.5, Grid(9, 12))).held_out
    assert weighted["balanced_accuracy"] > plain["balanced_accuracy"] + 0.03


@pytest.mark.parametrize("kappa", [0.05, 1])
def test_many_classes_are_learned(kappa):
    training, held_out = split(*make_blobs(1200, 10, centers=60, random_state=0))
    result = measured(training, held_out, Recipe(kappa, Grid(20, 24)))
    assert result.held_out["classification_error"] < 0.05
