"""Made-up tables in the shapes that real files have, each with its right reading."""

import json
from pathlib import Path

import pytest

from sta_explorer.api import train
from sta_explorer.service.results.spreadsheets import write_table
from sta_explorer.tables.formats import Reading, read_table
from sta_explorer.tables.suggest import Choices, build_dataset

INPUTS = Path(__file__).with_name("inputs")
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
READING = {"counts_matrix.csv": Reading(metadata="counts_samples.csv")}
CHOICES = {"doubled_tabs.txt": Choices(labels=["column 5"])}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_file_gives_its_rows_features_and_classes(name):
    dataset = build_dataset(read_table(INPUTS / name, READING.get(name), INPUTS), CHOICES.get(name))
    label = dataset.default_label
    features = dataset.features(label)
    classes = dataset.classes(label)
    found = {
        "rows": len(dataset.table),
        "features": features,
        "feature_count": len(features),
        "label": label,
        "classes": {c: int((classes.codes == i).sum()) for i, c in enumerate(classes.names)},
        "missing_cells": int(dataset.table[features].isna().sum().sum()),
    }
    expected = EXPECTED[name]
    assert {key: found[key] for key in expected} == expected


def test_a_value_below_its_limit_is_lower_than_any_that_was_measured():
    frame = read_table(INPUTS / "below_limit.csv").frame
    lowest = {name: (frame[name] == frame[name].min()).sum() for name in ("Zn", "Cu", "Pb", "As")}
    assert lowest == {"Zn": 4, "Cu": 14, "Pb": 30, "As": 55}


def test_a_map_knows_the_categories_of_its_own_export(tmp_path):
    result = train(INPUTS / "genotypes.csv", grid="4x4", epochs=2)
    write_table(result.rows(), tmp_path / "rows.csv")
    assert "'+/+" in (tmp_path / "rows.csv").read_text()
    applied = result.saved_map().apply(tmp_path / "rows.csv")
    assert applied["genotype"].tolist() == result.rows()["genotype"].tolist()
    assert not applied["unfamiliar_because"].str.contains("genotype").any()
