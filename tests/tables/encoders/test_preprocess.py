import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.encoders import preprocess
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError


@pytest.fixture
def fit(dataset_of):
    def fit_on_all_rows(columns, **traits):
        dataset = dataset_of(columns, **traits)
        fitted = Preprocessor.fit(
            dataset, dataset.features(None), np.ones(len(dataset.table), bool)
        )
        return fitted, fitted.transform(dataset.table)

    return fit_on_all_rows


def test_a_case_worked_by_hand(fit):
    fitted, matrix = fit({"x": [10, 20, np.nan, 50], "flag": [0, 1, 1, 0], "c": [*"aaab"]})
    lit = 0.25 / np.sqrt(2)
    expected = [[0, 0, lit, 0], [0.25, 0.25, lit, 0], [0.25, 0.25, lit, 0], [1, 0, 0, lit]]
    assert matrix.dtype == np.float32
    assert_allclose(matrix, expected, rtol=1e-6)
    notes = fitted.notes(pd.DataFrame({"x": [10, None], "flag": [0, 1], "c": [*"ab"]}))
    assert notes == {"x": "1 missing value filled with the median, 20"}
    restored = {"x": [10, 20, 20, 50], "flag": [0, 1, 1, 0], "c": [*"aaab"]}
    assert fitted.inverse(matrix).to_dict("list") == restored
    gaps = pd.DataFrame({"x": [1, None], "flag": [0, 1], "c": ["a", "NA"]})
    assert_allclose(fitted.missing_share(gaps), [0, 2 / 3])


def test_held_out_rows_have_no_say(dataset_of):
    dataset = dataset_of({"x": [0, 5, 10, 1000], "c": [*"abaz"]})
    fitted = Preprocessor.fit(dataset, ["x", "c"], np.array([True, True, True, False]))
    assert_allclose(fitted.transform(dataset.table)[:, 0], [0, 0.5, 1, 1])
    assert fitted.width == 3


@pytest.mark.parametrize("rows", [12, 50, 1000])
@pytest.mark.parametrize("outlier", [9999, -9999])
def test_one_outlier_does_not_flatten_a_feature(fit, rows, outlier):
    fitted, matrix = fit({"x": [*np.linspace(30, 60, rows - 1), outlier]})
    assert np.ptp(matrix[:-1]) > 0.6
    assert "1 value clipped" in fitted.notes(pd.DataFrame({"x": [45, outlier]}))["x"]


@pytest.mark.parametrize("signal", [[7], [3, 7], [2, 4, 6, 7, 7]])
def test_a_sparse_column_keeps_its_rare_values(fit, signal):
    _, matrix = fit({"x": [0] * 2000 + signal})
    assert_allclose(matrix[2000:, 0], np.array(signal) / 7, rtol=1e-6)


def test_an_outlier_does_not_flatten_a_sparse_column_or_promote_a_flag(fit):
    _, matrix = fit({"x": [0] * 500 + [3, 4, 5, 9999], "flag": [0, 1] * 251 + [1, 9999]})
    assert matrix[500, 0] > 0.3
    assert 0.1 < matrix[1, 1] <= 0.25


def test_large_offsets_survive_float32(fit):
    values = 1e9 + np.arange(11) / 10
    fitted, matrix = fit({"x": values})
    assert_allclose(matrix[:, 0], np.arange(11) / 10, atol=1e-6)
    assert_allclose(fitted.inverse(matrix)["x"], values, rtol=0, atol=1e-6)


def test_a_many_valued_category_weighs_no_more_than_a_flag(fit):
    fitted, matrix = fit({"x": np.linspace(0, 1, 400), "c": [f"v{i % 200}" for i in range(400)]})
    assert fitted.width == 51
    assert pdist(matrix[:, 1:]).max() == pytest.approx(0.25)
    assert "150 rarer values" in fitted.notes(pd.DataFrame({"x": [0], "c": ["v1"]}))["c"]


def test_infinities_count_as_missing(fit):
    _, matrix = fit({"x": [0, 1, 4, np.inf, -1.79e308]})
    assert_allclose(matrix[:, 0], [0, 0.25, 1, 0.25, 0.25])


def test_constant_and_empty_columns_give_zeros(fit):
    _, matrix = fit({"same": [4.0] * 3, "empty": [np.nan] * 3, "x": [0, 1, 2]})
    assert_array_equal(matrix[:, :2], 0)


def test_pixels_share_one_scale():
    digits = load_dataset("digits")
    features = digits.features("digit")
    fitted = Preprocessor.fit(digits, features, np.ones(1797, bool))
    assert_allclose(fitted.transform(digits.table), digits.table[features] / 16)


def test_vectors_keep_their_distances(fit):
    vectors = np.random.default_rng(0).uniform(size=(40, 3)) * [1, 0.01, 5] + [0, 7, -3]
    _, matrix = fit(dict(zip("abc", vectors.T, strict=True)), shared_scale=True)
    assert_allclose(pdist(matrix) * np.ptp(vectors[:, 2]), pdist(vectors), rtol=1e-4)


def test_dates_come_back_as_dates(fit):
    days = pd.to_datetime(["2024-01-01", "2024-01-03", "2024-01-05"])
    fitted, matrix = fit({"day": days})
    assert fitted.inverse(matrix)["day"].tolist() == days.tolist()
    assert fitted.transform(pd.DataFrame({"day": ["2024-01-02"]})) == 0.25


def test_chunks_do_not_change_the_matrix(fit, monkeypatch):
    columns = {"a": [1, 2, 4], "c": [*"xyz"], "b": [5, 3, 1], "d": [*"ppq"]}
    whole = fit(columns)[1]
    monkeypatch.setattr(preprocess, "_CHUNK_CELLS", 4)
    assert_array_equal(fit(columns)[1], whole)


def test_it_survives_json(fit):
    columns = {"x": [0.1, np.nan, 0.7], "c": ["a", None, "b"]}
    fitted, matrix = fit(columns)
    stored = json.loads(json.dumps(fitted.to_dict(), allow_nan=False))
    assert_array_equal(Preprocessor.from_dict(stored).transform(pd.DataFrame(columns)), matrix)
    with pytest.raises(InputError, match="another version"):
        Preprocessor.from_dict(stored | {"version": 99})
    with pytest.raises(InputError, match="damaged"):
        Preprocessor.from_dict(stored | {"encodings": [{"kind": "number"}]})


@pytest.mark.parametrize(
    "row",
    [
        {"code": 7, "x": "2", "ok": True},
        {"code": 7.0, "x": 2.0, "ok": "TRUE"},
        {"extra": 1, "ok": "True", "x": 2, "code": "007"},
    ],
)
def test_the_encoding_does_not_depend_on_how_a_new_table_is_typed(fit, row):
    fitted, matrix = fit(
        {"x": [2, 3, 5], "code": ["007", "A1", "12"], "ok": ["True", "False", None]}
    )
    assert_array_equal(fitted.transform(pd.DataFrame([row])), matrix[:1])


@pytest.mark.parametrize("nothing", [None, np.nan, "NA", ""])
def test_an_all_missing_column_is_filled(fit, nothing):
    fitted, matrix = fit({"x": [2, 3, 5, None], "c": ["a", "b", "a", None]})
    new = pd.DataFrame({"x": [nothing], "c": [nothing]})
    assert_array_equal(fitted.transform(new), matrix[3:])
    assert fitted.unfamiliar(new) == [""]


def test_a_bad_new_table_is_told_what_is_wrong(fit):
    fitted, _ = fit({"x": [2, 3, 5], "y": [1, 2, 3]})
    with pytest.raises(InputError, match="lacks the column 'y'"):
        fitted.transform(pd.DataFrame({"x": [1]}))
    with pytest.raises(InputError, match="'x' holds 'tall' in row 2"):
        fitted.transform(pd.DataFrame({"x": ["1", "tall"], "y": [1, 2]}))


def test_unfamiliar_rows_say_why(fit):
    fitted, _ = fit({"x": [2, 3, 5], "c": [*"aba"]})
    assert fitted.unfamiliar(pd.DataFrame({"x": [6, 90, 3], "c": [*"baz"]})) == [
        "",
        "x 90 is far outside the range of training",
        "c z is not seen in training",
    ]
