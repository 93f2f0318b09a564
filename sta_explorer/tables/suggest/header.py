"""Finding the table among a file's rows: its names, and the rows that are data.

Later rows are surely data. They show which columns are numbers, and words above those are names.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise, takewhile
from statistics import median

import numpy as np
import pyarrow.compute as pc

from sta_explorer.tables.cells import spells_missing
from sta_explorer.tables.formats.options import DEEPEST_HEADER, KEEP_ROWS, Reading, reading_answer
from sta_explorer.tables.schema import Answer, Notes
from sta_explorer.tables.suggest.summary_rows import TOTAL
from sta_explorer.tables.text_table import TextTable, filled, has_text, is_lone, padded
from sta_explorer.tables.written_numbers import is_lab_mark, looks_numeric, parse_numbers

_SAMPLE_ROWS, _PROBED_COLUMNS = 20, 1_000
# "#" alone, "#1", "# of rooms" and "% fat" are names.
_COMMENT_SIGN = re.compile(r"^(#+ *(?! |of |[#,;|]|\d+\b)|%+ +(?=[^,;|\t]*$))")


def find_table(text: TextTable, options: Reading) -> tuple[list[str], TextTable, Notes]:
    """The names, which may be empty, the rows of data, and what was done to find them."""
    top, notes = _Top(text.top), Notes()
    at, start = top.find_names(options.header) if options.header_line is None else (0, 1)
    names, used = [""] * top.width, range(0)
    if at is not None:
        taller = None if options.header_line else top.taller_names(at)
        names, used, start = taller or (text.top[at], range(at, at + 1), start)
        if not (taller or options.all_rows):
            start += top.has_units(start) or top.has_axis(start)
        names = top.as_wide(names, start, notes)
    elif options.header is None:
        note = "Found no row of column names, so the columns are numbered."
        notes[note] = reading_answer("The first row is names", "header", True)
    if len(used) > 1:
        notes["Made the columns' names from two rows."] = _names_on(text.lines[used[1]])
    is_data = np.arange(len(text)) >= start
    is_data[start:] = ~top.are_remarks(text[start:], at, bool(options.all_rows))
    above = text[: used.start if used else start]
    wide = above.lines[above.lengths == top.width]
    notes |= above.skipped("titles", _names_on(wide[-1]) if len(wide) else None)
    below = text[~is_data & (np.arange(len(text)) >= (used.stop if used else start))]
    notes |= below.skipped("units or remarks", KEEP_ROWS if top.width in below.lengths else None)
    return names, text[is_data].checked(names), notes


def _names_on(line: int) -> Answer:
    return reading_answer(f"The names are on line {line}", "header_line", int(line))


class _Top:
    """A file's first rows. A row is given by its place among them."""

    def __init__(self, rows: list[list[str]]) -> None:
        later = rows[len(rows) // 2 :]
        body = [row for row in later if not is_lone(row)][:_SAMPLE_ROWS] or later
        self.rows, self.usual_fill = rows, median(map(filled, body))
        self.width = Counter(map(len, body)).most_common(1)[0][0]
        columns = (_column(body, j) for j in range(min(self.width, _PROBED_COLUMNS)))
        self.numeric = {j for j, c in enumerate(columns) if 2 * _numbers_in(c) > len(c)}

    def find_names(self, header: bool | None) -> tuple[int | None, int]:
        """The row of names, if there is one, and the row after any names and titles."""
        rows = self.rows
        untitled = [i for i, row in enumerate(rows[:DEEPEST_HEADER]) if not self._is_title(row)]
        opening = takewhile(lambda i: self._words(i) or filled(rows[i]) < self.usual_fill, untitled)
        worded = {i: (len(words), filled(rows[i])) for i in opening if (words := self._words(i))}
        at = max(worded, key=worded.__getitem__, default=None)
        if header is not False and at is not None and not any(map(self._is_data, rows[:at])):
            return at, at + 1
        at = next((i for i in untitled if not self._is_detail(rows[i])), [*untitled, 0][0])
        return (at, at + 1) if header or (header is None and self._is_names(at)) else (None, at)

    def taller_names(self, at: int) -> tuple[list[str], range, int] | None:
        """Names that take more than a row, those rows, and the first row of data."""
        rows = self.rows
        for i, row in enumerate(rows[2:DEEPEST_HEADER]):  # Qualtrics: names, questions, and these.
            if 2 * sum(cell[:1] == "{" and "ImportId" in cell for cell in row) > len(row):
                return rows[i], range(i, i + 1), i + 3
        # Headings that span several columns, above names that repeat or have gaps.
        for i in range(max(at - 1, 0), min(at + 1, len(rows) - 2)):
            upper, lower = padded(rows[i], self.width), padded(rows[i + 1], self.width)
            spans = [a for a, b in zip(upper, lower, strict=True) if b]
            is_data = not self._words(i + 1) or (i == at and _numbers_in(self._over(lower)))
            if is_lone(upper) or is_data or (all(spans[1:]) and _are_distinct(spans)):
                continue
            names = [b or a for a, b in zip(upper, lower, strict=True)]
            if i == at or not _are_distinct(lower):
                headings: Iterable[str] = accumulate(upper, lambda left, cell: cell or left)
                parts = zip(headings, lower, names, strict=True)
                names = [name if b in ("", h) else f"{h} {b}".strip() for h, b, name in parts]
            if _are_distinct(names):
                # pandas puts the names of its index on a third row.
                depth = len(list(takewhile(lambda name: not name, names)))
                index, rest = rows[i + 2][:depth], rows[i + 2][depth:]
                if has_index := any(map(is_word, index)) and not filled(rest):
                    names[: len(index)] = index
                start = i + 2 + (has_index or self.has_units(i + 2))
                return names, range(i + (names == lower), i + 2), start
        return None

    def has_units(self, at: int) -> bool:
        """Words and no numbers, and more of them than one mistyped cell would explain."""
        if at + 1 >= len(self.rows):
            return False
        cells = self._over(row := self.rows[at])
        if not cells or _numbers_in(cells):
            return not "".join(row).strip("-–— ")  # Dashes say that no column has a unit.
        return len(cells) > 1 or filled(row) == 1 < len(row) or cells[0][0] in "(["

    def has_axis(self, at: int) -> bool:
        """A long ordered run in even steps, such as wavenumbers, above rows that are not."""
        first, *others = [_steps(self._over(row)) for row in self.rows[at:][:_SAMPLE_ROWS]] or [[]]
        # An instrument with several detectors jumps from one to the next.
        jumps = sum(not 0.6 < after / before < 1.7 for before, after in pairwise(first))
        return len(others) >= 3 and not any(others) and max(8, 10 * jumps) < len(first)

    def as_wide(self, names: list[str], start: int, notes: Notes) -> list[str]:
        """With an empty name for each empty column at the end, or for R's row names."""
        if names[0].startswith("# ") and not any(name.startswith("#") for name in names[1:]):
            names = [_COMMENT_SIGN.sub("", names[0]), *names[1:]]
        body = [row for row in self.rows[start:] if len(row) == self.width]
        if not any(filled(row[len(names) :]) for row in body):
            return names + [""] * (self.width - len(names))
        ids = [row[0] for row in body]
        are_names = 0 not in self.numeric
        if all(map(str.isdecimal, ids)):  # A few whole numbers must count up.
            are_names = len(ids) >= _SAMPLE_ROWS or int(ids[-1]) - int(ids[0]) == len(ids) - 1
        if len(names) + 1 != self.width or len(set(ids)) < len(ids) or not are_names:
            return names
        notes["The names are one short, so the first column is taken as row names."] = None
        return ["", *names]

    def are_remarks(self, text: TextTable, at: int | None, keeps_all: bool) -> np.ndarray:
        """Comments, totals cut short, repeats of the names, and words that stand alone."""
        # With no numbers in the table, a row that equals the names may well be data.
        names = self.rows[at] if at is not None and self.numeric else None

        def is_remark(cells: list[str]) -> bool:
            is_short, first = len(cells) < self.width, cells[0].strip()
            if is_short and (first.startswith("#") or TOTAL.fullmatch(first)):
                return True
            is_misplaced = is_short or (self.width > 2 and 0 in self.numeric)
            is_alone = is_lone(cells) and not (looks_numeric(first) or spells_missing(first))
            return (is_short or not keeps_all) and (cells == names or (is_misplaced and is_alone))

        found = ~has_text(text.column(min(1, self.width - 1)))
        found |= text.lengths != self.width
        found |= np.asarray(pc.equal(text.column(0), names[0])) if names else False
        found[found] = [is_remark(cells) for _, cells in text[found]]
        return found

    def _over(self, row: list[str]) -> list[str]:
        """Its cells in the columns of numbers."""
        cells = (cell.strip() for j, cell in enumerate(row[:_PROBED_COLUMNS]) if j in self.numeric)
        return list(filter(_is_telling, cells))

    def _words(self, at: int) -> set[str]:
        """The words above numbers, unless the row is unordered numbers with one mistyped cell."""
        cells = self._over(self.rows[at])
        numbers = list(filter(looks_numeric, cells))
        is_slip = 1 < len(numbers) == len(cells) - 1 and not _steps(numbers)
        return set() if is_slip else set(cells) - set(numbers)

    def _is_title(self, row: list[str]) -> bool:
        if is_lone(row) and self.usual_fill > 1:
            return len(row) == 1 or (self.width > 2 and not looks_numeric(row[0]))
        return 2 * len(row) < self.width

    def _is_detail(self, row: list[str]) -> bool:
        """A pair such as "Exported by, Ann" above a wider table."""
        is_pair = filled(row) == filled(row[:2]) == 2 < self.usual_fill
        return is_pair and not (looks_numeric(row[0]) or _numbers_in(self._over(row)))

    def _is_data(self, row: list[str]) -> bool:
        is_full = len(row) == self.width and filled(row) > max(2, self.width / 2)
        return is_full and 2 * _numbers_in(self._over(row)) > len(self.numeric)

    def _is_names(self, at: int) -> bool:
        """With no words above numbers: its cells do not come again, or they are an axis."""
        row, below = self.rows[at], self.rows[at + 1 :]
        if self.numeric <= (set() if row[0].strip() else {0}):  # pandas leaves its index unnamed
            return 2 * sum(c.strip() in _column(below, j) for j, c in enumerate(row)) < filled(row)
        own, *others = (_is_axis(self._over(each)) for each in (row, *below[:_SAMPLE_ROWS]))
        return own and 4 * sum(others) < len(others)


def without_comment_signs(text: TextTable, separator: str) -> TextTable:
    """Opening comments become titles, but "# x y z" is names, as NumPy and gnuplot write them."""
    comments = list(takewhile(lambda row: _COMMENT_SIGN.match(separator.join(row[1])), text[:100]))
    if not (comments and (body := text.top[len(comments) :])):
        return text
    first, titles = body[0], [(line, [" ".join(cells)]) for line, cells in comments]
    over_numbers = [a for a, b in zip(first, body[-1], strict=False) if looks_numeric(b)]
    has_names = 2 * sum(map(is_word, over_numbers)) > len(over_numbers)
    width = len(first) - (separator == " " and not first[-1])
    for at, (line, cells) in reversed(list(enumerate([] if has_names else comments))):
        bare = _COMMENT_SIGN.sub("", separator.join(cells))
        own = [_COMMENT_SIGN.sub("", cells[0]), *cells[1:]][not cells[0].strip("#% ") :]
        for names in (bare.split(",") * (separator == " "), own, bare.replace(",", " ").split()):
            if len(names) == width and not any(name.startswith("#") for name in names):
                return text.starting([*titles[:at], (line, names)], in_place_of=len(titles))
    return text.starting(titles, in_place_of=len(titles)) if has_names or separator == " " else text


def is_word(cell: str) -> bool:
    return not looks_numeric(cell) and _is_telling(cell)


def _is_telling(cell: str) -> bool:
    """A gap, or "<0.05", says neither that a row is names nor that a column is words."""
    return not spells_missing(cell) and not is_lab_mark(cell)


def _column(rows: list[list[str]], j: int) -> list[str]:
    return [row[j].strip() for row in rows if j < len(row) and _is_telling(row[j])]


def _numbers_in(cells: Iterable[str]) -> int:
    return sum(map(looks_numeric, cells))


def _are_distinct(names: list[str]) -> bool:
    return len(set(names) - {""}) == filled(names)


def _is_axis(cells: list[str]) -> bool:
    """Numbers that name columns: 0, 1, 2, or years, or a long ordered run such as wavelengths."""
    if len(steps := _steps(cells)) >= 9 or not (steps and "".join(cells).isdecimal()):
        return len(steps) >= 9
    first, last = int(cells[0]), int(cells[-1])
    is_counting = set(steps) == {1} and (first == 0 or (first == 1 and last > 3))
    return is_counting or 1900 <= min(first, last) < max(first, last) <= 2100


def _steps(cells: list[str]) -> list[float]:
    """The differences between the cells, if they are numbers that only rise or only fall."""
    steps = np.diff(parse_numbers(cell.replace(",", ".") for cell in cells))
    return steps.tolist() if (steps > 0).all() or (steps < 0).all() else []
