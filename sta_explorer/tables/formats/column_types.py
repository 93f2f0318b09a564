"""Turning columns of text into numbers, where that loses nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sta_explorer.tables.cells import (
    LARGEST_EXACT,
    MISSING_SPELLINGS,
    as_text,
    counted,
    listing,
    new_names,
    restored,
    unique_names,
    whole_numbers,
)
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.vectors import NotVectorsError, as_matrix, holds_vectors, is_list
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.table import Table
from sta_explorer.tables.written_numbers import (
    ABOVE,
    SIGNS,
    UNDETERMINED,
    UNSTATED,
    Number,
    is_unit,
    read_number,
)

_MISSING = pa.array(sorted(MISSING_SPELLINGS), pa.large_string())
_PADDING = " \t\r\n\0\u00a0\u202f\u200b\ufeff"
_PROBE = 30
# pandas is slow on so many columns unless they are copied into one block.
_WIDE = 1_000
_THOUSANDS = r"^[+-]?(\d+|[1-9]\d{0,2}([.,]\d{3})+)$"
# Doses of "10 mg" and "20 mg", or incomes of "<50" and ">50", are categories.
_MOST_LEVELS = 5
_COMMAS = "Read commas as decimal marks in {columns}."
_UNITS = "Read the numbers without their units in {columns}."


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
    typing = _Typing()
    unique = unique_names(map(restored, names))
    blocks: dict[str, tuple[str, ...]] = {}
    roles = {}
    for j, (given, name, column) in enumerate(zip(names, unique, columns, strict=True)):
        known_mark = "." if j in point_columns else decimal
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


class _Typing:
    """The columns so far, and what they show about how this file writes numbers."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.written: dict[str, pd.Series] = {}
        self.kinds: dict[str, Kind] = {}
        self.spellings: set[str] = set()
        self.marks_seen: set[str] = set()
        self.notes: list[str] = []
        self.told: dict[str, Counter[str]] = defaultdict(Counter)
        """For each note that is about several columns, how many cells of each it concerns."""
        self.ambiguous: dict[str, dict[str, Number]] = {}

    def add_plain(self, name: str, cells: pa.Array, known_mark: str | None) -> bool:
        """The quick way, for numbers as a program writes them."""
        if (floats := _floats(cells)) is None:
            return False
        numbers = whole_numbers(floats)
        if ord(".") not in _bytes(cells)[0]:
            if digits := _digits_to_keep(cells, floats):
                numbers = clean_text(cells)
                self.kinds |= {name: Kind.number} if digits <= 2 else {}  # 01 is a day; 007 a code
        elif known_mark != "." and (self.marks_seen != {"."} or known_mark):
            if _may_be_thousands(cells):
                return False
            self.marks_seen.add(".")
        self.values[name] = numbers
        return True

    def add(self, name: str, cells: pa.Array, known_mark: str | None) -> None:
        cells = pc.utf8_trim(cells.cast(pa.large_string()), _PADDING)
        absent = pc.is_in(pc.ascii_lower(cells), _MISSING)
        present = pc.if_else(absent, None, cells)
        known = present.drop_null()
        sample = known[:: len(known) // (10 * _PROBE) + 1].unique()[:_PROBE].to_pylist()
        if 2 * sum(read_number(cell) is not None for cell in sample) <= len(sample):
            self.values[name] = clean_text(cells)
            return
        self.spellings.update(set(cells.filter(absent).unique().to_pylist()) - {"", None})
        if not (self.add_plain(name, present, known_mark) or self._add_commas(name, present)):
            self.values[name] = clean_text(cells)
            self._add_written(name, _read_each(clean_text(known.unique())), known_mark)

    def _add_commas(self, name: str, cells: pa.Array) -> bool:
        """The quick way for numbers whose commas can only be decimal marks."""
        if ord(".") in _bytes(cells)[0] or _may_be_thousands(cells):
            return False
        if (floats := _floats(pc.replace_substring(cells, ",", "."))) is not None:
            self.marks_seen.add(",")
            self.values[name], self.told[_COMMAS][name] = whole_numbers(floats), 1
        return floats is not None

    def _add_written(self, name: str, numbers: dict[str, Number], known_mark: str | None) -> None:
        text = self.values[name]
        words, count = _words(text, numbers), int(text.isin(numbers).sum())
        # A few words among many different numbers are slips; "4+" beside 1, 2 and 3 is a category.
        if _are_levels(numbers.values()) or (len(words) and len(numbers) <= min(10, count / 2)):
            return
        # So is one word that repeats, as each laboratory's own mark for "not found" does.
        is_mark = len(numbers) > 10 and words.nunique() <= 2
        shown = Counter(number.mark for number in numbers.values())
        if len(units := _units(numbers.values())) > 1:
            self.notes.append(f"{name!r} mixes {' and '.join(units[:4])}, so it is text.")
        elif len(words) and not is_mark and (count < 4 or len(words) > max(1, count / 10)):
            self.notes.append(f"{name!r} is not read as numbers, because of {_example(words)}")
        elif shown["."] != shown[","]:
            self.marks_seen.add(mark := max(".,", key=shown.__getitem__))
            self._store(name, numbers, mark)
        elif known_mark or not any(number.is_ambiguous for number in numbers.values()):
            self._store(name, numbers, known_mark or ".")
        else:
            self.ambiguous[name] = numbers

    def settle_ambiguous(self, usual_decimal: str | None) -> None:
        for name, numbers in self.ambiguous.items():
            example = next(cell for cell, number in numbers.items() if number.is_ambiguous)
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
            self._store(name, numbers, mark)

    def _store(self, name: str, numbers: dict[str, Number], mark: str) -> None:
        text = self.values[name]
        floats = text.map({cell: n.value(mark) for cell, n in numbers.items()}).to_numpy(float)
        words, units = _words(text, numbers), _units(numbers.values())
        if words.empty and _digits_to_keep(pa.array(text.tolist(), from_pandas=True), floats) > 2:
            return
        bounds = text.map({cell: n.bound for cell, n in numbers.items() if n.bound}).value_counts()
        self.values[name] = whole_numbers(floats)
        if len(words) or units or len(bounds):
            self.written[name] = text
        if len(
            words
        ):  # They stay, so that a saved map knows them from words that it should refuse.
            self.values[name] = as_text(pd.Series(floats)).fillna(words)
            self.kinds[name] = Kind.number
            self.notes.append(f"{name!r} holds numbers but for {_example(words)}")
        if mark == "," and any("," in cell for cell in numbers):
            self.told[_COMMAS][name] = 1
        for how, count in bounds.items():
            self.told[f"Read {{cells}} {how}, in {{columns}}."][name] = count
        for unit in units:
            self.told[_UNITS][f"{name} ({unit})"] = 1

    def all_notes(self) -> list[str]:
        return self.notes + [
            note.format(cells=counted(counts.total(), "cell"), columns=listing(list(counts), 5))
            for note, counts in self.told.items()
        ]


def _read_each(cells: Iterable[str]) -> dict[str, Number]:
    """Those that are numbers. Any word may be the unit if it is the only one, as in "3 years"."""
    numbers = {cell: number for cell in cells if (number := read_number(cell))}
    if len(_units(numbers.values())) <= 1:
        return numbers
    return {c: n for c, n in numbers.items() if n.unit in {"", *SIGNS} or is_unit(n.unit)}


def _words(text: pd.Series, numbers: Collection[str]) -> pd.Series:
    return text[text.notna() & ~text.isin(numbers) & ~text.str.lower().isin(MISSING_SPELLINGS)]


def _units(numbers: Iterable[Number]) -> list[str]:
    found = [number.unit for number in numbers if number.unit]
    return list({unit.lower().removesuffix("s") or unit: unit for unit in found[::-1]}.values())


def _are_levels(numbers: Iterable[Number]) -> bool:
    """A few whole numbers, all with units or limits, or with the last one open-ended."""
    read = [n for n in numbers if n.bound not in (UNSTATED, UNDETERMINED)]
    if len(read) > _MOST_LEVELS or any(2 * n.value(".") % 1 for n in read if n.bound):
        return False
    is_bare = any(not n.bound and n.unit in {"", *SIGNS} for n in read)
    is_open = any(n.bound == ABOVE for n in read) and not any(n.value(".") % 1 for n in read)
    return is_open or not is_bare


def _example(words: pd.Series) -> str:
    return f"{counted(len(words), 'cell')}, such as {words.iloc[0][:40]!r}."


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


def _may_be_thousands(cells: pa.Array) -> bool:
    parts = (cells[:_PROBE], cells)
    return not any(pc.match_substring_regex(part, _THOUSANDS).false_count for part in parts)


def clean_text(cells: pa.Array) -> pd.Series:
    """Text in one spelling of accents and spaces, so that equal-looking classes are equal."""
    text = pd.Series(pc.if_else(pc.equal(cells, ""), None, cells), dtype="str")
    if pc.starts_with(cells, "'").true_count:
        text = text.map(restored, na_action="ignore").astype("str")
    if pc.string_is_ascii(cells).false_count:
        return text.str.normalize("NFC").str.replace("\u00a0", " ")
    return text
