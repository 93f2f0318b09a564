"""The values that the user names as missing, or as real."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from sta_explorer.tables.cells import counted, find_column, listing, with_replaced, without_codes
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.table import Table


def with_missing_codes(table: Table, options: Reading) -> Table:
    """The cells stay for the schema to empty, except words among numbers."""
    named = _by_column(options.missing, table)
    named.pop(table.test_column or "", None)
    table = replace(table, missing_codes=named, real_values=_by_column(options.not_missing, table))
    if not named:
        return table
    texts, numbers, emptied = table.written_cells(), {}, 0
    for name, codes in named.items():
        written = texts.get(name, table.frame[name])
        values = without_codes(written, codes)
        emptied += (lost := written.count() - values.count())
        if lost and name in texts:
            numbers[name] = table.frame[name].where(values.notna())
        elif lost and isinstance(values.dtype, pd.StringDtype) and name not in table.kinds:
            cells = pa.array(values.fillna("").tolist(), pa.large_string())
            typed = typed_table([name], [cells], [], options.decimal, ".").frame.iloc[:, 0]
            numbers |= {name: typed} if typed.dtype.kind in "iuf" else {}
    return replace(
        table,
        frame=with_replaced(table.frame, numbers),
        written={name: table.frame[name] for name in numbers} | texts,
        notes=(
            *table.notes,
            f"Took {listing(options.missing)} as missing, in {counted(emptied, 'cell')}.",
        ),
    )


def _by_column(entries: tuple[str, ...], table: Table) -> dict[str, tuple[str, ...]]:
    """VALUE is for every column, and COLUMN=VALUE for one."""
    names = list(table.frame.columns)
    values: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        column, _, value = entry.rpartition("=")
        chosen = find_column(column, names)
        if column and chosen is None:
            raise InputError(f"There is no column {column!r}. The columns are {listing(names)}.")
        for name in [chosen] if column and chosen else names:
            values[name] = (*values.get(name, ()), value.strip())
    return values
