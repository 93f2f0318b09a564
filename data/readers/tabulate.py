"""From the rows of a text file or a sheet to a table that is the right way round."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from sta_explorer.data.cells import cell_text, unique_names
from sta_explorer.data.dataset import Role
from sta_explorer.data.readers.column_types import typed_table
from sta_explorer.data.readers.grid import NextBlock, gather
from sta_explorer.data.readers.header import Row, is_blank
from sta_explorer.data.readers.options import Reading
from sta_explorer.data.readers.orientation import CLASS_NAME, FEATURE_HEADING, class_row, turned
from sta_explorer.data.table import Table

_TOP_ROWS = 60
_FEWEST_ADDENDS = 3


def tabulate(
    rows: Iterable[Row],
    options: Reading,
    notes: list[str],
    usual_decimal: str | None = None,
    point_columns: Collection[int] = (),
    next_block: NextBlock | None = None,
) -> Table:
    written: Iterator[Row] = iter(rows)
    top = list(islice((row for row in written if not is_blank(row[1])), _TOP_ROWS))
    written = chain(top, written)
    may_turn = options.samples_in != "rows"
    classes = class_row([cells for _, cells in top]) if may_turn else None
    turned_decimal = "." if point_columns else usual_decimal
    if classes is not None or options.samples_in == "columns":
        return _turned(written, classes, options, notes, turned_decimal)

    grid = gather(written, options.header, notes, next_block)
    if may_turn and CLASS_NAME.fullmatch((last := grid.last_row())[0].strip()):
        moved = [grid.names, last, *list(grid.rows())[:-1]]
        if (classes := class_row(moved[:_TOP_ROWS])) is not None:
            return _turned(enumerate(moved, start=1), classes, options, notes, turned_decimal)
    if options.samples_in is None and FEATURE_HEADING.fullmatch(grid.names[0]):
        notes.append(
            f"Each row is a {grid.names[0]!r}. To map the columns instead, set the samples to be "
            "in columns, or add their sample sheet as metadata."
        )
    settled = (options.decimal, usual_decimal, point_columns)
    table = typed_table(grid.names, grid.columns(), notes, *settled)
    if summary := _summary_in_last_row(table.frame):
        notes.append(f"Skipped the last row, which holds the {summary} of the rows above it.")
        return typed_table(grid.names, (cells[:-1] for cells in grid.columns()), notes, *settled)
    return table


def _turned(
    rows: Iterable[Row],
    classes: str | None,
    options: Reading,
    notes: list[str],
    usual_decimal: str | None,
) -> Table:
    grid, has_ids = turned(rows, options.header, notes)
    table = typed_table(grid.names, grid.columns(), notes, options.decimal, usual_decimal)
    roles = {str(table.frame.columns[0]): Role.shown} if has_ids else {}
    if classes is not None:
        roles[unique_names([classes])[0]] = Role.label
    return replace(table, roles=table.roles | roles)


def turned_table(table: Table, options: Reading) -> Table:
    """A table of a format with typed columns, with its columns as the samples."""
    frame = table.frame
    # pandas stores its index last.
    names = sorted(frame.columns, key=lambda name: table.roles.get(name) is not Role.shown)
    cells = frame[names].astype(object).map(cell_text, na_action="ignore").fillna("")
    rows = enumerate([names, *cells.to_numpy().tolist()], start=1)
    return tabulate(rows, options, list(table.notes), usual_decimal=".")


def _summary_in_last_row(frame: pd.DataFrame) -> str | None:
    """A row with no caption gives itself away by its arithmetic."""
    if len(frame) <= _FEWEST_ADDENDS:
        return None
    # It may be chance that one column adds up, or that a row is average, but not beside a gap.
    has_gap = any(
        frame[name].count() == len(frame) - 1 for name in frame.columns[frame.iloc[-1].isna()]
    )
    telling = sums = means = 0
    for _, column in frame.select_dtypes("number").iloc[:, :50].items():
        numbers = column.to_numpy(float, na_value=np.nan)
        above, last = numbers[:-1], numbers[-1]
        above = above[~np.isnan(above)] if column.hasnans else above
        if np.isfinite(last) and last != 0 and np.count_nonzero(above) >= _FEWEST_ADDENDS:
            with np.errstate(all="ignore"):
                telling += 1
                sums += bool(np.isclose(above.sum(), last, rtol=1e-3, atol=0))
                means += has_gap and bool(abs(above.mean() - last) < 0.01 * above.std())
    if 2 * sums > telling and sums + has_gap > 1:
        return "sums"
    return "means" if has_gap and means == telling > 1 else None
