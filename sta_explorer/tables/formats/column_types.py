"""Turning columns of text into numbers, where that loses nothing."""

from collections import defaultdict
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
    cell_text,
    counted,
    listing,
    new_names,
    restored,
    unique_names,
    whole_numbers,
)
from sta_explorer.tables.dataset import Kind, Role
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.vectors import NotVectorsError, as_matrix, holds_vectors, is_list
from sta_explorer.tables.formats.written_numbers import WrittenNumbers
from sta_explorer.tables.numbers import is_lab_mark, read_number
from sta_explorer.tables.table import Table

_MISSING = pa.array(sorted(MISSING_SPELLINGS), pa.large_string())
_PADDING = " \t\r\n\0\u00a0\u202f\u200b\ufeff"
_PROBE = 30
# pandas is slow on so many columns unless they are copied into one block.
_WIDE = 1_000
_THOUSANDS = r"^[+-]?(\d+|[1-9]\d{{0,2}}({}\d{{3}})+)$"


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
        known_mark = "." if j in point_columns else None
        if not isinstance(column, pa.Array):
            typing.values[name] = column
        elif not is_list(column.type) and typing.add_plain(name, column, known_mark):
            continue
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
            typing.add(name, column, known_mark)
    typing.settle_ambiguous(usual_decimal)
    frame = pd.DataFrame(typing.values, copy=len(unique) > _WIDE)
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
    units: list[str] = field(default_factory=list)
    stand_ins: dict[object, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    ambiguous: dict[str, tuple[pa.Array, WrittenNumbers]] = field(default_factory=dict)

    def add(self, name: str, cells: pa.Array, known_mark: str | None) -> None:
        cells = pc.utf8_trim(cells.cast(pa.large_string()), _PADDING)
        absent = pc.is_in(pc.ascii_lower(cells), _MISSING)
        present = pc.if_else(absent, None, cells)
        known = present.drop_null()
        sample = known.take(np.linspace(0, len(known) - 1, min(_PROBE, len(known)), dtype=int))
        if 2 * sum(bool(read_number(c) or is_lab_mark(c)) for c in sample.to_pylist()) <= len(
            sample
        ):
            self.values[name] = clean_text(cells)
            return
        self.spellings.update(set(cells.filter(absent).unique().to_pylist()) - {"", None})
        if not (self.add_plain(name, present, known_mark) or self._add_commas(name, present)):
            self._add_written(name, cells, WrittenNumbers.of(present), known_mark)

    def add_plain(self, name: str, cells: pa.Array, known_mark: str | None) -> bool:
        """The quick way, for numbers as a program writes them."""
        floats = _floats(cells)
        if floats is None:
            return False
        numbers, mark = whole_numbers(floats), known_mark or self.decimal
        if numbers is floats and _has_point(cells) and self.marks_seen == {"."} and mark != ",":
            pass  # Other columns have shown what a point means.
        elif _has_point(cells):
            if not _all_match(cells, _THOUSANDS.format(r"\.")):
                self.marks_seen.update([] if known_mark else ["."])
            elif mark != ".":
                return False
        elif digits := _digits_to_keep(cells, floats):
            numbers = clean_text(cells)
            if digits <= 2:  # 01 is a day or a month; 007 is a code
                self.kinds[name] = Kind.number
        self.values[name] = numbers
        return True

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

    def all_notes(self) -> list[str]:
        commas = f"Read commas as decimal marks in {listing(self.with_commas, 3)}."
        units = f"Read the numbers without their units in {listing(self.units, 5)}."
        stand_ins = [
            f"Read {counted(sum(counts.values()), 'cell')} {how}, in {listing(list(counts), 5)}."
            for how, counts in self.stand_ins.items()
        ]
        return (
            [commas] * bool(self.with_commas) + self.notes + stand_ins + [units] * bool(self.units)
        )

    def _add_commas(self, name: str, cells: pa.Array) -> bool:
        """The quick way for numbers whose commas can only be decimal marks."""
        probe = cells[:_PROBE]
        if not _any_contain(probe, ",") or _all_match(probe, _THOUSANDS.format(",")):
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
        self.values[name] = clean_text(cells)
        words, distinct = written.words, sum(map(bool, written.numbers))
        strays = sum(words.values())
        count = sum(written.counts) - strays
        # A few words among many different numbers are slips; "4+" beside 1, 2 and 3 is a category.
        if written.are_levels() or (words and distinct <= min(10, count / 2)):
            return
        if len(units := written.units) > 1:
            self.notes.append(f"{name!r} mixes {' and '.join(units[:4])}, so it is text.")
        elif words and (count < 4 or strays > max(1, count / 10)):
            self.notes.append(f"{name!r} is not read as numbers, because of {_example(words)}")
        elif (mark := written.decimal) is not None:
            self.marks_seen.add(mark)
            self._store(name, cells, written, mark)
        elif (known_mark or self.decimal) or written.ambiguous_cell() is None:
            self._store(name, cells, written, known_mark or self.decimal or ".")
        else:
            self.ambiguous[name] = (cells, written)

    def _store(self, name: str, cells: pa.Array, written: WrittenNumbers, mark: str) -> None:
        numbers, text = written.values(mark), self.values[name]
        words, units, stand_ins = written.words, written.units, written.stand_ins()
        if not words and _digits_to_keep(cells, numbers) > 2:
            return
        self.values[name] = whole_numbers(numbers)
        if words or units or stand_ins:
            self.written[name] = text
        if words:  # They stay, so that a saved map knows them from words that it should refuse.
            plain = pd.Series(numbers).map(cell_text, na_action="ignore").astype("str")
            self.values[name], self.kinds[name] = plain.mask(text.isin(words), text), Kind.number
            self.notes.append(f"{name!r} holds numbers but for {_example(words)}")
        if mark == "," and _any_contain(cells, ","):
            self.with_commas.append(name)
        self.units += [f"{name} ({unit})" for unit in units]
        for how, count in stand_ins.items():
            self.stand_ins[how][name] = count


def _example(words: dict[str, int]) -> str:
    return f"{counted(sum(words.values()), 'cell')}, such as {next(iter(words))[:40]!r}."


def _floats(cells: pa.Array) -> NDArray[np.float64] | None:
    """None unless there are values, and each is a number. A written "NaN" is not one."""
    try:
        if len(cells) > _WIDE:
            cells[:_PROBE].cast(pa.float64())  # a cast that fails is slow on a long column
        floats: NDArray[np.float64] = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return floats if np.isnan(floats).sum() == cells.null_count < len(cells) else None


def _bytes(cells: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.integer]]:
    """All the text, and where each cell starts and the last ends. An Arrow call costs far more."""
    _, offsets, text = cells.buffers()
    ends = np.frombuffer(offsets, np.int64 if cells.type == pa.large_string() else np.int32)
    ends = ends[cells.offset : cells.offset + len(cells) + 1]
    return np.frombuffer(text, np.uint8)[ends[0] : ends[-1]], ends - ends[0]


def _has_point(cells: pa.Array) -> bool:
    return ord(".") in _bytes(cells)[0]


def _is_blank(cells: pa.Array) -> bool:
    parts = (cells[:_PROBE], cells)
    return not any(pc.not_equal(pc.utf8_trim(part, _PADDING), "").true_count for part in parts)


def _digits_to_keep(cells: pa.Array, numbers: NDArray[np.float64]) -> int:
    """The length of the longest whole number that is zero-padded or too long for a float."""
    text, ends = _bytes(cells)
    is_padded = (text.take(ends[:-1], mode="clip") == ord("0")) & (ends[1:] - ends[:-1] > 1)
    if not (is_suspect := is_padded | (np.abs(numbers) >= LARGEST_EXACT)).any():
        return 0
    suspects = cells.filter(is_suspect).drop_null()
    digits = suspects.filter(pc.match_substring_regex(suspects, r"^[+-]?\d+$"))
    return int(pc.max(pc.binary_length(digits)).as_py() or 0)


def _any_contain(cells: pa.Array, text: str) -> bool:
    return any(pc.match_substring(part, text).true_count for part in (cells[:_PROBE], cells))


def _all_match(cells: pa.Array, pattern: str) -> bool:
    parts = (cells[:_PROBE], cells)
    return all(pc.match_substring_regex(part, pattern).false_count == 0 for part in parts)


def clean_text(cells: pa.Array) -> pd.Series:
    """Text in one spelling of accents and spaces, so that equal-looking classes are equal."""
    text = pd.Series(pc.if_else(pc.equal(cells, ""), None, cells), dtype="str")
    if pc.starts_with(cells, "'").true_count:
        text = text.map(restored, na_action="ignore").astype("str")
    if pc.string_is_ascii(cells).false_count:
        return text.str.normalize("NFC").str.replace("\u00a0", " ")
    return text
