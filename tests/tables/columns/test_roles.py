import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.suggest import Choices

ROWS = 40
X = np.random.default_rng(0).normal(size=ROWS).round(4)


def cycle(*values):
    return [values[i % len(values)] for i in range(ROWS)]


@pytest.mark.parametrize(
    ("name", "values", "kind", "role", "reason"),
    [
        ("a", X * 2, "number", "feature", "Numbers"),
        ("number of kids", cycle(0, 1, 2, 5), "number", "feature", "Numbers"),
        ("day", cycle("01", "02", "30"), "number", "feature", "Numbers"),
        ("a", [*X[1:], "about 3"], "number", "feature", "'about 3' taken as missing"),
        ("a", cycle(1, 2, 3, "4+"), "category", "feature", "4 values"),
        ("a", range(1, ROWS + 1), "number", "shown", "Row numbers"),
        ("a", np.argsort(X), "number", "shown", "Row numbers"),
        ("ProductID", cycle(17, 940, 3300), "number", "shown", "id"),
        ("batch", cycle(1, 2, 3), "number", "shown", "each has as many rows"),
        ("a", [f"{7 * i:04}" for i in range(ROWS)], "text", "shown", "ids"),
        ("a", [f"Person {i}" for i in range(ROWS)], "text", "shown", "Names"),
        ("a", cycle("2024-01-31", "2024-02-01 10:30"), "date", "shown", "Dates"),
        ("a", cycle("31/01/2024", "1 Feb 2024"), "date", "shown", "Dates"),
        ("start date", cycle(45296, 45339), "number", "shown", "Dates"),
        ("a", [1.5, 2.5] + [None] * (ROWS - 2), "number", "shown", "Missing in 95%"),
        ("a", cycle(5), "number", "ignored", "one value"),
        ("a", cycle(None), "category", "ignored", "no values"),
    ],
)
def test_guesses(build, name, values, kind, role, reason):
    column = build({"x": X, name: values, "class": cycle("p", "q")}).column(name)
    assert (column.kind, column.role) == (kind, role)
    assert reason in column.reason


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"Target": cycle(0, 1), "x": X, "c": cycle(*"ab")}, "Target"),
        ({"c": cycle(*"ab"), "x": X, "last": cycle(*"pq")}, "last"),
        ({"only": cycle(*"ab"), "x": X}, "only"),
        ({"c": cycle(*"ab"), "d": cycle(*"pq"), "x": X}, None),
        ({"x": X, "y": X**2}, None),
    ],
)
def test_the_default_label(build, columns, label):
    dataset = build(columns)
    assert dataset.default_label == label
    assert label not in dataset.features(None)


def test_chosen_labels_keep_their_order_and_are_never_features(build):
    columns = {"x": X, "a": cycle(*"ab"), "b": cycle(1, 2, 3), "class": cycle(*"pq")}
    dataset = build(columns, labels=["B", "a"], roles={"a": "feature"})
    assert [label.name for label in dataset.labels] == ["b", "a"]
    assert dataset.features("b") == ["x"]
    assert dataset.classes("b").names == ("1", "2", "3")


def test_with_no_label_the_class_stays_out_of_the_features_unless_asked(build):
    columns = {"x": X, "class": cycle(*"pq")}
    unlabelled = build(columns, labels=[])
    assert (unlabelled.labels, unlabelled.features(None)) == ((), ["x"])
    assert build(columns, roles={"class": "feature"}).features(None) == ["x", "class"]


def test_kinds_roles_and_group_can_be_changed(build):
    choices = Choices(
        kinds={"n": "category"}, roles={"i": "feature"}, group="g", bands={"x": [0.5]}
    )
    assert Choices.model_validate_json(choices.model_dump_json()) == choices
    columns = {"x": X, "n": cycle(10, 2), "i": range(ROWS), "g": cycle(1, 2, 3)}
    dataset = build(columns, **choices.model_dump())
    assert dataset.table["n"].cat.categories.tolist() == ["2", "10"]
    assert (dataset.features(None), dataset.group) == (["x", "n", "i"], "g")


@pytest.mark.parametrize(
    ("bands", "counts"),
    [
        ({}, {"< 25": 10, "25 to < 50": 10, "50 to < 75": 10, "≥ 75": 10}),
        ({"price": 2}, {"< 50": 20, "≥ 50": 20}),
        ({"price": [90, 5, 500]}, {"< 5": 2, "5 to < 90": 34, "90 to < 500": 4}),
    ],
)
def test_a_numeric_label_is_cut_into_bands(build, bands, counts):
    dataset = build({"x": X, "price": np.arange(ROWS) * 2.5}, labels=["price"], bands=bands)
    assert dataset.classes("price").counts() == counts


def test_a_label_that_is_mostly_zero_still_has_two_bands(build):
    dataset = build({"x": X, "v": [0] * 35 + [1.5, 2, 3, 4, 9]}, labels=["v"], bands={"v": 4})
    assert dataset.classes("v").counts() == {"< 1.5": 35, "≥ 1.5": 5}


def test_up_to_200_classes(build):
    rows = np.arange(603)
    assert len(build({"x": rows / 7, "k": rows % 200}, labels=["k"]).classes("k").names) == 200
    with pytest.raises(InputError, match=r"201 different values.*200 classes"):
        build({"x": rows / 7, "k": [f"c{i % 201}" for i in rows]}, labels=["k"])


@pytest.mark.parametrize(
    ("values", "x", "names"),
    [
        (cycle("None", "Mild", "Severe"), X, ("Mild", "None", "Severe")),
        (cycle("NA", "low", "high"), X, ("high", "low")),
        (cycle("NA", "low", "high", None), X, ("NA", "high", "low")),
        (cycle("n/a", "low", "high"), X, ("high", "low", "n/a")),
        (cycle("EU", "NA", "AS"), ["NA", *X[1:]], ("AS", "EU", "NA")),
        (cycle("+", "-"), X, ("+", "-")),
        (cycle("male", "female", "NA"), ["NA", *X[1:]], ("female", "male")),
        (["NA", *cycle("male", "female")[1:]], X, ("female", "male")),
        (cycle("a", "b", "?", None), X, ("a", "b")),
    ],
)
def test_na_is_a_class_or_missing_by_the_evidence(build, values, x, names):
    classes = build({"x": x, "class": values}).classes("class")
    assert classes.names == names
    assert (classes.codes < 0).tolist() == [value not in names for value in values]


def test_the_user_has_the_last_word_on_na(build):
    columns = {"x": X, "class": cycle("None", "a", "b")}
    assert "'None' kept as a value" in build(columns).column("class").reason
    assert build(columns, na_is_missing={"class": True}).classes("class").names == ("a", "b")


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"labels": ["colour"]}, "no column 'colour'. The columns are 'x'"),
        ({"group": "colour"}, "no column 'colour'"),
        ({"labels": ["empty"]}, "no values"),
        ({"kinds": {"word": "number"}}, "no numbers"),
        ({"labels": ["word"], "bands": {"word": 3}}, "cannot be cut"),
        ({"labels": ["x"], "bands": {"x": 1}}, "2 to 200 bands"),
        ({"roles": {"day": "feature"}}, "'01/02/2024' in row 1"),
    ],
)
def test_a_choice_that_cannot_work_says_why(build, choices, cause):
    columns = {"x": X, "word": cycle(*"ab"), "empty": cycle(None), "day": cycle("01/02/2024")}
    with pytest.raises(InputError, match=cause):
        build(columns, **choices)


def test_each_row_in_a_file_of_its_own_is_encoded_as_in_training(build, read):
    columns = {
        "x": [None, *X[1:]],
        "code": cycle("007", "12", "A1", "1.50"),
        "region": cycle("NA", "EU", None),
        "ok": cycle(True, False),
        "day": cycle("01", "15", "30"),
    }
    dataset = build(columns, labels=[], roles={"ok": "feature"})
    fitted = Preprocessor.fit(dataset, dataset.features(None), np.ones(ROWS, bool))
    assert fitted.features == list(columns)
    expected = fitted.transform(dataset.table)
    for row in range(12):
        text = pd.DataFrame(columns).rename(columns=str.upper).iloc[[row], ::-1].to_csv(index=False)
        assert_array_equal(fitted.transform(read(text).frame), expected[[row]])


def test_a_word_among_a_new_files_numbers_is_named(build, read):
    fitted = Preprocessor.fit(build({"x": X}), ["x"], np.ones(ROWS, bool))
    with pytest.raises(InputError, match="'x' holds 'tall' in row 3"):
        fitted.transform(read("x;y\n1,5;1\n2,5;2\ntall;3\n3,5;4\n4,5;5\n").frame)
