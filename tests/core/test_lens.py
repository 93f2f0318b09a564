from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import expit

from sta_core.fitting.discriminant import discriminant
from sta_core.fitting.gradients import gradients
from sta_core.fitting.propagation import propagate_labels
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.strip_gradients import strip_gradients
from sta_core.fitting.training import TrainingState, advance, start, train
from sta_core.measures.quality import evaluate
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows
from sta_core.model.trained_map import TrainedMap
from sta_core.surfaces import u_matrix

WEIGHTS = np.array([0.5, 1.0, 2.0])
RECIPE = Recipe(1, Grid(6, 9), epochs=40)


def classifier_term(network, lens, batch, winners):
    distances = cdist(batch.values @ lens, network.prototypes @ lens, "sqeuclidean")
    hidden = network.grid.neighbourhood(winners, network.width) * np.exp(
        -distances / 2 / network.sigma**2
    )
    outputs = expit(hidden @ network.classifier[:-1] - network.classifier[-1])
    if batch.numbers is None:
        targets = np.eye(3)[batch.labels]
    else:
        targets = np.column_stack([0.9 - 0.08 * batch.numbers, 0.1 + 0.08 * batch.numbers])
    errors = WEIGHTS[batch.labels] * ((outputs - targets) ** 2).mean(axis=1) / 2
    return errors[batch.labelled].sum() / len(batch)


@pytest.mark.parametrize("step", [gradients, strip_gradients])
@pytest.mark.parametrize("is_numeric", [False, True])
def test_the_gradient_matches_finite_differences(network, batch, step, is_numeric):
    lens = np.eye(5) + np.random.default_rng(0).normal(scale=0.3, size=(5, 5))
    network = replace(network, lens=lens)
    if is_numeric:
        batch = replace(batch, numbers=np.array([1, 9, np.nan, 4, 5, np.nan, 8]))
        network = replace(
            network, classifier=network.classifier[:, :2], number_range=np.array([0, 10.0])
        )
    winners = network.distances(batch.values).argmin(axis=1)
    nudges = 1e-6 * np.eye(25).reshape(25, 5, 5)
    ahead, behind = (
        np.array([classifier_term(network, lens + sign * n, batch, winners) for n in nudges])
        for sign in (1, -1)
    )
    found = step(network, batch, 0.4, WEIGHTS, with_lens=True).lens
    assert_allclose(found.ravel(), (ahead - behind) / 2e-6, rtol=1e-4, atol=1e-9)


def test_at_kappa_zero_it_changes_nothing(iris):
    with_lens, without = (train(iris, replace(RECIPE, kappa=0, lens=n)).network for n in (1, 0))
    assert with_lens.lens is None
    assert_array_equal(with_lens.prototypes, without.prototypes)


def test_a_run_with_guessed_labels_goes_on_from_its_arrays_to_the_same_bits(iris):
    rows = replace(iris, labels=np.where(np.arange(150) % 10, -1, iris.labels))
    state = advance(start(rows, RECIPE), rows, RECIPE, 21)
    assert (state.labels >= 0).sum() > 60
    resumed = advance(TrainingState.from_arrays(state.to_arrays()), rows, RECIPE, 10_000)
    for name, array in train(rows, RECIPE).to_arrays().items():
        assert_array_equal(resumed.to_arrays()[name], array, name)


def test_a_stored_map_measures_through_its_lens(iris):
    result = evaluate(train(iris, RECIPE).network, iris, iris)
    trained = TrainedMap.from_arrays(result.map.to_arrays())
    lens, placement = trained.network.lens, trained.place(iris)
    distances = cdist(iris.values @ lens, trained.prototypes @ lens)
    nearest = distances.argsort(axis=1)
    assert_array_equal(placement.unit, nearest[:, 0])
    assert (placement.unit != cdist(iris.values, trained.prototypes).argmin(axis=1)).mean() > 0.2
    assert_allclose(placement.lens_distance, distances.min(axis=1), atol=1e-5)
    assert_allclose(trained.u_matrix(), u_matrix(trained.prototypes @ lens, trained.grid))
    apart = ~trained.grid.adjacent(nearest[:, 0], nearest[:, 1])
    assert result.train["topographic_error"] == pytest.approx(apart.mean())
    assert np.var(iris.values @ lens, axis=0).sum() == pytest.approx(
        np.var(iris.values, axis=0).sum(), rel=1e-3
    )


@pytest.mark.parametrize(
    ("kappa", "n_classes", "merged"), [(1, 3, True), (0, 3, False), (1, 4, False)]
)
def test_distant_blobs_form_one_region_only_under_one_label(kappa, n_classes, merged):
    blob = np.repeat(np.arange(4), 100)
    centres = np.array([(0, 0, 0), (1.5, 1, 0), (6, 0, 4), (0, 7, 5)])
    points = centres[blob] + np.random.default_rng(0).normal(scale=0.7, size=(400, 3))
    rows = Rows.of((points + 3) / 13, np.minimum(blob, n_classes - 1), n_classes)
    grid = Grid(9, 11)
    units = evaluate(train(rows, Recipe(kappa, grid)).network, rows, rows).train_placement.unit
    first, second = units[blob == 2, None], units[blob == 3]
    touching = (grid.adjacent(first, second) | (first == second)).any(axis=1).mean()
    assert touching > 0.7 if merged else touching < 0.2
    assert len(np.unique(units[blob >= 2])) > 20


def test_the_discriminant_trusts_neither_noise_nor_copies_of_it():
    random = np.random.default_rng(0)
    values, labels = random.random((60, 30)), np.arange(60) % 2
    copied = np.repeat(np.arange(60), 5)
    targets = 2.0 * labels[:, None] - 1
    assert discriminant(values[copied], targets[copied], groups=copied)[1] < 0.1
    values[:, 3] += labels
    directions, fit = discriminant(values, targets, groups=np.arange(60))
    assert fit > 0.3
    assert np.abs(directions).argmax() == 3


def test_unlabelled_rows_help_with_three_labels_a_class(digits):
    chosen = np.concatenate([np.flatnonzero(digits.labels == c)[::60][:3] for c in range(10)])
    few = replace(digits, labels=np.where(np.isin(np.arange(1797), chosen), digits.labels, -1))
    recipe = Recipe(0.5, Grid(14, 17))
    helped, alone = (
        evaluate(train(rows, recipe).network, rows, digits).held_out["balanced_accuracy"]
        for rows in (few, few.take(chosen))
    )
    assert helped > max(alone + 0.05, 0.85)


def test_labels_that_crowd_a_border_still_put_it_in_its_place():
    """Such are the rows that are offered for labelling. Among noise, neighbours say little."""
    values = np.random.default_rng(0).uniform(size=(1500, 12))
    margins = values[:, :4].sum(axis=1) - 2
    truth, near = (margins > 0).astype(int), np.flatnonzero(abs(margins) < 0.4)[:150]
    labels = np.where(np.isin(np.arange(1500), near), truth, -1)
    assert (propagate_labels(Rows.of(values, labels, 2)) == truth).mean() > 0.9


def test_guesses_fade_out_as_labels_grow(iris):
    def guesses(n_labels):
        labels = np.where(np.arange(150) * 7 % 150 < n_labels, iris.labels, -1)
        found = propagate_labels(replace(iris, labels=labels))
        return 0 if found is None else np.count_nonzero(found != labels)

    counts = [guesses(n_labels) for n_labels in range(72, 104, 2)]
    assert (counts[0], counts[-1]) == (78, 0)
    assert np.abs(np.diff(counts)).max() <= 8


def test_a_class_without_a_label_is_never_guessed(iris):
    labels = np.where((np.arange(150) % 10 == 0) & (iris.labels != 1), iris.labels, -1)
    assert set(propagate_labels(replace(iris, labels=labels))) == {0, 2}


def test_rows_do_not_pile_up_on_the_border():
    rows = Rows.of(np.random.default_rng(0).normal(0.5, 0.12, size=(3000, 2)))
    result = evaluate(train(rows, Recipe(0, Grid(9, 12))).network, rows, rows)
    for along, side in zip(result.train_placement.position.T, (12, 9), strict=True):
        assert -0.5 < along.min() < along.max() < side - 0.5
        counts = np.histogram(along, bins=3 * side, range=(-0.5, side - 0.5))[0]
        assert counts.max() < 2 * counts.mean()
