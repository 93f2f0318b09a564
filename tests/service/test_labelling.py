import io
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from sta_explorer.api import train
from sta_explorer.components.export.files import ExportOptions, run_file
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.results.spreadsheets import csv_chunks
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state import label_store
from sta_explorer.service.state.label_states import MOST_REPLAYED_EDITS, Change
from sta_explorer.tables.dataset import OWN_LABEL
from sta_explorer.tables.errors import InputError

from commands import sta
from servers import wait_until

IRIS = RunSettings(data="iris", epochs=20)
BLOB = np.arange(120) % 3


@pytest.fixture
def me():
    return uuid4().hex


def blobs(runs, person, labelled=0):
    """Three far-apart crowds, of which the first rows have a label."""
    values = np.random.default_rng(0).normal(size=(120, 3)) + 9 * np.eye(3)[BLOB]
    table = pd.DataFrame(values.round(3), columns=["a", "b", "c"])
    if labelled:
        table["class"] = pd.Series(np.array(["ash", "elm", "oak"])[BLOB[:labelled]])
    content = io.BytesIO(table.to_csv(index=False).encode())
    upload = runs.datasets.uploads.receive(person, "blobs.csv", content)
    return RunSettings(data=upload.id, label="class" if labelled else None, epochs=20)


def finished(runs, person, settings):
    run = runs.join(person, settings).id
    wait_until(lambda: runs.report(person, run)["status"] in ("done", "failed"))
    return runs.result(run)


def assign(runs, person, settings, name, rows):
    runs.labelling.assign(person, settings, [Change(name, list(map(int, rows)))])
    return runs.labelling.summary(person, settings)


def test_a_table_without_a_label_learns_the_assigned_ones(runs, me):
    settings = blobs(runs, me)
    offered = runs.labelling.next_rows(me, finished(runs, me, settings))
    assert set(BLOB[offered[:3]]) == {0, 1, 2}
    for row in offered:
        assign(runs, me, settings, "xyz"[BLOB[row]], [row])
    result = finished(runs, me, settings)
    rows = result.rows()
    assert (result.settings.label, result.settings.kappa) == (OWN_LABEL, 0.5)
    assert rows["final_label"].tolist() == ["xyz"[blob] for blob in BLOB]
    assert rows["label_source"].value_counts().to_dict() == {"predicted": 110, "assigned": 10}
    assert result.measures["held_out"]["balanced_accuracy"] is None
    again = runs.labelling.next_rows(me, result, skipped=range(60))
    assert len(set(again) - set(offered) - set(range(60))) == 10
    run = runs.join(me, settings).id
    for name in ("map.sta", "explore.html"):
        assert b"".join(run_file(runs, run, name, ExportOptions(), me))


def test_assigned_labels_train_and_are_never_scored(runs, me):
    settings = blobs(runs, me, labelled=30)
    before = runs.datasets.prepared(runs.resolve(settings, me)[1]).data
    assign(runs, me, settings, "yew", range(120))
    resolved = runs.resolve(settings, me)[1]
    after = runs.datasets.prepared(resolved).data
    assert (after.is_held_out == before.is_held_out & (np.arange(120) < 30)).all()
    assert after.held_out.labels.tolist() == before.held_out.labels[:6].tolist()
    assert set(after.train.labels) == {3}
    assert [job.settings.edits for job in Sweep(resolved).verdict_jobs()] == [None, None]


def test_agreeing_with_the_map_on_held_out_rows_does_not_raise_its_score(runs, me):
    settings = RunSettings(data="bupa", epochs=20)
    before = finished(runs, me, settings)
    wrong = np.flatnonzero(before.is_held_out & (before.placed().predicted != before.labels))
    assert len(wrong) > 5
    for row in wrong:
        assign(runs, me, settings, before.class_name(before.placed().predicted[row]), [row])
    after = finished(runs, me, settings)
    assert after.measures == before.measures
    assert (after.confusion(held_out=True) == before.confusion(held_out=True)).all()
    rows = after.rows()
    assert np.flatnonzero(rows["label_source"] == "assigned").tolist() == wrong.tolist()
    assert (rows["final_label"] == rows["predicted"])[wrong].all()
    assert set(rows["label_source"]) == {"given", "assigned"}


def test_undo_returns_to_the_same_run_and_spares_another_tabs_edit(runs, me):
    labelling, first = runs.labelling, runs.resolve(IRIS, me)[1]
    seen = assign(runs, me, IRIS, "odd one", [1])["head"]
    assert assign(runs, me, IRIS, " Odd  One", [1])["head"] == seen
    latest = assign(runs, me, IRIS, "odd one", [2])["head"]
    with pytest.raises(InputError, match="another tab"):
        labelling.undo(me, IRIS, seen)
    labelling.undo(me, IRIS, latest)
    labelling.undo(me, IRIS, seen)
    assert runs.resolve(IRIS, me)[1] == first
    for _ in range(3):
        labelling.redo(me, IRIS)
    assert runs.resolve(IRIS, me)[1].edits == latest
    assert "odd one" not in assign(runs, me, IRIS, None, [1, 2])["classes"]


def test_edits_at_once_are_all_kept(runs, me):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda row: assign(runs, me, IRIS, "new", [row]), range(40)))
    assert runs.labelling.summary(me, IRIS)["assigned"] == 40


def test_a_link_shows_a_state_only_to_its_owner(runs, me):
    earlier = assign(runs, me, IRIS, "secret", [0])["head"]
    assign(runs, me, IRIS, "secret", [1])
    linked = IRIS.model_copy(update={"edits": earlier})
    assert runs.resolve(linked, me)[0].is_assigned("species").sum() == 1
    assert runs.resolve(linked, "a stranger")[0].assigned is None
    assert runs.resolve(IRIS.model_copy(update={"edits": "none"}), me)[0].assigned is None
    with pytest.raises(InputError, match="stay on their server"):
        train("iris", edits=earlier)


@pytest.mark.parametrize(
    ("name", "row", "words"),
    [("a", 150, "not in the table"), ("a", -1, "not in the table"), (" ", 0, "needs a name")],
)
def test_a_bad_edit_changes_nothing(runs, me, name, row, words):
    with pytest.raises(InputError, match=words):
        runs.labelling.assign(me, IRIS, [Change("fine", [3]), Change(name, [row])])
    assert runs.labelling.summary(me, IRIS)["head"] is None


def test_labels_outlast_eviction_a_restart_and_new_roles_and_their_file(tmp_path, me):
    with closing(Runs(tmp_path)) as runs:
        settings = blobs(runs, me, labelled=30)
        assign(runs, me, settings, "yew", [50, 51])
        finished(runs, me, settings)
    with closing(Runs(tmp_path, quota=1)) as runs:
        runs.disk_usage.evict()
        assert runs.history.runs(me) == []
        data = runs.datasets.relayout(settings.data, Layout().choosing(roles={"a": "ignored"}))
        dataset = runs.resolve(settings.model_copy(update={"data": data}), me)[0]
        assert dataset.classes("class").counts()["yew"] == 2
        runs.history.delete_upload(me, settings.data)
    with closing(Runs(tmp_path)) as runs:
        assert runs.labelling.summary(me, blobs(runs, me, labelled=30))["assigned"] == 2


def test_a_long_history_is_not_replayed_and_every_state_stays_right(runs, me, monkeypatch):
    random, expected, states = np.random.default_rng(0), np.full(150, "", object), {}
    settings = RunSettings(data="iris", label=OWN_LABEL)
    for step in range(130):
        name, rows = f"class {step % 4}", random.integers(150, size=300 if step == 20 else 2)
        expected[rows] = name
        states[assign(runs, me, settings, name, rows)["head"]] = expected.tolist()
    lengths, replay = [], label_store.replay
    monkeypatch.setattr(label_store, "replay", lambda e, t: lengths.append(len(e)) or replay(e, t))
    store = label_store.LabelStore(runs.disk_usage.database)
    for head, classes in states.items():
        (codes,) = (state := store.state(head)).codes.values()
        assert np.array([*state.names, ""])[codes].tolist() == classes
    assert max(lengths) == MOST_REPLAYED_EDITS + 1


def test_nothing_is_assigned_from_shuffled_labels(runs, me):
    shuffled = IRIS.model_copy(update={"shuffled": True})
    with pytest.raises(InputError, match="shuffled"):
        assign(runs, me, shuffled, "setosa", [140])
    with pytest.raises(InputError, match="shuffled"):
        runs.labelling.next_rows(me, finished(runs, me, shuffled))


def test_a_name_may_hold_joiners_and_an_emptied_class_keeps_its_place(runs, me):
    names = ["می\u200cرود", "👩\u200d🔬"]
    for row, name in enumerate(names):
        assign(runs, me, IRIS, name, [row])
    summary = assign(runs, me, IRIS, None, [0])
    assert (summary["classes"][3:], summary["everUsed"][3:]) == ((names[1],), tuple(names))
    for unfit in ("\u200d", "a\x1b[0m", "a\u202eb"):
        with pytest.raises(InputError, match="needs a name"):
            assign(runs, me, IRIS, unfit, [0])


def test_labelling_adds_one_run_to_the_history_and_keeps_named_ones(runs, me):
    finished(runs, me, IRIS)
    for row in range(4):
        assign(runs, me, IRIS, "odd", [row])
        finished(runs, me, IRIS)
        if row == 1:
            runs.history.name_run(me, runs.join(me, IRIS).id, "Halfway")
    listed = [runs.result(r.id).dataset.is_assigned("species") for _, r in runs.history.runs(me)]
    assert [is_assigned.sum() for is_assigned in listed] == [2, 4, 0]


@pytest.mark.parametrize("labelled", [0, 30])
def test_the_command_and_the_labels_file_give_the_same_map(
    runs, me, labelled, tmp_path, monkeypatch
):
    settings = blobs(runs, me, labelled)
    for name, rows in [("=yew", [90, 93]), ("NA", [40, 43]), ("1", [2, 119])]:
        assign(runs, me, settings, name, rows)
    expected, run = finished(runs, me, settings).rows(), runs.join(me, settings).id
    arguments = shlex.split(runs.reproduction(run).command)[1:]
    (name,) = (word.partition("=")[2] for word in arguments if word.startswith("--assigned"))
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(b"".join(run_file(runs, run, name, ExportOptions(), me)))
    shutil.copy(runs.datasets.uploads.path(runs.datasets.uploads.find(settings.data)[0]), ".")
    assert sta(*arguments, "--rows=rows.csv").exit_code == 0
    assert Path("rows.csv").read_bytes() == b"".join(csv_chunks(expected))

    with pytest.warns(UserWarning, match="1 label of .* found no row"):
        rows = train(pd.read_csv("blobs.csv")[-2::-1], assigned=name, epochs=2).rows()
    assert rows.query("label_source == 'assigned'")["final_label"].to_dict() == {
        90: "=yew",
        93: "=yew",
        40: "NA",
        43: "NA",
        2: "1",
    }
    with pytest.raises(InputError, match="No label of"):
        train(pd.read_csv("blobs.csv").assign(a=0), assigned=name)
