"""What earlier releases stored must still open. The files in `stored/` are never made again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sta_explorer.api import load_map
from sta_explorer.components.export.files import ExportOptions, run_file
from sta_explorer.service import jobs
from sta_explorer.service.inputs import datasets
from sta_explorer.service.inputs.uploads import upload_of
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.frames import unpack

from commands import sta
from servers import wait_until

PERSON = "0" * 32
RESULTS = ["map_row", "map_column", "predicted"]
each_version = pytest.mark.parametrize("version", ["v1", "v2", "v3"])


def stored(version):
    return Path(__file__).parent / "stored" / version


@each_version
def test_a_saved_map_places_rows_as_it_did(version):
    expected = pd.read_csv(stored(version) / "placed.csv")
    placed = load_map(stored(version) / "notes.sta").apply(stored(version) / "notes.csv")
    # Another processor may round a near tie the other way.
    assert (placed[RESULTS] == expected[RESULTS]).all(axis=1).mean() > 0.95
    assert placed["confidence"].median() == pytest.approx(expected["confidence"].median(), 1e-3)


@each_version
def test_a_state_folder_opens_whole(version, tmp_path):
    shutil.copytree(stored(version) / "state", tmp_path, dirs_exist_ok=True)
    with closing(Runs(tmp_path)) as runs:
        files = {held.title: held.data for held in runs.datasets.uploads.listed_for(PERSON)}
        assert len(runs.datasets.dataset(files["shapes.zip"]).thumbnails) == 6
        assert runs.datasets.dataset(files["Field notes"]).group == "plot"

        named = {claim.name: record for claim, record in runs.history.runs(PERSON)}
        finished, paused = named["Finished"], named["Paused"]
        assert runs.join(PERSON, RunSettings.parse(finished.settings.as_text())).id == finished.id
        expected = pd.read_csv(stored(version) / "placed.csv")
        assert (runs.result(finished.id).rows()[RESULTS] == expected[RESULTS]).all(axis=None)
        scene, *frames = unpack(runs.frames(finished.id, 0))
        assert len(frames) == scene["frame_count"]

        assert runs.report(PERSON, paused.id)["status"] == "paused"
        runs.resume(PERSON, paused.id)
        seen = []
        wait_until(lambda: seen.append(runs.report(PERSON, paused.id)["progress"]) or seen[-1] == 1)
        assert min(seen) >= paused.progress > 0
        assert runs.result(paused.id).measures["train"]["csi"] > 0.8
        scene, *frames = unpack(runs.frames(paused.id, 0))
        assert (len(frames), frames[-1]["step"]) == (scene["frame_count"], scene["steps"])


def test_a_saved_map_of_a_number_predicts_as_it_did():
    saved, folder = load_map(stored("v2") / "height.sta"), stored("v2")
    assert saved.map.network.lens is not None
    columns = ["predicted", "residual", "map_x", "map_y"]
    placed, expected = saved.apply(folder / "notes.csv"), pd.read_csv(folder / "height.csv")
    assert np.isclose(placed[columns], expected[columns], atol=1e-3).all(axis=1).mean() > 0.95


def test_labels_kept_by_content_open_whole(tmp_path):
    shutil.copytree(stored("v3") / "state", tmp_path, dirs_exist_ok=True)
    with closing(Runs(tmp_path)) as runs:
        (_, record), _ = runs.history.runs(PERSON)
        notes = runs.resolve(RunSettings(data=record.settings.data), PERSON)[0]
        assert np.flatnonzero(notes.is_assigned("kind")).tolist() == [0, 2, 89]
        assert notes.column("height").transform == "arcsinh"


def test_labels_and_answers_open_whole(tmp_path):
    shutil.copytree(stored("v2") / "state", tmp_path, dirs_exist_ok=True)
    with closing(Runs(tmp_path)) as runs:
        record = next(r for claim, r in runs.history.runs(PERSON) if claim.name == "Finished")
        rows = runs.result(record.id).rows()
        assigned = rows["final_label"][rows["label_source"] == "assigned"]
        assert assigned.to_dict() == {0: "lichen", 2: "lichen", 89: "fern"}

        notes = RunSettings(data=record.settings.data)
        runs.labelling.redo(PERSON, notes)
        assert runs.resolve(notes, PERSON)[0].classes("kind").counts()["undone"] == 1
        iris = runs.resolve(RunSettings(label="my labels"), PERSON)[0]
        assert iris.classes("my labels").counts() == {"små": 50}

        (source,) = runs.lessons.owned_by(PERSON)
        assert runs.answers.state(PERSON, source, source.lesson.steps[0])["tally"] == {"Yes": 1}


def test_labels_kept_by_row_number_open_whole_and_then_follow_their_rows(tmp_path):
    """The first person's file was touched, which hid 13 labels, and they assigned two more."""
    shutil.copytree(stored("v2") / "labelled", tmp_path, dirs_exist_ok=True)
    first, second = "a" * 32, "b" * 32
    with closing(Runs(tmp_path / "state", data_dir=tmp_path)) as runs:
        ((_, record),) = runs.history.runs(first)
        expected = pd.read_csv(tmp_path / "placed.csv")
        assert (runs.result(record.id).rows()[expected.columns] == expected).all(axis=None)
        assert runs.join(first, record.settings).id == record.id

        (held,) = runs.datasets.uploads.listed_for(second)
        banded = runs.resolve(RunSettings(data=held.data, label="depth"), second)[0]
        assert np.flatnonzero(banded.is_assigned("depth")).tolist() == [7, 8, 9]
        assert runs.labelling.summary("anonymous", RunSettings(data="wine"))["assigned"] == 1

        pd.read_csv(tmp_path / "trees.csv")[::-1].to_csv(tmp_path / "trees.csv", index=False)
        classes = runs.resolve(RunSettings(data="trees.csv"), first)[0].classes("class")
        expected.loc[[40, 41], "final_label"] = "later"
        assert [classes.names[code] for code in classes.codes[::-1]] == list(expected.final_label)


def test_storage_leaves_an_earlier_folder_to_its_own_server(tmp_path):
    shutil.copytree(stored("v2") / "state", tmp_path, dirs_exist_ok=True)
    listed = sta("storage", "--state-dir", tmp_path)
    assert (listed.exit_code, "Finished" in listed.output) == (0, True)
    upload = next(tmp_path.glob("uploads/*")).name
    assert "earlier release" in sta("storage", "--state-dir", tmp_path, "--delete", upload).output
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_operator_lists_and_exports_peoples_work(tmp_path):
    state, out = tmp_path / "state", tmp_path / "out"
    shutil.copytree(stored("v2") / "state", state)
    Runs(state).close()

    def storage(*options):
        return json.loads(sta("storage", "--state-dir", state, "--json", *options).stdout)

    work = storage("--export", out)
    labels = {entry["name"]: entry for entry in work["labels"]}
    assert {name: entry["rows"] for name, entry in labels.items()} == {
        "notes.csv: kind": 3,
        "Iris: my labels": 50,
    }
    (lesson,), notes, own = work["lessons"], labels["notes.csv: kind"], out / PERSON[:8]
    lines = pd.read_csv(own / f"{notes['id']}.csv", index_col="row")
    assert lines["class"].to_dict() == {1: "lichen", 3: "lichen", 90: "fern"}
    assert lesson["name"] in (own / f"lesson-{lesson['id']}.yaml").read_text()
    assert pd.read_csv(own / f"answers-{lesson['id']}.csv")["count"].sum() == lesson["answers"] == 1
    assert storage("--code", notes["person"]) == {"code": PERSON}
    left = storage("--delete", notes["id"])
    assert [entry["name"] for entry in left["labels"]] == ["Iris: my labels"]
    assert "Finished" not in [run["name"] for run in left["named_runs"]]


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """Version 1's state with no run named, in a release that could not prepare it again."""
    shutil.copytree(stored("v1") / "state", tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database, database:
        database.execute("UPDATE claims SET name = NULL")
    monkeypatch.setattr(jobs, "METHOD_VERSION", 999)
    monkeypatch.setattr(datasets, "prepare", None)
    with closing(Runs(tmp_path)) as runs:
        yield runs, {record.status: record for _, record in runs.history.runs(PERSON)}


def reopened(runs, record):
    return runs.join(PERSON, RunSettings.parse(record.settings.as_text()), tab="a tab").id


def test_an_unnamed_run_reopens_as_the_stored_map(upgraded):
    runs, records = upgraded
    run = records["done"].id
    assert reopened(runs, records["done"]) == run
    assert records["done"].settings.held_out == 0.2
    with np.load(stored("v1") / "state" / "runs" / run / "placement.npz") as placement:
        assert (runs.result(run).placed().unit == placement["unit"]).all()
    for name in ("rows.csv", "rows.xlsx", "map.svg", "map.sta", "report.html"):
        assert b"".join(run_file(runs, run, name, ExportOptions()))
    assert runs.reproduction(run).command.startswith("# An earlier release")


def test_an_unfinished_run_goes_on_with_its_own_split_and_pipeline(upgraded):
    runs, records = upgraded
    run = records["pending"].id
    assert reopened(runs, records["pending"]) == run
    before, frames = runs.view(run), runs.frames(run, 0)
    runs.resume(PERSON, run)
    wait_until(lambda: runs.report(PERSON, run)["status"] in ("done", "failed"))
    result = runs.result(run)
    assert (result.is_held_out == before.is_held_out).all()
    assert result.pipeline.fingerprint == before.pipeline.fingerprint
    assert runs.frames(run, 0).startswith(frames)
    assert result.measures["held_out"]["balanced_accuracy"] > 0.9


def test_deleting_a_stored_upload_deletes_its_runs(upgraded, tmp_path):
    runs, records = upgraded
    runs.history.delete_upload(PERSON, upload_of(records["done"].settings.data))
    assert runs.history.runs(PERSON) == []
    assert not any((tmp_path / "runs").iterdir())


def test_stored_tables_are_found_and_not_read_again(upgraded, tmp_path):
    runs, records = upgraded
    for source in tmp_path.glob("uploads/*/source/*"):
        source.unlink()
    assert len(runs.result(records["done"].id).rows()) == 90
