"""Worker processes, one executor each, so that a death is traced to the run that caused it."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from typing import Any, Protocol, TypeVar

import psutil
from loky import ProcessPoolExecutor

from sta_explorer.service.errors import AbandonedError, WorkerLostError

ATTEMPTS = 3
CHECK_SECONDS = 0.2
SPARE_IDLE_SECONDS = 300

# Workers share cores, and a fixed thread count keeps a run's arithmetic repeatable.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
}
# Otherwise glibc hands each frame's temporaries back to the system, and they cost twice as much.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**24)}

Value = TypeVar("Value")

logger = logging.getLogger(__name__)


class Worker(Protocol):
    def is_ready(self) -> bool: ...

    def call(
        self, task: Callable[..., Value], *arguments: Any, wanted: Callable[[], bool] | None = None
    ) -> Value: ...


class Workers(Protocol):
    @property
    def all(self) -> Sequence[Worker]: ...

    def count(self) -> int:
        """How many are ready."""

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, count: int, *, spare: bool = False) -> None:
        self.all = [LocalWorker(spare=spare) for _ in range(count)]

    def count(self) -> int:
        return len(self.all)

    def close(self) -> None:
        for worker in self.all:
            worker.close()


class LocalWorker:
    """A spare worker starts on first use, yields the processor to the others, and idles out."""

    def __init__(self, *, spare: bool = False) -> None:
        self._spare, self._closed = spare, False
        self._lock = threading.Lock()
        self._executor = self._new_executor()

    def is_ready(self) -> bool:
        return True

    def call(
        self, task: Callable[..., Value], *arguments: Any, wanted: Callable[[], bool] | None = None
    ) -> Value:
        """Run a task, again if its process dies. Once `wanted` says no, the process is killed."""
        for _ in range(ATTEMPTS):
            try:
                with self._lock:
                    if self._closed:
                        raise AbandonedError
                    future = self._executor.submit(task, *arguments)
                while not wait([future], CHECK_SECONDS).done:
                    if wanted and not wanted():
                        self._replace_executor()
                        raise AbandonedError
                result: Value = future.result()
                return result
            except BrokenExecutor:
                if not self._closed:
                    logger.warning("A worker process died. Another takes its place.")
                self._replace_executor()
        raise WorkerLostError

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._executor.shutdown(kill_workers=True)

    def _replace_executor(self) -> None:
        with self._lock:
            if not self._closed:
                self._executor.shutdown(kill_workers=True)
                self._executor = self._new_executor()

    def _new_executor(self) -> ProcessPoolExecutor:
        executor = ProcessPoolExecutor(
            max_workers=1,
            timeout=SPARE_IDLE_SECONDS if self._spare else None,
            initializer=_serve,
            initargs=(os.getpid(), self._spare),
            env=ONE_THREAD | KEEP_FREED_MEMORY,
        )
        if not self._spare:
            executor.submit(_warm_up)
        return executor


def _warm_up() -> None:
    import sta_explorer.service.training.slices  # noqa: F401


def _serve(server_pid: int, spare: bool) -> None:
    # Ctrl-C reaches the whole process group; the server then stops its workers in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10 if spare else 5)  # Answering people comes before training.
    threading.Thread(target=_exit_with, args=(server_pid,), daemon=True).start()


def _exit_with(server_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(server_pid)
        while server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
