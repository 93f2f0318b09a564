"""Finding the column names, and the first row of data, among the top rows of a file."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from sta_explorer.data.cells import spells_missing
from sta_explorer.data.readers.numbers import looks_numeric

# A line number, and that line's cells.
Row = tuple[int, list[str]]

_DEEPEST_HEADER = 40
_SAMPLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    """`header` and `start` are positions among the top rows."""

    header: int | None
    start: int
    width: int
    numeric: frozenset[int]


def find_layout(top: list[list[str]], header: bool | None) -> Layout:
    """Judge the first rows against the later ones, which are surely data."""
    body = top[len(top) // 2 :]
    body = [row for row in body if not is_lone(row)][:_SAMPLE_ROWS] or body
    width = Counter(map(len, body)).most_common(1)[0][0]
    numeric = frozenset(j for j in range(width) if _is_numeric(_column(body, j)))
    usual_fill = median(map(filled, body))

    def is_titular(row: list[str]) -> bool:
        if is_lone(row) and usual_fill > 1:
            return len(row) == 1 or (width > 2 and not looks_numeric(row[0]))
        return 2 * len(row) <= width

    first = next((i for i, row in enumerate(top) if not is_titular(row)), 0)
    if header is False:
        return Layout(None, first, width, numeric)

    # Words above numbers are names. Of several such rows, the one with the most names wins.
    scores: dict[int, tuple[int, int]] = {}
    for i, row in enumerate(top[:_DEEPEST_HEADER]):
        if is_titular(row):
            continue
        if words := _words(row, numeric):
            scores[i] = (len(words), filled(row))
        elif filled(row) >= usual_fill and numeric:
            first = first if scores or header or filled(top[first]) > width / 2 else i
            break
    if scores:
        at = max(scores, key=scores.__getitem__)
        if not any(_is_data(row, numeric, width) for row in top[:at]):
            units = at + 1 < len(top) - 1 and _is_units(top[at + 1], numeric)
            return Layout(at, at + 1 + units, width, numeric)
    if not numeric:
        first = next(
            i
            for i, row in enumerate(top)
            if filled(row) >= usual_fill - 1 and (i >= first or i == len(top) - 1)
        )
    if header or _is_header(top[first], top[first + 1 :], numeric):
        return Layout(first, first + 1, width, numeric)
    return Layout(None, first, width, numeric)


def filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def is_lone(row: list[str]) -> bool:
    """Only the first cell is filled, as in a title or a footnote."""
    return not any(cell.strip() for cell in row[1:])


def _column(rows: list[list[str]], j: int) -> list[str]:
    return [row[j].strip() for row in rows if j < len(row) and not spells_missing(row[j])]


def _is_numeric(cells: list[str]) -> bool:
    return 2 * sum(map(looks_numeric, cells)) > len(cells)


def _over(row: list[str], columns: frozenset[int]) -> list[str]:
    return [cell for j, cell in enumerate(row) if j in columns and not spells_missing(cell)]


def _words(row: list[str], numeric: frozenset[int]) -> set[str]:
    return {cell for cell in _over(row, numeric) if not looks_numeric(cell)}


def _is_data(row: list[str], numeric: frozenset[int], width: int) -> bool:
    numbers = sum(map(looks_numeric, _over(row, numeric)))
    return len(row) == width and 2 * numbers > len(numeric) and filled(row) > max(2, width / 2)


def _is_units(row: list[str], numeric: frozenset[int]) -> bool:
    """Words but no numbers under the names, and more than one mistyped cell would explain."""
    cells = _over(row, numeric)
    if not cells or any(map(looks_numeric, cells)):
        return False
    return len(cells) > 1 or filled(row) == 1 < len(row) or cells[0].strip()[0] in "(["


def _is_header(row: list[str], below: list[list[str]], numeric: frozenset[int]) -> bool:
    """Decide on a row with no words above numbers."""
    if not numeric:
        cells = [(j, cell.strip()) for j, cell in enumerate(row) if cell.strip()]
        return 2 * sum(cell in _column(below, j) for j, cell in cells) < len(cells)
    like_it = sum(_is_axis(_over(other, numeric)) for other in below[:_SAMPLE_ROWS])
    return _is_axis(_over(row, numeric)) and 4 * like_it < len(below[:_SAMPLE_ROWS])


def _is_axis(cells: list[str]) -> bool:
    """Numbers that name columns: 0, 1, 2, or years, or a long ordered run such as wavelengths."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    steps = [after - before for before, after in pairwise(numbers)]
    if not steps or not (min(steps) > 0 or max(steps) < 0):
        return False
    whole = all(cell.strip().isdigit() for cell in cells)
    counting = set(steps) == {1} and (numbers[0] == 0 or (numbers[0] == 1 and len(steps) > 2))
    years = all(1900 <= number <= 2100 for number in numbers)
    return (whole and (counting or years)) or len(numbers) >= 10
