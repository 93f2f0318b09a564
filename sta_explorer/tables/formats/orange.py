"""Orange's header, which declares each column's type and role, in .tab and .csv files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables.cells import unique_names
from sta_explorer.tables.dataset import Kind, Role
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, TextTable, is_blank

_KINDS = {
    **dict.fromkeys(["c", "continuous", "numeric", "n"], Kind.number),
    **dict.fromkeys(["d", "discrete", "categorical"], Kind.category),
    **dict.fromkeys(["s", "string", "text"], Kind.text),
    **dict.fromkeys(["t", "time"], Kind.date),
}
_PROBED_COLUMNS = 200
_SPELLED_OUT = ("continuous", "discrete")
_ROLES = {
    **dict.fromkeys(["c", "class"], Role.label),
    **dict.fromkeys(["m", "meta", "w", "weight"], Role.shown),
    **dict.fromkeys(["i", "ignore"], Role.ignored),
}
# The one-row header puts the role and the type before the name, as in "cD#species".
_PREFIXED = re.compile(r"(?=\w+#)(?P<role>[cmi]?)(?P<type>[CDST]?)#(?P<name>.+)")


@dataclass(frozen=True)
class OrangeHeader:
    """`depth` is how many of the file's rows come before the data."""

    names: list[str]
    types: list[str]
    flags: list[str]
    depth: int


def find_orange_header(top: list[list[str]], *, is_tab: bool) -> OrangeHeader | None:
    """Names, types and flags on three rows, or prefixed names on one.

    Outside a .tab file the types must be spelled out: a row of single letters may be data.
    """
    written = [i for i, row in enumerate(top) if not is_blank(row)]
    for above, at in pairwise(written):
        names = top[above]
        types = _padded(top[at], len(names))
        below = next((i for i in written if i > at), None)
        if below is not None and (_are_types(types, is_tab) or _list_values(types, top[below:])):
            if _are_flags(top[below]):
                return OrangeHeader(names, types, _padded(top[below], len(names)), below + 1)
            if below > at + 1:  # the row of flags is blank
                return OrangeHeader(names, types, [""] * len(names), below)
        if is_tab and at == above + 2 and _are_flags(types):  # the row of types is blank
            return OrangeHeader(names, [""] * len(names), types, at + 1)
    names = top[0] if top else []
    found = [_PREFIXED.fullmatch(name) for name in names]
    if not is_tab or not any(found):
        return None
    return OrangeHeader(
        [match["name"] if match else name for name, match in zip(names, found, strict=True)],
        [match["type"] if match else "" for match in found],
        [match["role"] if match else "" for match in found],
        depth=1,
    )


def orange_table(
    header: OrangeHeader, rows: Iterable[Row], notes: list[str], decimal: str | None
) -> Table:
    # Orange lets a row end early, as when its class is not known.
    width = len(header.names)
    full = ((n, cells + [""] * (width - len(cells))) for n, cells in rows if not is_blank(cells))
    text = TextTable.of(header.names, full)
    kinds = [_kind(type_name) for type_name in header.types]
    table = typed_table(text.names, map(_column, text.columns(), kinds), notes, decimal, ".")
    declared = [
        (name, kind, _role(flags))
        for name, kind, flags in zip(unique_names(header.names), kinds, header.flags, strict=True)
        if name in table.frame
    ]
    return replace(
        table,
        kinds=table.kinds | {name: kind for name, kind, _ in declared if kind},
        roles=table.roles | {name: role for name, _, role in declared if role},
    )


def _padded(row: list[str], width: int) -> list[str]:
    return [*map(str.strip, row), *[""] * width][:width]


def _are_types(cells: list[str], is_tab: bool) -> bool:
    has_keyword = any(cell in _KINDS and (is_tab or cell in _SPELLED_OUT) for cell in cells)
    return has_keyword and all(not cell or _kind(cell) for cell in cells)


def _list_values(types: list[str], below: list[list[str]]) -> bool:
    """No type is named, because each column is a category that lists its values."""
    types, below = types[:_PROBED_COLUMNS], [row[:_PROBED_COLUMNS] for row in below]
    rows = [row for row in below if not _are_flags(row)]
    listed = {j: values.replace("\\ ", "\0").split() for j, values in enumerate(types) if values}
    cells = [
        (row[j].strip().replace(" ", "\0"), values)
        for row in rows
        for j, values in listed.items()
        if j < len(row)
    ]
    are_lists = 2 * sum(len(values) > 1 for values in listed.values()) > len(listed)
    return are_lists and 2 * sum(cell in values for cell, values in cells) > len(cells)


def _are_flags(cells: list[str]) -> bool:
    return all(word in _ROLES or "=" in word for cell in cells for word in cell.split())


def _kind(type_name: str) -> Kind | None:
    """A type with spaces in it lists a category's values."""
    return Kind.category if " " in type_name else _KINDS.get(type_name.lower())


def _role(flags: str) -> Role | None:
    return next((_ROLES[word] for word in flags.split() if word in _ROLES), None)


def _column(cells: pa.Array, kind: Kind | None) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(["", "?", "~"], cells.type)), None, cells)
    if kind in (Kind.category, Kind.text):
        return clean_text(cells)
    return cells
