"""How much the state folder holds, the quota on that, and clearing it."""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sta_core.fitting.recipe import METHOD_VERSION
from sta_explorer.service.errors import NoRoomError, NotFoundError, unless_disk_full
from sta_explorer.service.state.database import Database
from sta_explorer.service.state.sizes import as_size
from sta_explorer.tables.drafts import DRAFTS, discard

_NAMED = "id IN (SELECT run FROM claims WHERE name IS NOT NULL)"
_AT_WORK = "(status = 'pending' AND id IN (SELECT run FROM claims WHERE state = 'active'))"
_CLEARABLE = f"NOT {_NAMED} AND NOT {_AT_WORK}"
# A map made by an earlier method cannot be made again, so it stays while it is in anyone's list.
_IRREPLACEABLE = f"(method != {METHOD_VERSION} AND id IN (SELECT run FROM claims))"
_EVICTABLE = f"{_CLEARABLE} AND NOT {_IRREPLACEABLE}"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DiskUsage:
    database: Database
    folder: Path
    quota: float = float("inf")

    def used(self) -> int:
        (row,) = self.database.execute(
            "SELECT (SELECT total(size) FROM runs) + (SELECT total(stored) FROM uploads)"
        )
        return int(row[0])

    def evict(self, *, room: int = 0, keep: str = "") -> None:
        """Remove the least recently used unnamed runs, until `room` is free under the quota."""
        excess = self.used() + room - self.quota
        candidates = self._runs(f"{_EVICTABLE} AND id != ?", keep) if excess > 0 else []
        for run in candidates:
            if self._remove_runs(f"id = ? AND {_EVICTABLE}", run["id"]):
                logger.info("Evicted run %s to stay under the quota", run["id"][:8])
                excess -= run["size"]
            if excess <= 0:
                return

    def require(self, room: int = 0) -> None:
        """Make room for something new, or refuse it with nothing evicted."""
        excess = self.used() + room - self.quota
        if excess <= 0:
            return
        if excess > sum(run["size"] for run in self._runs(_EVICTABLE)):
            raise NoRoomError(
                f"The server's storage quota of {as_size(self.quota)} has no room for this. "
                "Delete an upload or a named run under Runs, or ask whoever runs the server."
            )
        self.evict(room=room)

    def summary(self) -> dict[str, Any]:
        unnamed = self._runs(f"NOT {_NAMED}")
        named = self.database.execute(
            "SELECT id, name, person, size FROM runs JOIN claims ON run = id"
            " WHERE name IS NOT NULL ORDER BY size DESC"
        )
        uploads = self.database.execute(
            "SELECT id, file_name AS name, owner AS person, stored AS size FROM uploads"
            " ORDER BY stored DESC"
        )
        return {
            "size": self.used(),
            "unnamed_runs": {"count": len(unnamed), "size": sum(run["size"] for run in unnamed)},
            "named_runs": [_entry(row) for row in named],
            "uploads": [_entry(row) for row in uploads],
        }

    def clear_unnamed(self) -> None:
        self._remove_runs(_CLEARABLE)

    def remove_unclaimed(self, run: str) -> None:
        self._remove_runs("id = ? AND id NOT IN (SELECT run FROM claims)", run)

    def delete(self, name: str) -> None:
        """A run, or an upload with its runs, for everyone."""
        is_upload = bool(self.database.execute("SELECT 1 FROM uploads WHERE id = ?", name))
        if not self._remove_runs("upload = ?" if is_upload else "id = ?", name) and not is_upload:
            raise NotFoundError(f"There is no run or upload with the id {name}.")
        if is_upload:
            self.database.execute("DELETE FROM uploads WHERE id = ?", name)
            shutil.rmtree(self.folder / "uploads" / name, ignore_errors=True)

    def remove_trained_on(self, edits: Sequence[str]) -> None:
        """The runs on these states of someone's labels."""
        which = "json_extract(settings, '$.edits') IN (SELECT value FROM json_each(?))"
        self._remove_runs(f"json_valid(settings) AND {which}", json.dumps(edits))

    def compact(self) -> None:
        """Give the room of deleted frames back to the disk."""
        with unless_disk_full():  # Otherwise the room is used again, by later frames.
            self.database.execute("PRAGMA incremental_vacuum")
            self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def remove_drafts(self) -> None:
        """What a crash left half written. For a server that is starting."""
        unfinished = [f"runs/{run['id']}" for run in self._runs("status != 'done'")]
        for place in ("uploads/*/*", *unfinished):
            for draft in list(self.folder.glob(f"{place}/{DRAFTS}")):
                discard(draft)

    def _runs(self, which: str, *values: object) -> list[Any]:
        sql = f"SELECT id, size FROM runs WHERE {which} ORDER BY used"
        return self.database.execute(sql, *values)

    def _remove_runs(self, which: str, *values: object) -> int:
        with self.database.transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")
            removed = connection.execute(f"SELECT id FROM runs WHERE {which}", values).fetchall()
            connection.execute(f"DELETE FROM runs WHERE {which}", values)
        for run in removed:
            shutil.rmtree(self.folder / "runs" / run["id"], ignore_errors=True)
        return len(removed)


def short_id(person: str) -> str:
    """A person's whole id is their cookie."""
    return person[:8] if len(person) > 16 else person


def _entry(row: Any) -> dict[str, Any]:
    return {**row, "person": row["person"] and short_id(row["person"])}
