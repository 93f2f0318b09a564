"""The order in which runs get their turns, and what that means for someone who waits."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from cachetools import LRUCache, TTLCache, cached

from sta_explorer.service.scheduling.claims import ActiveClaim, Claims, Priority

# Thirty pages ask where they stand ten times a second, and can share one answer.
STANDING_SECONDS = 0.25


@dataclass(frozen=True)
class QueuePosition:
    place: int
    """1 for the next to be served."""
    seconds_to_turn: float
    seconds_of_urgent_work: float
    """Until everything of a higher priority is done."""
    share: float
    """How many workers this person gets, on average, once it is."""

    def seconds_for(self, work: float, *, at_once: float = float("inf")) -> float:
        """The wait for `work` seconds of a worker's time, which can use `at_once` workers."""
        return self.seconds_of_urgent_work + work / min(self.share, at_once)


class RunQueue:
    """One queue for sliced runs or for analyses. `workers` says how many serve it."""

    def __init__(self, claims: Claims, workers: Callable[[], int], *, sliced: bool) -> None:
        self._claims, self._workers, self._sliced = claims, workers, sliced
        self._last_served: LRUCache[str, float] = LRUCache(10_000)
        self._lock = threading.Lock()
        self._turn_seconds = 0.1
        self._recent_order = cached(
            TTLCache[object, list[ActiveClaim]](1, STANDING_SECONDS),
            condition=threading.Condition(),
        )(self.order)

    def order(self) -> list[ActiveClaim]:
        """By priority, then people in turn. Watched runs alternate; a batch's go one by one."""
        active = self._claims.active(sliced=self._sliced, depth=self._workers() + 1)
        with self._lock:
            return sorted(active, key=self._rank)

    def served(self, claim: ActiveClaim) -> None:
        now = time.monotonic()
        with self._lock:
            self._last_served.update({claim.person: now, claim.run: now})

    def note_turn(self, seconds: float) -> None:
        self._turn_seconds += 0.1 * (seconds - self._turn_seconds)

    def position(self, person: str, priority: Priority) -> QueuePosition:
        order, workers = self._recent_order(), max(self._workers(), 1)
        ahead: set[str] = set()
        for claim in order:
            if claim.priority > priority or (claim.person, claim.priority) == (person, priority):
                break
            ahead.add(claim.person)
        urgent = {w.run: work_left(w.progress, w.seconds) for w in order if w.priority < priority}
        peers = {claim.person for claim in order if claim.priority == priority} | {person}
        return QueuePosition(
            place=len(ahead) + 1,
            seconds_to_turn=(len(ahead) + 1) * self._turn_seconds / workers,
            seconds_of_urgent_work=sum(urgent.values()) / workers if len(urgent) >= workers else 0,
            share=workers / len(peers),
        )

    def _rank(self, claim: ActiveClaim) -> tuple[int, bool, float, float]:
        is_watched = claim.priority == Priority.WATCHED
        # Someone is looking at an empty map until a watched run has had its first, short slice.
        can_wait = not is_watched or claim.progress > 0
        served = self._last_served.get
        return claim.priority, can_wait, served(claim.person, 0), is_watched * served(claim.run, 0)


def work_left(progress: float, seconds: float) -> float:
    """The seconds of a worker's time still needed, at the pace so far. 0 if there is none yet."""
    return progress and seconds * (1 - progress) / progress
