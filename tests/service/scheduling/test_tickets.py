import io
from contextlib import closing
from threading import Event

import pytest

from sta_explorer.service.errors import AbandonedError
from sta_explorer.service.inputs import datasets, uploads
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings

from servers import wait_until


@pytest.fixture(autouse=True)
def _every_file_is_large(monkeypatch):
    for module in (datasets, uploads):
        monkeypatch.setattr(module, "QUICK_BYTES", 0)


def settled(runs, ticket):
    wait_until(lambda: runs.report("ann", ticket)["status"] not in ("queued", "running"))
    return runs.report("ann", ticket)


def test_a_run_on_an_unread_file_is_answered_at_once_and_survives_a_restart(tmp_path, plants):
    def read_until_stopped(*_):
        has_stopped.wait()
        raise AbandonedError

    has_stopped = Event()
    with closing(Runs(tmp_path)) as runs:
        runs.tickets._start = read_until_stopped
        data = runs.datasets.uploads.receive("ann", "a.csv", io.BytesIO(plants.read_bytes())).id
        settings = RunSettings(data=data, epochs=5)
        ticket = runs.start("ann", settings).id
        report = runs.report("ann", ticket)
        assert (report["status"], report["reading"]) == ("queued", "Reading the file")
        cancelled = runs.start("ann", RunSettings(data=data, epochs=10_000)).id
        runs.cancel("ann", cancelled)
        wrong = runs.start("ann", RunSettings(data=data, label="nothing")).id
    has_stopped.set()
    with closing(Runs(tmp_path)) as runs:
        report = settled(runs, ticket)
        assert (report["status"], report["id"]) == ("done", runs.start("ann", settings).id)
        assert "no column 'nothing'" in settled(runs, wrong)["error"]
        wait_until(lambda: runs.tickets.run_of(cancelled) != cancelled)
        assert runs.report("ann", cancelled)["status"] == "cancelled"
