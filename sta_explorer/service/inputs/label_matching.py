"""Which stored labels belong to a table, and to which of its rows."""

import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from sta_explorer.service.inputs.uploads import Upload
from sta_explorer.service.settings import digest
from sta_explorer.service.state.label_states import Codes, LabelState, TableId
from sta_explorer.service.state.label_store import LabelSet, LabelStore
from sta_explorer.service.state.row_keys import Positions, RowKeys, descriptions_of
from sta_explorer.tables.dataset import Assigned, Dataset
from sta_explorer.tables.formats import Reading, Table
from sta_explorer.tables.schema import Label

CACHE_BYTES = 128 * 2**20
RELATED_SHARE = 0.2
"""Of the smaller table's rows, beyond those that another sample would share by chance."""
_ALIKE_SHARE = 0.95
_MOVE_NO_ROW = {"missing", "not_missing", "decimal", "encoding", "matrix"}


@dataclass(frozen=True, eq=False)
class Cells:
    """A table before any column has a type or a role."""

    name: str
    origin: str
    """As of a `TableId`."""
    frame: pd.DataFrame
    descriptions: Collection[str] = ()
    source: str | None = None
    """As of a `Subject`."""

    @classmethod
    def of_bundled(cls, dataset: Dataset) -> Self:
        return cls(dataset.fingerprint, dataset.fingerprint, dataset.table)

    @classmethod
    def of_upload(cls, upload: Upload, reading: Reading, table: Table) -> Self:
        moving = reading.model_dump(exclude=_MOVE_NO_ROW, exclude_defaults=True)
        is_file = upload.size > 0  # A notebook's tables are all called alike.
        return cls(
            name=digest(upload.id, reading),
            origin=digest(upload.id, moving, len(table.frame)),
            frame=table.frame,
            descriptions=descriptions_of(table),
            source=digest(upload.origin or upload.file_name, table.sheet) if is_file else None,
        )


class Placed(NamedTuple):
    """A state of the labels, on one table."""

    names: tuple[str, ...]
    codes: Codes
    strays: dict[TableId, Codes]
    """The labels that found no row in it."""

    def assigned(self, label: str) -> Assigned:
        """Without the classes that have no row."""
        is_used = np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:] > 0
        renumbered = np.append(np.cumsum(is_used) - 1, -1).astype(np.int32)
        names = tuple(name for name, used in zip(self.names, is_used, strict=True) if used)
        return Assigned(label, names, renumbered[self.codes])


class _Match(NamedTuple):
    rows: Positions
    """For each row of a labelled table, its place in this one, or -1. Empty if none has one."""
    renamed: dict[str, str]
    first_columns: Collection[str] = ()
    share: float = 0
    """Of the smaller table's rows."""
    is_beyond_chance: bool = False


class LabelMatching:
    def __init__(self, store: LabelStore) -> None:
        self.store = store
        self.keys = cached(
            LRUCache[object, RowKeys](CACHE_BYTES, lambda keys: min(keys.keys.nbytes, CACHE_BYTES)),
            key=lambda cells, added=frozenset(): (cells.name, added),
            condition=threading.Condition(),
        )(_keys_of)
        self._match = cached(
            LRUCache[object, _Match](CACHE_BYTES, lambda match: match.rows.nbytes + 2**10),
            key=lambda table, cells: (table.keys, cells.name),
            condition=threading.Condition(),
        )(self._find_match)

    def keyed(self, cells: Cells, earlier: Iterable[TableId] = ()) -> tuple[TableId, RowKeys]:
        """Such that its rows are also found in the `earlier` tables, if those lack columns."""
        columns = frozenset(map(str, cells.frame.columns))
        matches = [self._match(table, cells) for table in earlier]
        first = columns.intersection(*(m.first_columns for m in matches if m.first_columns))
        keys = self.keys(cells, columns - (first or columns))
        return TableId(cells.origin, keys.digest, len(cells.frame)), keys

    def belongs(self, label_set: LabelSet, cells: Cells, label: Label) -> bool:
        """Whether its labels are of this label, and of rows that this table has."""
        own = label_set.subject.label
        if own.edges != label.edges or label.is_number:
            return False
        if own.column == label.column and any(t.origin == cells.origin for t in label_set.tables):
            return True
        if own.column != label.column and (own.column in cells.frame or not own.column):
            return False
        is_same_file = cells.source is not None and cells.source == label_set.subject.source
        return any(
            (match.is_beyond_chance or (is_same_file and match.share >= RELATED_SHARE))
            and label.column == match.renamed.get(own.column, own.column)
            for match in (self._match(table, cells) for table in label_set.tables)
        )

    def placed(self, state: LabelState, cells: Cells) -> Placed:
        codes, strays = np.full(len(cells.frame), -1, np.int32), {}
        for table, own in state.codes.items():
            if table.origin == cells.origin:
                codes = np.where(own < 0, codes, own)
                continue
            rows = self._match(table, cells).rows
            is_found = (own >= 0) & (rows >= 0 if len(rows) else False)
            if is_found.any():
                codes[rows[is_found]] = own[is_found]
            if (left := np.where(is_found, -1, own)).max() >= 0:
                strays[table] = left
        return Placed(state.names, codes, strays)

    def _find_match(self, table: TableId, cells: Cells) -> _Match:
        keys = self.store.keys(table)
        rows = keys.find_in(cells.frame)
        if rows.max() < 0:
            return _Match(rows[:0].copy(), {})
        places = zip(keys.columns, keys.places_in(cells.frame), strict=True)
        now = {name: str(cells.frame.columns[place]) for name, place in places if place >= 0}
        own, count, found = self.keys(cells), len(cells.frame), int((rows >= 0).sum())
        # A column with another name and other cells is another column.
        is_alike = np.isin(keys.keys[0], own.keys[0]).sum() >= _ALIKE_SHARE * found
        renamed = {name: new for name, new in now.items() if name != new and is_alike}
        share, chance = found / min(len(rows), count), max(keys.copied_share, own.copied_share)
        # Where most rows have copies, only the same table, sorted or carried on, is beyond doubt.
        is_whole = found == len(rows) == count or bool((rows == np.arange(len(rows))).all())
        is_related = is_whole or share >= RELATED_SHARE + chance
        return _Match(rows, renamed, keys.first_columns(cells.frame), share, is_related)


def _keys_of(cells: Cells, added: Collection[str] = ()) -> RowKeys:
    return RowKeys.of(cells.frame, cells.descriptions, added)
