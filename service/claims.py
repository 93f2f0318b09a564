"""Who wants which run. A run advances while someone's claim on it is active."""

import time
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from sta_explorer.service.database import Database


class ClaimState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    CANCELLED = "cancelled"


class Priority(IntEnum):
    WATCHED = 0
    BACKGROUND = 1


@dataclass(frozen=True)
class Claim:
    person: str
    run: str
    state: str
    priority: int
    tab: str | None
    name: str | None
    touched: float


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, person: str, run: str, priority: Priority, tab: str | None) -> None:
        """Claim a run. A browser tab watches one run, so it lets go of the one before."""
        self.release(person, tab, keep=run)
        self._database.execute(
            "INSERT INTO claims (person, run, priority, tab, touched) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET priority = min(priority, excluded.priority),"
            " tab = coalesce(excluded.tab, tab), touched = excluded.touched",
            *(person, run, priority, tab, time.time()),
        )

    def release(self, person: str, tab: str | None, keep: str = "") -> None:
        """Drop a tab's claim. One on a finished or named run stays, as the person's history."""
        left, values = "person = ? AND tab = ? AND run != ?", (person, tab, keep)
        with self._database.transaction() as connection:
            connection.execute(
                f"DELETE FROM claims WHERE {left} AND name IS NULL"
                " AND (SELECT status FROM runs WHERE id = run) != 'done'",
                values,
            )
            connection.execute(f"UPDATE claims SET tab = NULL WHERE {left}", values)

    def get(self, person: str, run: str) -> Claim | None:
        rows = self._database.execute(
            "SELECT * FROM claims WHERE person = ? AND run = ?", person, run
        )
        return Claim(**rows[0]) if rows else None

    def of(self, person: str) -> list[Claim]:
        rows = self._database.execute(
            "SELECT * FROM claims WHERE person = ? ORDER BY touched DESC", person
        )
        return [Claim(**row) for row in rows]

    def rename(self, person: str, run: str, name: str | None) -> None:
        self._database.execute(
            "UPDATE claims SET name = ? WHERE person = ? AND run = ?", name, person, run
        )

    def drop(self, person: str, run: str) -> bool:
        """Whether there was a claim to drop."""
        with self._database.transaction() as connection:
            sql = "DELETE FROM claims WHERE person = ? AND run = ?"
            return connection.execute(sql, (person, run)).rowcount > 0

    def set_state(self, person: str, run: str, state: ClaimState) -> None:
        self._database.execute(
            "UPDATE claims SET state = ? WHERE person = ? AND run = ?", state, person, run
        )

    def waiting(self) -> list[Claim]:
        """The active claims on unfinished runs, oldest first."""
        rows = self._database.execute(
            "SELECT claims.* FROM runs JOIN claims ON run = id"
            " WHERE status = 'pending' AND state = 'active' ORDER BY touched"
        )
        return [Claim(**row) for row in rows]

    def is_wanted(self, run: str) -> bool:
        return bool(
            self._database.execute("SELECT 1 FROM claims WHERE run = ? AND state = 'active'", run)
        )
