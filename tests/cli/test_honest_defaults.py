"""Tables that invite a wrong answer, under default settings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sta_core.analysis.suspects import suspect_labels
from sta_explorer.service.results.findings import p_text
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.old_schemas import old_schema
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.service.training.preparation import prepare
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.suggest import Choices, build_dataset

from commands import sta, sta_json

TABLES = Path(__file__).parent / "tables"
PATIENTS, OVERSAMPLED = TABLES / "patients_random_labels.csv", TABLES / "oversampled_noise.csv"
QUICK = {"grid": (8, 9), "epochs": 30}


def opened(path, stored_by=None, **choices):
    table, chosen = read_table(path), Choices(**choices)
    if stored_by is None:
        return build_dataset(table, chosen)
    return table.dataset(old_schema(table, chosen, stored_by), "")


def judged(dataset):
    return judge_here(dataset, Sweep(RunSettings(**QUICK).resolve(dataset)))


@pytest.mark.parametrize("stored_by", [1, None])
@pytest.mark.parametrize(
    ("path", "tested"), [(PATIENTS, "30 groups of 'patient'"), (OVERSAMPLED, "distinct rows")]
)
def test_noise_is_not_called_real(path, tested, stored_by):
    found = judged(opened(path, stored_by))
    assert found.kind != "real"
    assert tested in found.evidence


def test_the_patients_would_fool_a_split_of_single_rows():
    assert judged(opened(PATIENTS, group=False)).kind == "real"


def test_the_commands_say_what_is_held_out():
    for command in (["inspect"], ["train", "--epochs", "1"]):
        assert "held out by 'patient' (30 groups)" in sta(*command, PATIENTS).stdout
        assert "held out by" not in sta(*command, PATIENTS, "--no-group").stdout
    assert sta_json("inspect", PATIENTS)["group"] == "patient"


@pytest.mark.parametrize("path", [PATIENTS, OVERSAMPLED])
def test_shuffled_labels_keep_one_label_a_group(path):
    dataset = opened(path)
    true, shuffled = (
        prepare(dataset, RunSettings(shuffled=shuffled).resolve(dataset)).classes.codes
        for shuffled in (False, True)
    )
    assert pd.Series(shuffled).groupby(dataset.groups).nunique().max() == 1
    assert np.mean(true != shuffled) > 0.2


def test_a_patients_rows_do_not_vouch_for_each_other():
    dataset = opened(PATIENTS)
    settings = RunSettings(**QUICK).resolve(dataset)
    data = prepare(dataset, settings).data
    assert (suspect_labels(data.train, data.held_out, settings.recipe()).score > 0.5).mean() > 0.25


def test_a_count_does_not_erase_an_embedding():
    path = TABLES / "embedding_and_count.parquet"
    alone, both = (
        sta_json("train", path, *options)["held_out"]["prediction_error"]
        for options in (["--role", "tokens=ignored"], [])
    )
    assert both <= alone + 0.04 < 0.1


def test_yttrium_spellings_and_long_form():
    rocks, trees, long = (
        sta_json("inspect", TABLES / f"{name}.csv")
        for name in ("yttrium", "label_case", "long_format")
    )
    assert (rocks["label"], rocks["features"]) == ("rock", ["Rb", "Sr", "Y", "Zr", "Nb"])
    assert trees["classes"] == {"ash": 20, "elm": 20, "oak": 20}
    assert "differ only in case" in trees["notes"][0]
    assert "long form" in long["notes"][0]


@pytest.mark.parametrize(
    ("p_value", "text"),
    [(0.0005, "p < 0.001"), (0.0095, "p = 0.009"), (0.01, "p = 0.010"), (0.131, "p = 0.13")],
)
def test_p_values_read_as_in_a_paper(p_value, text):
    assert p_text(p_value) == text


@pytest.mark.parametrize("crosses", [False, True])
def test_a_files_test_rows_are_used_only_if_they_keep_groups_whole(crosses):
    table = read_table(PATIENTS)
    marked = table.frame.index if crosses else pd.factorize(table.frame["patient"])[0]
    table = replace(table, frame=table.frame.assign(is_test=marked % 3 == 0))
    dataset = build_dataset(table)
    held = prepare(dataset, RunSettings().resolve(dataset)).data.is_held_out
    assert not set(dataset.table["patient"][held]) & set(dataset.table["patient"][~held])
    assert (held == table.frame["is_test"]).all() != crosses
    assert any("own test rows are not used" in note for note in dataset.notes) == crosses
    assert build_dataset(table, Choices(group=False)).own_test_rows.sum() == 200
