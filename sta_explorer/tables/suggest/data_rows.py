"""Finding the table among a file's rows: its names, and the rows that are data."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, spells_missing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.suggest.header import COMMENT_SIGN, Heading, find_heading
from sta_explorer.tables.suggest.summary_rows import TOTAL
from sta_explorer.tables.text_table import (
    Row,
    TextTable,
    chunk_of,
    excerpt,
    is_blank,
    is_lone,
    top_rows,
)
from sta_explorer.tables.written_numbers import looks_numeric

_TOP_ROWS = 100
_FEWEST_ROW_NAMES = 20

NextBlock = Callable[[int, int], tuple[int, pa.Array] | None]
"""`TextRows.next_block`."""


def find_table(
    rows: Iterable[Row], options: Reading, notes: list[str], next_block: NextBlock | None = None
) -> TextTable:
    """What was left out is added to `notes`."""
    rest = iter(rows)
    top = top_rows((row for row in rest if not is_blank(row[1])), _TOP_ROWS)
    if not top:
        raise InputError("The file is empty.")
    limits.check_shape(1, len(top[0][1]))
    heading = find_heading([cells for _, cells in top], options.header, bool(options.all_rows))
    names = _names(top, heading, notes)
    skipped = [row for i, row in enumerate(top[: heading.start]) if i != heading.header]
    if heading.names:
        notes.append("Made the columns' names from two rows.")
        skipped = skipped[: (heading.header or 1) - 1]
    next_block = next_block if len(names) == heading.width > 1 else None
    table = TextTable.of(names, _data_rows(top, rest, heading, skipped, next_block))
    if skipped:
        shown = "; ".join(f"line {line:,} ({excerpt(cells)})" for line, cells in skipped[:5])
        more = "; and more" if len(skipped) > 5 else ""
        notes.append(
            f"Skipped {counted(len(skipped), 'row')} of titles, names or units: {shown}{more}."
        )
    return table


def _names(top: list[Row], heading: Heading, notes: list[str]) -> list[str]:
    if heading.header is None:
        return [""] * heading.width
    names = heading.names or top[heading.header][1]
    if names[0].startswith("# ") and not any(name.startswith("#") for name in names[1:]):
        names = [COMMENT_SIGN.sub("", names[0]), *names[1:]]
    body = [cells for _, cells in top[heading.start :] if len(cells) == heading.width]
    first_cells = [cells[0] for cells in body]
    unnamed = heading.width - len(names)
    if unnamed == 1 and any(cells[-1].strip() for cells in body):
        # R writes no name above its row names, which are distinct and are words or whole numbers.
        if len(set(first_cells)) == len(body) and _are_row_names(first_cells, heading):
            notes.append("The names are one short, so the first column is taken as row names.")
            return ["", *names]
        return names
    if unnamed > 0 and any(cell.strip() for cells in body for cell in cells[len(names) :]):
        return names
    return names + [""] * unnamed


def _are_row_names(cells: list[str], heading: Heading) -> bool:
    if not all(map(str.isdecimal, cells)):
        return 0 not in heading.numeric
    return len(cells) >= _FEWEST_ROW_NAMES or int(cells[-1]) - int(cells[0]) == len(cells) - 1


def _data_rows(
    top: list[Row],
    rest: Iterator[Row],
    heading: Heading,
    skipped: list[Row],
    next_block: NextBlock | None,
) -> Iterator[Row | pa.Array]:
    """Pass over blank rows, repeats of the header, titles and footnotes."""
    # With no numbers in the table, a row that equals the header may well be data.
    names = top[heading.header][1] if heading.header is not None and heading.numeric else None
    width = heading.width

    def is_data(row: Row) -> bool:
        cells = row[1]
        is_ordinary = len(cells) == width > 1 and cells[1].strip()
        if cells == names or (not is_ordinary and _is_remark(cells, heading)):
            skipped.append(row)
            return False
        return bool(is_ordinary) or not is_blank(cells)

    def chunks_after(line: int) -> Iterator[pa.Array]:
        while next_block and (block := next_block(line, width)):
            first, cells = block
            line = first + len(cells) // width - 1
            doubtful = pc.equal(pc.utf8_trim_whitespace(cells[1::width]), "")
            doubtful = pc.or_(doubtful, pc.equal(cells[::width], names[0])) if names else doubtful
            kept = np.ones(len(doubtful), dtype=bool)
            for i in np.flatnonzero(doubtful.to_numpy(zero_copy_only=False)).tolist():
                kept[i] = is_data((first + i, cells.slice(i * width, width).to_pylist()))
            yield chunk_of(cells, width, np.flatnonzero(kept))

    for row in chain(top[heading.start :], rest):
        if is_data(row):
            yield row
        if next_block:
            yield from chunks_after(row[0])


def _is_remark(cells: list[str], heading: Heading) -> bool:
    """A comment, or words on their own where a row of data could not be just that."""
    if is_blank(cells):
        return False
    is_short = len(cells) < heading.width
    if is_short and (cells[0].startswith("#") or TOTAL.fullmatch(cells[0].strip())):
        return True
    is_misplaced = is_short or (heading.width > 2 and 0 in heading.numeric)
    is_words = not looks_numeric(cells[0]) and not spells_missing(cells[0])
    return is_misplaced and is_words and is_lone(cells)
