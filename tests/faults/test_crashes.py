"""Real processes are killed, and real files spoilt."""

import signal
import sqlite3
from contextlib import closing, suppress

import psutil
import pytest

from sta_explorer.api import train

from servers import ENDLESS, GATED, running_server, wait_until

HELD = {"data": "wine", "epochs": 20}


@pytest.fixture(scope="module")
def undisturbed():
    return train("wine", epochs=HELD["epochs"]).rows()["map_row"].tolist()


def map_rows(server, run):
    header, *lines = server.get(run, "/files/rows.csv").text.splitlines()
    column = header.split(",").index("map_row")
    return [int(line.split(",")[column]) for line in lines]


def test_a_killed_worker_and_a_killed_server_change_nothing(tmp_path, undisturbed):
    with running_server(tmp_path, "--workers", "1", command=GATED) as server:
        finished = server.finish(server.start(epochs=5))
        server.hold_at(0.05)
        server.pass_to(0.05, run := server.start(**HELD))
        (worker,) = server.workers()
        worker.suspend()  # So that it dies with a slice in hand.
        server.hold_at(further := server.report(run)["progress"] + 0.15)
        server.get(run, "?wait=1")
        worker.kill()
        server.pass_to(further, run)
        reached = server.report(run)["progress"]
        server.process.kill()
    with running_server(tmp_path, "--workers", "1", command=GATED) as server:
        seen = [server.report(run)["progress"]]
        server.hold_at(1)
        wait_until(lambda: seen.append(server.report(run)["progress"]) or seen[-1] == 1)
        assert reached == min(seen) < 1
        assert map_rows(server, run) == undisturbed
        assert server.report(finished["id"]) == finished
        assert server.get(finished["id"], "/files/map.sta").ok


def test_a_run_that_keeps_killing_its_worker_fails_and_says_so(tmp_path):
    def kill_workers():
        for worker in server.workers():
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        return server.report(run)["status"] == "failed"

    with running_server(tmp_path, "--workers", "1") as server:
        run = server.start(**ENDLESS)
        wait_until(kill_workers)
        assert "worker process died each time" in server.report(run)["error"]
        assert server.finish(server.start(epochs=5))["status"] == "done"


def test_a_damaged_run_harms_no_other_and_can_be_made_again(tmp_path, undisturbed):
    def finish(seed):
        return server.finish(server.start(seed=seed, epochs=5))

    with running_server(tmp_path, "--workers", "1", command=GATED) as server:
        sound, flipped, garbled = (finish(seed)["id"] for seed in range(3))
        before = map_rows(server, flipped)
        server.hold_at(0)
        server.pass_to(0, unfinished := server.start(**HELD))
    weights = bytearray((path := tmp_path / "runs" / flipped / "map.npz").read_bytes())
    weights[1000] ^= 0xFF  # Among the prototypes. A zip has header bytes that nothing reads.
    path.write_bytes(weights)
    (tmp_path / "runs" / unfinished / "checkpoint.npz").write_bytes(b"PK half a file")
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database, database:
        database.execute("UPDATE runs SET settings = '{\"da' WHERE id = ?", (garbled,))

    with running_server(tmp_path, "--workers", "1") as server:
        assert server.get(flipped, "/files/rows.csv").status_code == 409
        for run in (flipped, garbled):
            assert server.report(run)["status"] == "failed"
            assert "damaged" in server.report(run)["error"]
        assert len(map_rows(server, sound)) == 150
        assert finish(seed=1)["id"] == flipped
        assert map_rows(server, flipped) == before
        assert finish(seed=2)["status"] == "done"
        server.finish(unfinished)
        assert map_rows(server, unfinished) == undisturbed


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_server_leaves_no_process(tmp_path, stop):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with running_server(tmp_path, "--workers", "1") as server:
        run = server.start(**ENDLESS)
        wait_until(lambda: server.report(run)["progress"])
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
        server.process.send_signal(stop)
        assert server.process.wait(30) == (-stop if stop == signal.SIGKILL else 0)
        wait_until(lambda: not any(map(is_alive, children)))
