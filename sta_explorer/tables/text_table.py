"""A file's cells as it wrote them, before any is taken as a name or a number."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, shortened
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Answer, Notes

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

BLOCK_ROWS = 200
_CELLS = pa.list_(pa.string())
# As Python strings, the cells of a wide table would take ten times the file's size.
_TOP_ROWS, _TOP_CELLS = 100, 100_000
_LISTED = 6


@dataclass(frozen=True)
class TextTable:
    """Rows of any length, in blocks, and the number of each one's line."""

    blocks: list[pa.ListArray]
    lines: NDArray[np.int_]

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        rest = iter(rows)
        batches = iter(lambda: list(islice(rest, BLOCK_ROWS)), [])
        return cls.joined(
            cls([pa.array([c or [""] for _, c in some], _CELLS)], np.array([n for n, _ in some]))
            for some in batches
        )

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Without blank rows. It stops soon after the limits, which do not count the names."""
        kept, rows, cells = [cls([], np.zeros(0, int))], 0, 0
        for part in parts:
            if not (is_filled := has_text(part.column(0))).all():
                is_filled[~is_filled] = has_text(pc.binary_join(part[~is_filled].rows, ""))
            kept.append(part[is_filled])
            rows, cells = rows + is_filled.sum(), cells + part.lengths.sum()
            limits.check_count(int(0.99 * rows), limits.MAX_ROWS, "rows")
            limits.check_count(int(0.99 * cells), limits.MAX_CELLS, "cells")
        return cls([b for p in kept for b in p.blocks], np.concatenate([p.lines for p in kept]))

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Row]:
        cells = (row.as_py() for row in chain(*self.blocks))
        return zip(map(int, self.lines), cells, strict=True)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> Self:
        wanted = np.zeros(len(self), bool)
        wanted[rows] = True
        parts = zip(
            self.blocks, np.split(wanted, np.cumsum([*map(len, self.blocks)])), strict=False
        )
        blocks = [block if own.all() else block.filter(own) for block, own in parts if own.any()]
        return type(self)(blocks, self.lines[wanted])

    @cached_property
    def rows(self) -> pa.ChunkedArray:
        return pa.chunked_array(self.blocks, _CELLS)

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        return np.asarray(pc.list_value_length(self.rows))

    @cached_property
    def top(self) -> list[list[str]]:
        """The first rows, of which a wide table gives fewer."""
        few = (self.lengths[:_TOP_ROWS].cumsum() < _TOP_CELLS).sum()
        return list(self.rows[: max(few, 10)].to_pylist())

    def column(self, j: int) -> pa.Array:
        """A row that ends before it has an empty cell."""
        if j < self.lengths.min(initial=j + 1):
            return pc.list_element(self.rows, j).combine_chunks()
        cells = pc.list_slice(self.rows, j, j + 1, return_fixed_size_list=True)
        return cells.combine_chunks().values.fill_null("")

    def checked(self, names: list[str], *, may_end_early: bool = False) -> Self:
        """Each row must be as long as `names`, but for empty cells at its end."""
        if not len(self):
            raise InputError("The file has no rows of data.")
        limits.check_shape(len(self), width := len(names))
        needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)
        for line, cells in self[(self.lengths < needed) | (self.lengths > width)]:
            if len(cells) < needed and not may_end_early:
                cause = "The file was cut short, or a separator is missing"
            elif filled(cells[width:]):
                cause = (
                    "A value that holds the separator needs quotation marks, or a name is missing"
                )
            else:
                continue
            found = f"{counted(len(cells), 'cell')} where the table has {needed:,}"
            raise InputError(f"Line {line:,} has {found} ({_excerpt(cells)}). {cause}.")
        return self

    def skipped(self, what: str, undo: Answer | None) -> Notes:
        """A note that lists these rows, if there are any."""
        shown = "; ".join(f"line {line:,} ({_excerpt(cells)})" for line, cells in self[:_LISTED])
        note = f"Skipped {counted(len(self), 'row')} of {what}: {shown}"
        return {f"{note}{'; and more' * (len(self) > _LISTED)}.": undo} if len(self) else {}


def has_text(cells: pa.Array) -> NDArray[np.bool_]:
    return np.array(pc.not_equal(pc.utf8_trim_whitespace(cells), ""))


def filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_lone(row: list[str]) -> bool:
    """Only the first cell is filled, as in a title or a footnote."""
    return not any(map(str.strip, row[1:]))


def padded(row: list[str], width: int) -> list[str]:
    return [*map(str.strip, row), *[""] * width][:width]


def _excerpt(cells: list[str]) -> str:
    return repr(shortened(", ".join(cell.strip() for cell in cells[:30] if cell.strip()), 41))
