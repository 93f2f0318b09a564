"""Stand-ins for the ids of runs on a large file that has yet to be read.

A run's id is a hash of its data, so it is not known until then. A ticket goes on naming its run.
"""

import json
import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import ProgrammingError, Row
from typing import Any

from sta_explorer.service.errors import DISK_FULL, AbandonedError, TooMuchError, is_disk_full
from sta_explorer.service.inputs.uploads import upload_of
from sta_explorer.service.scheduling.changes import Changes
from sta_explorer.service.scheduling.claims import Claims, ClaimState
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.database import Database
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.progress import described, reporting_to

PREFIX = "ticket-"
MOST_WAITING = 200

logger = logging.getLogger(__name__)


class Tickets:
    def __init__(
        self,
        database: Database,
        claims: Claims,
        changes: Changes,
        start: Callable[[str, RunSettings, str | None], str],
    ) -> None:
        """`start` starts a person's run in a tab, however long that takes, and gives its id."""
        self._database, self._claims, self._changes, self._start = database, claims, changes, start
        self._reading: dict[str, str] = {}
        self._steering = threading.Lock()

    def issue(self, person: str, settings: RunSettings, tab: str | None) -> str:
        if len(self._reading) >= MOST_WAITING:
            raise TooMuchError("Too many runs are waiting for their files. Try again shortly.")
        ticket = PREFIX + secrets.token_hex(12)
        self._database.execute(
            "INSERT INTO tickets (id, upload, person, tab, settings) VALUES (?, ?, ?, ?, ?)",
            *(ticket, upload_of(settings.data), person, tab, settings.model_dump_json()),
        )
        self._follow_up(ticket)
        return ticket

    def resume_all(self) -> None:
        """Those that a stopped server left."""
        for row in self._database.execute(
            "SELECT id FROM tickets WHERE coalesce(run, error) ISNULL"
        ):
            self._follow_up(row["id"])

    def run_of(self, name: str) -> str:
        """A ticket's run once it has one. Any other name is its own."""
        return ((row := self._row(name)) and row["run"]) or name

    def report(self, name: str) -> dict[str, Any] | None:
        """Of a ticket that has no run, in the form of a run's."""
        if not (row := self._row(name)) or row["run"]:
            return None
        waiting = "queued" if row["state"] == ClaimState.ACTIVE else row["state"]
        return {
            "id": name,
            "status": "failed" if row["error"] else waiting,
            "progress": 0,
            "place": None,
            "seconds_left": None,
            "reading": self._reading.get(name),
            "settings": json.loads(row["settings"]),
            "error": row["error"],
        }

    def steer(self, person: str, name: str, state: ClaimState) -> bool:
        """Whether this is a ticket with no run yet. Its run will begin in this state."""
        with self._steering:
            if not (row := self._row(name)) or row["run"]:
                return False
            if row["person"] == person:
                self._set(name, "state", state)
                if row["error"] and state == ClaimState.ACTIVE:
                    self._set(name, "error", None)
                    self._follow_up(name)
            return True

    def _follow_up(self, ticket: str) -> None:
        self._reading[ticket] = "Reading the file"
        threading.Thread(target=self._redeem, args=(ticket,), daemon=True).start()

    def _redeem(self, ticket: str) -> None:
        def note(task: str, done: int, total: int) -> None:
            self._reading[ticket] = described(task, done, total)
            self._changes.announce(ticket)

        # Once the server has stopped, the ticket waits for its next start.
        with suppress(ProgrammingError, AbandonedError), reporting_to(note):
            try:
                self._join(ticket)
            except (ProgrammingError, AbandonedError):
                raise
            except Exception as error:
                self._set(ticket, "error", _reason(error))
            finally:
                self._reading.pop(ticket, None)
                self._changes.announce(ticket)

    def _join(self, ticket: str) -> None:
        if row := self._row(ticket):
            settings = RunSettings.model_validate_json(row["settings"])
            run = self._start(row["person"], settings, row["tab"])
            with self._steering:
                if row := self._row(ticket):
                    self._claims.set_state(row["person"], run, ClaimState(row["state"]))
                    self._set(ticket, "run", run)

    def _row(self, name: str) -> Row | None:
        if not name.startswith(PREFIX):
            return None
        return next(iter(self._database.execute("SELECT * FROM tickets WHERE id = ?", name)), None)

    def _set(self, ticket: str, column: str, value: str | None) -> None:
        self._database.execute(f"UPDATE tickets SET {column} = ? WHERE id = ?", value, ticket)
        self._changes.announce(ticket)


def _reason(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    logger.error("A file could not be read", exc_info=error)
    return "The server could not read the file."
