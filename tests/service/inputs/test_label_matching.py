"""Labels and cluster names follow their rows, and a file's bytes are kept once."""

import gc
import io
import os
import weakref
from contextlib import closing
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.label_states import Change
from sta_explorer.tables.errors import InputError

from servers import wait_until

TREES = pd.DataFrame(
    {
        "height": np.arange(60) + 0.5,
        "girth": np.r_[-1, np.random.default_rng(0).uniform(1, 9, 59).round(2)],
        "class": ["ash", "elm"] * 30,
    }
)


@pytest.fixture
def me():
    return uuid4().hex


def upload(runs, person, table, name="trees.csv"):
    content = io.BytesIO(table.to_csv(index=False).encode())
    return runs.datasets.uploads.receive(person, name, content).id


def assign(runs, person, data, name, rows):
    runs.labelling.assign(person, RunSettings(data=data), [Change(name, rows)])


def seen(runs, person, data, label=None):
    """The assigned classes by the rows' heights, and how many found no row."""
    dataset, settings = runs.resolve(RunSettings(data=data, label=label), person)
    classes, heights = dataset.classes(settings.label), dataset.table.iloc[:, 0]
    rows = np.flatnonzero(dataset.is_assigned(settings.label))
    found = {float(heights.iloc[row]): classes.names[classes.codes[row]] for row in rows}
    return found, runs.labelling.summary(person, settings)["unmatched"]


@pytest.mark.parametrize(
    ("reading", "choices", "label"),
    [
        ({"header": True}, {}, None),
        ({"missing": ["-1"]}, {"kinds": {"height": "category"}}, None),
        ({"header": False}, {}, "column 3"),
    ],
)
def test_labels_follow_another_reading(runs, me, reading, choices, label):
    data = upload(runs, me, TREES)
    assign(runs, me, data, "yew", [0, 7])
    again = runs.datasets.relayout(data, Layout.parse(reading, choices))
    assert seen(runs, me, again, label) == ({0.5: "yew", 7.5: "yew"}, 0)


def test_labels_follow_a_file_of_the_data_folder_through_its_changes(tmp_path, me):
    path = tmp_path / "trees.csv"
    TREES.to_csv(path, index=False)
    with closing(Runs(tmp_path / "state", data_dir=tmp_path)) as runs:
        assign(runs, me, "trees.csv", "yew", [3, 59])
        runs.labelling.name_clusters(me, "trees.csv", {5: "Tall"})
        first = runs.resolve(RunSettings(data="trees.csv"), me)[1]
        os.utime(path, (1, 1))
        assert runs.resolve(RunSettings(data="trees.csv"), me)[1] == first

        grown = TREES[:9].assign(height=TREES["height"] + 100)
        pd.concat([grown, TREES[-2::-1]]).to_csv(path, index=False)
        assert seen(runs, me, "trees.csv") == ({3.5: "yew"}, 1)
        assert runs.labelling.cluster_names(me, "trees.csv") == {62: "Tall"}
        assign(runs, me, "trees.csv", "fir", [0, 64])
        assign(runs, me, "trees.csv", None, [64])
        assert runs.datasets.dataset_of(first).classes("class").counts()["yew"] == 2

        TREES.assign(height=-TREES["height"]).to_csv(path, index=False)
        assert seen(runs, me, "trees.csv") == ({}, 2)
        TREES.to_csv(path, index=False)
        assert seen(runs, me, "trees.csv") == ({59.5: "yew"}, 1)
        assert runs.datasets.locate("trees.csv") == first.data


def test_labels_on_separate_parts_meet_in_the_whole(runs, me):
    top, bottom = upload(runs, me, TREES[:30], "a.csv"), upload(runs, me, TREES[30:], "b.csv")
    assign(runs, me, top, "yew", [1, 2])
    assert seen(runs, me, bottom) == ({}, 0)
    assign(runs, me, bottom, "fir", [1])
    whole = upload(runs, me, TREES)
    assert seen(runs, me, whole) == ({1.5: "yew", 2.5: "yew", 31.5: "fir"}, 0)
    head = runs.resolve(RunSettings(data=whole), me)[1].edits
    with pytest.raises(InputError, match="cannot be undone"):
        runs.labelling.undo(me, RunSettings(data=whole), head)
    assign(runs, me, whole, None, [2])
    assert seen(runs, me, top) == ({1.5: "yew"}, 1)


def test_labels_come_back_from_a_table_with_more_columns(runs, me):
    plain = upload(runs, me, TREES)
    wider = upload(runs, me, TREES.assign(x=range(60), y=TREES["height"] % 7)[::-1], "wider.csv")
    assign(runs, me, plain, "yew", [1])
    for row in (0, 1):
        assign(runs, me, wider, "fir", [row])
    assert seen(runs, me, plain) == ({1.5: "yew", 59.5: "fir", 58.5: "fir"}, 0)


def test_labels_follow_their_column_under_a_new_name_and_no_other_in_its_place(runs, me):
    table = pd.DataFrame(np.random.default_rng(0).random((60, 5))).add_prefix("x")
    first = upload(runs, me, table.assign(died=TREES["class"]))
    runs.labelling.assign(me, RunSettings(data=first, label="died"), [Change("odd", [3])])
    for label, cells, count in (("dead", TREES["class"], 1), ("ill", sorted(TREES["class"]), 0)):
        data = upload(runs, me, table.assign(**{label: cells}))
        assert len(seen(runs, me, data, label)[0]) == count


def test_another_sample_of_a_few_answers_gets_no_labels(runs, me):
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (400, 3)), columns=list("abc"))
    answers["class"] = np.where(answers["a"] > 0, "ash", "elm")
    first = answers[:100]
    assign(runs, me, upload(runs, me, first, "2023.csv"), "odd", range(10))
    for table, name, count in (
        (answers[100:200], "2024.csv", 0),
        (answers[100:], "later.csv", 0),
        (first[::-1], "sorted.csv", 10),
        (answers, "all.csv", 10),
        (answers[::-1], "2023.csv", 10),
    ):
        settings = RunSettings(data=upload(runs, me, table, name))
        assert runs.labelling.summary(me, settings)["assigned"] == count, name


def test_a_colleagues_labels_outlast_the_owners_delete(runs, me):
    owner = uuid4().hex
    assign(runs, me, data := upload(runs, owner, TREES), "yew", [4])
    runs.history.delete_upload(owner, data)
    (kept,) = runs.work.labels(me)
    assert runs.work.label_lines(kept.id, me)[["row", "class"]].values.tolist() == [[5, "yew"]]
    assert seen(runs, me, upload(runs, me, TREES)) == ({4.5: "yew"}, 0)
    assert seen(runs, owner, upload(runs, owner, TREES)) == ({}, 0)


def test_identical_bytes_are_stored_once(runs, me):
    table, other = TREES.assign(site=me), uuid4().hex
    mine, theirs = upload(runs, me, table), upload(runs, other, table, "copy.csv")
    assert upload(runs, me, table) == mine != theirs
    files = []
    for data in (mine, theirs):
        runs.datasets.table(data)
        folder = runs.disk_usage.folder / "uploads" / data
        files.append(
            {p.stat().st_ino for p in folder.rglob("*") if p.suffix in (".csv", ".parquet")}
        )
    assert files[0] == files[1]
    runs.history.delete_upload(me, mine)
    again = runs.datasets.relayout(theirs, Layout.parse({"header": True}, {}))
    assert len(runs.datasets.table(again).frame) == 60


def test_a_deleted_table_leaves_the_memory(runs, me):
    data = upload(runs, me, TREES)
    assign(runs, me, data, "yew", [4])
    joined = runs.join(me, RunSettings(data=data, epochs=2))
    wait_until(lambda: runs.report(me, joined.id)["status"] == "done")
    held = [
        weakref.ref(runs.datasets.table(data)),
        weakref.ref(runs.datasets.dataset(data)),
        weakref.ref(runs.datasets.prepared(joined.settings).data),
        weakref.ref(runs.result(joined.id).space()),
    ]
    runs.history.delete_upload(me, data)
    gc.collect()
    assert [each() for each in held] == [None] * 4
