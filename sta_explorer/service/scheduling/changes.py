"""Lets a request wait until something changes, instead of asking again and again."""

import threading
from collections.abc import Hashable
from weakref import WeakValueDictionary


class Changes:
    """Take a subject's `next` event, then read its state, then wait: no change is missed."""

    def __init__(self) -> None:
        self._events = WeakValueDictionary[Hashable, threading.Event]()
        self._lock = threading.Lock()

    def next(self, subject: Hashable) -> threading.Event:
        with self._lock:
            return self._events.setdefault(subject, threading.Event())

    def announce(self, subject: Hashable) -> None:
        with self._lock:
            if event := self._events.pop(subject, None):
                event.set()

    def announce_all(self) -> None:
        """So that nobody is left waiting on a server that stops."""
        with self._lock:
            subjects = list(self._events)
        for subject in subjects:
            self.announce(subject)
