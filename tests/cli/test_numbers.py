"""A number as the label, from the file to the saved map."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from sta_explorer import api
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.state.old_schemas import old_schema
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.table import Table

from commands import sta, sta_json

QUICK = {"label": "price", "grid": (7, 8), "epochs": 200, "kappa": 1}
OPTIONS = ["--label", "price", "--grid", "7x8", "--epochs", 200, "--kappa", 1]


@pytest.fixture
def houses(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((150, 4)).round(3), columns=["area", "dust", "wind", "rain"])
    table["side"] = rng.choice(["north", "south", "east"], 150)
    price = 2000 + 900 * table["area"] + 500 * (table["side"] == "south") + rng.normal(0, 30, 150)
    table["price"] = price.round(1).mask(table.index == 4)
    table.to_csv(tmp_path / "houses.csv", index=False)
    return tmp_path / "houses.csv"


def test_predictions_and_residuals_are_in_the_labels_units(houses):
    saved, written = houses.with_suffix(".sta"), houses.with_name("rows.csv")
    found = sta_json("train", houses, *OPTIONS, "--out", saved, "--rows", written)
    rows = pd.read_csv(written)
    unseen = rows[rows["held_out"]].dropna()
    assert found["held_out"]["r2"] == pytest.approx(r2_score(unseen["price"], unseen["predicted"]))
    assert found["held_out"]["r2"] > 0.8
    assert set(list(found["importance"])[:2]) == {"area", "side"}
    np.testing.assert_allclose(rows["residual"], rows["price"] - rows["predicted"], atol=1e-6)

    assert sta("apply", saved, houses, "--out", written).exit_code == 0
    both = ["predicted", "residual"]
    np.testing.assert_allclose(pd.read_csv(written)[both], rows[both], atol=0.01)
    new = pd.read_csv(houses).head(2)
    assert "residual" not in api.load_map(saved).apply(new.drop(columns="price"))
    partly = api.load_map(saved).apply(new.assign(price=["unsold", "2500"]))
    assert partly["residual"].isna().tolist() == [True, False]


def test_bands_give_classes_and_are_exported_beside_the_prediction(houses):
    result = api.train(houses, choices={"bands": {"price": [2500]}}, **QUICK)
    rows = result.rows().dropna()
    assert "r2" not in result.measures["held_out"]
    likelihoods = ["confidence", "probability_< 2500", "probability_≥ 2500"]
    assert list(rows.columns[-9:-4]) == ["band", "predicted", *likelihoods]
    assert (rows["band"] == np.where(rows["price"] < 2500, "< 2500", "≥ 2500")).all()


def test_the_verdict_and_shuffled_labels_speak_of_numbers(houses):
    result = api.train(houses, **QUICK)
    found = judge_here(result.dataset, Sweep(result.settings))
    assert (found.kind, found.as_json()["score"]) == ("real", "r2")
    assert "R² 0.9" in found.evidence
    assert "Ridge regression: 0.99" in found.evidence
    shuffled = api.train(houses, shuffled=True, **QUICK)
    rows = shuffled.rows()
    assert shuffled.measures["held_out"]["r2"] < 0.1
    np.testing.assert_allclose(rows["residual"], rows["shuffled_label"] - rows["predicted"])


EVEN, HEAPED = (
    np.arange(600) % 26,
    np.random.default_rng(0).binomial(60, 0.5, 600).clip(21, 39) - 21,
)


@pytest.mark.parametrize(
    ("name", "values", "kinds", "is_number"),
    [
        ("letter", EVEN, {}, False),
        ("class", HEAPED, {}, False),
        ("rings", HEAPED, {}, True),
        ("age", EVEN, {}, True),
        ("quality", EVEN % 6, {}, False),
        ("quality", EVEN % 6, {"quality": "number"}, True),
        ("mass", EVEN * 1.5, {}, True),
        ("mass", EVEN * 1.5, {"mass": "category"}, False),
    ],
)
def test_which_labels_are_numbers(name, values, kinds, is_number):
    table = Table(frame=pd.DataFrame({"x": np.sin(np.arange(600)), name: values}))
    choices = Choices(labels=[name], kinds=kinds)
    assert build_dataset(table, choices).target(name).is_number is is_number
    assert not old_schema(table, choices, version=1).labels[0].is_number


def test_a_row_far_out_in_columns_that_the_lens_ignores_is_unfamiliar(houses):
    saved, rows = api.train(houses, **QUICK).saved_map(), pd.read_csv(houses)
    assert saved.apply(rows)["unfamiliar"].mean() < 0.03
    far = saved.apply(rows.assign(dust=1.5, wind=1.5, rain=-0.5))
    assert set(far["unfamiliar_because"]) == {"it is far from every unit of the map"}
