"""What can go wrong in the service, beyond bad input."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sta_explorer.tables.errors import InputError

DISK_FULL = "The server's disk is full. Nothing is lost, and runs go on once there is room."


class NotFoundError(InputError):
    """Something asked for by its id is not there."""


class NotYoursError(InputError):
    """Only its owner may do this."""


class TooMuchError(InputError):
    """A person, or the whole server, has reached a cap on queued work."""


class NoRoomError(InputError):
    """The storage quota is used up by what may not be evicted."""


class DamagedError(InputError):
    """A stored run cannot be read."""


class AbandonedError(Exception):
    """Nobody wants the task any more, or the server is stopping."""


class StalledError(Exception):
    """No run can advance for now, through no fault of its own."""


class WorkerLostError(RuntimeError):
    def __init__(self) -> None:
        super().__init__(
            "Its worker process died each time it was tried, most likely for lack of memory. "
            "Try a smaller grid or fewer rows."
        )


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        full = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        return getattr(error, "sqlite_errorcode", None) in full
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def unless_disk_full() -> Iterator[None]:
    """For writes that can be done without."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if not is_disk_full(error):
            raise
