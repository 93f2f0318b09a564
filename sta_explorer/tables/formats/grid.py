"""From rows of text to columns of text, leaving out the rows that are not data."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice, pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, spells_missing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.header import (
    COMMENT_SIGN,
    Layout,
    Row,
    filled,
    find_layout,
    is_blank,
    is_lone,
    is_word,
)
from sta_explorer.tables.formats.numbers import looks_numeric

_TOP_ROWS = 100
# Few enough to stay in the cache, and to be freed before the garbage collector looks at them.
_BATCH_ROWS = 128
_TOTAL = re.compile(r"(?i)((grand )?(totals?|totale|sum|summe|gesamt)|mean|average|median):?")
# Without a total or a mean beside them, these may be South Dakota, north, or Max.
_STATISTIC = re.compile(r"(?i)(sd|se|sem|std?\.? ?(dev)?|min(imum)?|max(imum)?|n|count):?")
_MOST_TOTALS = 7
_FEWEST_ROW_NAMES = 20

Batch: TypeAlias = list[pa.Array] | pa.Array
"""Some rows: their columns, or all their cells in one array, column after column."""
NextBlock = Callable[[int, int], tuple[int, list[pa.Array]] | None]
"""`TextRows.next_block`."""


@dataclass(frozen=True)
class Grid:
    """A name may be empty."""

    names: list[str]
    batches: list[Batch]

    def rows(self) -> Iterator[list[str]]:
        return map(list, zip(*(cells.to_pylist() for cells in self.columns()), strict=True))

    def last_row(self) -> list[str]:
        return [self._column(self.batches[-1], j)[-1].as_py() for j in range(len(self.names))]

    def columns(self) -> Iterator[pa.Array]:
        for j in range(len(self.names)):
            yield pa.concat_arrays([self._column(batch, j) for batch in self.batches])

    def _column(self, batch: Batch, j: int) -> pa.Array:
        if isinstance(batch, list):
            return batch[j]
        height = len(batch) // len(self.names)
        return batch.slice(j * height, height)


def gather(
    rows: Iterable[Row], header: bool | None, notes: list[str], next_block: NextBlock | None = None
) -> Grid:
    """Find the table among the rows. What was left out is added to `notes`."""
    rest = iter(rows)
    written = (row for row in rest if not is_blank(row[1]))
    top = list(islice(written, 1))
    if not top:
        raise InputError("The file is empty.")
    limits.check_shape(1, len(top[0][1]))
    top += islice(written, _TOP_ROWS)
    layout = find_layout([cells for _, cells in top], header)
    names = _names(top, layout, notes)
    skipped = [row for i, row in enumerate(top[: layout.start]) if i != layout.header]
    if layout.names:
        notes.append("Made the columns' names from two rows.")
        skipped = skipped[: (layout.header or 1) - 1]
    next_block = next_block if len(names) == layout.width > 1 else None
    grid = grid_of(names, _data_rows(top, rest, layout, skipped, next_block))
    if skipped:
        notes.append(_skipped_note(skipped))
    return grid


def grid_of(names: list[str], rows: Iterable[Row | Batch]) -> Grid:
    """Pack the rows, which must be as long as `names` but for empty cells at the end.

    A list among them is a batch that is already packed.
    """
    width = len(names)
    needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)

    def packed(lines: Iterable[Any]) -> Iterator[pa.Array]:
        checked = (row[1] if len(row[1]) == width else _fitted(row, needed, width) for row in lines)
        while batch := list(islice(checked, _BATCH_ROWS)):
            cells = pa.array(batch, pa.list_(pa.string())).values
            yield cells.take(np.arange(len(cells)).reshape(-1, width).T.ravel())

    batches: list[Any] = []
    count = 0
    for kind, alike in groupby(rows, type):
        batch: Any
        for batch in alike if kind is list else packed(alike):
            count += len(batch[0]) if kind is list else len(batch) // width
            limits.check_shape(count, width)
            batches.append(batch)
    if not batches:
        raise InputError("The file has no rows of data.")
    return Grid(names, batches)


def _names(top: list[Row], layout: Layout, notes: list[str]) -> list[str]:
    if layout.header is None:
        notes.append("Found no row of column names, so the columns are numbered.")
        return [""] * layout.width
    names = layout.names or top[layout.header][1]
    if names[0].startswith("# ") and not any(name.startswith("#") for name in names[1:]):
        names = [COMMENT_SIGN.sub("", names[0]), *names[1:]]
    body = [cells for _, cells in top[layout.start :] if len(cells) == layout.width]
    first_cells = [cells[0] for cells in body]
    unnamed = layout.width - len(names)
    if unnamed == 1 and any(cells[-1].strip() for cells in body):
        # R writes no name above its row names, which are distinct and are words or whole numbers.
        if len(set(first_cells)) == len(body) and _are_row_names(first_cells, layout):
            notes.append("The names are one short, so the first column is taken as row names.")
            return ["", *names]
        return names
    if unnamed > 0 and any(cell.strip() for cells in body for cell in cells[len(names) :]):
        return names
    return names + [""] * unnamed


def _are_row_names(cells: list[str], layout: Layout) -> bool:
    if not all(map(str.isdecimal, cells)):
        return 0 not in layout.numeric
    return len(cells) >= _FEWEST_ROW_NAMES or int(cells[-1]) - int(cells[0]) == len(cells) - 1


def _data_rows(
    top: list[Row],
    rest: Iterator[Row],
    layout: Layout,
    skipped: list[Row],
    next_block: NextBlock | None,
) -> Iterator[Row | Batch]:
    """Pass over blank rows, repeats of the header, titles, footnotes and a final total."""
    # With no numbers in the table, a row that equals the header may well be data.
    heading = top[layout.header][1] if layout.header is not None and layout.numeric else None
    width = layout.width
    last: deque[Row] = deque()

    def is_data(row: Row) -> bool:
        cells = row[1]
        is_ordinary = len(cells) == width > 1 and cells[1].strip()
        if cells == heading or (not is_ordinary and _is_remark(cells, layout)):
            skipped.append(row)
            return False
        return bool(is_ordinary) or not is_blank(cells)

    def blocks_after(line: int) -> Iterator[tuple[int, list[pa.Array], NDArray[np.intp]]]:
        """Each with the places of its rows of data."""
        while next_block and (block := next_block(line, width)):
            first, columns = block
            line = first + len(columns[0]) - 1
            doubtful = pc.equal(pc.utf8_trim_whitespace(columns[1]), "")
            doubtful = pc.or_(doubtful, pc.equal(columns[0], heading[0])) if heading else doubtful
            kept = np.ones(len(doubtful), dtype=bool)
            at = np.flatnonzero(doubtful.to_numpy(zero_copy_only=False))
            kept[at] = [is_data(row) for row in _rows_at(at, first, columns)]
            yield first, columns, np.flatnonzero(kept)
        yield line, [], np.arange(0)

    for row in chain(top[layout.start :], rest):
        if is_data(row):
            last.append(row)
        blocks = pairwise(blocks_after(row[0])) if next_block else ()
        for (first, columns, kept), (*_, following) in blocks:
            may_end = len(following) < _MOST_TOTALS
            body, end = np.split(kept, [-_MOST_TOTALS if may_end else len(kept)])
            if len(body):
                yield from last
                last.clear()
                is_whole = body[-1] == len(body) - 1
                yield [c[: len(body)] if is_whole else c.take(body) for c in columns]
            last.extend(_rows_at(end, first, columns))
        while len(last) > _MOST_TOTALS:
            yield last.popleft()
    count = len(last) - _count_totals(list(last), top)
    skipped += islice(last, count, None)
    yield from islice(last, count)


def _rows_at(at: NDArray[np.intp], first_line: int, columns: list[pa.Array]) -> Iterator[Row]:
    cells = zip(*(column.take(at).to_pylist() for column in columns if len(at)), strict=True)
    return zip((first_line + at).tolist(), map(list, cells), strict=True)


def _is_remark(cells: list[str], layout: Layout) -> bool:
    """A comment, or words on their own where a row of data could not be just that."""
    if is_blank(cells):
        return False
    is_short = len(cells) < layout.width
    if is_short and cells[0].startswith("#"):
        return True
    is_misplaced = is_short or (layout.width > 2 and 0 in layout.numeric)
    is_words = not looks_numeric(cells[0]) and not spells_missing(cells[0])
    return is_misplaced and is_words and is_lone(cells)


def _count_totals(last: list[Row], top: list[Row]) -> int:
    """How many final rows are numbers under a caption that is no value of the table."""
    captions = []
    for line, cells in reversed(last):
        words = [cell for cell in cells if is_word(cell)]
        lead = next(cell for cell in cells if cell.strip())
        caption = words[0] if len(words) == 1 else lead
        if (
            not (_TOTAL.fullmatch(caption.strip()) or _STATISTIC.fullmatch(caption.strip()))
            or not any(map(looks_numeric, cells))
            or any(caption in other for number, other in top[1:] + last if number != line)
        ):
            break
        captions.append(caption.strip())
    return len(captions) if any(map(_TOTAL.fullmatch, captions)) else 0


def _fitted(row: Row, needed: int, width: int) -> list[str]:
    line, cells = row
    if len(cells) >= needed and not filled(cells[width:]):
        return (cells + [""] * width)[:width]
    if len(cells) < needed:
        cause = "The file was cut short, or a separator is missing"
    else:
        cause = "A value that holds the separator needs quotation marks, or a name is missing"
    raise InputError(
        f"Line {line:,} has {counted(len(cells), 'cell')} where the table has {needed:,} "
        f"({_excerpt(cells)!r}). {cause}."
    )


def _excerpt(cells: list[str]) -> str:
    text = ", ".join(cell.strip() for cell in cells[:30] if cell.strip())
    return text if len(text) <= 40 else f"{text[:40]}…"


def _skipped_note(skipped: list[Row]) -> str:
    shown = "; ".join(f"line {line:,} ({_excerpt(cells)!r})" for line, cells in skipped[:5])
    more = "; and more" if len(skipped) > 5 else ""
    return (
        f"Skipped {counted(len(skipped), 'row')} of titles, names, units or totals: {shown}{more}."
    )
