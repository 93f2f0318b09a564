"""Small tables whose columns invite a wrong reading, and the questions that they raise."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table

INPUTS = Path(__file__).with_name("inputs")
TRAVEL = [f"How do you travel? {way}" for way in ("Bus", "Tram", "Car", "Bicycle")]
CELLS = ["Cells_Area", "Cells_Solidity", "Nuclei_Area", "Nuclei_Texture"]
RANDOM = np.random.default_rng(0)


def opened(path, answer=None):
    layout = Layout().answering(answer) if answer else Layout()
    return layout.dataset(read_table(INPUTS / path, layout.reading), "")


def captions(dataset):
    return [answer.caption for question in dataset.questions[:1] for answer in question.answers]


@pytest.mark.parametrize(
    ("name", "label", "features", "offered"),
    [
        ("tick-all-that-apply.csv", "class", ["age", "visits", *TRAVEL], None),
        ("limits-and-units.csv", "rock", ["pH", "Li", "Ni", "Co", "Pb"], None),
        ("distinct-scores.csv", "class", ["score", "w"], None),
        ("top-coded.csv", "class", ["gain", "age"], "At least this much"),
        ("ids-as-features.csv", "class", ["spend", "visits"], None),
        ("metadata-prefix.csv", "Metadata_effect", CELLS, "Metadata_Plate"),
        ("type-outranks-failure.csv", "Pump_failure", ["Type", "heat", "load"], "Type"),
        ("last-category-not-label.csv", "Survived", ["sex", "girth", "Nursery"], "Nursery"),
        ("suffix-label.csv", "nut_label", ["mass", "width"], None),
        ("empty-labels.mat", "y", [f"column {j}" for j in (1, 2, 3, 4)], None),
    ],
)
def test_the_label_the_features_and_what_is_asked(name, label, features, offered):
    dataset = opened(name)
    assert (dataset.default_label, dataset.features(label)) == (label, features)
    assert offered in (captions(dataset) or [None])


def test_the_values():
    assert (opened("empty-labels.mat").classes("y").codes < 0).sum() == 20
    assert opened("limits-and-units.csv").table.select_dtypes("number").shape == (72, 5)
    assert opened("minus-one-in-some.csv").table.min().min() >= 0
    assert opened("ids-as-features.csv").table["zip_code"].notna().all()


@pytest.mark.parametrize(("name", "why"), [("complex", "complex"), ("sparse-in-struct", "limit")])
def test_a_matrix_that_cannot_be_mapped(name, why):
    with pytest.raises(InputError, match=why):
        opened(f"{name}.mat")


@pytest.mark.parametrize(
    ("name", "caption", "option"),
    [
        ("protein-groups.txt", "The columns LFQ intensity *", "--samples 'LFQ intensity *'"),
        ("gene-counts.txt", "Each column is a sample", "--samples-in columns"),
    ],
)
def test_one_answer_turns_a_table_of_genes_and_one_turns_it_back(name, caption, option):
    asked = opened(name)
    answer = asked.questions[0].answers[captions(asked).index(caption)]
    turned = opened(name, answer)
    assert (asked.default_label, asked.group, answer.option) == (None, None, option)
    assert (len(turned.table), turned.questions) == (6, ())
    (undo,) = turned.undos.values()
    back = read_table(INPUTS / name, Layout().answering(answer).answering(undo).reading)
    assert (len(back.frame), back.questions) == (len(asked.table), ())


@pytest.mark.parametrize(("name", "more"), [("block-averages.csv", 6), ("hidden_row.xls", 1)])
def test_rows_that_were_left_out_come_back_by_one_answer(name, more):
    (undo,) = (dataset := opened(name)).undos.values()
    assert len(opened(name, undo).table) == len(dataset.table) + more


def test_means_may_be_rounded_more_than_their_deviations(read):
    blocks = [pd.DataFrame(RANDOM.normal(50, 9, (5, 5)).round(1), [*"abcde"]) for _ in range(4)]
    rows = [
        pd.concat([b.T, b.mean().round(1).rename("Mittel"), b.std().round(2).rename("a")], axis=1).T
        for b in blocks
    ]
    assert len(read(pd.concat(rows).add_prefix("x").to_csv()).frame) == 20


@pytest.mark.parametrize(("mark", "value"), [("<NG", 0), ("< LQ", 0), ("u.d.", np.nan)])
def test_a_laboratorys_own_mark_leaves_the_column_numbers(build, mark, value):
    dataset = build({"zinc": [*np.arange(15) / 4 + 1, *[mark] * 45], "n": RANDOM.normal(size=60)})
    np.testing.assert_array_equal(dataset.table["zinc"][14:16], [4.5, value])
    assert dataset.as_written()["zinc"][15] == mark


def test_a_lone_minus_one_is_asked_about_once(build):
    columns = {name: [-1, -1, -1, *RANDOM.integers(0, 9, 30)] for name in "abc"}
    (question,) = build(columns, labels=[]).questions
    said = build(columns, labels=[], **question.answers[1].choices)
    assert ([column.missing for column in said.columns], said.questions) == ([3, 3, 3], ())


def test_one_order_of_the_rows_is_asked_about_and_several_are_ranks(build):
    columns = {"x": RANDOM.normal(size=30), "wealth": RANDOM.permutation(30) + 1}
    assert captions(build(columns)) == ["An id", "A measurement"]
    assert len(build(columns | {"crime": RANDOM.permutation(30) + 1}).features(None)) == 3


@pytest.mark.parametrize(
    ("columns", "offered"),
    [
        ({"survived": [0, 1, 1], "class": [*"abc"], "age": [1.5, 2, 7]}, ["class", "survived"]),
        ({"rooms": [1.5, 2, 7], "river": [*"yny"], "price": [3.5, 1, 2]}, ["river"]),
    ],
)
def test_a_name_or_a_lone_category_does_not_make_a_label_plain(build, columns, offered):
    assert captions(build({name: cells * 9 for name, cells in columns.items()}))[:-1] == offered


def test_a_cap_near_the_other_values_is_asked_about(build):
    dataset = build({"gain": [99999, 99999, 41310, *RANDOM.integers(0, 20_000, 30)]})
    assert (captions(dataset), dataset.column("gain").missing) == (
        ["At least this much", "Missing"],
        0,
    )
