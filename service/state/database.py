"""The state folder's SQLite file: its schema, its version and the lock against a second server."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sta_explorer.data.errors import InputError

# Script n takes a state folder from version n to n + 1. Released scripts never change.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        settings TEXT NOT NULL,
        task TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'pending',
        progress REAL NOT NULL DEFAULT 0,
        seconds REAL NOT NULL DEFAULT 0,
        error TEXT,
        measures TEXT,
        facts TEXT,
        method INTEGER NOT NULL,
        size INTEGER NOT NULL DEFAULT 0,
        used REAL NOT NULL
    );
    CREATE TABLE claims (
        person TEXT NOT NULL,
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        batch TEXT NOT NULL DEFAULT '',
        state TEXT NOT NULL DEFAULT 'active',
        priority INTEGER NOT NULL,
        tab TEXT,
        name TEXT,
        touched REAL NOT NULL,
        PRIMARY KEY (person, batch, run)
    );
    CREATE INDEX claims_by_run ON claims (run);
    CREATE INDEX runs_by_status ON runs (status);
    CREATE INDEX runs_by_use ON runs (used, size);
    CREATE TRIGGER batch_claims_end AFTER UPDATE OF status ON runs WHEN new.status != 'pending'
    BEGIN
        DELETE FROM claims WHERE run = new.id AND batch != '';
    END;
    CREATE TABLE frames (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        position INTEGER NOT NULL,
        message BLOB NOT NULL,
        PRIMARY KEY (run, position)
    );
    CREATE TABLE uploads (
        id TEXT PRIMARY KEY,
        file_name TEXT NOT NULL,
        size INTEGER NOT NULL,
        owner TEXT,
        origin TEXT,
        created REAL NOT NULL,
        stored INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE layouts (
        upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
        id TEXT NOT NULL,
        layout TEXT NOT NULL,
        PRIMARY KEY (upload, id)
    );
    CREATE TABLE holdings (
        person TEXT NOT NULL,
        upload TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
        data TEXT NOT NULL,
        name TEXT,
        touched REAL NOT NULL,
        PRIMARY KEY (person, upload)
    );
    """,
)


class Database:
    """One connection that the server's threads take turns on.

    A visitor, such as `sta storage`, works beside a running server, and takes no lock.
    """

    def __init__(self, folder: Path, *, is_visitor: bool = False) -> None:
        self._folder_lock = FileLock(folder / "lock", thread_local=False)
        if not is_visitor:
            self._own(folder)
        elif not (folder / "state.sqlite").exists():
            raise InputError(f"{folder} is not a state folder. Name one with --state-dir.")
        self._turn = threading.RLock()
        self._connection = sqlite3.connect(folder / "state.sqlite", check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        try:
            self._migrate(folder)
        except sqlite3.DatabaseError as error:
            self.close()
            raise InputError(f"Cannot open state.sqlite in {folder}: {error}.") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._turn, self._connection:
            yield self._connection

    def execute(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self.transaction() as connection:
            return connection.execute(sql, parameters).fetchall()

    def close(self) -> None:
        with self._turn:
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
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            self._connection.executescript(
                f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;"
            )
