"""Decides whose turn is next. Pause, cancel and recovery all follow from that."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from sta_explorer.service.claims import Claim, Priority
from sta_explorer.service.turns import Turns
from sta_explorer.service.workers import AbandonedError, Worker

# Two, so that a quick analysis need not wait for a slow one.
ANALYSIS_WORKERS = 2

logger = logging.getLogger(__name__)


class Scheduler:
    """One thread a worker. Analyses have workers of their own, and never hold up training."""

    def __init__(self, turns: Turns, workers: int) -> None:
        self._turns = turns
        self._changed = threading.Condition()
        self._closed = False
        self._in_hand: set[str] = set()
        self._held: set[str] = set()
        self._last_served: LRUCache[str, float] = LRUCache(10_000)
        lanes = [True] * workers + [False] * ANALYSIS_WORKERS
        self._workers = [Worker(spare=not sliced) for sliced in lanes]
        self._threads = [
            threading.Thread(target=self._drive, args=lane, daemon=True)
            for lane in zip(self._workers, lanes, strict=True)
        ]
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def is_working_on(self, run: str) -> bool:
        return run in self._in_hand

    @contextmanager
    def holding(self, run: str) -> Iterator[None]:
        """Keep workers off a run, once its turn in flight is over."""
        with self._changed:
            self._held.add(run)
            self._changed.wait_for(lambda: run not in self._in_hand)
        try:
            yield
        finally:
            self._held.discard(run)
            self.wake()

    def close(self) -> None:
        self._closed = True
        self.wake()
        for worker in self._workers:
            worker.close()
        for thread in self._threads:
            thread.join()

    def _drive(self, worker: Worker, sliced: bool) -> None:
        turn = self._turns.train if sliced else self._turns.analyse
        while run := self._take(sliced):
            try:
                turn(run, worker)
            except Exception as error:
                if not self._closed and not isinstance(error, AbandonedError):
                    self._fail(run, error)
            finally:
                with self._changed:
                    self._in_hand.remove(run)
                    self._changed.notify_all()

    def _take(self, sliced: bool) -> str | None:
        with self._changed:
            while not self._closed:
                taken = self._in_hand | self._held
                free = [c for c in self._turns.claims.waiting(sliced=sliced) if c.run not in taken]
                if free:
                    claim = min(free, key=self._place_in_line)
                    self._in_hand.add(claim.run)
                    now = time.monotonic()
                    self._last_served.update({claim.person: now, claim.run: now})
                    return claim.run
                self._changed.wait()
        return None

    def _place_in_line(self, claim: Claim) -> tuple[int, float, float]:
        """By priority, then people in turn. Watched runs alternate; a batch's go one by one."""
        served = self._last_served
        alternates = claim.priority == Priority.WATCHED
        return claim.priority, served.get(claim.person, 0), alternates and served.get(claim.run, 0)

    def _fail(self, run: str, error: Exception) -> None:
        logger.error("Run %s failed", run, exc_info=error)
        reason = error.strerror if isinstance(error, OSError) else str(error)
        try:
            self._turns.store.fail(run, reason or type(error).__name__)
        except Exception:
            # With a full disk even this fails. The run stays pending, so wait and try it again.
            logger.exception("Could not record the failure of run %s", run)
            time.sleep(1)
