"""Orange's header, which declares each column's type and role, in .tab and .csv files."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from sta_explorer.tables.formats.dialects import Declared
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.text_table import Row, is_blank, padded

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


def find_orange(top: list[Row], rest: Iterator[Row], *, is_tab: bool) -> Declared | None:
    if (header := _header([cells for _, cells in top[:10]], is_tab)) is None:
        return None
    names, types, flags, depth = header
    roles = {j: _ROLES[w] for j, words in enumerate(flags) for w in words.split() if w in _ROLES}
    kinds = {j: kind for j, kind in enumerate(map(_kind, types)) if kind}
    # Orange lets a row end early, as when its class is not known.
    written = (row for row in chain(top[depth:], rest) if not is_blank(row[1]))
    rows = ((line, cells + [""] * (len(names) - len(cells))) for line, cells in written)
    return Declared("Orange", names, rows, roles, kinds)


def _header(
    top: list[list[str]], is_tab: bool
) -> tuple[list[str], list[str], list[str], int] | None:
    """Names, types and flags on three rows or on one, and how many rows come before the data.

    Outside a .tab file the types must be spelled out: a row of single letters may be data.
    """
    written = [i for i, row in enumerate(top) if not is_blank(row)]
    for above, at in pairwise(written):
        names = top[above]
        types = padded(top[at], len(names))
        below = next((i for i in written if i > at), None)
        if below is not None and (_are_types(types, is_tab) or _list_values(types, top[below:])):
            if _are_flags(top[below]):
                return names, types, padded(top[below], len(names)), below + 1
            if below > at + 1:  # the row of flags is blank
                return names, types, [], below
        if is_tab and at == above + 2 and _are_flags(types):  # the row of types is blank
            return names, [], types, at + 1
    if not (is_tab and top and any(map(_PREFIXED.fullmatch, top[0]))):
        return None
    parts = (m.groups() if (m := _PREFIXED.fullmatch(name)) else ("", "", name) for name in top[0])
    flags, types, names = map(list, zip(*parts, strict=True))
    return names, types, flags, 1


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
