"""The state folder's SQLite file: its version, and the lock against a second server."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from filelock import FileLock, Timeout

from sta_explorer.service.errors import is_disk_full
from sta_explorer.service.machine import is_on_a_network
from sta_explorer.service.state.migrations import MIGRATIONS, migrate
from sta_explorer.service.state.reserve import using_reserve
from sta_explorer.tables.errors import InputError

DATABASE_FILE = "state.sqlite"
BUSY_SECONDS = 120  # `sta storage` may hold a large database for long.
OLDEST_SQLITE = (3, 25)  # For window functions. Rocky Linux 8 has 3.26.
RECOVERY = (
    "Restore a backup, or move the folder aside to start afresh: "
    "people's files are in its uploads/*/source."
)


class Database:
    """One connection that the server's threads take turns on.

    `sta storage` is not `exclusive`: it works beside a running server, and takes no lock. So it
    leaves the folder in the version that it has, which may be that server's.
    """

    def __init__(self, folder: Path, *, exclusive: bool = True) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise InputError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and the server needs "
                f"{OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]}. A Python from uv or conda has a newer one."
            )
        check_not_emptied(folder)
        self._folder_lock = FileLock(folder / "lock", thread_local=False)
        if exclusive:
            self._own(folder)
        else:
            check_state_folder(folder)
        self._thread_lock = threading.RLock()
        self._connection = sqlite3.connect(
            folder / DATABASE_FILE, timeout=BUSY_SECONDS, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        try:
            with using_reserve(folder):
                self.is_current = self._open(folder, may_migrate=exclusive)
        except sqlite3.DatabaseError as error:
            self.close()
            advice = " Free 2 MB on its disk." if is_disk_full(error) else ""
            if type(error) is sqlite3.DatabaseError:  # Its subclasses are not damage.
                advice = f" {RECOVERY}"
            raise InputError(f"Cannot open {DATABASE_FILE} in {folder}: {error}.{advice}") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._thread_lock, self._connection:
            yield self._connection

    def execute(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self.transaction() as connection:
            return connection.execute(sql, parameters).fetchall()

    def close(self) -> None:
        with self._thread_lock:
            self._connection.close()
        self._folder_lock.release()

    def _own(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder_lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another server is using {folder}. Stop it, or choose another --state-dir."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot keep state in {folder}: {error.strerror}.") from None

    def _open(self, folder: Path, *, may_migrate: bool) -> bool:
        """Whether it now has today's version."""
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            self.close()
            raise InputError(f"{folder} was written by a newer STA Explorer. Upgrade to open it.")
        if version == 0:  # On a folder in use, this would be a write.
            self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
        # WAL's index is shared memory, which a network file system cannot keep in step.
        journal = "TRUNCATE" if is_on_a_network(folder) else "WAL"
        self._connection.executescript(
            f"PRAGMA journal_mode = {journal}; PRAGMA synchronous = NORMAL;"
            # Overwriting deleted frames, as some builds do, needs as much room as they took.
            " PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;"
        )
        if may_migrate:
            migrate(self._connection, folder, version)
        return may_migrate or version == len(MIGRATIONS)


def shared_database(folder: Path) -> Database:
    """One that several processes have open at once. Each owns it only to make or migrate it."""
    try:
        for each in (folder.parent, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "opening", timeout=BUSY_SECONDS):
            Database(folder).close()
    except OSError as error:
        raise InputError(f"Cannot keep state in {folder}: {error.strerror}.") from None
    return Database(folder, exclusive=False)


def check_state_folder(folder: Path) -> None:
    if not (folder / DATABASE_FILE).exists():
        raise InputError(f"{folder} is not a state folder. Name one with --state-dir.")


def check_not_emptied(folder: Path) -> None:
    """SQLite would take it for a new database, in which no stored run or upload has an owner."""
    path = folder / DATABASE_FILE
    is_empty = not path.exists() or path.stat().st_size <= 1  # SQLite ignores a single byte.
    if is_empty and any(chain(folder.glob("runs/*/*.npz"), folder.glob("uploads/upload-*"))):
        raise InputError(
            f"{path} is empty or missing, but the folder holds runs or uploads. {RECOVERY}"
        )
