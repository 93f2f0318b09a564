import shlex
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from sta_explorer.service.runs import Runs
from sta_explorer.service.scheduling.workers import LocalWorker
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import train_here
from sta_explorer.service.training.frames import unpack
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.folders import title_of, zipped

from commands import sta
from servers import ENDLESS, wait_until


def join(runs, person, tab=None, **values):
    return runs.join(person, RunSettings.parse(values), tab=tab).id


def status(runs, person, run):
    return runs.report(person, run)["status"]


def progress(runs, run):
    return runs.report("anyone", run)["progress"]


def finish(runs, person, run):
    wait_until(lambda: status(runs, person, run) in ("done", "failed"))
    return runs.report(person, run)


def is_standing_still(runs, run):
    """Whether a run gets no slice while the only worker does whole other runs."""
    seeds = iter(range(int(run[:6], 16) + int(1e6 * progress(runs, run)), 2**32))
    finish(runs, "clock", join(runs, "clock", seed=next(seeds), epochs=2))
    before = progress(runs, run)
    finish(runs, "clock", join(runs, "clock", seed=next(seeds), epochs=2))
    return progress(runs, run) == before


def test_a_background_run_gives_the_foreground_map(runs):
    run = join(runs, "ann", data="wine", grid="6x9", kappa=0.7, epochs=40)
    report = finish(runs, "ann", run)
    wine = load_dataset("wine")
    outcome = train_here(wine, RunSettings.parse(report["settings"]))
    assert (report["status"], report["progress"]) == ("done", 1)
    assert report["held_out"] == outcome.measures["held_out"]
    np.testing.assert_array_equal(runs.view(run).map.prototypes, outcome.map.prototypes)
    scene, *frames = unpack(runs.frames(run, 0))
    assert (scene["grid"], len(frames)) == ([6, 9], scene["frame_count"])
    assert len(unpack(runs.frames(run, 60))) == 2


def test_people_share_a_run_and_each_steers_only_their_own_claim(runs):
    run = join(runs, "ann", **ENDLESS)
    assert join(runs, "bo", **ENDLESS) == run
    wait_until(lambda: progress(runs, run))
    runs.pause("ann", run)
    runs.cancel("stranger", run)
    assert (status(runs, "ann", run), status(runs, "bo", run)) == ("paused", "running")
    assert not is_standing_still(runs, run)
    runs.cancel("bo", run)
    assert status(runs, "bo", run) == "cancelled"
    assert is_standing_still(runs, run)
    runs.resume("ann", run)
    assert not is_standing_still(runs, run)
    runs.cancel("ann", run)


def test_a_slider_move_leaves_the_last_run_without_a_worker(runs):
    left = join(runs, "ann", tab="one", seed=1, **ENDLESS)
    other_tab = join(runs, "ann", tab="two", seed=2, **ENDLESS)
    wait_until(lambda: progress(runs, left))
    join(runs, "ann", tab="one", kappa=0.9, epochs=5)
    assert is_standing_still(runs, left)
    assert status(runs, "ann", other_tab) == "running"
    runs.leave("ann", "two")
    assert is_standing_still(runs, other_tab)


def test_rejoining_keeps_a_pause(runs):
    run = join(runs, "ann", tab="before", seed=3, **ENDLESS)
    runs.pause("ann", run)
    again = runs.join("ann", RunSettings(seed=3, **ENDLESS), tab="after")
    assert (again.id, again.seen_before, status(runs, "ann", run)) == (run, True, "paused")


def test_a_failed_run_says_why_and_can_be_tried_again(runs, monkeypatch):
    def be_refused(*_):
        raise OSError(13, "Permission denied", "/a/private/path")

    monkeypatch.setattr(LocalWorker, "call", be_refused)
    run = join(runs, "ann", seed=4, epochs=5)
    report = finish(runs, "ann", run)
    assert (report["status"], report["error"]) == ("failed", "Permission denied")
    monkeypatch.undo()
    runs.resume("ann", run)
    assert finish(runs, "ann", run)["status"] == "done"


def test_a_state_folder_has_one_owner(tmp_path):
    with closing(Runs(tmp_path)), pytest.raises(InputError, match="Another server"):
        Runs(tmp_path)


def test_a_newer_state_folder_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(InputError, match="newer"):
        Runs(tmp_path)


def test_the_command_for_joined_files_names_each_of_them(runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a b.csv", "c.csv"]
    for shift, name in enumerate(names):
        Path(name).write_text("x,z\n" + "".join(f"{i + shift}.5,{i % 5}.5\n" for i in range(20)))
    with zipped([(name, BytesIO(Path(name).read_bytes())) for name in names]) as bundle:
        upload = runs.datasets.uploads.receive("ann", title_of(names), bundle)
    run = runs.join("ann", RunSettings(data=upload.id, epochs=1)).id
    command = shlex.split(runs.reproduction(run).command)
    assert command[2:4] == names
    assert sta(*command[1:]).exit_code == 0
