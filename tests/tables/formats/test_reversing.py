"""What the readers decide, a person can decide otherwise."""

import io

import numpy as np
import pandas as pd
import pytest

from sta_explorer.api import train
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.suggest import Choices, build_dataset

BODY = "1.5,7,3\n2.5,1,9\n0.5,4,4\n3.5,8,2\n"


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("mass,,\n\nkg,cm,mm\n" + BODY, ["mass", "column 2", "column 3"], 4),
        ("leaf,,stem\nsize,mass,size\n" + BODY, ["size", "mass", "size (2)"], 4),
        ("a,b,c\nlow,high,low\n" + BODY, ["a", "b", "c"], 5),
        ("a,b,c\n" + BODY + "lost,,\n", ["a", "b", "c"], 5),
    ],
)
def test_a_skipped_row_comes_back_by_the_answer_on_its_note(read, text, names, rows):
    table = read(text)
    answer = next(iter(table.undos.values()))
    again = read(text, **answer.reading)
    assert (list(again.frame.columns), len(again.frame)) == (names, rows)
    assert answer not in again.undos.values()


def test_any_line_can_hold_the_names(read):
    text = "one,two,three\n\n7,8,9\n" + BODY
    table = read(text, header_line=3)
    assert (list(table.frame.columns), len(table.frame)) == (["7", "8", "9"], 4)
    assert "line 1 ('one, two, three')" in table.notes[0]
    with pytest.raises(InputError, match="no names on line 2"):
        read(text, header_line=2)


def test_the_split_of_an_archive_can_be_refused(read):
    np.savez(file := io.BytesIO(), X_train=np.eye(4), X_test=np.eye(4)[:2] * 2)
    dataset = build_dataset(table := read(file.getvalue(), "t.npz"))
    (undo,) = dataset.undos.values()
    assert dataset.own_test_rows.sum() == 2
    assert build_dataset(table, Choices(**undo.choices)).own_test_rows is None


def test_numbers_that_are_made_a_category_are_as_written_also_in_a_saved_map(tmp_path):
    doses = ["<2", "1", "3.5", ">9", "9", "4.5", "6"] * 6
    rows = pd.DataFrame({"x": np.linspace(0, 1, 42), "dose": doses})
    rows.to_csv(path := tmp_path / "t.csv", index=False)
    result = train(
        path, choices={"kinds": {"dose": "category"}, "labels": []}, grid="4x4", epochs=2
    )
    assert result.dataset.table["dose"].tolist() == doses
    applied = result.saved_map().apply(path)
    assert not applied["unfamiliar_because"].str.contains("dose").any()
    assert np.allclose(applied["map_x"], result.rows()["map_x"], atol=1e-4)


@pytest.mark.parametrize(("first", "asks"), [(1, False), (58, True)])
def test_numbers_that_count_up_are_asked_about_unless_they_start_at_one(build, first, asks):
    columns = {"height": np.arange(15) + first, "weight": np.linspace(115, 164, 15)}
    dataset = build(columns)
    assert (dataset.features(None), len(dataset.questions)) == (["weight"], asks)
    for question in dataset.questions:
        assert build(columns, **question.answers[1].choices).features(None) == list(columns)


def test_names_far_down_a_file_can_be_pointed_at(read):
    assert read("note\n" * 300 + "a,b,c\n" + BODY, header_line=301).frame.shape == (4, 3)


def test_a_saved_map_reads_its_own_file_as_it_did_and_a_plain_one_too(tmp_path):
    genes = pd.DataFrame(np.random.default_rng(0).random((5, 12)), [*"abcde"]).add_prefix("s")
    genes.to_csv(path := tmp_path / "t.csv", index_label="gene")
    genes.T.to_csv(plain := tmp_path / "plain.csv", index_label="name")
    reading = {"samples": ["s1*", "s2", "s3", "s4", "s5", "s6", "s7"]}
    saved = train(path, reading=reading, grid="3x3", epochs=2).saved_map()
    assert saved.schema.reading["samples"] == ["s1*"]
    assert len(saved.apply(path, reading)) == 9
    assert len(saved.apply(path, {"samples_in": "columns"})) == 12
    assert "Left out 's0'" in saved.examine(path).notes[1]
    turned = train(path, reading={"samples_in": "columns"}, grid="3x3", epochs=2).saved_map()
    assert len(turned.apply(path)) == len(turned.apply(plain)) == 12


def test_a_class_that_is_called_missing_leaves_its_rows_unlabelled(read):
    table = read("x,class\n" + "1.5,a\n2.5,b\n" * 9, missing="class=a")
    assert build_dataset(table, Choices(labels=["class"])).classes("class").names == ("b",)
