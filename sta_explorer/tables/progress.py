"""How slow work tells whoever is waiting for it how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


def report(task: str, done: int, total: int) -> None:
    if (listener := _listener.get()) is not None:
        listener(task, done, total)


def described(task: str, done: int, total: int) -> str:
    return f"{task}: {done:,} of {total:,}"


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Pass this thread's reports to `listener`, which may raise to stop the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
