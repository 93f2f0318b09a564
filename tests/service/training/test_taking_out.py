import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sta_core.analysis.learners import correction_of
from sta_core.analysis.sampling import joined
from sta_core.model.correction import Correction, Nuisance
from sta_explorer.api import InputError, load_map, train
from sta_explorer.service.results.headline import headline_of
from sta_explorer.service.results.leftovers import leftovers
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import prepare

from commands import sta

QUICK = {"label": "kind", "kappa": 0, "grid": (8, 8), "epochs": 40}


def scans(sites="abc", rows=360):
    """Two kinds, under sites that shift and stretch every column by far more."""
    random = np.random.default_rng(0)
    kind, site = random.integers(2, size=rows), random.integers(len(sites), size=rows)
    signal = random.normal(size=(rows, 8)) + 2 * kind[:, None] * (np.arange(8) < 4)
    shift, stretch = random.normal(0, 8, (len(sites), 8)), random.uniform(0.5, 2, (len(sites), 8))
    table = pd.DataFrame(signal * stretch[site] + shift[site]).add_prefix("m")
    return table.assign(**{"site, %": np.array(list(sites))[site], "kind": np.array([*"xy"])[kind]})


@pytest.fixture(scope="module")
def corrected():
    return train(scans("abcd").query("`site, %` != 'd'"), regress_out=["site, %"], **QUICK)


def test_a_case_worked_by_hand():
    values = np.array([[0], [2], [0], [2], [4], [22], [4], [22]], np.float32)
    nuisance = Nuisance(np.arange(8)[:, None] // 4, np.zeros((8, 0)))
    correction = Correction.fit(values, nuisance)
    # The squares are 4 and 324, and pool to 328 / 6. The wide level keeps twice the spread.
    narrowed = 9 * 2 * np.sqrt((4 + 328 / 6) / (324 + 328 / 6))
    found = correction.apply(values, nuisance)
    assert_allclose(found.ravel(), [6, 8] * 2 + [7 - narrowed, 7 + narrowed] * 2, rtol=1e-5)
    assert_allclose(correction.undo(found, nuisance), values, atol=1e-5)


def test_columns_that_go_together_are_taken_out_together():
    random = np.random.default_rng(0)
    site = random.integers(3, size=2_000)
    day = np.where(random.random(2_000) < 0.8, site, random.integers(3, size=2_000))
    age = site + random.normal(size=2_000)
    values = (3 * site - 5 * day + age + random.normal(size=2_000))[:, None].astype(np.float32)
    nuisance = Nuisance(np.column_stack([site, day]), age[:, None])
    left = Correction.fit(values, nuisance).apply(values, nuisance).ravel()
    assert np.abs(np.corrcoef([left, site, day, age])[0, 1:]).max() < 0.01


def test_the_map_loses_the_site_and_keeps_the_label(corrected):
    (left,) = leftovers(corrected)
    assert left.before > 0.95
    assert left.after < 0.5
    assert left.chance == pytest.approx(1 / 3)
    assert headline_of(corrected).value > 0.9
    assert "site, %" not in corrected.importance()
    assert "'site, %' was taken out" in corrected.methods()


def test_a_number_is_taken_out_though_its_effect_is_curved():
    table = scans("a").drop(columns="site, %").assign(age=np.linspace(20, 80, 360))
    table.iloc[:, :8] += ((table[["age"]].to_numpy() - 30) / 12) ** 2
    (left,) = leftovers(train(table, regress_out="age", **QUICK))
    assert left.before > 0.7
    assert left.after < 0.1


def test_neither_labels_nor_held_out_rows_reach_the_correction(corrected):
    table = corrected.dataset.table.copy()
    table.loc[corrected.is_held_out, "m0"] += 100
    other = train(table, regress_out=["site, %"], **QUICK | {"kappa": 1, "epochs": 1})
    assert_array_equal(other.is_held_out, corrected.is_held_out)
    assert_array_equal(*(r.pipeline.taken_out.correction.shifts for r in (other, corrected)))


def test_a_row_is_rebuilt_in_its_own_values(corrected):
    details = [corrected.detail(row) for row in range(30)]
    errors = [(d.reconstruction - d.values[:8]).abs().mean() for d in details]
    assert np.mean(errors) < 1.5


def test_a_saved_map_corrects_an_unseen_site_from_its_own_rows(corrected, tmp_path):
    corrected.save(tmp_path / "map.sta")
    saved, table = load_map(tmp_path / "map.sta"), scans("abcd")
    known = saved.apply(table[table["site, %"] != "d"])
    assert_allclose(known["map_x"], corrected.rows()["map_x"], atol=1e-4)
    new = saved.apply(table[table["site, %"] == "d"])
    assert (new["predicted"] == new["kind"]).mean() > 0.85
    assert new["unfamiliar"].mean() < 0.2
    assert "corrected from its own rows" in saved.pipeline.remarks(new)[-1]
    assert "was not corrected" in saved.pipeline.remarks(new[:3])[-1]
    with pytest.raises(InputError, match="site"):
        saved.apply(table.drop(columns="site, %"))


@pytest.mark.parametrize("width", [8, 150])
def test_each_fold_is_corrected_by_its_own_rows(width):
    table = scans(rows=90)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(90, width - 8))).add_prefix("n")
    run = train(table.join(noise), regress_out=["site, %"], **QUICK | {"epochs": 1})
    data = prepare(run.dataset, run.settings).data
    fold = joined(data.train, data.held_out).take(slice(30, None))

    def gap(rows):
        means = pd.DataFrame(rows.values).groupby(rows.nuisance.levels[:, 0]).mean()
        return np.ptp(means, axis=0).max()

    assert gap(correction_of(fold)(fold)) < 1e-5 < 0.01 < gap(fold)


def test_a_link_holds_names_with_commas():
    settings = RunSettings.parse({"regress_out": ["a, b", "5%2C"]})
    assert RunSettings.parse(settings.as_text()) == settings


@pytest.mark.parametrize(
    ("column", "complaint"), [("kind", "is the label"), ("id", "too many"), ("nope", "no column")]
)
def test_what_cannot_be_taken_out_is_named(column, complaint):
    table = scans(rows=60).assign(id=[f"s{number}" for number in range(60)])
    with pytest.raises(InputError, match=complaint):
        train(table, regress_out=[column], **QUICK)


def test_the_command_takes_several_columns_and_needs_no_label(tmp_path):
    scans().to_csv(path := tmp_path / "scans.csv", index=False)
    options = "--regress-out=site, %", "--regress-out=kind", "--no-guessed-label", "--epochs=20"
    answer = json.loads(sta("train", path, *options, "--json").stdout)
    assert answer["settings"]["regress_out"] == ["kind", "site, %"]
    assert all(left["after"] < left["chance"] + 0.2 for left in answer["taken_out"])
    assert len(answer["taken_out"]) == 2
