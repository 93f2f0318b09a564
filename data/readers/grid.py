"""From rows of text to columns of text, leaving out the rows that are not data."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from sta_explorer.data import limits
from sta_explorer.data.cells import counted
from sta_explorer.data.errors import InputError
from sta_explorer.data.readers.header import Layout, Row, filled, find_layout, is_lone
from sta_explorer.data.readers.numbers import looks_numeric

_TOP_ROWS = 100
_BATCH_CELLS = 100_000
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt):?", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """Each batch holds some rows' cells, column after column. A name may be empty."""

    names: list[str]
    batches: list[pa.Array]

    def columns(self) -> Iterator[pa.Array]:
        heights = [len(batch) // len(self.names) for batch in self.batches]
        for j in range(len(self.names)):
            parts = zip(self.batches, heights, strict=True)
            yield pa.concat_arrays([batch.slice(j * height, height) for batch, height in parts])


def gather(rows: Iterable[Row], header: bool | None, notes: list[str]) -> Grid:
    """Find the table among the rows. What was left out is added to `notes`."""
    rest = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(rest, 1))
    if not top:
        raise InputError("The file is empty.")
    limits.check_shape(1, len(top[0][1]))
    top += islice(rest, _TOP_ROWS)
    layout = find_layout([cells for _, cells in top], header)
    names = _names(top, layout, notes)
    skipped = [row for i, row in enumerate(top[: layout.start]) if i != layout.header]
    heading = None if layout.header is None else top[layout.header][1]
    body = _data_rows(chain(top[layout.start :], rest), heading, layout, skipped)
    grid = grid_of(names, _without_total(body, top, skipped))
    if skipped:
        notes.append(_skipped_note(skipped))
    return grid


def grid_of(names: list[str], rows: Iterable[Row]) -> Grid:
    """Pack the rows, which must be as long as `names` but for empty cells at the end."""
    width = len(names)
    needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)
    checked = (row[1] if len(row[1]) == width else _fitted(row, needed, width) for row in rows)
    batches = []
    count = 0
    while batch := list(islice(checked, max(100, _BATCH_CELLS // width))):
        count += len(batch)
        limits.check_shape(count, width)
        cells = pa.array(list(chain.from_iterable(batch)), pa.large_string())
        batches.append(cells.take(np.arange(len(cells)).reshape(-1, width).T.ravel()))
    if not batches:
        raise InputError("The file has no rows of data.")
    return Grid(names, batches)


def _names(top: list[Row], layout: Layout, notes: list[str]) -> list[str]:
    if layout.header is None:
        notes.append("Found no row of column names, so the columns are numbered.")
        return [""] * layout.width
    names = top[layout.header][1]
    body = [cells for _, cells in top[layout.start :] if len(cells) == layout.width]
    first_cells = [cells[0] for cells in body]
    unnamed = layout.width - len(names)
    if unnamed == 1 and any(cells[-1].strip() for cells in body):
        # R writes no name above its row names, which are distinct and are words or counts.
        if len(set(first_cells)) == len(body) and _are_row_names(first_cells, layout):
            notes.append("The names are one short, so the first column is taken as row names.")
            return ["", *names]
        return names
    if unnamed > 0 and any(cell.strip() for cells in body for cell in cells[len(names) :]):
        return names
    return names + [""] * unnamed


def _are_row_names(cells: list[str], layout: Layout) -> bool:
    return 0 not in layout.numeric or cells == [str(i + 1) for i in range(len(cells))]


def _data_rows(
    rows: Iterable[Row], heading: list[str] | None, layout: Layout, skipped: list[Row]
) -> Iterator[Row]:
    """Pass over repeats of the header, section titles, footnotes and comments."""
    for row in rows:
        cells = row[1]
        short = len(cells) < layout.width
        titular = (
            (short or (layout.width > 2 and 0 in layout.numeric and not cells[1]))
            and is_lone(cells)
            and not looks_numeric(cells[0])
        )
        repeated = cells == heading and bool(layout.numeric)
        if titular or repeated or (short and cells[0].startswith("#")):
            skipped.append(row)
        else:
            yield row


def _without_total(rows: Iterator[Row], top: list[Row], skipped: list[Row]) -> Iterator[Row]:
    last = next(rows, None)
    if last is None:
        return
    for row in rows:
        yield last
        last = row
    line, cells = last
    lead = next(cell for cell in cells if cell.strip())
    is_a_value = any(lead in other for number, other in top[1:] if number != line)
    if _TOTAL.fullmatch(lead.strip()) and not is_a_value and any(map(looks_numeric, cells)):
        skipped.append(last)
    else:
        yield last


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
