"""A real Dask scheduler, and two workers that cannot see the server's files."""

import subprocess
import sys
from contextlib import ExitStack

import psutil
import requests

from sta_explorer.api import train

from programs import program
from servers import GATED, free_port, is_listening, running, running_server, wait_until


def test_runs_go_to_a_cluster_and_outlive_a_worker(tmp_path, plants):
    port, private = free_port(), tmp_path / "server"
    private.mkdir()
    address = f"tcp://127.0.0.1:{port}"
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    # An empty file system covers the server's folder.
    cover = f'mount -t tmpfs none "{private}" && exec "$@"'
    blind = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", cover, "sh"]
    worker = [*blind, *dask, "worker", address, *local, "--nthreads", 1, "--no-nanny"]
    with ExitStack() as stack:
        stack.enter_context(running(*dask, "scheduler", "--port", port, *local, **quiet))
        wait_until(lambda: is_listening(port))
        server = stack.enter_context(running_server(private, "--scheduler", address, command=GATED))
        data = requests.put(f"{server.url}api/uploads?name=plants.csv", plants.read_bytes())
        own = server.start(**data.json(), epochs=5)
        assert "No worker" in server.report(own)["stall"]

        workers = [stack.enter_context(running(*worker, cwd="/", **quiet)) for _ in range(2)]
        assert server.finish(own)["train"] == train(plants, epochs=5).measures["train"]
        server.hold_at(0.3)
        runs = [server.start(data="wine", epochs=10, seed=seed) for seed in range(2)]
        server.pass_to(0.3, *runs)
        busiest = max(workers, key=lambda worker: psutil.Process(worker.pid).cpu_times().user)
        psutil.Process(busiest.pid).suspend()  # So that it dies with a slice in hand.
        server.hold_at(0.5)
        server.get(runs[0], "?wait=1")
        busiest.kill()
        assert all(server.report(run)["progress"] < 1 for run in runs)
        server.hold_at(1)
        for seed, run in enumerate(runs):
            expected = train("wine", epochs=10, seed=seed).measures
            assert server.finish(run)["held_out"] == expected["held_out"]
        assert server.workers() == []
