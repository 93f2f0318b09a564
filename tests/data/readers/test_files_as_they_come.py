"""Made-up tables in the shapes that real files have, each with its right reading."""

import json
from pathlib import Path

import pytest

from sta_explorer.data.columns.roles import Choices, build_dataset
from sta_explorer.data.readers import Reading, read_table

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
    expected = {key: value for key, value in EXPECTED[name].items() if key != "below_limit"}
    assert {key: found[key] for key in expected} == expected
