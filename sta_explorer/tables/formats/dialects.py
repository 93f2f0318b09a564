"""The text formats of ESOM and SOM_PAK, which declare their columns above the rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables.cells import unique_names
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, TextTable
from sta_explorer.tables.written_numbers import looks_numeric

_ESOM_ROLES = {"9": Role.shown, "0": Role.shown, "3": Role.label}
_SOM_PAK_SIZE = re.compile(r"(\d{1,5})(\s+(hexa|rect)\b.*)?")
_SOM_PAK_QUALIFIERS = ("weight=", "fixed=")


@dataclass(frozen=True)
class Declared:
    """A file's rows, with the roles and types that it gives to columns, by their places."""

    title: str
    names: list[str]
    rows: Iterator[Row]
    roles: dict[int, Role]
    kinds: dict[int, Kind] = field(default_factory=dict)

    def table(self, notes: list[str], decimal: str | None) -> Table:
        text, names = TextTable.of(self.names, self.rows), unique_names(self.names)
        columns = (_column(cells, self.kinds.get(j)) for j, cells in enumerate(text.columns()))
        notes = [*notes, f"Read the file in the format of {self.title}."]
        table = typed_table(self.names, columns, notes, decimal, usual_decimal=".")
        kinds = {names[j]: kind for j, kind in self.kinds.items() if names[j] in table.frame}
        roles = {names[j]: role for j, role in self.roles.items() if names[j] in table.frame}
        return replace(table, kinds=table.kinds | kinds, roles=table.roles | roles)


def _column(cells: pa.Array, kind: Kind | None) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(["", "?", "~"], cells.type)), None, cells)
    return clean_text(cells) if kind in (Kind.category, Kind.text) else cells


def find_dialect(top: list[str], text: TextIO) -> Declared | None:
    """`top` are the first lines of `text`."""
    written = [line.strip() for line in top[:300] if _is_written(line)]
    comments = {
        words[0]: words[1:] for line in top[:300] if line[0] == "#" and (words := line.split())
    }
    text.seek(0)
    lines = ((number, line) for number, line in enumerate(text, start=1) if _is_written(line))
    return _esom(written, lines) or _som_pak(written, comments, lines)


def _is_written(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _esom(written: list[str], lines: Iterator[tuple[int, str]]) -> Declared | None:
    """Lines with %: the counts of rows and columns, the columns' types, and their names."""
    if len(written) < 5 or not all(line.startswith("%") for line in written[:4]):
        return None
    count, _, types, names = (_tabbed(line[1:]) for line in written[:4])
    if not "".join(count + types).isdecimal() or len(types) != len(names):
        return None
    roles = {j: _ESOM_ROLES[code] for j, code in enumerate(types) if code in _ESOM_ROLES}
    return Declared("ESOM", names, ((n, _tabbed(x)) for n, x in islice(lines, 4, None)), roles)


def _tabbed(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t" if "\t" in line.strip() else None)]


def _som_pak(
    written: list[str], comments: dict[str, list[str]], lines: Iterator[tuple[int, str]]
) -> Declared | None:
    """A line with the number of values in a row. x is missing, and words at the end are a label."""
    found = _SOM_PAK_SIZE.fullmatch(written[0]) if len(written) > 1 else None
    if found is None or (size := int(found[1])) < 2:
        return None
    first = [line.split()[:size] for line in written[1:6]]
    if not all(sum(v == "x" or looks_numeric(v) for v in row) == size for row in first):
        return None

    def cells(words: list[str]) -> list[str]:
        label = " ".join(word for word in words[size:] if not word.startswith(_SOM_PAK_QUALIFIERS))
        values = ["" if word == "x" else word for word in words[:size]]
        return [*values, label] if len(values) == size else values

    names = unique_names([*comments.get("#n", comments.get("#att", [])), *[""] * size][:size])
    rows = ((number, cells(line.split())) for number, line in islice(lines, 1, None))
    return Declared("SOM_PAK", [*names, " ".join(comments.get("#l", []))], rows, {size: Role.label})
