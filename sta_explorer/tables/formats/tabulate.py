"""From the rows of a text file or a sheet to a table that is the right way round."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow.compute as pc

from sta_explorer.tables.cells import as_text, counted, listing, unique_names
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.formats.options import Reading, reading_answer
from sta_explorer.tables.schema import Role
from sta_explorer.tables.suggest.data_rows import NextBlock, find_table
from sta_explorer.tables.suggest.orientation import (
    BY_ROWS,
    CLASS_NAME,
    TOP_ROWS,
    class_row,
    turned,
)
from sta_explorer.tables.suggest.summary_rows import summary_rows
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, TextTable, excerpt, is_blank, top_rows

KEEP_ROWS = reading_answer("Keep them", "all_rows", True)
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

    text = find_table(written, options, notes, next_block)
    if may_turn and CLASS_NAME.fullmatch(text.column(0)[-1].as_py().strip()):
        *body, last = text.rows()
        moved = [text.names, last, *body]
        if (classes := class_row(moved[:TOP_ROWS])) is not None:
            return _turned(enumerate(moved, start=1), classes, options, notes, turned_decimal)
    settled = (options.decimal, usual_decimal, point_columns)
    table = typed_table(text.names, text.columns(), notes, *settled)
    if not options.all_rows and (summaries := summary_rows(table.frame)):
        kept = np.delete(np.arange(len(text)), summaries)
        table = typed_table(text.names, (c.take(kept) for c in text.columns()), notes, *settled)
        table = table.telling(_summaries_note(text, summaries), KEEP_ROWS)
    if options.header is None and not any(text.names):
        note = "Found no row of column names, so the columns are numbered."
        table = table.telling(note, reading_answer("The first row is names", "header", True))
    return _with_row_names(table, text)


def _summaries_note(text: TextTable, rows: list[int]) -> str:
    starts = [cells.take(rows[:_LISTED_ROWS]).to_pylist() for cells in islice(text.columns(), 6)]
    shown = "; ".join(excerpt(list(row)) for row in zip(*starts, strict=True))
    more = "; and more" if len(rows) > _LISTED_ROWS else ""
    return f"Skipped {counted(len(rows), 'row')} of sums, means or the like: {shown}{more}."


def _with_row_names(table: Table, text: TextTable) -> Table:
    """The first column is no measurement where its cells show that it names the rows."""
    if (first := unique_names(text.names[:1])[0]) not in table.frame:
        return table
    values, cells = table.frame[first], text.column(0)
    # As numbers, the ids 7.1 and 7.10 would be one.
    is_dotted = values.dtype.kind == "f" and len(cells) == len(cells.unique()) > values.nunique()
    if is_dotted and not pc.match_substring_regex(cells, r"^\d+\.\d+$").false_count:
        table = replace(table, frame=table.frame.assign(**{first: clean_text(cells)}))
    # pandas and R leave their index unnamed. After a shuffle or a filter it no longer counts up.
    elif not (values.dtype.kind == "i" and not text.names[0].strip() and any(text.names[1:2])):
        return table
    return replace(table, roles=table.roles | {first: Role.shown})


def _turned(
    rows: Iterable[Row],
    classes: str | None,
    options: Reading,
    notes: list[str],
    usual_decimal: str | None,
) -> Table:
    text, has_ids, left_out = turned(rows, options)
    # A name such as 3100.40 is no number.
    is_named = has_ids and text.names[0].strip() != classes
    columns = (clean_text(c) if is_named and not j else c for j, c in enumerate(text.columns()))
    table = typed_table(text.names, columns, notes, options.decimal, usual_decimal)
    roles = {str(table.frame.columns[0]): Role.shown} if has_ids else {}
    if classes is not None and (label := unique_names([classes])[0]) in table.frame:
        roles[label] = Role.label
    note = f"Took each of {len(text):,} columns as a sample, and each row as a feature."
    table = replace(table, roles=table.roles | roles).telling(note, BY_ROWS)
    if left_out:
        return table.telling(f"Left out {listing(left_out, 5)}. To choose, set Sample columns.")
    return table


def turned_table(table: Table, options: Reading) -> Table:
    """A table of a format with typed columns, with its columns as the samples."""
    # pandas stores its index last.
    names = sorted(table.frame.columns, key=lambda name: table.roles.get(name) is not Role.shown)
    cells = table.frame[names].apply(as_text).fillna("")
    rows = enumerate([names, *cells.to_numpy().tolist()], start=1)
    return tabulate(rows, options, list(table.notes), usual_decimal=".")
