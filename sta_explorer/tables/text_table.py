"""A file's cells as it wrote them, before any is taken as a name or a number."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, shortened
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Answer, Notes

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

BLOCK_ROWS = 50
_CELLS = pa.list_(pa.string())
# As Python strings, the cells of a wide table would take ten times the file's size.
_TOP_ROWS, _TOP_CELLS = 100, 100_000
_LISTED = 6
_TOO_FEW = "The file was cut short, or a separator is missing."
_TOO_MANY = "A value that holds the separator needs quotation marks, or a name is missing."


@dataclass(frozen=True)
class TextTable:
    """Rows of any length. A block holds some rows' cells column after column, with its height."""

    blocks: list[tuple[pa.Array, int]]
    lines: NDArray[np.int_]
    lengths: NDArray[np.int32]

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        rest = iter(rows)
        return cls.joined(
            cls.of_lists(pa.array([c or [""] for _, c in some], _CELLS), [n for n, _ in some])
            for some in iter(lambda: list(islice(rest, BLOCK_ROWS)), [])
        )

    @classmethod
    def of_lists(cls, rows: pa.ListArray, lines: ArrayLike) -> Self:
        """Without blank rows."""
        starts, lengths = np.asarray(rows.offsets)[:-1], np.asarray(rows.value_lengths())
        kept = has_text(rows.values.take(starts))
        kept[~kept] = has_text(pc.binary_join(rows.filter(~kept), ""))
        starts, lengths = starts[kept], lengths[kept]
        limits.check_count(len(starts) * int(lengths.max(initial=0)), limits.MAX_CELLS, "cells")
        across = np.arange(lengths.max(initial=0), dtype=np.int32)[:, None]
        gaps = (across >= lengths).ravel() if (lengths < len(across)).any() else None
        cells = rows.values.take(pa.array((starts + across).ravel(), mask=gaps))
        cells = cells.fill_null("") if cells.null_count else cells
        return cls([(cells, len(starts))], np.asarray(lines)[kept], lengths)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """It stops soon after the limits, which do not count titles and names."""
        kept, rows, cells = [cls([], np.zeros(0, int), np.zeros(0, np.int32))], 0, 0
        for part in parts:
            kept.append(part)
            rows, cells = rows + len(part), cells + sum(len(block) for block, _ in part.blocks)
            limits.check_count(int(0.99 * rows), limits.MAX_ROWS, "rows")
            limits.check_count(int(0.99 * cells), limits.MAX_CELLS, "cells")
        lines, lengths = np.hstack([p.lines for p in kept]), np.hstack([p.lengths for p in kept])
        return cls([block for part in kept for block in part.blocks], lines, lengths)

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Row]:
        return zip(map(int, self.lines), (row.to_pylist() for row in self.rows()), strict=True)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> Self:
        wanted, blocks, start = np.zeros(len(self), bool), [], 0
        wanted[rows] = True
        for cells, height in self.blocks:
            if count := int((own := wanted[start : (start := start + height)]).sum()):
                kept = cells if own.all() else cells.filter(np.tile(own, len(cells) // height))
                blocks.append((kept, count))
        return type(self)(blocks, self.lines[wanted], self.lengths[wanted])

    @cached_property
    def top(self) -> list[list[str]]:
        """The first rows, of which a wide table gives fewer."""
        few = (self.lengths[:_TOP_ROWS].cumsum() < _TOP_CELLS).sum()
        return [cells for _, cells in islice(self, max(few, 10))]

    def starting(self, rows: list[Row], *, in_place_of: int) -> Self:
        return self.joined([self.of(rows), self[in_place_of:]])

    def rows(self) -> Iterator[pa.Array]:
        whole = (cells[i::height] for cells, height in self.blocks for i in range(height))
        return (cells[:length] for cells, length in zip(whole, self.lengths, strict=True))

    def column(self, j: int) -> pa.Array:
        """A row that ends before it has an empty cell."""
        parts = [c[j * n : (j + 1) * n] or pa.repeat("", n) for c, n in self.blocks]
        return pa.concat_arrays(parts or [pa.repeat("", 0)])

    def checked(self, names: list[str], *, may_end_early: bool = False) -> Self:
        """Each row must be as long as `names`, but for empty cells at its end."""
        if not len(self):
            raise InputError("The file has no rows of data.")
        limits.check_shape(len(self), width := len(names))
        needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)
        fewest = 0 if may_end_early else needed
        for line, cells in self[(self.lengths < fewest) | (self.lengths > width)]:
            if (is_short := len(cells) < fewest) or filled(cells[width:]):
                found = f"{counted(len(cells), 'cell')} where the table has {needed:,}"
                cause = _TOO_FEW if is_short else _TOO_MANY
                raise InputError(f"Line {line:,} has {found} ({_excerpt(cells)}). {cause}")
        return self

    def skipped(self, what: str, undo: Answer | None) -> Notes:
        """A note that lists these rows, if there are any."""
        shown = "; ".join(f"line {line:,} ({_excerpt(cells)})" for line, cells in self[:_LISTED])
        note = f"Skipped {counted(len(self), 'row')} of {what}: {shown}"
        return {f"{note}{'; and more' * (len(self) > _LISTED)}.": undo} if len(self) else {}


def has_text(cells: pa.Array) -> NDArray[np.bool_]:
    return np.array(pc.not_equal(pc.utf8_trim_whitespace(cells), ""), bool)


def filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_lone(row: list[str]) -> bool:
    """Only the first cell is filled, as in a title or a footnote."""
    return not any(map(str.strip, row[1:]))


def padded(row: list[str], width: int) -> list[str]:
    return [*map(str.strip, row), *[""] * width][:width]


def _excerpt(cells: list[str]) -> str:
    return repr(shortened(", ".join(cell.strip() for cell in cells[:30] if cell.strip()), 41))
