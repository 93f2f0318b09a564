"""From the rows of a text file or a sheet to a table that is the right way round."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from sta_explorer.tables.cells import cell_text, counted, unique_names
from sta_explorer.tables.dataset import Role
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.suggest.data_rows import NextBlock, find_table
from sta_explorer.tables.suggest.orientation import (
    CLASS_NAME,
    FEATURE_HEADING,
    TOP_ROWS,
    class_row,
    turned,
)
from sta_explorer.tables.suggest.summary_rows import summary_rows
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, TextTable, excerpt, is_blank, top_rows

_LISTED_ROWS = 6


def tabulate(
    rows: Iterable[Row],
    options: Reading,
    notes: list[str],
    usual_decimal: str | None = None,
    point_columns: Collection[int] = (),
    next_block: NextBlock | None = None,
) -> Table:
    written: Iterator[Row] = iter(rows)
    top = top_rows((row for row in written if not is_blank(row[1])), TOP_ROWS)
    written = chain(top, written)
    may_turn = options.samples_in != "rows"
    classes = class_row([cells for _, cells in top]) if may_turn else None
    turned_decimal = "." if point_columns else usual_decimal
    if classes is not None or options.is_turned:
        return _turned(written, classes, options, notes, turned_decimal)

    text = find_table(written, options.header, notes, next_block)
    if may_turn and CLASS_NAME.fullmatch(text.column(0)[-1].as_py().strip()):
        *body, last = text.rows()
        moved = [text.names, last, *body]
        if (classes := class_row(moved[:TOP_ROWS])) is not None:
            return _turned(enumerate(moved, start=1), classes, options, notes, turned_decimal)
    settled = (options.decimal, usual_decimal, point_columns)
    table = typed_table(text.names, text.columns(), notes, *settled)
    if not options.all_rows and (summaries := summary_rows(table.frame)):
        notes.append(_summaries_note(text, summaries))
        kept = np.delete(np.arange(len(text)), summaries)
        table = typed_table(text.names, (c.take(kept) for c in text.columns()), notes, *settled)
    return _with_row_names(table, text, options)


def _summaries_note(text: TextTable, rows: list[int]) -> str:
    starts = [text.column(j).take(rows[:_LISTED_ROWS]) for j in range(len(text.names))[:6]]
    shown = "; ".join(excerpt([c.as_py() for c in row]) for row in zip(*starts, strict=True))
    return (
        f"Skipped {counted(len(rows), 'row')} of sums, means or the like: {shown}"
        f"{'; and more' if len(rows) > _LISTED_ROWS else ''}. To keep them, set All rows."
    )


def _with_row_names(table: Table, text: TextTable, options: Reading) -> Table:
    """What the first column shows, where it names the rows."""
    first = unique_names(text.names[:1])[0]
    if first not in table.frame:
        return table
    values = table.frame[first]
    if values.dtype.kind == "f":
        # As numbers, the ids 7.1 and 7.10 would be one.
        cells = text.column(0)
        is_merged = len(cells) == pc.count_distinct(cells).as_py() > values.nunique()
        if is_merged and not pc.match_substring_regex(cells, r"^\d+\.\d+$").false_count:
            ids = table.frame.assign(**{first: clean_text(cells)})
            return replace(table, frame=ids, roles=table.roles | {first: Role.shown})
        return table
    if options.samples_in is None and FEATURE_HEADING.fullmatch(first):
        note = (
            f"Each row is a {first!r}. To map the columns instead, set the samples to be "
            "in columns, name the Sample columns, or add their sample sheet as metadata."
        )
        return replace(table, notes=(*table.notes, note))
    # pandas and R leave their index unnamed. After a shuffle or a filter it no longer counts up.
    is_index = values.dtype.kind == "i" and not text.names[0].strip() and any(text.names[1:2])
    return replace(table, roles=table.roles | {first: Role.shown}) if is_index else table


def _turned(
    rows: Iterable[Row],
    classes: str | None,
    options: Reading,
    notes: list[str],
    usual_decimal: str | None,
) -> Table:
    text, has_ids = turned(rows, options, notes)
    # A name such as 3100.40 is no number.
    is_named = has_ids and text.names[0].strip() != classes
    columns = (clean_text(c) if is_named and not j else c for j, c in enumerate(text.columns()))
    table = typed_table(text.names, columns, notes, options.decimal, usual_decimal)
    roles = {str(table.frame.columns[0]): Role.shown} if has_ids else {}
    if classes is not None and (label := unique_names([classes])[0]) in table.frame:
        roles[label] = Role.label
    return replace(table, roles=table.roles | roles)


def turned_table(table: Table, options: Reading) -> Table:
    """A table of a format with typed columns, with its columns as the samples."""
    frame = table.frame
    # pandas stores its index last.
    names = sorted(frame.columns, key=lambda name: table.roles.get(name) is not Role.shown)
    cells = frame[names].astype(object).map(cell_text, na_action="ignore").fillna("")
    rows = enumerate([names, *cells.to_numpy().tolist()], start=1)
    return tabulate(rows, options, list(table.notes), usual_decimal=".")
