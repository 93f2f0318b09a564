"""The text formats of ESOM, SOM_PAK and Orange, which declare their columns above the rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables.cells import unique_names
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import TextTable, padded
from sta_explorer.tables.written_numbers import looks_numeric

# Orange's words, in which the other two are put as well.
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
_ESOM_FLAGS = {"9": "meta", "0": "meta", "3": "class"}
# Orange's one-row header puts the role and the type before the name, as in "cD#species".
_PREFIXED = re.compile(r"(?s)(?:(?=\w)([cmi]?)([CDST]?)#)?(.*)")


def read_esom(top: list[str], stream: TextIO, options: Reading) -> Table | None:
    """Lines with %: the counts of rows and columns, the columns' types, and their names."""
    head = [line for _, line in _uncommented(top)][:5]
    if len(head) < 5 or not all(line.startswith("%") for line in head[:4]):
        return None
    count, _, types, names = (_tabbed(line[1:].strip()) for line in head[:4])
    if not "".join(count + types).isdecimal() or len(types) != len(names):
        return None
    stream.seek(0)
    body = TextTable.of((n, _tabbed(line)) for n, line in islice(_uncommented(stream), 4, None))
    return _table("ESOM", names, [], [_ESOM_FLAGS.get(code, "") for code in types], body, options)


def read_som_pak(top: list[str], stream: TextIO, options: Reading) -> Table | None:
    """A line with the number of values in a row. x is missing, and words at the end are a label."""
    head = [line for _, line in _uncommented(top)][:6]
    found = re.fullmatch(r"(\d{1,5})(\s+(hexa|rect)\b.*)?", head[0]) if head[1:] else None
    if found is None or (size := int(found[1])) < 2:
        return None
    values = [v for line in head[1:] for v in padded(line.split(), size)]
    if not all(value == "x" or looks_numeric(value) for value in values):
        return None

    def cells(words: list[str]) -> list[str]:
        label = " ".join(w for w in words[size:] if not w.startswith(("weight=", "fixed=")))
        values = ["" if word == "x" else word for word in words[:size]]
        return [*values, label] if len(values) == size else values

    comments = {line.split()[0]: line.split()[1:] for line in top if line[0] == "#"}
    names = unique_names(padded(comments.get("#n", comments.get("#att", [])), size))
    names.append(" ".join(comments.get("#l", [])))
    stream.seek(0)
    body = TextTable.of((n, cells(x.split())) for n, x in islice(_uncommented(stream), 1, None))
    return _table("SOM_PAK", names, [], [*[""] * size, "class"], body, options)


def read_orange(text: TextTable, options: Reading, *, is_tab: bool) -> Table | None:
    """Names, types and flags on three lines, either of the last two of which may be blank."""
    top = dict(zip(text.lines[:10].tolist(), text.top, strict=False))
    for line, names in top.items():
        types, flags = (padded(top.get(line + n, []), len(names)) for n in (1, 2))
        below = [cells for n, cells in top.items() if n > line + 2]
        is_typed = _are_types(types, below, is_tab) if any(types) else is_tab and any(flags)
        if is_typed and all(word in _ROLES or "=" in word for word in " ".join(flags).split()):
            return _table("Orange", names, types, flags, text[text.lines > line + 2], options)
    parts = [m.groups("") for name in top.get(1, []) if (m := _PREFIXED.fullmatch(name))]
    if not (is_tab and any(flag or kind for flag, kind, _ in parts)):
        return None
    flags, types, names = map(list, zip(*parts, strict=True))
    return _table("Orange", names, types, flags, text[1:], options)


def _are_types(types: list[str], below: list[list[str]], is_tab: bool) -> bool:
    """Outside a .tab file a type must be spelled out, since single letters may be data."""
    if any(cell in (_KINDS if is_tab else ("continuous", "discrete")) for cell in types):
        return all(map(_kind, filter(None, types)))
    # Each column may be a category that lists its values.
    listed = [re.split(r"(?<!\\) ", cell) for cell in types[:200]]
    pairs = [(c, v) for row in below for c, v in zip(row, listed, strict=False) if v != [""]]
    return 2 * sum(len(v) > 1 and c.replace(" ", "\\ ") in v for c, v in pairs) > len(pairs)


def _kind(type_name: str) -> Kind | None:
    return Kind.category if " " in type_name else _KINDS.get(type_name.lower())


def _uncommented(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(map(str.strip, lines), 1) if line and line[0] != "#")


def _tabbed(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t" if "\t" in line else None)]


def _table(
    title: str, names: list[str], types: list[str], flags: list[str], body: TextTable, how: Reading
) -> Table:
    # Orange lets a row end early, as when its class is not known.
    body.checked(names, may_end_early=title == "Orange")
    unique = unique_names(names)
    kinds = {name: kind for name, t in zip(unique, types, strict=False) if (kind := _kind(t))}
    words = ((name, word) for name, own in zip(unique, flags, strict=True) for word in own.split())
    columns = (_column(body.column(j), kinds.get(name)) for j, name in enumerate(unique))
    table = typed_table(names, columns, [f"Read the file in the format of {title}."], how)
    return table.declaring({name: _ROLES[word] for name, word in words if word in _ROLES}, kinds)


def _column(cells: pa.Array, kind: Kind | None) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(["", "?", "~"])), None, cells)
    return clean_text(cells) if kind in (Kind.category, Kind.text) else cells
