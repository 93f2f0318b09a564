import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sta_explorer.tables.bundled.catalog import (
    CATALOG,
    load_dataset,
)
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Role


@pytest.mark.parametrize(
    ("name", "rows", "features", "classes", "grid"),
    [
        ("three-clusters", 400, 3, 3, (10, 10)),
        ("four-clusters", 400, 3, 4, (10, 10)),
        ("iris", 150, 4, 3, (12, 12)),
        ("bupa", 345, 6, 2, (20, 20)),
        ("digits", 1797, 64, 10, (15, 15)),
        ("wine", 178, 13, 3, (10, 10)),
        ("penguins", 344, 4, 3, None),
        ("vehicle", 846, 18, 4, None),
        ("mnist", 70_000, 784, 10, (30, 30)),
    ],
)
def test_each_set_has_its_published_shape(name, rows, features, classes, grid):
    dataset = load_dataset(name)
    assert len(dataset.table) == rows
    assert len(dataset.features(dataset.default_label)) == features
    assert len(dataset.classes(dataset.default_label).names) == classes
    assert (dataset.paper and dataset.paper.grid) == grid
    assert dataset.credit == CATALOG[name].credit != ""
    if name == "mnist":
        assert np.flatnonzero(dataset.own_test_rows).tolist() == list(range(60_000, 70_000))
        assert dataset.table["digit"].head(4).tolist() == list("5041")


def test_the_cluster_sets_are_the_same_rows():
    three, four = load_dataset("three-clusters"), load_dataset("four-clusters")
    assert three.table.equals(four.table)
    assert three.labels == four.labels[::-1]
    assert three.classes("three classes").counts() == {"A": 100, "B": 100, "C": 200}


def test_bupa_drinks_is_a_feature_unless_it_is_the_label():
    bupa = load_dataset("bupa")
    assert "train/test flag" in bupa.label("selector").note
    assert "drinks" in bupa.features("selector")
    assert bupa.features("drinks >= 3") == ["mcv", "alkphos", "sgpt", "sgot", "gammagt"]
    assert (bupa.classes("drinks >= 3").codes == (bupa.table["drinks"] >= 3)).all()


def test_penguins_of_unknown_sex_have_no_label():
    penguins = load_dataset("penguins")
    sex = penguins.classes("sex")
    assert sex.counts() == {"female": 165, "male": 168}
    assert (sex.codes == -1).sum() == penguins.column("sex").missing == 11
    assert penguins.classes(None).names == ()
    assert (penguins.classes(None).codes == -1).all()


def test_a_measurement_can_be_the_label_and_is_then_no_feature():
    penguins = load_dataset("penguins")
    mass = penguins.classes("body_mass_g")
    np.testing.assert_array_equal(mass.numbers, penguins.table["body_mass_g"])
    assert (mass.codes == -1).sum() == 2
    assert set(penguins.features("species")) - set(penguins.features("body_mass_g")) == {
        "body_mass_g"
    }
    # Stored runs are found by the fingerprint.
    assert replace(penguins, number_labels=()).fingerprint == penguins.fingerprint


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match="'iris'"):
        load_dataset("irises")
    with pytest.raises(InputError, match="'species', 'island', 'sex'"):
        load_dataset("penguins").label("colour")


def test_the_fingerprint_follows_values_and_roles_but_not_titles():
    penguins = load_dataset("penguins")
    edited = penguins.table.copy()
    edited.loc[0, "bill_length_mm"] += 0.1
    relabelled = penguins.table.copy()
    relabelled.loc[0, "sex"] = "female"
    ignored = (*penguins.columns[:-1], replace(penguins.columns[-1], role=Role.feature))
    changes = [{}, {"table": edited}, {"table": relabelled}, {"columns": ignored}, {"group": "sex"}]
    assert len({replace(penguins, **change).fingerprint for change in changes}) == len(changes)
    assert replace(penguins, title="Birds").fingerprint == penguins.fingerprint


def test_the_fingerprint_is_the_same_in_another_process():
    code = f"from {load_dataset.__module__} import *; print(load_dataset('penguins').fingerprint)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == load_dataset("penguins").fingerprint


def test_a_damaged_activity_file_is_named(tmp_path):
    (tmp_path / "activity.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=r"activity\.npz"):
        load_dataset("activity", tmp_path)
