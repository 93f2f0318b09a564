"""A state of a person's labels, and the two ways that one is stored.

An edit holds either its changes or the whole state. A whole one comes often enough that reading
any state replays only a few small changes, however long the history is.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sta_explorer.tables.errors import InputError

Codes = NDArray[np.int32]

CHANGES = 1
"""Version of an edit: zlib of a JSON list of [class or null, [rows from 0]]."""
WHOLE = 2
"""Version of an edit: zlib of a JSON line [classes, tables], then each table's codes as int32."""
MOST_REPLAYED_EDITS = 50
MOST_REPLAYED_ROWS = 200


class Change(NamedTuple):
    name: str | None
    """None takes an assigned label back."""
    rows: Sequence[int]


class TableId(NamedTuple):
    """The rows that labels were given to."""

    origin: str
    """Tables of one origin have the same rows in the same order, whatever their cells read as."""
    keys: str
    """The digest of its `RowKeys`."""
    row_count: int


@dataclass(frozen=True, eq=False)
class LabelState:
    names: tuple[str, ...] = ()
    """Every class that was ever used, in that order, so that each keeps its colour and its key."""
    codes: Mapping[TableId, Codes] = field(default_factory=dict)
    """Each row's place in `names`, or -1. Where tables share a row, the later one counts."""
    replayed: int = 0
    """How many edits lie between it and a whole state."""

    @property
    def count(self) -> int:
        return sum(int(np.count_nonzero(codes >= 0)) for codes in self.codes.values())

    def changed(self, table: TableId, changes: Iterable[Change], edits: int = 1) -> Self:
        names = {name: code for code, name in enumerate(self.names)}
        codes = self.codes.get(table, np.full(table.row_count, -1, np.int32)).copy()
        for name, rows in changes:
            codes[list(rows)] = -1 if name is None else names.setdefault(name, len(names))
        return type(self)(tuple(names), {**self.codes, table: codes}, self.replayed + edits)

    def is_alike(self, other: Self) -> bool:
        pairs = zip(self.codes.values(), other.codes.values(), strict=True)
        return list(self.codes) == list(other.codes) and all((a == b).all() for a, b in pairs)

    def over(self, earlier: Self) -> Self:
        names = tuple(dict.fromkeys([*earlier.names, *self.names]))
        renumbered = np.array([*map(names.index, self.names), -1], np.int32)
        codes = dict(earlier.codes)
        for table, own in self.codes.items():
            codes[table] = np.where(own < 0, codes.pop(table, -1), renumbered[own])
        return type(self)(names, codes)


class Edit(NamedTuple):
    version: int
    content: bytes

    @classmethod
    def of(cls, state: LabelState, changes: Sequence[Change] | None = None) -> Self:
        """`changes` are given if they alone lead to this state from the one before."""
        is_near = changes is not None and state.replayed <= MOST_REPLAYED_EDITS
        if changes and is_near and sum(len(rows) for _, rows in changes) <= MOST_REPLAYED_ROWS:
            listed = [[name, sorted(set(rows))] for name, rows in changes]
            return cls(CHANGES, zlib.compress(json.dumps(listed).encode()))
        about = json.dumps([state.names, list(state.codes)]).encode()
        codes = (codes.astype("<i4").tobytes() for codes in state.codes.values())
        return cls(WHOLE, zlib.compress(b"".join([about, b"\n", *codes]), level=1))


def replay(edits: Sequence[Edit], table: TableId) -> LabelState:
    """From the oldest, which alone may be whole. The changes are to `table`."""
    if any(edit.version > WHOLE for edit in edits):
        raise InputError("A newer STA Explorer stored these labels. Upgrade to open them.")
    state = _whole(edits[0].content) if edits[0].version == WHOLE else LabelState()
    later = [json.loads(zlib.decompress(e.content)) for e in edits if e.version == CHANGES]
    changes = (Change(*change) for edit in later for change in edit)
    return state.changed(table, changes, len(later)) if later else state


def _whole(content: bytes) -> LabelState:
    about, _, packed = zlib.decompress(content).partition(b"\n")
    names, listed = json.loads(about)
    tables = [TableId(*table) for table in listed]
    parts = np.split(np.frombuffer(packed, "<i4"), np.cumsum([t.row_count for t in tables]))
    return LabelState(tuple(names), dict(zip(tables, parts, strict=False)))
