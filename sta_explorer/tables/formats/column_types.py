"""Turning columns of text into numbers, where that loses nothing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sta_explorer.tables.cells import (
    LARGEST_EXACT,
    MISSING_SPELLINGS,
    counted,
    listing,
    new_names,
    restored,
    unique_names,
    whole_numbers,
)
from sta_explorer.tables.dataset import Kind, Role
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.lab_columns import LabColumn, lab_column, lab_notes
from sta_explorer.tables.formats.numbers import WrittenNumbers, fits, looks_numeric
from sta_explorer.tables.formats.vectors import NotVectorsError, as_matrix, holds_vectors, is_list
from sta_explorer.tables.table import Table

_MISSING = pa.array(sorted(MISSING_SPELLINGS), pa.large_string())
_PADDING = " \t\r\n\0\u00a0\u202f\u200b\ufeff"
_PROBE = 30


def typed_table(
    names: list[str],
    columns: Iterable[Any],
    notes: list[str],
    decimal: str | None,
    usual_decimal: str | None = None,
    point_columns: Collection[int] = (),
) -> Table:
    """Type the columns that are Arrow text; the others are taken as they are.

    A column such as 1.234 follows `decimal`, or else the file's other columns, or else
    `usual_decimal` if it is written with that mark. `point_columns` need no such evidence.
    """
    typing = _Typing(decimal)
    unique = unique_names(map(restored, names))
    blocks: dict[str, tuple[str, ...]] = {}
    roles = {}
    for j, (given, name, column) in enumerate(zip(names, unique, columns, strict=True)):
        if not isinstance(column, pa.Array):
            typing.values[name] = column
        elif holds_vectors(column):
            try:
                matrix = as_matrix(column)
            except NotVectorsError as reason:
                typing.notes.append(f"{name!r} is not read as vectors: {reason}.")
                if not is_list(column.type):
                    typing.values[name], roles[name] = clean_text(column), Role.shown
                continue
            places = [f"{name} {place + 1}" for place in range(matrix.shape[1])]
            blocks[name] = tuple(new_names(places, unique).values())
            typing.values.update(zip(blocks[name], matrix.T, strict=True))
            typing.notes.append(f"Read {name!r} as vectors of {counted(len(places), 'number')}.")
        elif given.strip() or not _is_blank(column):
            typing.add(name, column, "." if j in point_columns else None)
    typing.settle_ambiguous(usual_decimal)
    typing.settle_lab_values()
    frame = pd.DataFrame(typing.values, copy=False)
    numbers = sum(dtype.kind in "iuf" for dtype in frame.dtypes)
    return Table(
        frame=frame,
        written=typing.written,
        kinds=typing.kinds,
        roles=roles,
        notes=(*notes, *typing.all_notes()),
        missing_spellings=tuple(sorted(typing.spellings)),
        blocks=blocks,
        # An embedding keeps its geometry, unless there are other numbers to put beside it.
        shared_scale=[len(block) for block in blocks.values()] == [numbers],
    )


@dataclass
class _Typing:
    """The columns so far, and what they show about how this file writes numbers."""

    decimal: str | None
    values: dict[str, Any] = field(default_factory=dict)
    written: dict[str, pd.Series] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    spellings: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    marks_seen: set[str] = field(default_factory=set)
    with_commas: list[str] = field(default_factory=list)
    ambiguous: dict[str, tuple[pa.Array, WrittenNumbers]] = field(default_factory=dict)
    lab: dict[str, LabColumn] = field(default_factory=dict)

    def add(self, name: str, cells: pa.Array, known_mark: str | None) -> None:
        if self._add_plain(name, cells, known_mark) or self._add_commas(name, cells):
            return
        cells = pc.utf8_trim(cells.cast(pa.large_string()), _PADDING)
        absent = pc.is_in(pc.ascii_lower(cells), _MISSING)
        present = pc.if_else(absent, None, cells)
        if lab := lab_column(cells, present):
            if len(lab.units) > 1:
                self._keep_mixed(name, cells, lab.units)
                return
            self.lab[name], present = lab, lab.numbers
        known = present.drop_null()
        sample = known.take(np.linspace(0, len(known) - 1, min(_PROBE, len(known)), dtype=int))
        if 2 * sum(map(looks_numeric, sample.to_pylist())) <= len(sample):
            self.values[name] = clean_text(cells)
            return
        self.spellings.update(set(cells.filter(absent).unique().to_pylist()) - {"", None})
        if not (self._add_plain(name, present, known_mark) or self._add_commas(name, present)):
            self._add_written(name, cells, WrittenNumbers.of(present), known_mark)

    def settle_ambiguous(self, usual_decimal: str | None) -> None:
        for name, (cells, written) in self.ambiguous.items():
            example = written.ambiguous_cell() or ""
            if len(self.marks_seen) == 1:
                (mark,) = self.marks_seen
            elif usual_decimal is not None and usual_decimal in example:
                mark = usual_decimal
            else:
                raise InputError(
                    f"Column {name!r} holds {example}, where the mark could be a decimal mark or "
                    "a thousands separator, and the other columns do not settle it. "
                    "Set the decimal mark to '.' or ','."
                )
            if mark not in example:
                self.notes.append(f"In {name!r}, read the mark in {example} as thousands.")
            self._store(name, cells, written, mark)

    def settle_lab_values(self) -> None:
        """Lower the values below a limit, now that each decimal mark is known."""
        read = {}
        for name, lab in self.lab.items():
            values = pd.Series(self.values[name])
            if values.dtype.kind in "iuf" or self.kinds.get(name) is Kind.number:
                numbers = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
                self.values[name], read[name] = whole_numbers(lab.lowered(numbers)), lab
                self.written[name] = clean_text(lab.cells)
            else:
                self.values[name] = clean_text(lab.cells)
        self.notes += lab_notes(read)

    def all_notes(self) -> list[str]:
        if not self.with_commas:
            return self.notes
        return [f"Read commas as decimal marks in {listing(self.with_commas, 3)}.", *self.notes]

    def _add_plain(self, name: str, cells: pa.Array, known_mark: str | None) -> bool:
        """The quick way, for numbers as a program writes them."""
        floats = _floats(cells)
        if floats is None:
            return False
        if _any_contain(cells, "."):
            if not _all_fit(cells, ","):
                self.marks_seen.update([] if known_mark else ["."])
            elif (known_mark or self.decimal) != ".":
                return False
        elif digits := _digits_to_keep(cells, floats):
            self.values[name] = clean_text(cells)
            if digits <= 2:  # 01 is a day or a month; 007 is a code
                self.kinds[name] = Kind.number
            return True
        self.values[name] = whole_numbers(floats)
        return True

    def _add_commas(self, name: str, cells: pa.Array) -> bool:
        """The quick way for numbers whose commas can only be decimal marks."""
        probe = cells[:_PROBE]
        if not _any_contain(probe, ",") or not _all_fit(probe, ",") or _all_fit(probe, "."):
            return False
        floats = (
            None if _any_contain(cells, ".") else _floats(pc.replace_substring(cells, ",", "."))
        )
        if floats is not None:
            self.marks_seen.add(",")
            self.with_commas.append(name)
            self.values[name] = whole_numbers(floats)
        return floats is not None

    def _add_written(
        self, name: str, cells: pa.Array, written: WrittenNumbers, known_mark: str | None
    ) -> None:
        if len(written.units) > 1:
            self._keep_mixed(name, cells, written.units)
        elif written.decimal is not None:
            self.marks_seen.add(written.decimal)
            self._store(name, cells, written, written.decimal)
        elif (known_mark or self.decimal) or written.ambiguous_cell() is None:
            self._store(name, cells, written, known_mark or self.decimal or ".")
        else:
            self.values[name] = None  # keeps the column's place
            self.ambiguous[name] = (cells, written)

    def _keep_mixed(self, name: str, cells: pa.Array, units: list[str]) -> None:
        self.values[name] = clean_text(cells)
        self.notes.append(f"{name!r} mixes {' and '.join(units[:4])}, so it is text.")

    def _store(self, name: str, cells: pa.Array, written: WrittenNumbers, mark: str) -> None:
        plain = written.plain(mark)
        words = cells.filter(pc.and_(plain.is_null(), written.cells.is_valid()))
        example = f"{counted(len(words), 'cell')}, such as {''.join(words[:1].to_pylist())[:40]!r}."
        count = len(plain) - plain.null_count
        # A few words among many different numbers are slips; "4+" beside 1, 2 and 3 is a category.
        is_varied = len(words) and pc.count_distinct(plain).as_py() > min(10, count / 2)
        if len(words) and not (is_varied and count >= 4 and len(words) <= max(1, count / 10)):
            self.values[name] = clean_text(cells)
            if is_varied:
                self.notes.append(f"{name!r} is not read as numbers, because of {example}")
            return
        if mark == "," and _any_contain(written.cells, ","):
            self.with_commas.append(name)
        if written.units or len(words):
            self.written[name] = clean_text(cells)
        if written.units:
            self.notes.append(f"Read {name!r} without its {written.units[0]} signs.")
        if not len(words):
            numbers = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
            is_id = _digits_to_keep(plain, numbers) > 2
            self.values[name] = clean_text(cells) if is_id else whole_numbers(numbers)
            return
        self.values[name] = clean_text(pc.coalesce(plain, cells))
        self.kinds[name] = Kind.number
        self.notes.append(f"{name!r} holds numbers but for {example}")


def _floats(cells: pa.Array) -> NDArray[np.float64] | None:
    """None unless there are values, and each is a number. A written "NaN" is not one."""
    try:
        cells[:_PROBE].cast(pa.float64())  # a cast that fails is slow on a long column
        floats: NDArray[np.float64] = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return floats if np.isnan(floats).sum() == cells.null_count < len(cells) else None


def _is_blank(cells: pa.Array) -> bool:
    parts = (cells[:_PROBE], cells)
    return not any(pc.not_equal(pc.utf8_trim(part, _PADDING), "").true_count for part in parts)


def _digits_to_keep(cells: pa.Array, numbers: NDArray[np.float64]) -> int:
    """The length of the longest whole number that is zero-padded or too long for a float."""
    lengths = pc.binary_length(cells)
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(lengths, 1))
    suspects = cells.filter(pc.or_(padded, pa.array(np.abs(numbers) >= LARGEST_EXACT)))
    if not len(suspects):
        return 0
    digits = suspects.filter(pc.match_substring_regex(suspects, r"^[+-]?\d+$"))
    return int(pc.max(pc.binary_length(digits)).as_py() or 0)


def _any_contain(cells: pa.Array, text: str) -> bool:
    return any(pc.match_substring(part, text).true_count for part in (cells[:_PROBE], cells))


def _all_fit(cells: pa.Array, mark: str) -> bool:
    return all(fits(part, mark).false_count == 0 for part in (cells[:_PROBE], cells))


def clean_text(cells: pa.Array) -> pd.Series:
    """Text in one spelling of accents and spaces, so that equal-looking classes are equal."""
    text = pd.Series(pc.if_else(pc.equal(cells, ""), None, cells), dtype="str")
    if pc.starts_with(cells, "'").true_count:
        text = text.map(restored, na_action="ignore").astype("str")
    if pc.string_is_ascii(cells).false_count:
        return text.str.normalize("NFC").str.replace("\u00a0", " ")
    return text
