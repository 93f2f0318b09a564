"""The labels that people assign: for each person, table and label, a chain of edits.

An edit never changes, so its id names a state of the labels for good, and can be part of a run's
identity. A layer only says which state is the latest, and which were undone.
"""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.state.database import Database
from sta_explorer.tables.dataset import Assigned
from sta_explorer.tables.errors import InputError

# Of an edit's `changes`: zlib of a JSON list of [class or null, [rows from 0]].
EDIT_VERSION = 1
MOST_NEW_CLASSES = 200


class Change(NamedTuple):
    name: str | None
    """None takes an assigned label back."""
    rows: Sequence[int]


@dataclass(frozen=True)
class Layer:
    person: str
    subject: str
    upload: str | None
    label: str
    row_count: int


class Place(NamedTuple):
    head: str | None = None
    undone: tuple[str, ...] = ()


class LabelStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def place(self, layer: Layer) -> Place:
        with self._database.transaction() as connection:
            return _place(connection, layer)

    def holds(self, layer: Layer, edit: str) -> bool:
        return bool(
            self._database.execute(
                "SELECT 1 FROM label_edits JOIN label_layers ON layer = label_layers.id"
                " WHERE label_edits.id = ? AND person = ? AND subject = ?",
                *(edit, layer.person, layer.subject),
            )
        )

    def append(self, layer: Layer, changes: Sequence[Change]) -> None:
        """On the latest state, whichever one the sender has seen."""
        with self._database.transaction() as connection:
            head = _place(connection, layer).head
            before = _history(connection, head)
            old, new = (
                _replay(c, layer.label, layer.row_count) for c in (before, [*before, *changes])
            )
            if old.names == new.names and (old.codes == new.codes).all():
                return  # A double click must not need two undos.
            if len(new.names) > max(MOST_NEW_CLASSES, len(old.names)):
                raise InputError(f"At most {MOST_NEW_CLASSES} classes can be assigned.")
            edit = secrets.token_hex(12)
            _move(connection, layer, Place(edit))
            connection.execute(
                "INSERT INTO label_edits SELECT ?, id, ?, ?, ? FROM label_layers"
                " WHERE person = ? AND subject = ?",
                (edit, head, EDIT_VERSION, _packed(changes), layer.person, layer.subject),
            )

    def undo(self, layer: Layer, seen: str | None) -> None:
        """Only the edit that the person has `seen`, and not a later one from another tab."""
        with self._database.transaction() as connection:
            head, undone = _place(connection, layer)
            if head != seen:
                raise InputError("The labels have changed in another tab, so nothing was undone.")
            if head:
                found = connection.execute("SELECT parent FROM label_edits WHERE id = ?", [head])
                _move(connection, layer, Place(found.fetchone()[0], (*undone, head)))

    def redo(self, layer: Layer) -> None:
        with self._database.transaction() as connection:
            if undone := _place(connection, layer).undone:
                _move(connection, layer, Place(undone[-1], undone[:-1]))

    def assigned(self, edit: str | None, label: str, row_count: int) -> Assigned:
        """The labels as they stood after this edit."""
        with self._database.transaction() as connection:
            changes = _history(connection, edit)
        if edit and not changes:
            raise NotFoundError("These labels have been deleted.")
        return _replay(changes, label, row_count)


def _place(connection: sqlite3.Connection, layer: Layer) -> Place:
    found = connection.execute(
        "SELECT head, undone FROM label_layers WHERE person = ? AND subject = ?",
        (layer.person, layer.subject),
    ).fetchone()
    return Place(found["head"], tuple(json.loads(found["undone"]))) if found else Place()


def _move(connection: sqlite3.Connection, layer: Layer, place: Place) -> None:
    connection.execute(
        "INSERT INTO label_layers (person, subject, upload, head, undone) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (person, subject)"
        " DO UPDATE SET head = excluded.head, undone = excluded.undone",
        (layer.person, layer.subject, layer.upload, place.head, json.dumps(place.undone)),
    )


def _history(connection: sqlite3.Connection, edit: str | None) -> list[Change]:
    chain = connection.execute(
        """
        WITH RECURSIVE chain AS (
            SELECT *, 0 AS age FROM label_edits WHERE id = ?
            UNION ALL
            SELECT older.*, age + 1 FROM label_edits AS older JOIN chain ON older.id = chain.parent
        )
        SELECT version, changes FROM chain ORDER BY age DESC
        """,
        [edit],
    ).fetchall()
    if any(version > EDIT_VERSION for version, _ in chain):
        raise InputError("A newer STA Explorer stored these labels. Upgrade to open them.")
    return [Change(*change) for _, kept in chain for change in json.loads(zlib.decompress(kept))]


def _packed(changes: Sequence[Change]) -> bytes:
    return zlib.compress(json.dumps([[name, sorted(set(rows))] for name, rows in changes]).encode())


def _replay(changes: Sequence[Change], label: str, row_count: int) -> Assigned:
    names: dict[str, int] = {}
    codes = np.full(row_count, -1, np.int32)
    for name, rows in changes:
        codes[list(rows)] = -1 if name is None else names.setdefault(name, len(names))
    # In the order of first use, so that classes keep their colours, and without the emptied ones.
    used = np.unique(codes[codes >= 0])
    kept = tuple(np.array(list(names), dtype=object)[used])
    return Assigned(label, kept, np.where(codes < 0, -1, used.searchsorted(codes)).astype(np.int32))
