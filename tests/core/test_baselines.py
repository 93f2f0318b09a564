import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from sta_core.analysis.sampling import MAX_TRAINING_WORK, within_budget
from sta_core.baselines import METHODS, embed, embedding, mlp
from sta_core.baselines.scores import map_score, trustworthiness
from sta_core.fitting.initialisation import initial_network
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.som import train_som
from sta_core.fitting.training import train
from sta_core.model.grid import Grid
from sta_core.model.network import squared_distances
from sta_core.model.readout import read_out
from sta_core.model.rows import Rows

RECIPE = Recipe(0.5, Grid(8, 12), epochs=100)
BUILT_IN = [name for name, method in METHODS.items() if method.extra is None]
needs_umap = pytest.mark.skipif(not METHODS["umap"].available, reason="needs the umap extra")


@pytest.fixture(autouse=True)
def short_mlp(monkeypatch):
    monkeypatch.setattr(mlp, "STEPS", 200)


@pytest.fixture
def split(iris):
    held = np.arange(len(iris)) % 5 == 0
    return iris.take(~held), iris.take(held)


@pytest.mark.parametrize(
    "name", [name if name in BUILT_IN else pytest.param(name, marks=needs_umap) for name in METHODS]
)
def test_each_method_draws_iris_and_uses_labels_only_if_it_says_so(name, split):
    fitted, held = split
    drawn = embed(name, fitted, held, RECIPE)
    assert (drawn.positions.shape, drawn.positions.dtype) == ((150, 2), np.float32)
    assert drawn.trustworthiness > 0.75
    if name == "tsne":
        assert np.isnan(drawn.positions[120:]).all()
        assert drawn.map_score is None
        assert "cannot place new rows" in drawn.note
    else:
        assert drawn.map_score > 0.7
        assert drawn.note == ""

    def unmoved(*rows: Rows) -> bool:
        again = embed(name, *rows, RECIPE).positions
        return np.array_equal(again, drawn.positions, equal_nan=True)

    assert unmoved(fitted, replace(held, labels=np.roll(held.labels, 10)))
    relabelled = replace(fitted, labels=np.roll(fitted.labels, 20))
    assert unmoved(relabelled, held) != METHODS[name].uses_labels


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "tsne"])
def test_awkward_rows_are_drawn_or_the_note_says_why(name, awkward):
    drawn = embed(name, *awkward)
    placed = np.isfinite(drawn.positions)
    assert placed.all() or (not placed.any() and " needs " in drawn.note)


def test_tsne_draws_a_single_feature(iris):
    rows = Rows.of(iris.values[::5, 2:3])
    assert embed("tsne", rows, rows.take(slice(0)), RECIPE).trustworthiness > 0.8


def test_the_sta_is_the_runs_own_map_as_column_and_row(split):
    drawn = embed("sta", *split, RECIPE)
    positions = read_out(train(split[0], RECIPE).network, split[0]).position
    assert drawn.on_grid
    assert np.array_equal(drawn.positions[:120], positions)


def test_a_sampling_method_is_scored_on_the_same_rows_as_the_rest(split, monkeypatch):
    monkeypatch.setattr(embedding, "SCORED_ROWS", 20)
    monkeypatch.setitem(METHODS, "isomap", replace(METHODS["isomap"], most_rows=25))
    scored = []
    monkeypatch.setattr(embedding, "trustworthiness", lambda values, _: scored.append(values))
    drawn, _ = embed("isomap", *split, RECIPE), embed("pca", *split, RECIPE)
    assert np.array_equal(*scored)
    assert np.isfinite(drawn.positions[:, 0]).sum() == 25 + 25
    assert "25 of the 120 training rows and places 25 of the 30 held-out" in drawn.note


def test_ties_do_not_profit_from_the_order_of_the_rows():
    values, one_cell = np.linspace(0, 1, 400)[:, None], np.zeros((400, 2))
    assert trustworthiness(values, one_cell) == pytest.approx(0.5, abs=0.05)
    rows = Rows.of(values, np.repeat([0, 1], 200), 2)
    assert map_score(rows, rows, np.zeros((800, 2))) == pytest.approx(0.5)


def test_the_som_fits_the_rows_and_stays_in_order(iris):
    before = squared_distances(iris.values, initial_network(iris, RECIPE)[0].prototypes)
    after = squared_distances(iris.values, train_som(iris, RECIPE).prototypes)
    assert after.min(axis=1).mean() < 0.7 * before.min(axis=1).mean()
    assert RECIPE.grid.adjacent(*after.argsort(axis=1)[:, :2].T).mean() > 0.9


@pytest.mark.parametrize("kappa", [0, 0.3, 1])
def test_the_mlps_gradient_is_that_of_the_papers_loss(kappa, batch):
    layers = [3 * layer.astype(float) for layer in mlp.random_layers(5, 8, seed=0)]
    one_hot = batch.labels[:, None] == np.arange(3)

    def loss(layers) -> float:
        decoded, classified = np.split(expit(mlp.activations(layers, batch.values)[-1]), [5], 1)
        decoding = ((decoded - batch.values) ** 2).sum() / (2 * 5)
        classifying = ((classified - one_hot)[batch.labelled] ** 2).sum() / (2 * 3)
        return ((1 - kappa) * decoding + kappa * classifying) / len(batch)

    targets = mlp.Targets(np.zeros(5), np.ones(5), np.ones(3), kappa)
    gradients = mlp.layer_gradients(layers, batch.values, *targets.of(batch))
    rng = np.random.default_rng(0)
    for n, gradient in enumerate(gradients):
        nudge = 1e-6 * rng.normal(size=gradient.shape)
        up, down = ([*layers[:n], layers[n] + s * nudge, *layers[n + 1 :]] for s in (1, -1))
        assert np.vdot(gradient, nudge) == pytest.approx((loss(up) - loss(down)) / 2, rel=1e-5)


def test_only_a_run_too_long_to_repeat_is_shortened(iris):
    assert within_budget(RECIPE, iris) == RECIPE
    long = Recipe(1, Grid(60, 64), epochs=10_000)
    seen = within_budget(long, iris).epochs * len(iris)
    assert 0 < seen * long.grid.n_units * iris.n_features < MAX_TRAINING_WORK


def test_listing_the_methods_imports_no_slow_library():
    code = (
        "import sys, sta_core.baselines as m; [x.available for x in m.METHODS.values()];"
        "sys.exit(bool({'umap', 'sklearn', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_missing_method_is_explained(split, monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    with pytest.raises(ValueError, match=r"sta-explorer\[umap\]"):
        embed("umap", *split, RECIPE)
    with pytest.raises(ValueError, match="Choose from sta, som"):
        embed("mds", *split, RECIPE)
