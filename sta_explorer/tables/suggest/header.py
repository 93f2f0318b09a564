"""Finding the column names, and the first row of data, among the top rows of a file."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from statistics import median

import numpy as np

from sta_explorer.tables.cells import spells_missing
from sta_explorer.tables.text_table import filled, is_blank, is_lone, padded
from sta_explorer.tables.written_numbers import is_lab_mark, looks_numeric, parse_numbers

_DEEPEST_HEADER = 40
_SAMPLE_ROWS, _PROBED_COLUMNS = 20, 1_000
# "#" alone, "#1", "# of rooms" and "% fat" are names.
COMMENT_SIGN = re.compile(r"^(#+ *(?! |of |[#,;|]|\d+\b)|%+ +(?=[^,;|\t]*$))")


@dataclass(frozen=True)
class Heading:
    """`header` and `start` are positions among the top rows."""

    header: int | None
    start: int
    width: int
    numeric: frozenset[int]
    # Set where the names are made from more than the row `header`.
    names: list[str] | None = None


def find_heading(top: list[list[str]], header: bool | None, keeps_axis: bool) -> Heading:
    heading = _one_row_heading(top, header)
    if heading.header is None:
        return heading
    taller = _qualtrics(top, heading) or _two_rows_of_names(top, heading, heading.header)
    return taller or replace(
        heading, start=heading.start + (not keeps_axis and _has_axis(top, heading))
    )


def _qualtrics(top: list[list[str]], heading: Heading) -> Heading | None:
    """Names, then the questions, then a row of {"ImportId": …}."""
    for i, row in enumerate(top[1:_DEEPEST_HEADER], start=1):
        if 2 * sum(cell.startswith("{") and "ImportId" in cell for cell in row) > len(row):
            return replace(heading, header=max(0, i - 2), start=i + 1)
    return None


def _two_rows_of_names(top: list[list[str]], heading: Heading, at: int) -> Heading | None:
    """Headings that span several columns, above names that repeat or have gaps."""
    for i in (at - 1, at):
        if i < 0 or i + 2 >= len(top) or is_lone(top[i]) or not _words(top[i + 1], heading.numeric):
            continue
        upper, lower = padded(top[i], heading.width), padded(top[i + 1], heading.width)
        spans = [a for a, b in zip(upper, lower, strict=True) if b]
        is_data = i == at and any(map(looks_numeric, _over(lower, heading.numeric)))
        if is_data or (all(spans[1:]) and _are_distinct(spans)):
            continue
        if _are_distinct(lower) and i < at:
            names = [b or a for a, b in zip(upper, lower, strict=True)]
        else:
            headings: Iterable[str] = accumulate(upper, lambda left, cell: cell or left)
            pairs = zip(headings, upper, lower, strict=True)
            names = [f"{h} {b}".strip() if b and b != h else b or a for h, a, b in pairs]
        if _are_distinct(names):
            # pandas puts the names of its index on a third row.
            depth = next(j for j, name in enumerate([*names, "end"]) if name)
            index = top[i + 2][:depth]
            has_index = is_blank(top[i + 2][depth:]) and any(map(is_word, index))
            names[: len(index)] = index if has_index else names[: len(index)]
            start = max(heading.start, i + 2 + has_index)
            return replace(heading, header=i + 1, start=start, names=names)
    return None


def _has_axis(top: list[list[str]], heading: Heading) -> bool:
    """A long ordered run in even steps under the names, such as wavenumbers, and no other."""
    rows = [_over(row, heading.numeric) for row in top[heading.start :][:_SAMPLE_ROWS]]
    if len(rows) < 4 or len(steps := _steps(rows[0])) < 9 or any(map(_steps, rows[1:])):
        return False
    # An instrument with several detectors jumps from one to the next.
    jumps = sum(not 0.6 < after / before < 1.7 for before, after in pairwise(steps))
    return 10 * jumps < len(steps)


def _are_distinct(names: list[str]) -> bool:
    return len(set(names) - {""}) == filled(names)


def _one_row_heading(top: list[list[str]], header: bool | None) -> Heading:
    """Judge the first rows against the later ones, which are surely data."""
    later = top[len(top) // 2 :]
    body = [row for row in later if not is_lone(row)][:_SAMPLE_ROWS] or later
    width = Counter(map(len, body)).most_common(1)[0][0]
    numeric = frozenset(
        j for j in range(min(width, _PROBED_COLUMNS)) if _is_numeric(_column(body, j))
    )
    usual_fill = median(map(filled, body))
    opening = top[:_DEEPEST_HEADER]
    untitled = [i for i, row in enumerate(opening) if not _is_title(row, width, usual_fill)] or [0]

    at = None if header is False else _wordiest(top, untitled, numeric, usual_fill)
    if at is not None and not any(_is_data(row, numeric, width) for row in top[:at]):
        has_units = at + 2 < len(top) and _is_units(top[at + 1], numeric)
        return Heading(at, at + 1 + has_units, width, numeric)

    first = next((i for i in untitled if not _is_detail(top[i], numeric, usual_fill)), untitled[0])
    if header or (header is None and _is_header(top[first], top[first + 1 :], numeric)):
        return Heading(first, first + 1, width, numeric)
    return Heading(None, first, width, numeric)


def _is_title(row: list[str], width: int, usual_fill: float) -> bool:
    if is_lone(row) and usual_fill > 1:
        return len(row) == 1 or (width > 2 and not looks_numeric(row[0]))
    return 2 * len(row) < width


def _is_detail(row: list[str], numeric: frozenset[int], usual_fill: float) -> bool:
    """A pair such as "Exported by, Ann" above a wider table."""
    is_pair = filled(row) == filled(row[:2]) == 2 < usual_fill
    return is_pair and not looks_numeric(row[0]) and not (1 in numeric and looks_numeric(row[1]))


def _wordiest(
    top: list[list[str]], candidates: list[int], numeric: frozenset[int], usual_fill: float
) -> int | None:
    """Words above numbers are names. Of several such rows, the one with the most names wins."""
    scores: dict[int, tuple[int, int]] = {}
    for i in candidates:
        if words := _words(top[i], numeric):
            scores[i] = (len(words), filled(top[i]))
        elif filled(top[i]) >= usual_fill:
            break
    return max(scores, key=scores.__getitem__, default=None)


def is_word(cell: str) -> bool:
    return not looks_numeric(cell) and _is_telling(cell)


def _column(rows: list[list[str]], j: int) -> list[str]:
    return [row[j].strip() for row in rows if j < len(row) and _is_telling(row[j])]


def _is_telling(cell: str) -> bool:
    """A gap, or "<0.05", says neither that a row is names nor that a column is words."""
    return not spells_missing(cell) and not is_lab_mark(cell)


def _is_numeric(cells: list[str]) -> bool:
    return 2 * sum(map(looks_numeric, cells)) > len(cells)


def _over(row: list[str], columns: frozenset[int]) -> list[str]:
    return [
        cell for j, cell in enumerate(row[:_PROBED_COLUMNS]) if j in columns and _is_telling(cell)
    ]


def _words(row: list[str], numeric: frozenset[int]) -> set[str]:
    """The words above numbers, unless the row is unordered numbers with one mistyped cell."""
    cells = _over(row, numeric)
    words = [cell for cell in cells if not looks_numeric(cell)]
    if len(words) == 1 and len(cells) > 2 and not _steps([c for c in cells if c not in words]):
        return set()
    return set(words)


def _is_data(row: list[str], numeric: frozenset[int], width: int) -> bool:
    numbers = sum(map(looks_numeric, _over(row, numeric)))
    return len(row) == width and 2 * numbers > len(numeric) and filled(row) > max(2, width / 2)


def _is_units(row: list[str], numeric: frozenset[int]) -> bool:
    """Words but no numbers under the names, and more than one mistyped cell would explain."""
    if not "".join(row).strip("-–— "):  # no column has a unit
        return True
    cells = [cell.strip() for cell in _over(row, numeric)]
    if not cells or any(map(looks_numeric, cells)):
        return False
    return len(cells) > 1 or filled(row) == 1 < len(row) or cells[0][0] in "(["


def _is_header(row: list[str], below: list[list[str]], numeric: frozenset[int]) -> bool:
    """Decide on a row with no words above numbers."""
    if not numeric or (numeric == {0} and not row[0].strip()):  # pandas leaves its index unnamed
        cells = [(j, cell.strip()) for j, cell in enumerate(row) if cell.strip()]
        return 2 * sum(cell in _column(below, j) for j, cell in cells) < len(cells)
    like_it = sum(_is_axis(_over(other, numeric)) for other in below[:_SAMPLE_ROWS])
    return _is_axis(_over(row, numeric)) and 4 * like_it < len(below[:_SAMPLE_ROWS])


def _is_axis(cells: list[str]) -> bool:
    """Numbers that name columns: 0, 1, 2, or years, or a long ordered run such as wavelengths."""
    steps = _steps(cells)
    if steps and all(cell.strip().isdecimal() for cell in cells):
        first, last = int(cells[0]), int(cells[-1])
        counting = set(steps) == {1} and (first == 0 or (first == 1 and last > 3))
        if counting or (1900 <= first <= 2100 and 1900 <= last <= 2100):
            return True
    return len(steps) >= 9


def _steps(cells: list[str]) -> list[float]:
    """The differences between the cells, if they are numbers that only rise or only fall."""
    steps = np.diff(parse_numbers(cell.replace(",", ".") for cell in cells))
    return steps.tolist() if (steps > 0).all() or (steps < 0).all() else []
