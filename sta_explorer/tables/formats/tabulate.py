"""From the rows of a text file or a sheet to a table that is the right way round."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sta_explorer.tables import limits
from sta_explorer.tables.cells import as_text, unique_names
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.formats.options import KEEP_ROWS, Reading
from sta_explorer.tables.schema import Role
from sta_explorer.tables.suggest.header import find_table
from sta_explorer.tables.suggest.orientation import class_row, turned
from sta_explorer.tables.suggest.summary_rows import summary_rows
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import TextTable

_SAMPLE = re.compile(r"(?i)#?sample[ _.]?(id|name)?|(.*[ _.])?id")


def tabulate(
    text: TextTable, options: Reading, usual_decimal: str | None, points: Collection[int] = ()
) -> Table:
    """`usual_decimal` and `points` are as for `typed_table`."""
    if not len(text):
        raise InputError("The file is empty.")
    limits.check_shape(1, text.lengths[0])
    if (line := options.header_line) is not None and line != text.lines[0]:
        if line not in text.lines:
            raise InputError(f"There are no names on line {line}.")
        titles = text[text.lines < line].skipped("titles", None)
        return tabulate(text[text.lines >= line], options, usual_decimal, points).noting(titles)
    classes = None if options.samples_in == "rows" else class_row(text)
    if classes is not None or options.is_turned:
        return turned(text, classes, options, "." if points else usual_decimal)
    names, body, notes = find_table(text, options)

    def typed(rows: TextTable) -> Table:
        columns = map(rows.column, range(len(names)))
        return typed_table(names, columns, [], options, usual_decimal, points)

    table = typed(body)
    if not options.all_rows and (summaries := summary_rows(table.frame)):
        is_summary = np.isin(np.arange(len(body)), summaries)
        notes |= body[is_summary].skipped("sums, means or the like", KEEP_ROWS)
        table = typed(body := body[~is_summary])
    return _with_row_names(table, names, body).noting(notes)


def _with_row_names(table: Table, names: list[str], body: TextTable) -> Table:
    """The first column is no measurement where its cells show that it names the rows."""
    if (values := table.frame.get(first := unique_names(names[:1])[0])) is None:
        return table
    # pandas and R leave their index unnamed. After a shuffle or a filter it no longer counts up.
    if values.dtype.kind == "i" and not names[0].strip() and any(names[1:2]):
        return table.declaring({first: Role.shown})
    # As numbers, the ids 7.1 and 7.10 would be one, and 3100.40 would lose a digit.
    is_dotted = values.dtype.kind == "f" and all(re.fullmatch(r"\d+\.\d+", r[0]) for r in body.top)
    are_ids = is_dotted and (not values.is_unique or _SAMPLE.fullmatch(first))
    if are_ids and (ids := clean_text(body.column(0))).is_unique:
        table = replace(table, frame=table.frame.assign(**{first: ids}))
        return table.declaring({first: Role.shown})
    return table


def turned_table(table: Table, options: Reading) -> Table:
    """A table of a format with typed columns, with its columns as the samples."""
    # pandas stores its index last.
    names = sorted(table.frame.columns, key=lambda name: table.roles.get(name) is not Role.shown)
    rows = table.frame[names].apply(as_text).fillna("").to_numpy().tolist()
    return tabulate(TextTable.of(enumerate([names, *rows], 1)), options, ".").telling(*table.notes)
