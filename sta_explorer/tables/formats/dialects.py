"""The text formats of other map programs, which declare their columns above the rows."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from sta_explorer.tables.cells import unique_names
from sta_explorer.tables.dataset import Role
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.numbers import looks_numeric
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import TextTable

_ESOM_ROLES = {"9": Role.shown, "0": Role.shown, "3": Role.label}
_SOM_PAK_SIZE = re.compile(r"(\d{1,5})(\s+(hexa|rect)\b.*)?")
_SOM_PAK_QUALIFIERS = ("weight=", "fixed=")


@dataclass(frozen=True)
class Dialect:
    """`depth` lines that are neither blank nor comments come before the rows."""

    title: str
    names: list[str]
    depth: int
    cells: Callable[[str], list[str]]
    roles: dict[int, Role] = field(default_factory=dict)


def find_dialect(lines: list[str]) -> Dialect | None:
    written = list(filter(_is_written, map(str.strip, lines[:300])))
    comments = [line.split() for line in lines[:300] if line.startswith("#")]
    return next(filter(None, (find(written, comments) for find in (_esom, _som_pak))), None)


def dialect_table(
    dialect: Dialect, lines: Iterable[str], notes: list[str], decimal: str | None
) -> Table:
    written = ((n, line) for n, line in enumerate(lines, start=1) if _is_written(line.strip()))
    rows = ((n, dialect.cells(line)) for i, (n, line) in enumerate(written) if i >= dialect.depth)
    cells = TextTable.of(dialect.names, rows)
    notes.append(f"Read the file in the format of {dialect.title}.")
    table = typed_table(cells.names, cells.columns(), notes, decimal, usual_decimal=".")
    names = unique_names(dialect.names)
    return replace(
        table, roles={names[j]: r for j, r in dialect.roles.items() if names[j] in table.frame}
    )


def _is_written(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _esom(written: list[str], comments: list[list[str]]) -> Dialect | None:
    """Lines with %: the counts of rows and columns, the columns' types, and their names."""
    if len(written) < 5 or not all(line.startswith("%") for line in written[:4]):
        return None
    rows, _, types, names = (_tabbed(line[1:]) for line in written[:4])
    if not "".join(rows + types).isdecimal() or len(types) != len(names):
        return None
    roles = {j: _ESOM_ROLES[code] for j, code in enumerate(types) if code in _ESOM_ROLES}
    return Dialect("ESOM", names, 4, _tabbed, roles)


def _tabbed(line: str) -> list[str]:
    line = line.strip()
    return [cell.strip() for cell in line.split("\t" if "\t" in line else None)]


def _som_pak(written: list[str], comments: list[list[str]]) -> Dialect | None:
    """A line with the number of values in a row. x is missing, and words at the end are a label."""
    found = _SOM_PAK_SIZE.fullmatch(written[0]) if len(written) > 1 else None
    if found is None or (size := int(found[1])) < 2:
        return None
    rows = [line.split() for line in written[1:6]]
    if not all(sum(v == "x" or looks_numeric(v) for v in row[:size]) == size for row in rows):
        return None
    declared = {words[0]: words[1:] for words in comments}
    names = [*declared.get("#n", declared.get("#att", [])), *[""] * size][:size]

    def cells(line: str) -> list[str]:
        words = line.split()
        label = " ".join(word for word in words[size:] if not word.startswith(_SOM_PAK_QUALIFIERS))
        values = ["" if word == "x" else word for word in words[:size]]
        return [*values, label] if len(values) == size else values

    numbered = unique_names(names)
    return Dialect(
        "SOM_PAK", [*numbered, " ".join(declared.get("#l", []))], 1, cells, {size: Role.label}
    )
