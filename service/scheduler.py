"""Decides which slice goes next. Pause, cancel and recovery all follow from that."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from sta_explorer.service.claims import Claim, Claims
from sta_explorer.service.frames import scene_message
from sta_explorer.service.library import Library
from sta_explorer.service.slices import SliceRequest
from sta_explorer.service.store import RunStore
from sta_explorer.service.workers import Worker

# The first slice is short because someone is waiting for its frames.
FIRST_SLICE_SECONDS = 0.02
SLICE_SECONDS = 0.2

logger = logging.getLogger(__name__)


class Scheduler:
    """One thread a worker, each taking the most deserving run for one slice at a time."""

    def __init__(self, store: RunStore, claims: Claims, library: Library, workers: int) -> None:
        self._store, self._claims, self._library = store, claims, library
        self._changed = threading.Condition()
        self._closed = False
        self._in_hand: set[str] = set()
        self._held: set[str] = set()
        self._last_served: LRUCache[str, float] = LRUCache(10_000)
        self._workers = [Worker() for _ in range(workers)]
        self._threads = [
            threading.Thread(target=self._drive, args=(worker,), daemon=True)
            for worker in self._workers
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
        """Keep workers off a run, once its slice in flight is over."""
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

    def _drive(self, worker: Worker) -> None:
        while run := self._take():
            try:
                self._advance(run, worker)
            except Exception as error:
                if not self._closed:
                    self._fail(run, error)
            finally:
                with self._changed:
                    self._in_hand.remove(run)
                    self._changed.notify_all()

    def _take(self) -> str | None:
        with self._changed:
            while not self._closed:
                taken = self._in_hand | self._held
                free = [claim for claim in self._claims.waiting() if claim.run not in taken]
                if free:
                    claim = min(free, key=self._turn)
                    self._in_hand.add(claim.run)
                    now = time.monotonic()
                    self._last_served.update({claim.person: now, claim.run: now})
                    return claim.run
                self._changed.wait()
        return None

    def _turn(self, claim: Claim) -> tuple[int, float, float]:
        """Watched runs first; then people take turns, and each person's runs take turns."""
        served = self._last_served
        return claim.priority, served.get(claim.person, 0.0), served.get(claim.run, 0.0)

    def _advance(self, run: str, worker: Worker) -> None:
        settings = self._store.record(run).settings
        prepared, recipe = self._library.prepared(settings), settings.recipe()
        state = self._store.checkpoint(run)
        if state is None:
            classes = prepared.classes
            scene = scene_message(prepared.data, recipe, classes.names, classes.codes)
            self._store.begin(run, prepared, scene)
        began = time.monotonic()
        seconds = SLICE_SECONDS if state else FIRST_SLICE_SECONDS
        result = worker.train(SliceRequest(prepared.key, recipe, state, seconds), prepared.data)
        progress = result.state.step / recipe.total_steps(len(prepared.data.train))
        self._store.keep_slice(run, result, progress, time.monotonic() - began)

    def _fail(self, run: str, error: Exception) -> None:
        logger.error("Run %s failed", run, exc_info=error)
        reason = error.strerror if isinstance(error, OSError) else str(error)
        try:
            self._store.fail(run, reason or type(error).__name__)
        except Exception:
            # With a full disk even this fails. The run stays pending, so wait and try it again.
            logger.exception("Could not record the failure of run %s", run)
            time.sleep(1)
