"""Who wants which run. A run advances while someone's claim on it is active.

A claim is on a run that the person watches, or is part of a named batch of theirs. A watched
claim on a finished run stays, as their history; a batch's claims last only until their runs end.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple

from sta_explorer.service.errors import TooMuchError
from sta_explorer.service.state.database import Database

# Caps on a person's unfinished runs. The largest sweep has 221.
MOST_WATCHED = 40
MOST_IN_BATCHES = 300

_WATCHED = "person = ? AND batch = ''"


class ClaimState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    CANCELLED = "cancelled"


class Priority(IntEnum):
    WATCHED = 0
    ASKED_FOR = 1
    IDLE = 2
    """Nobody has asked yet, but they probably will."""


# A person is a cookie, which a client can drop, so everyone's together have caps too.
MOST_IN_ALL = {Priority.WATCHED: 1_000, Priority.ASKED_FOR: 10_000, Priority.IDLE: 2_000}


@dataclass(frozen=True)
class Claim:
    person: str
    run: str
    batch: str
    state: str
    priority: int
    tab: str | None
    name: str | None
    touched: float


class ActiveClaim(NamedTuple):
    """An active claim on an unfinished run, with how far that run has come."""

    person: str
    run: str
    batch: str
    priority: int
    progress: float
    seconds: float


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database

    def watch(self, person: str, run: str, tab: str | None) -> None:
        """A browser tab watches one run, so it lets go of the one before."""
        self.release(person, tab, keep=run)
        queued = self._queued(person, "batch = ''")
        if len(queued) >= MOST_WATCHED and run not in queued and self._pending([run]):
            raise TooMuchError(
                f"You have {MOST_WATCHED} runs waiting, which is the limit for one person. "
                "Let some finish, or delete them under Runs."
            )
        self._database.execute(
            "INSERT INTO claims (person, run, priority, tab, touched) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (person, batch, run) DO UPDATE"
            " SET tab = coalesce(excluded.tab, tab), touched = excluded.touched",
            *(person, run, Priority.WATCHED, tab, time.time()),
        )

    def release(self, person: str, tab: str | None, keep: str = "") -> None:
        """Drop a tab's claim, unless its run is finished or named."""
        left, values = f"{_WATCHED} AND tab = ? AND run != ?", (person, tab, keep)
        with self._database.transaction() as connection:
            connection.execute(
                f"DELETE FROM claims WHERE {left} AND name IS NULL"
                " AND (SELECT status FROM runs WHERE id = run) != 'done'",
                values,
            )
            connection.execute(f"UPDATE claims SET tab = NULL WHERE {left}", values)

    def supersede(self, person: str, run: str) -> None:
        """Drop the unnamed, finished runs that differ from this one only in their assigned labels.

        Otherwise each key that is pressed while labelling would add to the person's history.
        """
        self._database.execute(
            f"DELETE FROM claims WHERE {_WATCHED} AND name IS NULL AND run != ? AND EXISTS ("
            " SELECT 1 FROM runs AS old, runs AS new WHERE old.id = run AND new.id = ?"
            " AND old.status = 'done' AND json_valid(old.settings)"
            " AND json_extract(old.settings, '$.edits') IS NOT NULL"
            " AND json_remove(old.settings, '$.edits') = json_remove(new.settings, '$.edits'))",
            *(person, run, run),
        )

    def get(self, person: str, run: str) -> Claim | None:
        rows = self._database.execute(
            f"SELECT * FROM claims WHERE {_WATCHED} AND run = ?", person, run
        )
        return Claim(**rows[0]) if rows else None

    def of(self, person: str) -> list[Claim]:
        rows = self._database.execute(
            f"SELECT * FROM claims WHERE {_WATCHED} ORDER BY touched DESC", person
        )
        return [Claim(**row) for row in rows]

    def rename(self, person: str, run: str, name: str | None) -> None:
        self._database.execute(
            f"UPDATE claims SET name = ? WHERE {_WATCHED} AND run = ?", name, person, run
        )

    def set_state(self, person: str, run: str, state: ClaimState) -> None:
        self._database.execute(
            f"UPDATE claims SET state = ? WHERE {_WATCHED} AND run = ?", state, person, run
        )

    def drop(self, person: str, run: str) -> bool:
        """Whether there was a claim to drop."""
        with self._database.transaction() as connection:
            sql = "DELETE FROM claims WHERE person = ? AND run = ?"
            return connection.execute(sql, (person, run)).rowcount > 0

    def drop_all(self, run: str) -> None:
        self._database.execute("DELETE FROM claims WHERE run = ?", run)

    def replace_batch(
        self, person: str, batch: str, runs: Sequence[str], priority: Priority
    ) -> None:
        # Idle work is a dozen runs that nobody asked for, so it is never refused.
        if priority < Priority.IDLE:
            others = self._queued(person, "batch NOT IN ('', ?)", batch)
            if (count := len(others | self._pending(runs))) > MOST_IN_BATCHES:
                raise TooMuchError(
                    f"That would queue {count} background runs, and the limit for one person is "
                    f"{MOST_IN_BATCHES}. Let your other work finish, or cancel it."
                )
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM claims WHERE person = ? AND batch = ?", (person, batch))
            connection.executemany(
                "INSERT OR IGNORE INTO claims (person, run, batch, priority, touched)"
                " SELECT ?, id, ?, ?, ? FROM runs WHERE id = ? AND status = 'pending'",
                [(person, batch, priority, time.time(), run) for run in runs],
            )

    def in_batch(self, person: str, batch: str) -> set[str]:
        rows = self._database.execute(
            "SELECT run FROM claims WHERE person = ? AND batch = ?", person, batch
        )
        return {row["run"] for row in rows}

    def touch_batch(self, person: str, batch: str) -> None:
        self._database.execute(
            "UPDATE claims SET touched = ? WHERE person = ? AND batch = ?",
            *(time.time(), person, batch),
        )

    def batches_of(self, person: str) -> dict[str, int]:
        """The batches that a person asked for, latest first, and how many runs each has left."""
        rows = self._database.execute(
            "SELECT batch, count(*) FROM claims WHERE person = ? AND priority = ?"
            " GROUP BY batch ORDER BY max(touched) DESC",
            *(person, Priority.ASKED_FOR),
        )
        return {row[0]: row[1] for row in rows}

    def active(self, *, sliced: bool, depth: int) -> list[ActiveClaim]:
        """Active claims on unfinished runs of one kind: the first `depth` of each batch.

        A person's batches share their best priority, and the one touched last, which is the one
        on their screen, comes first.
        """
        rows = self._database.execute(
            "SELECT person, run, batch, best, progress, seconds FROM ("
            " SELECT *, claims.rowid AS made,"
            "  min(priority) OVER (PARTITION BY person, batch = '') AS best,"
            "  max(touched) OVER (PARTITION BY person, batch) * (batch != '') AS seen,"
            "  row_number() OVER (PARTITION BY person, batch ORDER BY claims.rowid) AS place"
            " FROM runs JOIN claims ON run = id"
            " WHERE status = 'pending' AND state = 'active' AND (task IN ('live', 'still')) = ?"
            ") WHERE batch = '' OR place <= ? ORDER BY seen DESC, made",
            sliced,
            depth,
        )
        return [ActiveClaim(*row) for row in rows]

    def require_room(self, priority: Priority, runs: int) -> None:
        ((queued,),) = self._database.execute(
            "SELECT count(*) FROM runs JOIN claims ON run = id"
            " WHERE status = 'pending' AND state = 'active' AND priority = ?",
            priority,
        )
        if queued + runs > MOST_IN_ALL[priority]:
            raise TooMuchError(f"The server has {queued:,} runs waiting. Try again later.")

    def is_wanted(self, run: str) -> bool:
        return bool(
            self._database.execute("SELECT 1 FROM claims WHERE run = ? AND state = 'active'", run)
        )

    def _queued(self, person: str, batches: str, *values: object) -> set[str]:
        rows = self._database.execute(
            "SELECT run FROM claims JOIN runs ON run = id"
            f" WHERE person = ? AND {batches} AND status = 'pending' AND state = 'active'",
            person,
            *values,
        )
        return {row["run"] for row in rows}

    def _pending(self, runs: Sequence[str]) -> set[str]:
        rows = self._database.execute(
            "SELECT id FROM runs WHERE id IN (SELECT value FROM json_each(?))"
            " AND +status = 'pending'",
            json.dumps(runs),
        )
        return {row["id"] for row in rows}
