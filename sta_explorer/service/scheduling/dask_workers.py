"""Slices on a Dask cluster. Its workers share no folder with the server, and hold no truth."""

import logging
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from distributed import Client, KilledWorker
from threadpoolctl import threadpool_limits

from sta_core.fitting.recipe import METHOD_VERSION
from sta_explorer.service.errors import AbandonedError, StalledError, WorkerLostError
from sta_explorer.service.scheduling.workers import CHECK_SECONDS, Value
from sta_explorer.tables.errors import InputError

MOST_SLICES_AT_ONCE = 64
CONNECT_SECONDS = 10
FETCH_SECONDS = 30
WATCH_SECONDS = 1

logger = logging.getLogger(__name__)


class DaskWorkers:
    """Keeps one slice in flight for each of the cluster's threads, so that Dask queues nothing.

    The order of turns then stays the server's, as the cluster grows and shrinks.
    """

    def __init__(self, address: str) -> None:
        # Training rows travel inside the first task that needs them, on purpose.
        warnings.filterwarnings("ignore", "Sending large graph")
        self._address, self._threads = address, 0
        self.closed = threading.Event()
        try:
            self.client = self._connect()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self.all = [DaskWorker(self, number) for number in range(MOST_SLICES_AT_ONCE)]
        self._count_threads()
        threading.Thread(target=self._watch, daemon=True).start()

    def count(self) -> int:
        return self._threads

    def close(self) -> None:
        self.closed.set()
        with suppress(OSError):
            self.client.close(timeout=CONNECT_SECONDS)

    def _connect(self) -> Any:
        return Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)

    def _watch(self) -> None:
        while not self.closed.wait(WATCH_SECONDS):
            try:
                if self.client.status == "closed":
                    self.client = self._connect()
                self._count_threads()
            except Exception:  # Dask has many ways to say that its scheduler is away.
                self._threads = 0

    def _count_threads(self) -> None:
        threads = min(sum(self.client.nthreads().values()), MOST_SLICES_AT_ONCE)
        if threads != self._threads:
            logger.info("The cluster has %d worker threads", threads)
        self._threads = threads


class DaskWorker:
    def __init__(self, cluster: DaskWorkers, number: int) -> None:
        self._cluster, self._number = cluster, number

    def is_ready(self) -> bool:
        return self._number < self._cluster.count()

    def call(
        self, task: Callable[..., Value], *arguments: Any, wanted: Callable[[], bool] | None = None
    ) -> Value:
        """Dask itself gives a dead worker's task to another."""
        client = self._cluster.client
        if client.status != "running":
            raise StalledError("The cluster's scheduler cannot be reached.")
        # In a partial, because Dask takes apart and rebuilds arguments that are dataclasses.
        call = partial(_on_a_worker, _release(), task, arguments)
        future = client.submit(call, pure=False)
        is_over = threading.Event()
        future.add_done_callback(lambda _: is_over.set())
        while not is_over.wait(CHECK_SECONDS):
            if (
                self._cluster.closed.is_set()
                or not self._cluster.count()
                or (wanted and not wanted())
            ):
                raise AbandonedError
        try:
            result: Value = future.result(FETCH_SECONDS)
        except KilledWorker:
            raise WorkerLostError from None
        except (CancelledError, OSError):
            raise StalledError("A slice did not come back from the cluster.") from None
        return result


@cache
def _release() -> str:
    return f"{version('sta-explorer')} (method {METHOD_VERSION})"


def _on_a_worker(release: str, task: Callable[..., Value], arguments: tuple[Any, ...]) -> Value:
    if release != _release():
        raise RuntimeError(f"The server runs STA Explorer {release}, but a worker {_release()}.")
    _use_one_thread()
    return task(*arguments)


@cache
def _use_one_thread() -> None:
    threadpool_limits(1)
