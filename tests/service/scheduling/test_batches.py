import time

import numpy as np
import psutil
import pytest

from sta_explorer.service.errors import AbandonedError, WorkerLostError
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.scheduling.claims import Priority
from sta_explorer.service.scheduling.workers import LocalWorker
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import train_here
from sta_explorer.service.training.frames import unpack

from servers import ENDLESS, wait_until


def resolved(runs, **values):
    return runs.resolve(RunSettings.parse(values))[1]


def finished(runs, jobs, person="ann"):
    runs.batches.start(person, "test", jobs, Priority.ASKED_FOR)
    wait_until(lambda: not runs.batches.state(person, "test", jobs).is_running)
    state = runs.batches.state(person, "test", jobs)
    assert state.errors == []
    return state


def test_a_sweep_shares_its_first_seed_with_explore(runs):
    sweep = Sweep(resolved(runs, data="wine", epochs=40), kappas=(0.0, 1.0), seeds=2)
    done = finished(runs, sweep.jobs()).done
    assert len(done) == 2 * 2 * 2 + 1
    assert runs.history.runs("ann") == []
    watched = runs.join("ann", RunSettings(data="wine", epochs=40, kappa=1)).id
    assert watched == done[sweep.job(1.0)].id

    _, last = sweep.points({job: r.measures for job, r in done.items() if r.measures})
    errors = [done[sweep.job(1.0, n)].measures["held_out"]["csi"] for n in (0, 1)]
    assert last["held_out"]["csi"] == pytest.approx(np.mean(errors))
    assert last["range"]["held_out"]["csi"] == sorted(errors)
    assert last["shuffled"]["held_out"]["csi"] < 0.5 < last["held_out"]["csi"]


def test_shuffling_keeps_the_split_and_the_map_at_kappa_0(runs):
    iris = runs.datasets.dataset("iris")
    true, shuffled = (
        train_here(iris, RunSettings(kappa=0, epochs=20, shuffled=s)) for s in (False, True)
    )
    np.testing.assert_array_equal(true.placement.unit, shuffled.placement.unit)
    assert np.bincount(shuffled.labels[true.is_held_out]).tolist() == [10, 10, 10]
    assert np.mean(true.labels == shuffled.labels) < 0.5


def test_an_analysis_comes_back_in_table_order(runs):
    job = Job(resolved(runs, data="iris"), "method:pca")
    (points,) = unpack(runs.batches.points(finished(runs, [job]).done[job].id))
    petals = runs.datasets.dataset("iris").table["petal length (cm)"].to_numpy()[points["rows"]]
    assert abs(np.corrcoef(points["positions"][::2], petals)[0, 1]) > 0.95


def test_a_watched_run_goes_before_a_batch_and_a_batch_can_be_cancelled(runs):
    jobs = [Job(resolved(runs, **ENDLESS))]
    runs.batches.start("ann", "test", jobs, Priority.ASKED_FOR)
    wait_until(lambda: runs.batches.state("ann", "test", jobs).progress)
    watched = runs.join("bo", RunSettings(seed=1, **ENDLESS)).id
    wait_until(lambda: runs.report("bo", watched)["progress"])
    before, ahead = runs.batches.state("ann", "test", jobs), runs.report("bo", watched)["progress"]
    wait_until(lambda: runs.report("bo", watched)["progress"] > 10 * ahead)
    assert runs.batches.state("ann", "test", jobs).progress == before.progress
    runs.cancel("bo", watched)
    runs.batches.cancel("bo", "test")
    assert runs.batches.state("ann", "test", jobs).is_running
    runs.batches.cancel("ann", "test")
    assert not runs.batches.state("ann", "test", jobs).is_running


def test_the_batch_on_screen_goes_first_and_the_others_are_listed(runs):
    endless = [Job(resolved(runs, seed=seed, **ENDLESS)) for seed in (11, 12, 13)]
    runs.batches.start("cy", "Sweep", endless, Priority.ASKED_FOR)
    finished(runs, [Job(resolved(runs, epochs=3, seed=14))], "cy")
    unasked = [Job(resolved(runs, epochs=3, seed=15)), Job(resolved(runs, seed=16, **ENDLESS))]
    runs.batches.start_idle("cy", "follow-up", unasked)
    wait_until(lambda: runs.batches.state("cy", "follow-up", unasked).done)
    assert runs.batches.running("cy") == {"Sweep": 3}

    before = runs.batches.state("cy", "Sweep", endless).progress
    runs.batches.put_first("cy", "Sweep")
    wait_until(lambda: runs.batches.state("cy", "Sweep", endless).progress > before)
    for name in ("Sweep", "follow-up"):
        runs.batches.cancel("cy", name)
    assert runs.batches.running("cy") == {}


def test_an_unwanted_task_is_killed_and_a_deadly_one_is_given_up():
    worker = LocalWorker(spare=True)
    try:
        process = psutil.Process(worker.call(lambda: psutil.Process().pid))
        with pytest.raises(AbandonedError):
            worker.call(time.sleep, 600, wanted=lambda: False)
        assert not process.is_running()
        with pytest.raises(WorkerLostError, match="died each time"):
            worker.call(lambda: psutil.Process().kill())
        assert worker.call(abs, -2) == 2
    finally:
        worker.close()
