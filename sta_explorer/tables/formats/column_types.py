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
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.vectors import NotVectorsError, as_matrix, holds_vectors
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.table import Table
from sta_explorer.tables.written_numbers import (
    Number,
    are_levels,
    read_number,
    read_numbers,
    units_of,
)

_MISSING = pa.array(sorted(MISSING_SPELLINGS))
_PADDING = " \t\r\n\0\u00a0\u202f\u200b\ufeff"
_THOUSANDS = r"^[+-]?(\d+|[1-9]\d{0,2}([.,]\d{3})+)$"
_COMMAS = "Read commas as decimal marks in {columns}."
_PROBE, _WIDE = 30, 1_000


def typed_table(
    names: list[str],
    columns: Iterable[Any],
    notes: Iterable[str],
    options: Reading,
    usual_decimal: str | None = ".",
    point_columns: Collection[int] = (),
) -> Table:
    """Type the columns that are Arrow text or lists; the others are taken as they are.

    A column such as 1.234 follows `options`, or else the file's other columns, or else
    `usual_decimal` if it is written with that mark. `point_columns` need no such evidence.
    """
    typing = _Typing(unique := unique_names(map(restored, names)), list(notes))
    for j, (name, cells) in enumerate(zip(unique, columns, strict=True)):
        mark = "." if j in point_columns else options.decimal
        if not isinstance(cells, pa.Array):
            typing.values[name] = cells
        elif pa.types.is_list(cells.type):
            typing.add_vectors(name, cells)
        elif not typing.add_plain(name, cells, mark):
            cells = typing.without(options.missing_in(name), name, cells)
            typing.add(name, cells, mark, is_named=bool(names[j].strip()))
    return typing.table(usual_decimal)


class _Typing:
    """The columns so far, and what they show about how this file writes numbers."""

    def __init__(self, names: list[str], notes: list[str]) -> None:
        self.names, self.notes = names, notes
        self.values: dict[str, Any] = {}
        self.facts: dict[str, Any] = defaultdict(dict)
        self.marks, self.spellings = set[str](), set[str]()
        # For each note that is about several columns, how many cells of each it concerns.
        self.told: dict[str, Counter[str]] = defaultdict(Counter)
        # Until all columns are seen: the numbers that were read one by one, and any known mark.
        self.waiting: dict[str, tuple[dict[str, Number], str | None]] = {}

    def add_plain(self, name: str, cells: pa.Array, mark: str | None) -> bool:
        """The quick way, for numbers as a program writes them."""
        if (floats := _floats(cells)) is None:
            return False
        digits = 0
        if ord(".") not in _bytes(cells)[0]:
            digits = _digits_to_keep(cells, floats)
        elif mark == "," or (mark is None and self.marks != {"."}):
            if _may_be_thousands(cells):
                return False
            self.marks.add(".")
        self.values[name] = clean_text(cells) if digits else whole_numbers(floats)
        if 0 < digits <= 2:  # 01 is a day, and 007 a code.
            self.facts["kinds"][name] = Kind.number
        return True

    def add_vectors(self, name: str, cells: pa.Array) -> None:
        try:
            matrix = as_matrix(cells)
        except NotVectorsError as reason:
            self.notes.append(f"{name!r} is not read as vectors: {reason}.")
            if not pa.types.is_list(cells.type):
                self.values[name], self.facts["roles"][name] = clean_text(cells), Role.shown
            return
        places = new_names([f"{name} {n + 1}" for n in range(matrix.shape[1])], self.names).values()
        self.facts["blocks"][name] = tuple(places)
        self.values.update(zip(places, matrix.T, strict=True))
        self.notes.append(f"Read {name!r} as vectors of {counted(len(places), 'number')}.")

    def without(self, codes: list[str], name: str, cells: pa.Array) -> pa.Array:
        """A word that the person calls missing must not keep its column from being numbers."""
        if codes and (hit := pc.is_in(pc.utf8_trim(cells, _PADDING), pa.array(codes))).true_count:
            self.facts["written"][name] = clean_text(cells)
            return pc.if_else(hit, "", cells)
        return cells

    def add(self, name: str, cells: pa.Array, mark: str | None, *, is_named: bool) -> None:
        if holds_vectors(cells):
            return self.add_vectors(name, cells)
        cells = pc.utf8_trim(cells, _PADDING)
        absent = pc.is_in(pc.ascii_lower(cells), _MISSING)
        known = (present := pc.if_else(absent, None, cells)).drop_null()
        sample = known[:: len(known) // (10 * _PROBE) + 1].unique()[:_PROBE].to_pylist()
        if 2 * sum(read_number(cell) is not None for cell in sample) <= len(sample):
            if is_named or pc.not_equal(cells, "").true_count:
                self.values[name] = clean_text(cells)
            return None
        self.spellings.update(filter(None, cells.filter(absent).unique().to_pylist()))
        if not (self.add_plain(name, present, mark) or self._add_commas(name, present)):
            self.values[name] = clean_text(cells)
            self._judge(name, read_numbers(clean_text(known.unique())), mark)
        return None

    def _add_commas(self, name: str, cells: pa.Array) -> bool:
        """The quick way for numbers whose commas can only be decimal marks."""
        if ord(".") in _bytes(cells)[0] or _may_be_thousands(cells):
            return False
        if (floats := _floats(pc.replace_substring(cells, ",", "."))) is not None:
            self.marks.add(",")
            self.values[name], self.told[_COMMAS][name] = whole_numbers(floats), 1
        return floats is not None

    def _judge(self, name: str, numbers: dict[str, Number], mark: str | None) -> None:
        words, count = _words(self.values[name], numbers), self.values[name].isin(numbers).sum()
        # A few words among many different numbers are slips; "4+" beside 1, 2 and 3 is a category.
        if are_levels(numbers.values()) or (len(words) and len(numbers) <= min(10, count / 2)):
            return
        # So is one word that repeats, as each laboratory's own mark for "not found" does.
        is_mark = len(numbers) > 10 and words.nunique() <= 2
        if len(units := units_of(numbers.values())) > 1:
            self.notes.append(f"{name!r} mixes {' and '.join(units[:4])}, so it is text.")
        elif len(words) and not is_mark and (count < 4 or len(words) > max(1, count / 10)):
            self.notes.append(f"{name!r} is not read as numbers, because of {_example(words)}")
        else:
            shown = Counter(number.mark for number in numbers.values())
            if shown["."] != shown[","]:
                self.marks.add(mark := max(".,", key=shown.__getitem__))
            self.waiting[name] = numbers, mark

    def _mark(self, name: str, numbers: dict[str, Number], usual: str | None) -> str:
        if not (example := next((cell for cell, n in numbers.items() if n.is_ambiguous), None)):
            return "."
        if len(self.marks) != 1 and not (usual and usual in example):
            raise InputError(
                f"Column {name!r} holds {example}, where the mark could be a decimal mark or "
                "a thousands separator, and the other columns do not settle it. "
                "Set the decimal mark to '.' or ','."
            )
        if (mark := min(self.marks) if len(self.marks) == 1 else str(usual)) not in example:
            self.notes.append(f"In {name!r}, read the mark in {example} as thousands.")
        return mark

    def _store(self, name: str, numbers: dict[str, Number], mark: str) -> None:
        text = self.values[name]
        floats = text.map({cell: n.value(mark) for cell, n in numbers.items()}).to_numpy(float)
        words, units = _words(text, numbers), units_of(numbers.values())
        if words.empty and _digits_to_keep(pa.array(text.tolist(), from_pandas=True), floats) > 2:
            return
        bounds = text.map({cell: n.bound for cell, n in numbers.items() if n.bound}).value_counts()
        self.values[name] = whole_numbers(floats)
        if len(words) or units or len(bounds):
            self.facts["written"].setdefault(name, text)
        if len(words):
            # They stay, so that a saved map knows them from words that it should refuse.
            self.values[name] = as_text(pd.Series(floats)).fillna(words)
            self.facts["kinds"][name] = Kind.number
            self.notes.append(f"{name!r} holds numbers but for {_example(words)}")
        if mark == "," and any("," in cell for cell in numbers):
            self.told[_COMMAS][name] = 1
        for how, count in bounds.items():
            self.told[f"Read {{cells}} {how}, in {{columns}}."][name] = count
        for unit in units:
            self.told["Read the numbers without their units in {columns}."][f"{name} ({unit})"] = 1

    def table(self, usual_decimal: str | None) -> Table:
        for name, (numbers, mark) in self.waiting.items():
            self._store(name, numbers, mark or self._mark(name, numbers, usual_decimal))
        for note, cells in self.told.items():
            named = listing(list(cells), 5)
            self.notes.append(note.format(cells=counted(cells.total(), "cell"), columns=named))
        # pandas is slow on very many columns unless they are copied into one block.
        frame = pd.DataFrame(self.values, copy=len(self.values) > _WIDE)
        count = sum(dtype.kind in "iuf" for dtype in frame.dtypes)
        return Table(
            frame=frame,
            notes=tuple(self.notes),
            missing_spellings=tuple(sorted(self.spellings)),
            # An embedding keeps its geometry, unless there are other numbers to put beside it.
            shared_scale=[*map(len, self.facts["blocks"].values())] == [count],
            **self.facts,
        )


def _words(text: pd.Series, numbers: Collection[str]) -> pd.Series:
    return text[text.notna() & ~text.isin(numbers) & ~text.str.lower().isin(MISSING_SPELLINGS)]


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
