"""Public files as their authors saved them."""

import numpy as np
import pytest

from sta_explorer.tables.bundled.activity_subjects import uci_subjects
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.columns.split import held_out_rows
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.suggest import Choices, build_dataset

from shared_tables import TABLES, needs_tables

pytestmark = needs_tables


@pytest.mark.parametrize(
    ("name", "rows", "features", "label", "classes"),
    [
        ("Algerian_forest_fires_dataset_UPDATE.csv", 244, 12, "Classes", 2),  # year is constant
        ("azodyn.csv", 188, 19, "Variété", 5),
        ("BreastTissue.xls", 106, 9, "Class", 6),
        ("Fish.csv", 159, 6, "Species", 7),
        ("zoo.tab", 101, 16, "type", 7),
        ("soybean.arff", 683, 35, "class", 19),
        ("ateco_vectors.tsv", 471, 100, None, 0),
        ("student-por.csv", 649, 33, None, 0),
        ("penguins-raw.csv", 344, 10, "Species", 3),
        ("activity.npz", 10_299, 561, "y", 6),
    ],
)
def test_each_file_is_understood_unaided(name, rows, features, label, classes):
    dataset = build_dataset(read_table(TABLES / name))
    assert dataset.default_label == label
    assert (len(dataset.table), len(dataset.features(label))) == (rows, features)
    assert len(dataset.classes(label).names) == classes
    training = ~held_out_rows(dataset, None, 0)
    matrix = Preprocessor.fit(dataset, dataset.features(label), training).transform(dataset.table)
    assert (matrix.min(), matrix.max() <= 1) == (0, True)


@pytest.mark.parametrize(
    ("label", "classes"), [("school", 2), ("sex", 2), ("higher", 2), ("G3", 4)]
)
def test_any_student_column_can_be_the_label(label, classes):
    dataset = build_dataset(read_table(TABLES / "student-por.csv"), Choices(labels=[label]))
    assert (len(dataset.features(label)), len(dataset.classes(label).names)) == (32, classes)


def test_na_is_not_a_sex():
    dataset = build_dataset(read_table(TABLES / "penguins-raw.csv"), Choices(labels=["Sex"]))
    assert dataset.classes("Sex").counts() == {"FEMALE": 165, "MALE": 168}


def test_the_activity_set_has_its_own_test_rows():
    activity = load_dataset("activity", TABLES)
    assert len(activity.features("activity")) == 561
    assert held_out_rows(activity, None, 0).sum() == 2947


def test_a_download_of_the_activity_set_gets_its_subjects_only_in_the_known_order():
    with np.load(TABLES / "activity.npz") as arrays:
        subjects, is_test = uci_subjects(arrays["y"])
        assert (subjects == arrays["subject"]).all()
        assert (is_test == arrays["is_test"]).all()
        assert uci_subjects(arrays["y"][::-1]) is None
