import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_wine, make_friedman1
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from sta_core import STA, STARegressor

X, Y = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"])


def quick(**settings):
    return STA(**{"grid": (5, 7), "epochs": 30} | settings)


AT_RANDOM = "Rows are drawn at random by weight, which matches repeating them only on average."


@parametrize_with_checks(
    [quick(), quick(kappa=0, epochs=10), STARegressor(grid=(5, 7), epochs=60)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": AT_RANDOM for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_equal_weights_change_nothing_and_a_weight_of_zero_leaves_the_row_out():
    kept = np.arange(150) % 3 > 0
    weighted = quick().fit(np.where(kept[:, None], X, 1e4), Y, sample_weight=2.5 * kept)
    assert_array_equal(weighted.prototypes_, quick().fit(X[kept], Y[kept]).prototypes_)


@pytest.mark.parametrize("kappa", [0, 0.5, 1])
def test_of_two_labels_for_one_row_the_heavier_is_learnt(kappa):
    twice, labels = np.vstack([X, X]), np.r_[Y, (Y + 1) % 3]
    for weights, wanted in (((5, 1), Y), ((0.01, 0.05), (Y + 1) % 3)):
        weights = np.repeat(weights, 150)
        assert quick(kappa=kappa).fit(twice, labels, weights).score(X, wanted) > 0.85
    numbers = np.repeat([0.0, 10.0], 150)
    regressor = STARegressor(kappa, (5, 7), epochs=60).fit(twice, numbers, weights)
    assert regressor.predict(X).mean() == pytest.approx(50 / 6, abs=0.7)


def test_wide_sparse_rows_stay_sparse_and_are_placed_as_dense_ones_are(monkeypatch):
    random = np.random.default_rng(0)
    rates = 0.02 + 0.5 * (np.arange(600) // 30 == Y[:, None])
    dense = random.poisson(rates) - 3.0 * (np.arange(600) == 599) * (Y + 1)[:, None]
    matrix, toarray = sparse.csr_array(dense), sparse.csr_array.toarray
    monkeypatch.setattr(
        sparse.csr_array,
        "toarray",
        lambda m: toarray(m) if m.shape[0] == 1 else pytest.fail("dense"),
    )
    for given in (matrix, dense):
        model = quick().fit(given[::2], Y[::2])
        assert model.score(matrix[1::2], Y[1::2]) > 0.9
        ours, theirs = model.to_rows(matrix), model.to_rows(dense)
        assert_allclose(ours.values, theirs.values, atol=1e-4)
        assert_allclose(ours.residual, theirs.residual, atol=1e-3)
        assert_allclose(model.reconstruct(matrix).mean(axis=0), dense.mean(axis=0), atol=0.5)


def test_prototypes_are_in_the_units_of_x_and_transform_points_at_them():
    model = quick(lens=0).fit(X * [1, 100, 1, 0.01] + 50, Y)
    assert model.prototypes_.shape == (5, 7, 4)
    prototypes = ((model.prototypes_ - 50) / [1, 100, 1, 0.01]).reshape(-1, 4)
    winners = cdist(X / np.ptp(X, axis=0), prototypes / np.ptp(X, axis=0)).argmin(axis=1)
    cells = model.transform(X * [1, 100, 1, 0.01] + 50)
    assert_array_equal(cells, np.column_stack(np.divmod(winners, 7)))


@pytest.mark.parametrize("kappa", [0, 0.5, 1])
@pytest.mark.parametrize("copies", [1, 30])
def test_predictions_and_reconstructions_are_useful_at_every_kappa(kappa, copies):
    features = np.tile(X, copies) * 10 + 1000
    model = quick(kappa=kappa, epochs=100).fit(features, NAMES[Y])
    assert model.score(features, NAMES[Y]) > 0.9
    assert np.mean((model.reconstruct(features) - features) ** 2) < 0.15 * features.var(0).mean()
    assert model.prototypes_.shape == (5, 7, 4 * copies)


@pytest.mark.parametrize(
    "spell",
    [
        lambda labels: labels,
        lambda labels: np.array(labels, dtype=float),
        lambda labels: pd.Series(labels, dtype="Int64"),
        lambda labels: [None if label is None else label - 1 for label in labels],
        lambda labels: [np.nan if label is None else NAMES[label] for label in labels],
        lambda labels: pd.Series(labels).map(dict(enumerate(NAMES))).astype("string"),
        lambda labels: pd.Series(labels).map(dict(enumerate(NAMES))).astype("category"),
    ],
    ids=["none", "nan", "nullable", "minus-one", "strings", "pandas-na", "categorical"],
)
def test_every_spelling_of_partial_labels_gives_the_same_map(spell):
    labels = [label if row % 3 else None for row, label in enumerate(Y.tolist())]
    model, expected = quick().fit(X, spell(labels)), quick().fit(X, labels)
    assert len(model.classes_) == 3
    assert model.map_.class_counts.sum() == 100
    assert_array_equal(model.prototypes_, expected.prototypes_)
    assert model.score(X, spell(labels)) == expected.score(X, labels) > 0.8


def test_at_kappa_zero_labels_do_not_even_choose_the_grid():
    many = np.arange(len(X)) % 20
    expected = STA(kappa=0, epochs=5).fit(X).prototypes_
    assert_array_equal(STA(kappa=0, epochs=5).fit(X, many).prototypes_, expected)
    assert STA(kappa=0.1, epochs=5).fit(X, many).prototypes_.size > expected.size


def test_without_labels_it_maps_but_does_not_predict():
    model = quick().fit(X)
    assert model.transform(X).shape == (150, 2)
    with pytest.raises(ValueError, match="without labels"):
        model.predict(X)


def test_data_frames_keep_their_names():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = quick().set_output(transform="pandas").fit(frame, pd.Series(NAMES[Y]))
    assert list(model.transform(frame).columns) == ["map_row", "map_column"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[list("dcba")])


def test_scaling_can_be_left_to_the_caller():
    halved = (X - X.min(axis=0)) / np.ptp(X, axis=0) * [1, 0.5, 1, 0.5]
    assert_allclose(quick(scale=False).fit(halved).to_rows(halved).values, halved, rtol=1e-6)
    assert_allclose(quick().fit(halved).to_rows(halved).values.max(axis=0), 1)


def test_a_wild_new_row_gets_finite_answers():
    model, wild = quick().fit(X, Y), [[1e300, 0, -1e300, 0]]
    assert np.isfinite(model.predict_proba(wild)).all()
    assert np.isfinite(model.reconstruct(wild)).all()


@pytest.mark.parametrize("grid", [10, (3, 4, 5), "10x10", (1, 9)])
def test_a_bad_grid_is_named(grid):
    with pytest.raises(ValueError, match="grid"):
        STA(grid=grid).fit(X, Y)


@pytest.mark.parametrize("hexagonal", [False, True])
def test_positions_lie_by_their_units_in_the_same_order(hexagonal):
    model = quick(grid=(5, 14), hexagonal=hexagonal).fit(X, Y)
    positions = model.embed(X)
    assert np.abs(positions - model.transform(X)).mean(axis=0).max() < 0.8
    assert len(np.unique(positions, axis=0)) == len(np.unique(X, axis=0))
    assert_allclose(model.embed(X[7:8]), positions[7:8], atol=1e-2)


@pytest.mark.parametrize("noise_columns", [50, 150])
def test_the_important_columns_are_real_ones_also_through_a_projection(noise_columns):
    wine, cultivar = load_wine(return_X_y=True)
    noise = np.random.default_rng(0).random((len(wine), noise_columns))
    shares = STA(kappa=1, epochs=100).fit(np.hstack([noise, wine]), cultivar).feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert np.argsort(-shares)[:5].min() >= noise_columns


def test_a_number_is_predicted_in_its_own_units_and_kappa_helps():
    features, numbers = make_friedman1(900, noise=1, random_state=0)
    numbers = 1e6 + 100 * numbers
    known = np.where(np.arange(600) % 10, numbers[:600], np.nan)
    plain, taught = (
        STARegressor(kappa, grid=(10, 13)).fit(features[:600], known) for kappa in (0, 1)
    )
    scores = [model.score(features[600:], numbers[600:]) for model in (plain, taught)]
    assert 0 < scores[0] < 0.6 < 0.75 < scores[1]
    assert set(np.argsort(-taught.feature_importances_)[:4]) < {0, 1, 2, 3, 4}


def test_one_wild_number_spoils_no_prediction_and_none_leaves_the_range():
    features = np.random.default_rng(0).random((400, 3))
    numbers = features[:, 0] ** 3
    model = STARegressor(grid=(7, 9), epochs=60).fit(features[:300], np.r_[5e4, numbers[1:300]])
    assert model.score(features[300:], numbers[300:]) > 0.85
    assert 0 <= model.predict(features).min() < model.predict(features).max() <= 1


def test_minus_one_beside_classes_from_zero_is_unlabelled_also_in_cross_validation():
    hidden = np.arange(len(Y)) % 2 == 0
    marked = np.where(hidden, -1, Y)
    model = quick().fit(X, marked)
    assert model.classes_.tolist() == [0, 1, 2]
    assert_array_equal(model.embed(X), quick().fit(X, np.where(hidden, np.nan, Y)).embed(X))
    # This fold alone would look like labels of ±1.
    assert model.score(X[Y == 1], marked[Y == 1]) == model.score(X[51:100:2], Y[51:100:2])
    assert cross_val_score(quick(), X, marked, cv=3, error_score="raise").mean() > 0.85


def test_minus_one_stays_a_class_where_it_may_be_one():
    assert quick().fit(X, np.where(Y, 1, -1)).classes_.tolist() == [-1, 1]
    assert quick().fit(X, Y - 2).classes_.tolist() == [-2, -1, 0]
    with pytest.warns(UserWarning, match="three classes. If -1 means unlabelled"):
        assert quick().fit(X, Y - 1).classes_.tolist() == [-1, 0, 1]


def test_without_labels_kappa_does_not_change_the_map_of_a_long_table():
    rows = np.random.default_rng(0).random((4_000, 3))
    first, second = (STA(kappa, (5, 5), epochs=1).fit(rows).prototypes_ for kappa in (0, 1))
    assert_array_equal(first, second)
