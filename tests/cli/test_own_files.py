import shlex
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sta_explorer import api
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.results import saved_map
from sta_explorer.service.results.reproduction import reproduction
from sta_explorer.tables.bundled.catalog import load_dataset

from commands import sta, sta_json


@pytest.fixture(scope="module")
def trained(plants):
    result = api.train(plants, grid=(6, 9), kappa=0.8)
    result.save(plants.with_suffix(".sta"))
    return result


@pytest.fixture
def map_file(plants, trained):
    return plants.with_suffix(".sta")


def test_inspect(plants):
    facts = sta_json("inspect", plants)
    assert (facts["rows"], facts["label"]) == (120, "class")
    assert facts["features"] == ["<b>x</b>", "=1+1", "soil", "yield"]
    assert facts["classes"] == {"<i>fern</i>": 60, "=SUM(A1)": 40, "$a$ moss": 20}
    assert "filled with the median" in sta("inspect", plants).stdout


def test_any_column_can_be_the_label_and_is_then_no_feature(plants):
    facts = sta_json("inspect", plants, "--label", "yield", "--bands", "yield=at:50")
    assert list(facts["classes"]) == ["< 50", "≥ 50"]
    assert "yield" not in facts["features"]


def test_without_a_label_kappa_is_0_and_says_why(plants):
    output = sta("train", plants, "--no-guessed-label", "--kappa", "1", "--epochs", "5").stdout
    assert "kappa=0 " in output
    assert "no label, so kappa is 0" in output


def test_applying_a_map_to_its_own_file_gives_the_trained_rows(plants, trained, map_file, tmp_path):
    assert sta_json("apply", map_file, plants, "--out", tmp_path / "rows.csv")["rows"] == 120
    applied, expected = pd.read_csv(tmp_path / "rows.csv", dtype={"id": str}), trained.rows()
    for column in ("id", "map_row", "map_column", "cluster"):
        assert applied[column].tolist() == expected[column].tolist()
    assert (applied["map_row"].max(), applied["map_column"].max()) == (5, 8)
    assert "'=1+1" in applied.columns
    assert set(applied["predicted"]) == {"<i>fern</i>", "'=SUM(A1)", "$a$ moss"}
    assert applied["<b>x</b>"].min() < 0  # A negative number is not taken for a formula.


def test_excel_holds_text_as_text(plants, map_file, tmp_path):
    sta_json("apply", map_file, plants, "--out", tmp_path / "rows.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "rows.xlsx").active for cell in row]
    assert {"=1+1", "=SUM(A1)", "{=2+2}", "007"} <= {c.value for c in cells if c.data_type == "s"}
    assert not [cell for cell in cells if cell.data_type == "f"]


def test_columns_match_by_name_and_strange_rows_are_flagged(map_file):
    usual = {"yield": 50, "soil": "clay", "=1+1": 10, "<b>x</b>": 0, "predicted": "mine"}
    changes = [{}, {"yield": 1e6}, {"soil": "peat"}, {"<b>x</b>": 10, "=1+1": 13}]
    changes.append(dict.fromkeys(["yield", "soil", "=1+1"]))
    rows = api.load_map(map_file).apply(
        pd.DataFrame([usual | c for c in changes], index=list("abcde"))
    )
    assert rows["unfamiliar"].tolist() == [False, True, True, True, True]
    for reason, word in zip(
        rows["unfamiliar_because"][1:], ["yield", "peat", "far from", "missing"], strict=True
    ):
        assert word in reason
    assert rows.loc["a", ["predicted", "predicted (input)"]].tolist() == ["<i>fern</i>", "mine"]


def test_scrambled_digits_are_flagged_and_unseen_digits_are_not():
    result, table = api.train("digits"), load_dataset("digits").table.filter(like="pixel")
    unseen = table[result.is_held_out]
    scrambled = np.random.default_rng(0).permuted(unseen.to_numpy(), axis=1)
    saved = result.saved_map()
    assert saved.apply(unseen)["unfamiliar"].mean() < 0.02
    assert saved.apply(pd.DataFrame(scrambled, columns=table.columns))["unfamiliar"].mean() > 0.95


def test_a_missing_column_is_named_and_nothing_is_written(plants, map_file, tmp_path):
    pd.read_csv(plants).drop(columns="soil").to_csv(tmp_path / "new.csv", index=False)
    result = sta("apply", map_file, tmp_path / "new.csv", "--out", tmp_path / "rows.csv")
    assert (result.exit_code, "'soil'" in result.stderr) == (2, True)
    assert not (tmp_path / "rows.csv").exists()


def test_an_input_is_never_overwritten(plants, map_file):
    assert "is an input" in sta("apply", map_file, plants, "--out", plants).stderr


def test_a_bad_map_file_is_explained(map_file, trained, tmp_path, monkeypatch):
    bad = tmp_path / "bad.sta"
    for content in (b"", b"a,b\n1,2\n", map_file.read_bytes()[:-200]):
        bad.write_bytes(content)
        with pytest.raises(api.InputError, match="not a saved map"):
            api.load_map(bad)
    with zipfile.ZipFile(bad, "w") as archive, archive.open("about.npy", "w") as member:
        np.save(member, np.array([{"pickled": True}]))
    with pytest.raises(api.InputError, match="not a saved map"):
        api.load_map(bad)
    monkeypatch.setattr(saved_map, "FORMAT_VERSION", 99)
    trained.save(bad)
    monkeypatch.undo()
    with pytest.raises(api.InputError, match="newer"):
        api.load_map(bad)


def test_the_confusion_matrix_agrees_with_the_measures(trained):
    counts = trained.confusion(held_out=True)
    assert counts.sum(axis=1).tolist() == [4, 12, 8]
    recall = np.diag(counts) / counts.sum(axis=1)
    assert recall.mean() == pytest.approx(trained.measures["held_out"]["balanced_accuracy"])


def test_the_command_and_the_python_lines_reproduce_a_run(plants, monkeypatch):
    monkeypatch.chdir(plants.parent)
    reading = {"decimal": ".", "header": True, "samples_in": "rows", "missing": ["-1", "soil=sand"]}
    choices = {
        "labels": ["yield", "class"],
        "roles": {"soil": "ignored"},
        "kinds": {"batch": "category"},
        "bands": {"yield": 3},
        "group": "batch",
    }
    settings = {"label": "class", "kappa": 0.3, "grid": (4, 7), "epochs": 20, "seed": 5}
    result = api.train(plants, reading=reading, choices=choices, **settings)
    recipe = reproduction(result.settings, result.dataset, Layout.parse(reading, choices))
    assert sta_json(*shlex.split(recipe.command)[1:])["held_out"] == result.measures["held_out"]
    exec(recipe.python, namespace := {})
    assert namespace["result"].measures == result.measures
