"""A table's cells as the file wrote them, before any is taken as a number."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, shortened
from sta_explorer.tables.errors import InputError

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

# Few enough to stay in the cache, and to be freed before the garbage collector looks at them.
_PACKED_ROWS = 128
# As Python strings, the cells of a wide table would take ten times the file's size.
_LOOSE_CELLS, _FEWEST_LOOSE_ROWS = 100_000, 10


@dataclass(frozen=True)
class TextTable:
    """A name may be empty. Each chunk holds some rows' cells, column after column."""

    names: list[str]
    chunks: list[pa.Array]

    @classmethod
    def of(cls, names: list[str], rows: Iterable[Row | pa.Array]) -> Self:
        """Of rows, and of chunks. A row is as long as `names`, but for empty cells at its end."""
        width = len(names)
        needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)

        def packed(lines: Iterable[Any]) -> Iterator[pa.Array]:
            fit = (r if len(r[1]) == width else _fitted(r, needed, width) for r in lines)
            while some := top_rows(fit, _PACKED_ROWS):
                cells = pa.array([cells for _, cells in some], pa.list_(pa.string())).values
                yield chunk_of(cells, width, np.arange(len(some)))

        chunks, count = [], 0
        for are_rows, alike in groupby(rows, lambda row: isinstance(row, tuple)):
            for chunk in packed(alike) if are_rows else alike:
                limits.check_shape(count := count + len(chunk) // width, width)
                chunks.append(chunk)
        if not count:
            raise InputError("The file has no rows of data.")
        return cls(names, [chunk for chunk in chunks if len(chunk)])

    def __len__(self) -> int:
        return sum(map(len, self.chunks)) // len(self.names)

    def rows(self) -> Iterator[list[str]]:
        return map(list, zip(*(cells.to_pylist() for cells in self.columns()), strict=True))

    def columns(self) -> Iterator[pa.Array]:
        return map(self.column, range(len(self.names)))

    def column(self, j: int) -> pa.Array:
        heights = (len(chunk) // len(self.names) for chunk in self.chunks)
        parts = zip(self.chunks, heights, strict=True)
        return pa.concat_arrays([chunk.slice(j * height, height) for chunk, height in parts])


def chunk_of(cells: pa.Array, width: int, rows: NDArray[np.intp]) -> pa.Array:
    """These rows, out of cells that come row after row."""
    places = (rows * width).astype(np.int32) + np.arange(width, dtype=np.int32)[:, None]
    return cells.take(places.ravel())


def top_rows(rows: Iterable[Row], most: int) -> list[Row]:
    """The first rows, of which a wide table gives fewer."""
    top, cells = [], 0
    for row in islice(rows, most):
        top.append(row)
        if (cells := cells + len(row[1])) > _LOOSE_CELLS and len(top) >= _FEWEST_LOOSE_ROWS:
            break
    return top


def filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_blank(row: list[str]) -> bool:
    return not any(map(str.strip, row))


def is_lone(row: list[str]) -> bool:
    """Only the first cell is filled, as in a title or a footnote."""
    return is_blank(row[1:])


def padded(row: list[str], width: int) -> list[str]:
    return [*map(str.strip, row), *[""] * width][:width]


def excerpt(cells: list[str]) -> str:
    return repr(shortened(", ".join(cell.strip() for cell in cells[:30] if cell.strip()), 41))


def _fitted(row: Row, needed: int, width: int) -> Row:
    line, cells = row
    if len(cells) >= needed and is_blank(cells[width:]):
        return line, (cells + [""] * width)[:width]
    if len(cells) < needed:
        cause = "The file was cut short, or a separator is missing"
    else:
        cause = "A value that holds the separator needs quotation marks, or a name is missing"
    raise InputError(
        f"Line {line:,} has {counted(len(cells), 'cell')} where the table has {needed:,} "
        f"({excerpt(cells)}). {cause}."
    )
