"""A person's choice of how numbers are evened out."""

import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sta_explorer.api import train
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.results.reproduction import reproduction

from commands import sta

QUICK = {"epochs": 1, "held_out": 0}


@pytest.fixture
def doses():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a=b": random.lognormal(0, 2, 60), "level": random.normal(size=60)})
    return table.assign(kind=random.choice(["x", "y"], 60))


@pytest.mark.parametrize(
    ("transforms", "curve"), [("none", np.positive), ({"*": "none", "a=b": "log"}, np.log)]
)
def test_the_map_sees_the_chosen_curve_and_the_user_their_own_values(doses, transforms, curve):
    doses["a=b"] = np.linspace(0.1, 4, 60) ** 2
    result = train(doses, label="kind", choices={"transforms": transforms}, **QUICK)
    expected = curve(doses["a=b"]) - curve(doses["a=b"]).min()
    assert_allclose(result.space().values[:, 0], expected / expected.max(), atol=1e-4)
    assert_allclose(result.rows()["a=b"], doses["a=b"])


def test_a_choice_is_another_run_and_its_command_makes_it_again(doses, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doses.to_csv("doses.csv", index=False)
    choices = {"transforms": {"*": "none", "a=b": "log"}}
    plain, chosen = (train("doses.csv", choices=each, **QUICK) for each in ({}, choices))
    assert plain.dataset.fingerprint != chosen.dataset.fingerprint
    command = reproduction(chosen.settings, chosen.dataset, Layout.parse({}, choices)).command
    assert "Skew in 'a=b' is evened out by a logarithm" in sta(*shlex.split(command)[1:]).output


@pytest.mark.parametrize(("name", "columns"), [("wine", 13), ("digits", 64)])
def test_a_bundled_set_takes_one_too(name, columns):
    output = sta("train", name, "--transform=log", "--epochs=1").output
    assert f"Skew in {columns} columns is evened out by a logarithm" in output


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("log", "'level' has values below 0"),
        ("kind=log", "'kind' is not a number"),
        ("a=b=clr", "need several columns"),
        ("dose=log", "no column 'dose'"),
        ("sqrt", "'arcsinh' or 'clr'"),
    ],
)
def test_one_that_cannot_work_says_why(doses, tmp_path, option, cause):
    doses.to_csv(tmp_path / "doses.csv", index=False)
    result = sta("train", tmp_path / "doses.csv", "--transform", option)
    assert result.exit_code == 2
    assert cause in result.output
