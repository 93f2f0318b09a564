"""Real servers for tests and benchmarks, on 127.0.0.1 and a free port."""

import json
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

STA = str(Path(sys.executable).with_name("sta"))
GATED = sys.executable, Path(__file__).with_name("gated_sta.py")

# A run that no test waits for the end of.
ENDLESS = {"data": "digits", "epochs": 10_000}


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    state_dir: Path

    def start(self, **settings):
        reply = requests.post(f"{self.url}api/runs", json=settings)
        assert reply.ok, reply.text
        return reply.json()["id"]

    def upload(self, name, content):
        return requests.put(f"{self.url}api/uploads?name={name}", content).json()["data"]

    def get(self, run, part=""):
        return requests.get(f"{self.url}api/runs/{run}{part}")

    def report(self, run):
        return self.get(run, "?wait=0").json()

    def finish(self, run):
        wait_until(lambda: self.report(run)["status"] in ("done", "failed"))
        return self.report(run)

    def hold_at(self, progress):
        """A `GATED` server's runs wait once they are past this. At 1 they finish."""
        (draft := gate_of(self.state_dir).with_suffix(".draft")).write_text(str(progress))
        draft.replace(gate_of(self.state_dir))

    def pass_to(self, progress, *runs):
        self.hold_at(progress)
        wait_until(lambda: all(self.report(run)["progress"] > progress for run in runs))

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.state_dir / "state.sqlite", timeout=30)) as state, state:
            state.execute(statement, values)

    def drop_unfinished_runs(self):
        """Everyone's at once, which no request can do. A run stops when nobody claims it.

        A verdict goes on: stopping it kills its worker, and a new one costs more than the verdict.
        """
        unfinished = "SELECT id FROM runs WHERE status = 'pending' AND task != 'verdict'"
        self.execute(f"DELETE FROM claims WHERE run IN ({unfinished})")

    @contextmanager
    def frozen(self):
        """Runs stay unfinished however slow the test is, and take no time from it."""
        workers = self.workers()
        try:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.suspend()
            yield
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()

    def workers(self):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] * ("popen_loky" in " ".join(child.cmdline()))
        return found


def gate_of(state_dir):
    return state_dir.with_name(f"{state_dir.name}.gate")


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(list(map(str, command)), text=True, **options)
    with process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def running_server(state_dir, *options, command=(STA,), port=0, **how):
    arguments = ["serve", "--port", port, "--json", "--state-dir", state_dir, *options]
    with running(*command, *arguments, stdout=subprocess.PIPE, **how) as process:
        yield Server(json.loads(process.stdout.readline())["url"], process, state_dir)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=90):
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "The condition never came true."
        time.sleep(min(0.02 + waited / 10, 0.15))  # Asking takes time from the workers.
    return result
