import threading

import pytest

from sta_explorer.service.errors import TooMuchError
from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.jobs import STILL, Job
from sta_explorer.service.scheduling import claims
from sta_explorer.service.scheduling.claims import Priority
from sta_explorer.service.settings import RunSettings

from servers import ENDLESS, wait_until


def jobs(runs, count, **values):
    settings = runs.resolve(RunSettings(**values))[1]
    return [Job(settings, STILL).varied(seed=settings.seed + n) for n in range(count)]


def test_watched_runs_go_first_and_then_people_take_turns(runs):
    long, short = jobs(runs, 20, **ENDLESS), jobs(runs, 3, seed=50, epochs=20)
    runs.batches.start("ann", "sweep", long, Priority.ASKED_FOR)
    runs.batches.start("bo", "sweep", short, Priority.ASKED_FOR)
    wait_until(lambda: len(runs.batches.state("bo", "sweep", short).done) == 3)

    def anns():
        return runs.batches.state("ann", "sweep", long)

    watched = runs.join("cy", RunSettings(seed=60, **ENDLESS)).id
    wait_until(lambda: runs.report("cy", watched)["progress"] > 0.001)
    before, reached = anns().progress, runs.report("cy", watched)["progress"]
    wait_until(lambda: runs.report("cy", watched)["progress"] > reached + 0.005)
    assert anns().progress == before > 0
    wait = runs.batches.wait_estimate("ann", anns())
    assert wait.place == 2
    assert wait.seconds_left > runs.report("cy", watched)["seconds_left"] > 1
    runs.cancel("cy", watched)
    runs.batches.cancel("ann", "sweep")


def test_preparing_large_data_holds_up_nobody_else(runs, monkeypatch):
    is_preparing, may_finish, prepared = threading.Event(), threading.Event(), Datasets.prepared

    def slowly(datasets, settings, *stored):
        if settings.data == "mnist":
            is_preparing.set()
            may_finish.wait()
            raise ValueError("Stopped by the test.")
        return prepared(datasets, settings, *stored)

    monkeypatch.setattr(Datasets, "prepared", slowly)
    sweep = jobs(runs, 5, data="mnist")
    runs.batches.start("ann", "sweep", sweep, Priority.ASKED_FOR)
    assert is_preparing.wait(60)
    iris = runs.join("bo", RunSettings(seed=70, epochs=5)).id
    wait_until(lambda: runs.report("bo", iris)["status"] == "done")
    may_finish.set()
    wait_until(lambda: not runs.batches.state("ann", "sweep", sweep).is_running)
    assert runs.batches.state("ann", "sweep", sweep).errors == ["Stopped by the test."]


def test_each_person_has_a_cap_of_their_own(runs, monkeypatch):
    monkeypatch.setattr(claims, "MOST_WATCHED", 2)
    done = runs.join("bo", RunSettings(seed=80, epochs=5)).id
    wait_until(lambda: runs.report("bo", done)["status"] == "done")
    for tab in "ab":
        runs.join("di", RunSettings(seed=ord(tab), **ENDLESS), tab=tab)
    with pytest.raises(TooMuchError, match="2 runs waiting"):
        runs.join("di", RunSettings(seed=83, **ENDLESS), tab="c")
    runs.join("di", RunSettings(seed=83, **ENDLESS), tab="b")  # A slider move takes no more room.
    runs.join("di", RunSettings(seed=80, epochs=5))

    runs.batches.start("di", "one", jobs(runs, 200, seed=1000), Priority.ASKED_FOR)
    with pytest.raises(TooMuchError, match="400 background runs"):
        runs.batches.start("di", "two", jobs(runs, 200, seed=2000), Priority.ASKED_FOR)
    runs.batches.start("ed", "two", jobs(runs, 200, seed=2000), Priority.ASKED_FOR)
