import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.spatial.distance import cdist

from sta_core import arrays
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import width_at
from sta_core.fitting.training import advance, start, train
from sta_core.measures.quality import evaluate
from sta_core.model.grid import Grid
from sta_core.model.projection import N_COMPONENTS, Projection
from sta_core.model.rows import Rows
from sta_core.model.trained_map import TrainedMap

GRID = Grid(5, 7)


def fitted(rows, kappa, lens=1):
    return TrainedMap.of(train(rows, Recipe(kappa, GRID, epochs=60, lens=lens)).network, rows)


@pytest.fixture
def wide():
    """150 features: a few strong directions, and noise that a projection must lose."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 150))
    return (0.5 + 0.05 * signal + 0.03 * rng.normal(size=(200, 150))).astype(np.float32)


# A lens gives up the directions that the label does not need, and so more of the variance.
@pytest.mark.parametrize(
    ("kappa", "lens", "lost"), [(0, 1, 0.6), (0.5, 0, 0.6), (1, 0, 0.6), (0.5, 1, 0.9), (1, 1, 0.9)]
)
def test_errors_are_in_the_original_features(wide, kappa, lens, lost):
    projection = Projection.fit(wide[:150])
    rows = projection.project(wide, wide[:, 0] > 0.5, 2)
    trained = fitted(rows.take(slice(150)), kappa, lens)

    placement = trained.place(rows)

    assert rows.values.shape == (200, N_COMPONENTS)
    restored = projection.restore(trained.reconstruct(rows))
    assert_allclose(placement.reconstruction_error, ((restored - wide) ** 2).mean(1), rtol=1e-4)
    distances = cdist(wide, projection.restore(trained.prototypes))
    assert_allclose(placement.distance, distances[np.arange(200), placement.unit], rtol=1e-4)
    seen = cdist(*map(trained.network.through_lens, (rows.values, trained.prototypes)))
    assert_array_equal(np.c_[placement.unit, placement.second_unit], seen.argsort()[:, :2])
    assert placement.reconstruction_error.mean() < wide.var(axis=0).mean() * lost


def test_a_projection_is_repeatable_and_leaves_its_input_alone(wide):
    before = wide.copy()
    first = Projection.fit(wide)
    second = Projection.from_arrays(Projection.fit(wide).to_arrays())
    assert_equal(vars(first.project(wide)), vars(second.project(wide)))
    assert_array_equal(wide, before)


def test_fewer_rows_than_components_lose_nothing(wide):
    projection = Projection.fit(wide[:5])
    assert_allclose(projection.restore(projection.project(wide[:5]).values), wide[:5], atol=1e-5)


def test_narrow_data_is_not_projected(iris):
    projection = Projection.fit(iris.values)
    rows = projection.project(iris.values, iris.labels, 3)
    assert_array_equal(rows.values, iris.values)
    assert not rows.residual.any()
    with pytest.raises(ValueError, match="4 features"):
        projection.project(iris.values[:, :3])


def test_at_kappa_zero_the_vote_predicts_and_the_papers_figure_stays(iris):
    measures = evaluate(fitted(iris, 0).network, iris, iris).train
    assert measures["classification_error"] == pytest.approx(2 / 3)
    assert measures["prediction_error"] == measures["unit_vote_error"] < 0.1


def test_at_kappa_one_the_prototype_reconstructs_and_the_papers_figure_stays(iris):
    trained = fitted(iris, 1)
    assert_array_equal(trained.reconstruct(iris), trained.prototypes[trained.place(iris).unit])
    measures = evaluate(trained.network, iris, iris).train
    assert measures["reconstruction_error"] == pytest.approx(iris.values.var(0).mean(), rel=1e-4)


@pytest.mark.parametrize("kappa", [0, 0.5])
def test_probabilities_agree_with_the_placement(iris, kappa):
    trained = fitted(iris.take(slice(0, 150, 5)), kappa)
    probabilities, placement = trained.probabilities(iris), trained.place(iris)
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-6)
    assert_array_equal(probabilities.argmax(axis=1), placement.predicted)
    assert_allclose(probabilities.max(axis=1), placement.confidence)


def test_activation_mid_run_uses_the_current_width(iris):
    recipe = Recipe(0.5, GRID, epochs=20)
    state = advance(start(iris, recipe), iris, recipe, 10)
    trained = TrainedMap.of(state.network, iris)
    width = width_at(10 / recipe.total_steps(len(iris)), recipe)
    distances = (
        cdist(iris.values @ state.network.lens, trained.prototypes @ state.network.lens) ** 2
    )
    on_grid = cdist(GRID.coordinates[distances.argmin(axis=1)], GRID.coordinates, "sqeuclidean")
    expected = np.exp(-on_grid / width - distances / (2 * state.network.sigma**2))
    assert width > recipe.n_inf
    assert_allclose(trained.activation(iris), expected, atol=1e-5)


@pytest.mark.parametrize("kappa", [0, 1])
def test_a_reloaded_map_in_small_chunks_gives_the_same_placement(iris, kappa, monkeypatch):
    trained = fitted(iris, kappa)
    whole = trained.place(iris)
    monkeypatch.setattr(arrays, "CHUNK_CELLS", 1)
    chunked = TrainedMap.from_arrays(trained.to_arrays()).place(iris)
    for name, expected in whole.to_arrays().items():
        assert_allclose(getattr(chunked, name), expected, rtol=1e-5, err_msg=name)


def test_measuring_never_holds_every_row_against_every_unit():
    rng, grid = np.random.default_rng(0), Grid(30, 40)
    rows = Rows.of(rng.random((20_000, 3)), rng.integers(2, size=20_000), 2)
    network = start(rows, Recipe(0, grid)).network
    tracemalloc.start()
    evaluate(network, rows.take(slice(100)), rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(rows) * grid.n_units * 4 / 8
