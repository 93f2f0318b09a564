import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from sta_core.fitting.initialisation import MAX_CLASS_WEIGHT, class_weights
from sta_core.fitting.minibatches import batch_index
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import DivergedError, TrainingState, advance, start, train
from sta_core.measures.quality import evaluate
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows

RECIPE = Recipe(0.5, Grid(5, 7), epochs=20)


def through_a_file(state):
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **state.to_arrays())
    file.seek(0)
    return TrainingState.from_arrays(np.load(file))


@pytest.mark.parametrize("kappa", [0, 0.5, 1])
def test_slices_saved_and_reloaded_equal_the_whole_run(iris, kappa):
    recipe = replace(RECIPE, kappa=kappa)
    state = start(iris, recipe)
    for steps in (1, 0, 7, 2, 20, 10_000, 5):
        state = advance(through_a_file(state), iris, recipe, steps)
    assert state.step == recipe.total_steps(len(iris))
    assert state.network.width == recipe.n_inf
    assert_equal(state.to_arrays(), train(iris, recipe).to_arrays())


def test_advance_leaves_its_inputs_alone(iris):
    state = advance(start(iris, RECIPE), iris, RECIPE, 3)
    before, values = through_a_file(state), iris.values.copy()
    advance(state, iris, RECIPE, 5)
    assert_equal(state.to_arrays(), before.to_arrays())
    assert_array_equal(iris.values, values)


def test_numpy_scalars_in_a_recipe_leave_the_weights_float32(iris):
    names = ("kappa", "n_inf", "sigma", "prototype_rate", "output_rate", "anchor")
    network = train(iris, replace(RECIPE, **dict.fromkeys(names, np.float64(0.5)))).network
    assert network.prototypes.dtype == network.decoder.dtype == np.float32
    assert network.classifier.dtype == np.float32


@pytest.mark.parametrize(
    "name", ["kappa", "n0", "n_inf", "sigma", "prototype_rate", "output_rate", "anchor", "seed"]
)
def test_every_setting_changes_the_map(iris, name):
    changed = replace(RECIPE, **{name: 0.9 if name == "kappa" else 3})
    first, second = train(iris, RECIPE).network, train(iris, changed).network
    assert not np.allclose(first.prototypes, second.prototypes, atol=1e-4)


def test_every_kappa_and_seed_starts_from_the_same_map(iris):
    other = replace(RECIPE, kappa=1, seed=9)
    networks = (start(iris, recipe).network for recipe in (RECIPE, other))
    first, second = (replace(network, lens_strength=0, sigma=1) for network in networks)
    assert_equal(first.to_arrays(), second.to_arrays())


@pytest.mark.parametrize(("grid", "long_axis"), [(Grid(9, 3), 0), (Grid(3, 9), 1)])
def test_the_widest_direction_starts_along_the_longer_side(iris, grid, long_axis):
    plane = start(iris, Recipe(0, grid)).network.prototypes.reshape(*grid.shape, -1)
    reach = [np.linalg.norm(plane[-1, 0] - plane[0, 0]), np.linalg.norm(plane[0, -1] - plane[0, 0])]
    assert np.argmax(reach) == long_axis


def test_labels_have_no_effect_at_kappa_zero(iris):
    recipe = replace(RECIPE, kappa=0)
    skewed = np.random.default_rng(0).geometric(0.3, len(iris)).clip(max=9) - 2
    expected = train(Rows.of(iris.values), recipe).network
    for rows in (iris, Rows.of(iris.values, skewed, 8)):
        network = train(rows, recipe).network
        assert_array_equal(network.prototypes, expected.prototypes)
        assert_array_equal(network.decoder, expected.decoder)


@pytest.mark.parametrize(("label", "n_classes"), [(-1, 0), (-1, 3), (1, 3)])
def test_with_no_classes_to_tell_apart_any_kappa_is_zero(iris, label, n_classes):
    rows = Rows.of(iris.values, np.full(len(iris), label), n_classes)
    assert_array_equal(
        train(rows, replace(RECIPE, kappa=1)).network.prototypes,
        train(rows, replace(RECIPE, kappa=0)).network.prototypes,
    )


def test_each_epoch_shows_every_row_once_in_a_new_order():
    seen = np.concatenate([batch_index(10, 4, seed=3, step=step) for step in range(5)])
    assert sorted(seen[:10]) == sorted(seen[10:]) == list(range(10))
    assert seen[:10].tolist() != seen[10:].tolist()


def test_epochs_may_be_fractional():
    assert replace(RECIPE, epochs=0.5).total_steps(1280) * RECIPE.batch_size(1280) == 640
    assert replace(RECIPE, epochs=1e-9).total_steps(1280) == 1


def test_class_weights_favour_rare_classes_up_to_a_cap():
    labels = np.repeat([0, 1, 2, -1], [1000, 250, 1, 50])
    weights = class_weights(Rows.of(np.zeros((len(labels), 1)), labels, 4))
    assert 1 < weights[1] / weights[0] < weights[2] / weights[0]
    assert_allclose(weights[2] / weights[0], MAX_CLASS_WEIGHT, rtol=1e-6)
    assert_allclose(weights[labels[labels >= 0]].mean(), 1, rtol=1e-6)


@pytest.mark.parametrize("grid", [Grid(2, 2), Grid(2, 64), Grid(64, 63)])
@pytest.mark.parametrize(
    "values", [[[0.3, 0.6]], np.ones((6, 3)), np.linspace(0, 1, 6)[:, None]], ids=str
)
def test_degenerate_rows_give_finite_measures(grid, values):
    rows = Rows.of(values, np.arange(len(values)) % 2, 2)
    measures = evaluate(train(rows, Recipe(0.5, grid, epochs=10)).network, rows, rows).train
    assert np.isfinite(list(measures.values())).all()


def test_a_huge_anchor_keeps_the_prototypes_among_the_rows(iris):
    prototypes = train(iris, replace(RECIPE, anchor=1e4)).network.prototypes
    assert np.abs(prototypes - 0.5).max() < 1


@pytest.mark.parametrize(
    "setting",
    [{"prototype_rate": 1e30}, {"output_rate": 1e38}, {"sigma": 1e-30}, {"sigma": 1e-300}],
)
def test_divergence_is_reported(iris, setting):
    with pytest.raises(DivergedError, match="Lower the rates"):
        train(iris, replace(RECIPE, **setting))


@pytest.mark.parametrize(
    "setting",
    [
        {"kappa": 1.1},
        {"kappa": float("nan")},
        {"kappa": "0.5"},
        {"n0": 1},
        {"n_inf": 0},
        {"epochs": 0},
        {"sigma": float("inf")},
        {"anchor": -1},
        {"seed": -1},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        replace(RECIPE, **setting)


def test_bad_rows_are_refused():
    with pytest.raises(ValueError, match="at least one row"):
        start(Rows.of(np.zeros((0, 3))), RECIPE)
    with pytest.raises(ValueError, match="NaN"):
        start(Rows.of([[0, np.nan]]), RECIPE)
    with pytest.raises(ValueError, match="below 2"):
        Rows.of([[0.0]], [2], 2)
    with pytest.raises(ValueError, match="one label"):
        Rows.of([[0.0]], [0, 1], 2)


def test_training_and_measuring_do_not_import_scikit_learn():
    used = "fitting.training", "measures.quality", "surfaces", "model.projection"
    modules = ", ".join(f"sta_core.{name}" for name in used)
    code = f"import sys, {modules}; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
