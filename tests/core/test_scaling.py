import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from sta_core import STA
from sta_core.model.array_scaling import ArrayScaling
from sta_explorer.api import load_map, train


def scaled(features, transform="auto"):
    return ArrayScaling.fit(features, transform).apply(features)


def counts(random, rows=80, width=120):
    depth, usual = random.lognormal(0, 1, (rows, 1)), random.lognormal(3, 1.5, width)
    return random.poisson(depth * usual * random.lognormal(0, 1, (rows, width))).astype(
        float
    ), depth


def test_only_a_long_tail_is_evened_out():
    random = np.random.default_rng(0)
    mostly_blank_pixel = (random.random(500) < 0.1) * (255 - random.integers(0, 200, 500))
    columns = [random.lognormal(0, 2, 500), random.normal(size=500), mostly_blank_pixel]
    features = np.column_stack(columns)
    scaling = ArrayScaling.fit(features, "auto")
    assert (scaling.scale.knee > 0).tolist() == [True, False, False]
    assert abs(stats.skew(scaling.apply(features)[:, 0])) < 0.6
    assert_allclose(scaling.restore(scaling.apply(features)), features, rtol=1e-4, atol=1e-4)


def test_a_small_count_and_a_distant_cluster_are_no_tails():
    random = np.random.default_rng(0)
    calls, cluster = random.geometric(0.45, 500) - 1, 7 * (np.arange(500) < 90)
    features = np.column_stack([calls, random.normal(size=500) + cluster])
    assert stats.skew(features).min() > 1
    assert not ArrayScaling.fit(features, "auto").scale.knee.any()


def test_a_logarithm_worked_by_hand():
    assert_allclose(scaled(np.array([[1.0], [10], [1000]]), "log").ravel(), [0, 1 / 3, 1], 1e-6)
    with_zero = scaled(np.array([[0.0], [2], [8]]), "log").ravel()  # log(x + 1), from 0 to log 9
    assert_allclose(with_zero, [0, 0.5, 1], 1e-6)
    with pytest.raises(ValueError, match="arcsinh"):
        scaled(np.array([[-1.0], [2]]), "log")


def test_noise_about_zero_stays_narrow_beside_a_bright_population():
    random = np.random.default_rng(0)
    dim, bright = random.normal(0, 50, 800), random.lognormal(9, 0.6, 200)
    values = scaled(np.concatenate([dim, bright])[:, None]).ravel()
    assert values[800:].min() - values[:800].max() > np.ptp(values[:800]) / 2


def test_a_table_of_counts_loses_its_depths():
    features, depth = counts(np.random.default_rng(0))
    spread = {name: scaled(features, name).mean(axis=1).std() for name in ("auto", "log")}
    assert spread["auto"] < spread["log"] / 4
    assert np.corrcoef(scaled(features, "log").mean(axis=1), np.log(depth).ravel())[0, 1] > 0.9


@pytest.mark.parametrize("transform", ["auto", "none", "log", "arcsinh", "clr"])
def test_a_sparse_matrix_is_scaled_as_its_dense_form(transform):
    features = counts(np.random.default_rng(1))[0] // 20
    scaling = ArrayScaling.fit(features, transform)
    found = scaling.apply(sparse.csr_array(features)).toarray() + scaling.zeros
    assert_allclose(found, scaled(features, transform), atol=1e-6)


@pytest.mark.parametrize("is_counts", [False, True])
def test_the_estimator_and_the_service_scale_alike(is_counts, tmp_path):
    random = np.random.default_rng(2)
    wild = np.append(random.normal(size=79), 1e9)
    mixed = np.column_stack([wild, random.lognormal(0, 2, 80), random.random(80) < 0.5])
    features = counts(random, width=60)[0] if is_counts else mixed
    table = pd.DataFrame(features).add_prefix("x")
    result = train(table, held_out=0, epochs=2)
    expected = STA(epochs=2).fit(features).to_rows(features).values
    assert_allclose(result.space().values, expected, atol=1e-5)
    assert (result.prototypes.min() >= table.min() * is_counts - 5).all()
    assert "evened out" in " ".join(result.pipeline.preprocessor.remarks(table))

    result.save(tmp_path / "map.sta")
    placed = load_map(tmp_path / "map.sta").apply(table[:5])
    assert_allclose(placed["map_x"], result.rows()["map_x"][:5], atol=1e-4)
