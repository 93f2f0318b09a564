"""Orange's .tab files, whose header declares each column's type and role."""

import re
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.data.dataset import Kind, Role
from sta_explorer.data.readers.column_types import typed_table
from sta_explorer.data.readers.delimited import read_delimited, split_rows
from sta_explorer.data.readers.grid import grid_of
from sta_explorer.data.readers.options import ReadOptions
from sta_explorer.data.readers.source import open_text
from sta_explorer.data.table import Table

_KINDS = {
    **dict.fromkeys(["c", "continuous", "numeric", "n"], Kind.number),
    **dict.fromkeys(["d", "discrete", "categorical"], Kind.category),
    **dict.fromkeys(["s", "string", "text"], Kind.text),
    **dict.fromkeys(["t", "time"], Kind.date),
}
_ROLES = {
    **dict.fromkeys(["c", "class"], Role.label),
    **dict.fromkeys(["m", "meta", "w", "weight"], Role.shown),
    **dict.fromkeys(["i", "ignore"], Role.ignored),
}
# The one-row header puts the role and the type before the name, as in "cD#species".
_PREFIXED = re.compile(r"(?=\w+#)(?P<role>[cmi]?)(?P<type>[CDST]?)#(?P<name>.+)")

# A column's name, type and flags.
_Declaration = tuple[str, str, str]


def read_orange(path: Path, options: ReadOptions) -> Table:
    notes: list[str] = []
    with open_text(path, options.encoding, notes) as text:
        rows = split_rows(text, "\t")
        top = list(islice(rows, 3))
        declared, depth = _declarations([cells for _, cells in top])
        if not declared:
            return read_delimited(path, options)
        body = (row for row in chain(top[depth:], rows) if any(map(str.strip, row[1])))
        grid = grid_of([name or f"column {j + 1}" for j, (name, _, _) in enumerate(declared)], body)

    kinds = [_kind(type_name) for _, type_name, _ in declared]
    columns = map(_column, grid.columns(), kinds)
    table = typed_table(grid.names, columns, notes, options.decimal, usual_decimal=".")
    roles = [_role(flags) for _, _, flags in declared]
    names = list(table.frame.columns)
    return replace(
        table,
        kinds=table.kinds | {name: kind for name, kind in zip(names, kinds, strict=True) if kind},
        roles={name: role for name, role in zip(names, roles, strict=True) if role},
    )


def _declarations(top: list[list[str]]) -> tuple[list[_Declaration], int]:
    """What the header declares, and how many rows it takes; nothing for a plain table."""
    names = top[0] if top else []
    if len(top) == 3:
        types, flags = ([*map(str.strip, row), *[""] * len(names)][: len(names)] for row in top[1:])
        are_types = all(not cell or _kind(cell) for cell in types)
        are_flags = all(word in _ROLES or "=" in word for cell in flags for word in cell.split())
        if are_types and are_flags:
            return list(zip(names, types, flags, strict=True)), 3
    found = [_PREFIXED.fullmatch(name) for name in names]
    if not any(found):
        return [], 0
    return [
        (match["name"], match["type"], match["role"]) if match else (name, "", "")
        for name, match in zip(names, found, strict=True)
    ], 1


def _kind(type_name: str) -> Kind | None:
    """A type with spaces in it lists a category's values."""
    return Kind.category if " " in type_name else _KINDS.get(type_name.lower())


def _role(flags: str) -> Role | None:
    return next((_ROLES[word] for word in flags.split() if word in _ROLES), None)


def _column(cells: pa.Array, kind: Kind | None) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(["", "?", "~"], cells.type)), None, cells)
    if kind in (Kind.category, Kind.text):
        return pd.Series(cells, dtype="str")
    return cells
