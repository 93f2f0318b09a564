"""Knowing a row again by its cells, in a table that was read otherwise, sorted or added to.

Keys are stored, so how they are made must not change. They are digests of whole rows and whole
columns, from which no single cell can be read back.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.tables.cells import cell_text, spells_missing
from sta_explorer.tables.schema import Role
from sta_explorer.tables.table import Table

Keys = NDArray[np.uint64]
Positions = NDArray[np.intp]

_DESCRIPTIONS = 0
"""The part that holds the columns which only describe a row, such as an index or `obs`."""
_ADDED = 9
"""The part that holds the columns which the table has gained since it was first labelled."""
_PARTS = 10
_FEWEST_OTHER_COLUMNS, _FEWEST_SHARED_COLUMNS = 4, 3
_STILL_DISTINCT = 0.95
_MOST_BY_CHANCE = 0.02
_BITS = np.array([[24], [12]])
"""That count of a fraction: about seven digits, and under four for the last key."""


@dataclass(frozen=True, eq=False)
class RowKeys:
    """Each row has a key of all its cells, and one without each of the `spare` parts of them.

    So it is also found after a cell was corrected, or a column was numbered afresh or dropped.
    The last key is of rounded numbers, for a file that was saved again with fewer digits.
    """

    columns: tuple[str, ...]
    parts: tuple[int, ...]
    """Of each column."""
    spare: tuple[int, ...]
    column_keys: tuple[int, ...]
    """Of each column's cells, in their order."""
    keys: Keys
    """(2 + len(spare), rows)"""

    @classmethod
    def of(
        cls, frame: pd.DataFrame, descriptions: Collection[str] = (), added: Collection[str] = ()
    ) -> Self:
        columns = tuple(map(str, frame.columns))
        apart = dict.fromkeys(added, _ADDED) | dict.fromkeys(descriptions, _DESCRIPTIONS)
        parts = tuple(
            apart.get(name, 1 + place * (_ADDED - 1) // len(columns))
            for place, name in enumerate(columns)
        )
        sums, rounded, column_keys = _sums(frame, range(len(columns)), parts)
        spare = tuple(part for part in sorted(set(parts)) if _can_spare(part, parts, sums))
        return cls(columns, parts, spare, column_keys, _keys(sums, spare, rounded))

    @cached_property
    def digest(self) -> str:
        about = json.dumps([self.columns, self.parts, self.spare]).encode()
        return hashlib.sha256(about + self.keys.tobytes()).hexdigest()[:24]

    @property
    def portable(self) -> Keys:
        """One key a row: without its descriptions, if they are not needed to tell it apart."""
        keys: Keys = self.keys[int(_DESCRIPTIONS in self.spare)]
        return keys

    @property
    def copied_share(self) -> float:
        """Of the rows that have a copy: about how many of another sample's rows would be found."""
        return float(pd.Series(self.keys[0]).duplicated(keep=False).mean())

    def first_columns(self, frame: pd.DataFrame) -> set[str]:
        """The names that its columns now have, without those that were added."""
        places = zip(self.places_in(frame), self.parts, strict=True)
        return {str(frame.columns[place]) for place, part in places if place >= 0 and part < _ADDED}

    def places_in(self, frame: pd.DataFrame) -> list[int]:
        """Where each column is now, or -1. Under other names, as with no header, they stay put."""
        named = {str(name): place for place, name in enumerate(frame.columns)}
        places = [named.get(name, -1) for name in self.columns]
        is_renamed = -1 in places and len(places) == frame.shape[1]
        has_moved = any(now not in (-1, before) for before, now in enumerate(places))
        return list(range(len(places))) if is_renamed and not has_moved else places

    def find_in(self, frame: pd.DataFrame) -> Positions:
        """Where each row is now, or -1."""
        if self._is_other_columns_of(frame):
            return np.arange(len(frame))
        found, places = np.full(self.keys.shape[1], -1), self.places_in(frame)
        gone = {part for part, place in zip(self.parts, places, strict=True) if place < 0}
        if len(gone) > 1 or not gone <= set(self.spare):
            return found
        sums, rounded, _ = _sums(frame, places, self.parts)
        exact, *loose = zip(self.keys, _keys(sums, self.spare, rounded), strict=True)
        found, is_first_copy = paired(*exact, found), ~pd.Series(self.keys[0]).duplicated()
        is_telling = len(pd.unique(self.keys[-1])) >= _STILL_DISTINCT * len(pd.unique(self.keys[0]))
        for old, new in loose if is_telling else loose[:-1]:
            more = paired(old, new, found)
            # Rows that were taken out may resemble some that were put in.
            strangers = np.count_nonzero(more < 0) * (len(new) - np.count_nonzero(more >= 0))
            by_chance = strangers * _chance_of_a_pair(old[is_first_copy])
            if by_chance <= _MOST_BY_CHANCE * np.count_nonzero(more != found):
                found = more
        return found

    def _is_other_columns_of(self, frame: pd.DataFrame) -> bool:
        """Whether it is another choice from the same table: all that they share is unchanged."""
        own = dict(zip(self.columns, self.column_keys, strict=True))
        shared = [name for name in frame.columns if name in own]
        if len(frame) != self.keys.shape[1] or not _FEWEST_SHARED_COLUMNS <= len(shared) < len(own):
            return False
        is_unchanged = all(_column_key(_cell_hashes(frame[name])) == own[name] for name in shared)
        return is_unchanged and frame.duplicated(shared).mean() < 0.5


def descriptions_of(table: Table) -> set[str]:
    """As the file declares them, whatever roles a person has given."""
    return {name for name, role in table.roles.items() if role is Role.shown}


def paired(old: Keys, new: Keys, found: Positions) -> Positions:
    """`found`, with a place in `new` for more of `old`. Copies of a row pair off in their order."""
    sought = np.flatnonzero(found < 0)
    free = np.setdiff1d(np.arange(len(new)), found)
    free = free[np.argsort(new[free], kind="stable")]
    copy = pd.Series(old[sought]).groupby(old[sought]).cumcount().to_numpy()
    at = new[free].searchsorted(old[sought]) + copy
    is_there = at < new[free].searchsorted(old[sought], side="right")
    found = found.copy()
    found[sought[is_there]] = free[at[is_there]]
    return found


def _chance_of_a_pair(keys: Keys) -> float:
    """That two different rows share a key. That none here do shows only that it is rare."""
    counts = np.unique(keys, return_counts=True)[1]
    return float(counts @ (counts - 1) + 1) / len(keys) ** 2


def _can_spare(part: int, parts: Sequence[int], sums: Keys) -> bool:
    """Whether the other columns tell the rows apart, and not by one alone, such as ids from 1."""
    if part == _ADDED:
        return True
    whole = sums.sum(axis=0)
    rest, distinct = whole - sums[part], len(pd.unique(whole))
    if len(pd.unique(rest)) < _STILL_DISTINCT * distinct:
        return False
    return part == _DESCRIPTIONS or (
        len(parts) - parts.count(part) >= _FEWEST_OTHER_COLUMNS
        and all(len(pd.unique(rest - sums[other])) > distinct / 2 for other in {*parts} - {part})
    )


def _sums(
    frame: pd.DataFrame, places: Sequence[int], parts: Sequence[int]
) -> tuple[Keys, Keys, tuple[int, ...]]:
    """The cells' hashes, added up: each row's by part, each row's rounded, and each column's."""
    column_keys = []
    describes = np.equal(parts, _DESCRIPTIONS)  # These are numbered apart, as they come and go.
    salts = _mixed(np.where(describes, -np.cumsum(describes), np.cumsum(~describes)))
    sums, rounded = np.zeros((_PARTS, len(frame)), np.uint64), np.zeros(len(frame), np.uint64)
    for place, part, salt in zip(places, parts, salts, strict=True):
        if place >= 0:
            column_keys.append(_column_key(cells := _cell_hashes(frame.iloc[:, place])))
            hashes = _mixed(cells ^ salt)
            sums[part] += hashes[0]
            rounded += hashes[-1]
    return sums, rounded, tuple(column_keys)


def _column_key(cells: Keys) -> int:
    return int.from_bytes(hashlib.sha256(cells[0].astype("<u8").tobytes()).digest()[:6])


def _keys(sums: Keys, spare: Sequence[int], rounded: Keys) -> Keys:
    whole = sums.sum(axis=0)
    keys = np.stack([whole, *(whole - sums[part] for part in spare), rounded])
    # Mixing alone can be undone, and the difference of two keys would then give away a cell.
    return _mixed(keys) ^ keys


def _cell_hashes(values: pd.Series) -> Keys:
    """Alike for 7, 7.0 and "007", for "Oak" and "oak ", and for every way to write a gap."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iu":
        return values.to_numpy(np.float64).view(np.uint64)[None]
    if values.dtype.kind in "iuf":
        return _number_hashes(values.to_numpy(np.float64, na_value=np.nan))
    codes, distinct = pd.factorize(values)
    texts = [*(cell_text(value).strip().casefold() for value in distinct), ""]
    numbers = pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").to_numpy(np.float64)
    hashes = _number_hashes(numbers)
    for code in np.flatnonzero(np.isnan(numbers)).tolist():
        if not spells_missing(texts[code]):
            text = texts[code].encode(errors="replace")
            hashes[:, code] = int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())
    return hashes[:, codes]


def _number_hashes(numbers: NDArray[np.float64]) -> Keys:
    """(2, numbers). Whole numbers count in full."""
    fractions, powers = np.frexp(numbers)
    with np.errstate(over="ignore"):
        rounded = np.ldexp(np.rint(np.ldexp(fractions, _BITS)), powers - _BITS)
    rounded = np.where(numbers == np.floor(numbers), numbers, rounded)
    return np.where(np.isnan(rounded), np.uint64(2**64 - 1), (rounded + 0.0).view(np.uint64))


def _mixed(values: NDArray[np.integer]) -> Keys:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's constants."""
    bits = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
