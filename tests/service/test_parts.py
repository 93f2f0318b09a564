"""Map only these."""

import shlex

import numpy as np
import pandas as pd
import pytest

from sta_explorer import api
from sta_explorer.service.results.reproduction import reproduction
from sta_explorer.service.results.spreadsheets import write_table
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.label_states import Change
from sta_explorer.tables.parts import part_text

from commands import sta_json

QUICK = {"epochs": 5, "grid": (5, 5)}


@pytest.fixture(scope="module")
def whole():
    return api.train("penguins", seed=3, **QUICK)


def only(result, query):
    chosen = result.rows().index.isin(result.search(query))
    return part_text(result.dataset, chosen, result.is_held_out)


@pytest.mark.parametrize("query", ["mass > 3500", "species = Gentoo"])
def test_a_part_keeps_its_classes_index_and_held_out_rows_under_any_seed(whole, query):
    part = api.train("penguins", only=only(whole, query), seed=9, held_out=0.5, **QUICK)
    kept = ["species", "body_mass_g", "held_out"]
    rows = whole.rows().loc[whole.search(query), kept]
    assert part.rows()[kept].astype(str).equals(rows.astype(str))
    assert part.pipeline.class_names == whole.pipeline.class_names
    assert np.isfinite(part.placement.position).all()


def test_a_part_of_one_class_has_nothing_to_test(whole):
    part = api.train("penguins", only=only(whole, "species = Gentoo"), **QUICK)
    assert "all of one class" in part.verdict.sentence


def test_a_part_of_a_part_is_a_part_of_the_table(whole):
    part = api.train("penguins", only=only(whole, "mass > 3500"), **QUICK)
    assert only(part, "sex = male") == only(whole, "mass > 3500 and sex = male")


def test_the_command_gives_the_same_map(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    part = api.train("penguins", only=only(whole, "mass > 3500"), **QUICK)
    command = reproduction(part.settings, part.dataset, None).command
    assert sta_json(*shlex.split(command)[1:])["held_out"] == part.measures["held_out"]


def test_rows_that_cannot_be_used_are_refused(whole):
    text = only(whole, "mass > 3500")
    with pytest.raises(api.InputError, match="a table of 344 rows, and this one has 150"):
        api.train("iris", only=text)
    for damaged in (text[:-9], "1" + text, "5of344-abc", "1-5"):
        with pytest.raises(api.InputError, match="damaged"):
            api.train("penguins", only=damaged)
    with pytest.raises(api.InputError, match="at least 5 rows"):
        only(whole, "row 1")


def test_labels_and_names_given_on_a_part_lie_on_the_table(runs, whole, tmp_path):
    text, person = only(whole, "species = Gentoo"), "me"
    first = whole.search("species = Gentoo")[0]
    part, table = RunSettings(data="penguins", only=text), RunSettings(data="penguins")
    runs.labelling.assign(person, table, [Change("before", [0, first + 1])])
    runs.labelling.assign(person, part, [Change("within", [0])])
    for settings, rows in ((part, [0, 1]), (table, [first, first + 1])):
        classes = runs.resolve(settings, person)[0].classes("species")
        assert [classes.names[code] for code in classes.codes[rows]] == ["within", "before"]
    write_table(runs.labelling.lines(runs.resolve(part, person)[1]), file := tmp_path / "mine.csv")
    again = api.train("penguins", only=text, assigned=file, **QUICK)
    assert again.rows()["final_label"].tolist()[:3] == ["within", "before", "Gentoo"]
    runs.labelling.name_clusters(person, "penguins", {2: "Big"}, text)
    assert runs.labelling.cluster_names(person, "penguins") == {first + 2: "Big"}
    assert runs.labelling.cluster_names(person, "penguins", text) == {2: "Big"}


def test_rows_picked_on_a_map_that_memorised_noise_get_no_real_verdict():
    """Training rows on either side of such a map do differ by label, in any fold."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(150, 12))).assign(y=random.choice(["a", "b"], 150))
    result = api.train(table, label="y", kappa=1, grid=(8, 8), epochs=60)
    rows = result.rows()
    is_sure = (rows["confidence"] > rows["confidence"].median()).to_numpy()
    text = part_text(result.dataset, is_sure, result.is_held_out)
    verdict = api.train(table, label="y", only=text, **QUICK).verdict
    assert verdict.kind != "real"
    assert (verdict.folds, verdict.held_out_rows) == (None, (is_sure & result.is_held_out).sum())
