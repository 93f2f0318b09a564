"""Reads a large file in a process of its own, so that the server goes on answering."""

import json
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from loky.process_executor import ShutdownExecutorError

from sta_explorer.service.errors import AbandonedError, WorkerLostError
from sta_explorer.service.scheduling.workers import LocalWorker
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, read_table
from sta_explorer.tables.progress import report, reporting_to
from sta_explorer.tables.table import save_table

MOST_AT_ONCE = 2


class AsideReader:
    def __init__(self) -> None:
        self._turns = threading.Semaphore(MOST_AT_ONCE)
        self._workers: set[LocalWorker] = set()
        self._closed = False

    def read(
        self, path: Path, reading: Reading, home: Path, into: Path, check: Callable[[], object]
    ) -> None:
        """Save the file's table in the folder `into`. `check` raises once it is not wanted."""
        into.mkdir(parents=True)
        note = into / "progress.json"

        def pass_on_progress() -> bool:
            if self._closed:
                raise AbandonedError
            check()
            with suppress(OSError, ValueError):
                report(*json.loads(note.read_bytes()))
            return True

        with self._turns, closing(LocalWorker(spare=True)) as worker:
            self._workers.add(worker)
            try:
                worker.call(_read, path, reading, home, note, wanted=pass_on_progress)
            except WorkerLostError:
                raise InputError(f"The server has too little memory to read {path.name}.") from None
            except ShutdownExecutorError:
                raise AbandonedError from None
            finally:
                self._workers.remove(worker)
        note.unlink(missing_ok=True)

    def close(self) -> None:
        self._closed = True
        for worker in list(self._workers):
            worker.close()


def _read(path: Path, reading: Reading, home: Path, note: Path) -> None:
    def write_progress(*progress: object) -> None:
        with suppress(OSError):
            note.write_text(json.dumps(progress))

    with reporting_to(write_progress):
        save_table(read_table(path, reading, metadata_dir=home), note.parent)
