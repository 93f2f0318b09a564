"""The view that a presenter shows, for a class to follow."""

import re
import time

from sta_explorer.service.errors import NotYoursError
from sta_explorer.service.scheduling.changes import Changes
from sta_explorer.service.state.database import Database
from sta_explorer.tables.errors import InputError

LONGEST_LINK = 300_000  # Room for any selection of a million rows.
LIVE_SECONDS = 4 * 3600  # A presenter who only closed the tab does not lead for ever.
KEPT_FOR_A_PERSON = 20


class Presentations:
    """The presenter's page makes up the name, and whoever first uses a name owns it."""

    def __init__(self, database: Database, changes: Changes) -> None:
        self._database, self._changes = database, changes

    def link(self, name: str) -> str | None:
        """`None` while nobody presents."""
        query = "SELECT link FROM presentations WHERE id = ? AND touched > ?"
        rows = self._database.execute(query, name, time.time() - LIVE_SECONDS)
        return rows[0]["link"] if rows else None

    def show(self, person: str, name: str, link: str | None) -> None:
        if not re.fullmatch(r"[0-9a-f]{16}", name):
            raise InputError("A presentation's name is 16 hexadecimal digits.")
        if len(link or "") > LONGEST_LINK:
            raise InputError("This view is too long to follow.")
        with self._database.transaction() as connection:
            written = connection.execute(
                "INSERT INTO presentations VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
                " SET link = excluded.link, touched = excluded.touched"
                " WHERE owner = excluded.owner",
                [name, person, link, time.time()],
            )
            if not written.rowcount:
                raise NotYoursError("Somebody else presents this.")
            connection.execute(
                "DELETE FROM presentations WHERE id IN (SELECT id FROM presentations"
                " WHERE owner = ? ORDER BY touched DESC LIMIT -1 OFFSET ?)",
                [person, KEPT_FOR_A_PERSON],
            )
        self._changes.announce(self.subject(name))

    @staticmethod
    def subject(name: str) -> tuple[str, str]:
        return name, "presentation"
