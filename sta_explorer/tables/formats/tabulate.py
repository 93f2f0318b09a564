"""From the rows of a text file or a sheet to a table that is the right way round."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from sta_explorer.tables.cells import cell_text, counted, unique_names
from sta_explorer.tables.dataset import Role
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.grid import NextBlock, gather
from sta_explorer.tables.formats.header import Row, is_blank
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.orientation import CLASS_NAME, FEATURE_HEADING, class_row, turned
from sta_explorer.tables.formats.summary_rows import summary_rows
from sta_explorer.tables.table import Table

_TOP_ROWS = 60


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
    settled = (options.decimal, usual_decimal, point_columns)
    table = typed_table(grid.names, grid.columns(), notes, *settled)
    if summaries := summary_rows(table.frame):
        held = " and ".join(dict.fromkeys(summaries.values()))
        notes.append(f"Skipped {counted(len(summaries), 'row')} with the {held} of the others.")
        kept = np.delete(np.arange(len(table.frame)), list(summaries))
        table = typed_table(grid.names, (c.take(kept) for c in grid.columns()), notes, *settled)
    return _with_row_names(table, grid.names, options)


def _with_row_names(table: Table, names: list[str], options: Reading) -> Table:
    """What the first column shows, where it names the rows."""
    first = unique_names(names)[0]
    if first not in table.frame or (kind := table.frame[first].dtype.kind) == "f":
        return table
    if options.samples_in is None and FEATURE_HEADING.fullmatch(first):
        note = (
            f"Each row is a {first!r}. To map the columns instead, set the samples to be "
            "in columns, or add their sample sheet as metadata."
        )
        return replace(table, notes=(*table.notes, note))
    # pandas and R leave their index unnamed. After a shuffle or a filter it no longer counts up.
    is_index = kind == "i" and not names[0].strip() and any(names[1:2])
    return replace(table, roles=table.roles | {first: Role.shown}) if is_index else table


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
