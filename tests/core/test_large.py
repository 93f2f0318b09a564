"""Large tables: the strip mathematics against the plain reference."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale

from sta_core import STA
from sta_core.clusterers.maps import shortened
from sta_core.fitting import strip_gradients, training
from sta_core.fitting.anchor import adjusted, blurred_pull, pull
from sta_core.fitting.gradients import gradients
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import rates_at, width_at
from sta_core.fitting.training import DivergedError, TrainingState, advance, start, take_step, train
from sta_core.measures.quality import class_similarity, evaluate
from sta_core.model.grid import NEGLIGIBLE, Grid
from sta_core.model.network import as_shares, head_output, squared_distances
from sta_core.model.rows import Rows
from sta_core.model.strips import strips
from sta_core.model.trained_map import TrainedMap

N_ROWS = 20_000
GRIDS = [Grid(26, 7), Grid(27, 6, hexagonal=True), Grid(2, 9)]
SHORT = Recipe(0.5, Grid(18, 7), epochs=0.15)


@pytest.fixture(scope="module")
def large() -> Rows:
    """Twelve blobs in four classes. A fifth of the rows have no label."""
    features, blobs = make_blobs(N_ROWS, 5, centers=12, random_state=0)
    labels = np.where(np.arange(len(blobs)) % 5, blobs % 4, -1)
    return Rows.of(minmax_scale(features), labels, 4)


@pytest.fixture(params=GRIDS, ids=str)
def midway(request, large) -> tuple[TrainingState, Rows, Recipe]:
    """A state with a narrow neighbourhood and trained heads, and a batch for its next step."""
    recipe = replace(SHORT, grid=request.param)
    return advance(start(large, recipe), large, recipe, 30), large.take(slice(500)), recipe


def assert_close(found, expected, share):
    """Within a share of the largest entry."""
    assert_allclose(found, expected, rtol=0, atol=share * np.abs(expected).max())


@pytest.mark.parametrize("kappa", [0, 0.3, 1])
@pytest.mark.parametrize(("faint", "share"), [(NEGLIGIBLE, 1e-4), (strip_gradients.FAINT, 2e-3)])
def test_strip_gradients_match_the_reference(midway, kappa, faint, share, monkeypatch):
    state, batch, _ = midway
    monkeypatch.setattr(strip_gradients, "FAINT", faint)
    arguments = state.network, batch, kappa, state.class_weights
    found, expected = strip_gradients.strip_gradients(*arguments), gradients(*arguments)

    assert_array_equal(found.winners, expected.neighbourhood.argmax(axis=1))
    for name in ("prototypes", "decoder", "classifier"):
        if getattr(expected, name) is None:
            assert getattr(found, name) is None
        else:
            assert_close(getattr(found, name), getattr(expected, name), share)


def test_a_strip_step_matches_a_reference_step(midway, monkeypatch):
    state, batch, recipe = midway
    state = replace(state, step=31)  # The next step updates the lens and the anchor too.
    found = take_step(state, batch, recipe, 47).network
    monkeypatch.setattr(training, "strip_gradients", gradients)
    expected = take_step(state, batch, recipe, 47).network

    for name in ("prototypes", "decoder", "classifier"):
        before = getattr(state.network, name)
        assert getattr(found, name).dtype == np.float32
        assert_close(getattr(found, name) - before, getattr(expected, name) - before, 0.01)


@pytest.mark.parametrize("grid", GRIDS, ids=str)
@pytest.mark.parametrize("strength", [0.05, 100])
def test_the_blurred_pull_matches_the_reference(grid, strength):
    rng = np.random.default_rng(0)
    prototypes, values = rng.random((grid.n_units, 3)), rng.random((300, 3))
    winners = rng.integers(grid.n_units, size=300)
    expected = pull(prototypes, values, grid.neighbourhood(winners, 3), strength)
    assert_close(blurred_pull(prototypes, values, winners, grid, 3, strength), expected, 1e-5)


def test_strips_hold_every_row_once_and_skip_distant_units(large):
    network = train(large, replace(SHORT, grid=Grid(40, 5))).network
    distances = squared_distances(large.values[:2000], network.prototypes)
    layer = list(strips(network, distances, distances.argmin(axis=1)))
    assert sorted(np.concatenate([strip.rows for strip in layer])) == list(range(2000))
    assert sum(strip.hidden.size for strip in layer) < distances.size / 2


def test_a_map_read_in_strips_matches_the_dense_network(midway):
    state, batch, _ = midway
    network, trained = state.network, TrainedMap.of(state.network, batch)
    hidden = network.activation(batch.values)
    assert_allclose(trained.activation(batch), hidden, atol=1e-5)
    shares = as_shares(head_output(network.classifier, hidden))
    assert_allclose(trained.probabilities(batch), shares, atol=1e-5)
    decoded = network.as_values(head_output(network.decoder, hidden))
    assert_allclose(trained.reconstruct(batch), decoded, atol=1e-5)


def test_class_similarity_is_the_same_for_many_rows_as_for_few(large):
    trained = TrainedMap.of(train(large, SHORT).network, large.take(slice(200)))
    rows = large.take(large.labelled)
    units = trained.place(rows).unit
    few = class_similarity(trained, units[:300], rows.labels[:300])
    assert_array_equal(class_similarity(trained, units, rows.labels)[:300], few)


@pytest.mark.parametrize("kappa", [0, 0.5, 1])
def test_slices_equal_the_whole_run(large, kappa, monkeypatch):
    monkeypatch.setattr(training, "LEAST_STRIP_BATCH", 0)
    recipe = replace(SHORT, kappa=kappa)
    state = start(large, recipe)
    for steps in (1, 7, 20, 10_000):
        copies = {name: array.copy() for name, array in state.to_arrays().items()}
        advanced = advance(TrainingState.from_arrays(copies), large, recipe, steps)
        assert_equal(copies, state.to_arrays())
        state = advanced
    assert_equal(state.to_arrays(), train(large, recipe).to_arrays())


def test_labels_have_no_effect_at_kappa_zero(large):
    recipe = replace(SHORT, kappa=0)
    unlabelled = train(Rows.of(large.values), recipe).network
    assert_array_equal(train(large, recipe).network.prototypes, unlabelled.prototypes)


def test_a_default_run_is_ordered_and_accurate(large):
    recipe = Recipe(1, Grid(14, 11))
    before = evaluate(start(large, recipe).network, large, large.take([])).train
    after = evaluate(train(large, recipe).network, large, large.take([])).train
    assert after["classification_error"] < 0.01 < before["unit_vote_error"]
    assert after["topographic_error"] <= 0.25


def test_the_anchor_tightens_on_a_tangled_map_unless_it_is_off(network):
    assert 0 < adjusted(0.02, disorder=0) < 0.02 < adjusted(0.02, disorder=0.5)
    assert adjusted(0.02, disorder=0.2, must_fold=True) < 0.02 < adjusted(0.02, disorder=0.2)
    assert rates_at(0.5, SHORT, 1, network, 512, least_anchor=0.02).anchor == 0.02
    assert rates_at(0.5, replace(SHORT, anchor=0), 1, network, 512, least_anchor=0.02).anchor == 0


@pytest.mark.parametrize(
    ("epochs", "size", "steps"), [(None, 512, 1000), (1, 64, 781), (5, 250, 1000), (20, 512, 1953)]
)
def test_a_short_run_shrinks_its_batches_first(epochs, size, steps):
    recipe = replace(SHORT, epochs=epochs)
    assert (recipe.batch_size(50_000), recipe.total_steps(50_000)) == (size, steps)


def test_nothing_jumps_as_a_table_grows(network):
    def figures(n_rows):
        size = SHORT.batch_size(n_rows)
        rates = rates_at(0.2, SHORT, 1, network, size, least_anchor=0.01)
        return size, width_at(0.2, SHORT, size), *astuple(rates)

    grown = np.log([figures(round(n_rows)) for n_rows in np.geomspace(1e4, 1e7, 700)])
    assert np.abs(np.diff(grown, axis=0)).max() < 0.06
    assert np.ptp(grown[:, 0]) > 2


def test_a_run_shortened_by_its_batches_alone_stays_shortened(large):
    recipe = Recipe(0.5, Grid(30, 30))
    shorter, remark = shortened(recipe, large)
    assert shorter.total_steps(len(large)) == recipe.total_steps(len(large))
    assert shorter.rows_seen(len(large)) < recipe.rows_seen(len(large))
    assert remark.endswith(f"with {shorter.batch_size(len(large))} of 500 rows in each")


@pytest.mark.parametrize("setting", [{"prototype_rate": 1e30}, {"sigma": 1e-300}], ids=str)
def test_divergence_is_reported(large, setting):
    with pytest.raises(DivergedError):
        train(large, replace(SHORT, **setting))


def test_identical_rows_train():
    rows = Rows.of(np.ones((N_ROWS, 2)), np.arange(N_ROWS) % 2, 2)
    assert_allclose(train(rows, SHORT).network.prototypes, 1, atol=1e-3)


def test_bytes_give_the_same_map_as_floats(digits):
    pixels, model = (digits.values * 240 + 10).astype(np.uint8), STA(epochs=1)
    expected = model.fit(pixels.astype(float), digits.labels).prototypes_
    assert_array_equal(model.fit(pixels, digits.labels).prototypes_, expected)
