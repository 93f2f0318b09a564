"""The state folder's SQLite file: its version, and the lock against a second server."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sta_explorer.data.errors import InputError
from sta_explorer.service.state.migrations import MIGRATIONS, migrate


class Database:
    """One connection that the server's threads take turns on.

    `sta storage` is not `exclusive`: it works beside a running server, and takes no lock.
    """

    def __init__(self, folder: Path, *, exclusive: bool = True) -> None:
        self._folder_lock = FileLock(folder / "lock", thread_local=False)
        if exclusive:
            self._own(folder)
        elif not (folder / "state.sqlite").exists():
            raise InputError(f"{folder} is not a state folder. Name one with --state-dir.")
        self._thread_lock = threading.RLock()
        self._connection = sqlite3.connect(folder / "state.sqlite", check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        try:
            self._migrate(folder)
        except sqlite3.DatabaseError as error:
            self.close()
            raise InputError(f"Cannot open state.sqlite in {folder}: {error}.") from None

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

    def _migrate(self, folder: Path) -> None:
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            self.close()
            raise InputError(f"{folder} was written by a newer STA Explorer. Upgrade to open it.")
        self._connection.executescript(
            "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
            " PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
        )
        migrate(self._connection, folder, version)
