"""Warm worker processes, one executor each, so that a death is traced to the run that caused it."""

import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor
from contextlib import suppress

import psutil
from loky import ProcessPoolExecutor

from sta_explorer.service.slices import SliceRequest, SliceResult, train_slice
from sta_explorer.service.training_data import TrainingData

ATTEMPTS = 3

# Workers share cores, and a fixed thread count keeps a run's arithmetic repeatable.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerLostError(RuntimeError):
    """A slice ended every worker that tried it, or the server is stopping."""


class Worker:
    def __init__(self) -> None:
        self._closed = False
        self._lock = threading.Lock()
        self._executor = _warm_executor()

    def train(self, request: SliceRequest, data: TrainingData) -> SliceResult:
        for _ in range(ATTEMPTS):
            try:
                result: SliceResult = (
                    self._executor.submit(train_slice, request).result()
                    or self._executor.submit(train_slice, request, data).result()
                )
                return result
            except BrokenExecutor:
                with self._lock:
                    if self._closed:
                        break
                    self._executor = _warm_executor()
        raise WorkerLostError(
            f"Its worker process died {ATTEMPTS} times in a row, most likely for lack of memory. "
            "Try a smaller grid or fewer rows."
        )

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._executor.shutdown(kill_workers=True)


def _warm_executor() -> ProcessPoolExecutor:
    executor = ProcessPoolExecutor(
        max_workers=1, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
    )
    executor.submit(os.getpid)  # The first task starts the process.
    return executor


def _serve(server_pid: int) -> None:
    # Ctrl-C reaches the whole process group; the server then stops its workers in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(server_pid,), daemon=True).start()


def _exit_with(server_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(server_pid)
        while server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
