"""The labels that people assign: for each person, label and family of tables, a chain of edits.

An edit never changes, so its id names a state of the labels for good, and can be part of a run's
identity. A label set only says which state is the latest, and which were undone. It belongs to no
upload, so deleting a file deletes nobody's labels.
"""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.state.database import Database
from sta_explorer.service.state.label_states import CHANGES, Edit, LabelState, TableId, replay
from sta_explorer.service.state.row_keys import RowKeys
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Label

KEYS_VERSION = 1
CACHED_STATES = 32
CLUSTER_NAMES = Label("cluster names", column="")
"""They are kept as labels are, each on one row of its cluster."""
_DELETED = "These labels have been deleted."


class Subject(NamedTuple):
    """What a label set is about."""

    label: Label
    title: str
    """Of the table that was labelled last."""
    source: str | None
    """The file that it came from, by a name that outlasts a change to it."""


@dataclass(frozen=True)
class LabelSet:
    id: int
    person: str
    subject: Subject
    tables: tuple[TableId, ...]
    """Those that it was edited on."""
    head: str | None
    can_redo: bool

    @property
    def name(self) -> str:
        return f"labels-{self.id}"


class LabelStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        states = LRUCache[object, LabelState](CACHED_STATES)
        self.state = cached(states, lock=threading.Lock())(self._read_state)

    def sets(self, person: str | None = None) -> list[LabelSet]:
        """A person's or everyone's, with the one that was edited last at the end."""
        whose, values = ("AND person = ?", [person]) if person else ("", [])
        rows = self._database.execute(
            "SELECT *, (SELECT json_group_array(json(rows)) FROM labelled_tables"
            "  WHERE label_set = id) AS tables"
            f" FROM label_sets WHERE subject IS NOT NULL {whose} ORDER BY edited",
            *values,
        )
        return [_label_set(row) for row in rows]

    def named(self, name: str, person: str | None = None) -> LabelSet:
        for label_set in self.sets(person):
            if label_set.name == name:
                return label_set
        raise NotFoundError(f"There are no labels with the id {name[:40]}.")

    def holds(self, label_set: LabelSet, edit: str) -> bool:
        query = "SELECT 1 FROM label_states WHERE id = ? AND label_set = ?"
        return bool(self._database.execute(query, edit, label_set.id))

    def keys(self, table: TableId) -> RowKeys:
        rows = self._database.execute("SELECT about, keys FROM row_keys WHERE id = ?", table.keys)
        if not rows:
            raise NotFoundError(_DELETED)
        columns, parts, spare, column_keys = map(tuple, json.loads(rows[0]["about"]))
        keys = np.frombuffer(rows[0]["keys"], "<u8").reshape(2 + len(spare), -1)
        return RowKeys(columns, parts, spare, column_keys, keys)

    def append(
        self,
        person: str,
        seen: LabelSet | None,
        subject: Subject,
        table: TableId,
        keys: RowKeys,
        edit: Edit,
    ) -> bool:
        """False, with nothing stored, if another edit has come since the set was `seen`."""
        with self._writing() as connection:
            if seen is None:
                label_set = _add_set(connection, person, subject, table)
            else:
                label_set = seen.id if _is_as_seen(connection, seen) else None
            if label_set is None:
                return False
            _describe(connection, label_set, subject, table, keys)
            _add_edit(connection, label_set, table, edit)
        return True

    def merge(self, sets: Sequence[LabelSet], state: LabelState) -> None:
        """The last one takes over the others' tables and edits, unless any has changed."""
        *others, kept = sets
        with self._writing() as connection:
            if not all(_is_as_seen(connection, each) for each in sets):
                return
            for other in others:
                for name in ("label_states", "labelled_tables"):
                    moving = f"UPDATE OR IGNORE {name} SET label_set = ? WHERE label_set = ?"
                    connection.execute(moving, (kept.id, other.id))
                connection.execute("DELETE FROM label_sets WHERE id = ?", [other.id])
            _add_edit(connection, kept.id, kept.tables[0], Edit.of(state))
            # Undoing this would drop all of the others' labels, so the history starts here.
            connection.execute(
                "UPDATE label_states SET parent = id"
                " WHERE id = (SELECT head FROM label_sets WHERE id = ?)",
                [kept.id],
            )

    def undo(self, label_set: LabelSet, seen: str | None) -> None:
        """Only the edit that the person has `seen`, and not a later one from another tab."""
        with self._writing() as connection:
            head, undone = _place(connection, label_set.id)
            if head != seen:
                raise InputError("The labels have changed in another tab, so nothing was undone.")
            if head:
                found = connection.execute("SELECT parent FROM label_states WHERE id = ?", [head])
                if (parent := found.fetchone()[0]) == head:
                    raise InputError("Earlier edits were on separate tables, and cannot be undone.")
                _move(connection, label_set.id, parent, [*undone, head])

    def redo(self, label_set: LabelSet) -> None:
        with self._writing() as connection:
            if undone := _place(connection, label_set.id)[1]:
                _move(connection, label_set.id, undone[-1], undone[:-1])

    def delete(self, label_set: LabelSet) -> list[str]:
        """Gives the ids of the states that have gone."""
        found = [label_set.id]
        with self._writing() as connection:
            states = connection.execute("SELECT id FROM label_states WHERE label_set = ?", found)
            gone = [row["id"] for row in states]
            connection.execute("DELETE FROM label_sets WHERE id = ?", found)
            connection.execute(
                "DELETE FROM row_keys"
                " WHERE id NOT IN (SELECT json_extract(rows, '$[1]') FROM labelled_tables)"
            )
        return gone

    def unattached(self) -> list[sqlite3.Row]:
        """The sets of version 2 that have yet to be given their rows' keys."""
        query = "SELECT id, former_subject, former_upload FROM label_sets WHERE subject IS NULL"
        return self._database.execute(query)

    def attach(self, label_set: int, subject: Subject, table: TableId, keys: RowKeys) -> None:
        with self._writing() as connection:
            _describe(connection, label_set, subject, table, keys)
            connection.execute(
                "UPDATE label_states SET rows = ? WHERE label_set = ?",
                (json.dumps(table), label_set),
            )

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """The servers of several notebooks share one store."""
        with self._database.transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _read_state(self, edit: str | None) -> LabelState:
        if edit is None:
            return LabelState()
        chain = self._database.execute(
            """
            WITH RECURSIVE chain AS (
                SELECT *, 0 AS age FROM label_states WHERE id = ?
                UNION ALL
                SELECT older.*, age + 1 FROM label_states AS older JOIN chain
                    ON older.id = chain.parent AND chain.version = ?
            )
            SELECT version, content, rows FROM chain ORDER BY age DESC
            """,
            *(edit, CHANGES),
        )
        if not chain:
            raise NotFoundError(_DELETED)
        if chain[-1]["rows"] is None:
            raise InputError("The table of these labels could not be read when the server started.")
        edits = [Edit(row["version"], row["content"]) for row in chain]
        return replay(edits, TableId(*json.loads(chain[-1]["rows"])))


def _label_set(row: sqlite3.Row) -> LabelSet:
    name, column, edges, title, source = json.loads(row["subject"])
    subject = Subject(Label(name, column, edges=tuple(edges)), title, source)
    tables = tuple(TableId(*table) for table in json.loads(row["tables"]))
    return LabelSet(row["id"], row["person"], subject, tables, row["head"], row["undone"] != "[]")


def _add_set(
    connection: sqlite3.Connection, person: str, subject: Subject, table: TableId
) -> int | None:
    others = connection.execute(
        "SELECT subject FROM label_sets JOIN labelled_tables ON label_set = id"
        " WHERE person = ? AND rows = ?",
        (person, json.dumps(table)),
    )
    if _as_text(subject) in [row["subject"] for row in others]:
        return None
    return connection.execute("INSERT INTO label_sets (person) VALUES (?)", [person]).lastrowid


def _as_text(subject: Subject) -> str:
    label = subject.label
    return json.dumps([label.name, label.column, label.edges, subject.title, subject.source])


def _describe(
    connection: sqlite3.Connection, label_set: int, subject: Subject, table: TableId, keys: RowKeys
) -> None:
    naming = "UPDATE label_sets SET subject = ? WHERE id = ?"
    connection.execute(naming, (_as_text(subject), label_set))
    adding = "INSERT OR IGNORE INTO labelled_tables VALUES (?, ?)"
    if connection.execute(adding, (label_set, json.dumps(table))).rowcount:
        about = json.dumps([keys.columns, keys.parts, keys.spare, keys.column_keys])
        connection.execute(
            "INSERT OR IGNORE INTO row_keys VALUES (?, ?, ?, ?)",
            (table.keys, KEYS_VERSION, about, keys.keys.astype("<u8").tobytes()),
        )


def _add_edit(connection: sqlite3.Connection, label_set: int, table: TableId, edit: Edit) -> None:
    name, parent = secrets.token_hex(12), _place(connection, label_set)[0]
    row = name, label_set, parent, json.dumps(table), *edit
    connection.execute("INSERT INTO label_states VALUES (?, ?, ?, ?, ?, ?)", row)
    _move(connection, label_set, name, [])


def _is_as_seen(connection: sqlite3.Connection, seen: LabelSet) -> bool:
    query = "SELECT 1 FROM label_sets WHERE id = ? AND head IS ?"
    return connection.execute(query, (seen.id, seen.head)).fetchone() is not None


def _place(connection: sqlite3.Connection, label_set: int) -> tuple[str | None, list[str]]:
    query = "SELECT head, undone FROM label_sets WHERE id = ?"
    found = connection.execute(query, [label_set]).fetchone()
    return (found["head"], json.loads(found["undone"])) if found else (None, [])


def _move(
    connection: sqlite3.Connection, label_set: int, head: str | None, undone: list[str]
) -> None:
    connection.execute(
        "UPDATE label_sets SET head = ?, undone = ?, edited = ? WHERE id = ?",
        (head, json.dumps(undone), time.time(), label_set),
    )
