"""Hands out turns to the workers. Pause, cancel and recovery all follow from that."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from sta_explorer.service.errors import DISK_FULL, AbandonedError, StalledError, is_disk_full
from sta_explorer.service.scheduling.claims import ActiveClaim, Priority
from sta_explorer.service.scheduling.queue import RunQueue
from sta_explorer.service.scheduling.turns import Turns
from sta_explorer.service.scheduling.workers import LocalWorkers, Worker, Workers
from sta_explorer.service.training.slices import empty_cache
from sta_explorer.tables.errors import InputError

# Two, so that a quick analysis need not wait for a slow one.
ANALYSIS_WORKERS = 2
RETRY_SECONDS = 1

logger = logging.getLogger(__name__)


class Scheduler:
    """One thread a worker. Analyses have workers of their own, and never hold up training."""

    def __init__(self, turns: Turns, workers: Workers) -> None:
        self._turns, self._workers = turns, workers
        self._spares = LocalWorkers(ANALYSIS_WORKERS, spare=True)
        self.queue = RunQueue(turns.claims, workers.count, sliced=True)
        self._analyses = RunQueue(turns.claims, self._spares.count, sliced=False)
        self.changes, self.reading = turns.changes, turns.reading
        self._changed = threading.Condition()
        self._closed = False
        self._stall: str | None = None
        self._on_workers: set[str] = set()
        self._kept_idle: set[str] = set()
        self._preparing: dict[tuple[str, str], Future[None]] = {}
        self._threads = [
            threading.Thread(target=self._drive, args=(worker, queue), daemon=True)
            for pool, queue in ((workers, self.queue), (self._spares, self._analyses))
            for worker in pool.all
        ]
        for thread in self._threads:
            thread.start()

    @property
    def stall(self) -> str | None:
        """Why no run advances, if that is so."""
        return self._stall if self._workers.count() else "No worker of the cluster is connected."

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def empty_caches(self) -> None:
        """Have each worker drop its training data once its turn is over."""

        def empty(worker: Worker) -> None:
            with suppress(Exception):  # A worker that is lost holds nothing.
                worker.call(empty_cache)

        for worker in self._workers.all:
            if worker.is_ready():
                threading.Thread(target=empty, args=(worker,), daemon=True).start()

    def is_working_on(self, run: str) -> bool:
        return run in self._on_workers or any(run == name for _, name in list(self._preparing))

    @contextmanager
    def keeping_idle(self, run: str) -> Iterator[None]:
        """Keep workers off a run, once its turn in flight is over."""
        with self._changed:
            self._kept_idle.add(run)
            self._changed.wait_for(lambda: run not in self._on_workers)
        try:
            yield
        finally:
            self._kept_idle.discard(run)
            self.wake()
            self.changes.announce(run)

    def close(self) -> None:
        self._closed = True
        self.wake()
        self._workers.close()
        self._spares.close()
        for thread in self._threads:
            thread.join()

    def _drive(self, worker: Worker, queue: RunQueue) -> None:
        while taken := self._take(worker, queue):
            claim, is_crowded = taken
            began = time.monotonic()
            try:
                if queue is self._analyses:
                    preparing = self._turns.analyse(claim.run, worker)
                else:
                    preparing = self._turns.train(claim.run, worker, is_crowded=is_crowded)
                if preparing:
                    self._wait_aside(claim, preparing)
                queue.note_turn(time.monotonic() - began)
                self._stall = None
            except Exception as error:
                if not self._closed and not isinstance(error, AbandonedError):
                    self._handle(claim.run, error)
            finally:
                with self._changed:
                    self._on_workers.remove(claim.run)
                    self._changed.notify_all()
                self.changes.announce(claim.run)

    def _take(self, worker: Worker, queue: RunQueue) -> tuple[ActiveClaim, bool] | None:
        """The next turn, and whether another watched run is waiting for one."""
        with self._changed:
            while not self._closed:
                is_ready = worker.is_ready()
                free = [
                    claim for claim in (queue.order() if is_ready else []) if self._is_free(claim)
                ]
                if free:
                    self._on_workers.add(free[0].run)
                    queue.served(free[0])
                    others = (w for w in free if w.run != free[0].run)
                    return free[0], any(w.priority == Priority.WATCHED for w in others)
                self._changed.wait(None if is_ready else RETRY_SECONDS)
        return None

    def _is_free(self, claim: ActiveClaim) -> bool:
        is_taken = claim.run in self._on_workers or claim.run in self._kept_idle
        return not is_taken and _batch_or_run(claim) not in self._preparing

    def _wait_aside(self, claim: ActiveClaim, preparing: Future[None]) -> None:
        """While large data is prepared its run, or its whole batch, lets others go first."""

        def go_on(_: Future[None]) -> None:
            error = preparing.exception()
            if error and not self._closed and not isinstance(error, AbandonedError):
                self._handle(claim.run, error)
            self._preparing.pop(_batch_or_run(claim), None)
            self.wake()
            self.changes.announce(claim.run)

        self._preparing[_batch_or_run(claim)] = preparing
        preparing.add_done_callback(go_on)

    def _handle(self, run: str, error: BaseException) -> None:
        if is_disk_full(error) or isinstance(error, StalledError):
            self._pause_for(DISK_FULL if is_disk_full(error) else str(error))
            return
        if self._turns.store.was_deleted(run):
            return
        # What is wrong with a person's input is for them to read, and may quote their table.
        logger.error(
            "Run %s failed", run, exc_info=None if isinstance(error, InputError) else error
        )
        # An OSError's own text would show the server's paths.
        reason = error.strerror if isinstance(error, OSError) else str(error)
        try:
            self._turns.store.fail(run, reason or type(error).__name__)
        except Exception as second:
            self._pause_for(f"The server cannot write to its state folder: {second}.")

    def _pause_for(self, reason: str) -> None:
        """The run stays pending, so it is tried again from its checkpoint."""
        if reason != self._stall:
            logger.error(reason)
        self._stall = reason
        time.sleep(RETRY_SECONDS)


def _batch_or_run(claim: ActiveClaim) -> tuple[str, str]:
    return claim.person, claim.batch or claim.run
