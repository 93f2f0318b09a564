"""The table that may come with pictures: a file, its keywords and its class on each row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from sta_explorer.data import limits
from sta_explorer.data.cells import counted, listing
from sta_explorer.data.columns.guesses import guess_kind, wordiest
from sta_explorer.data.dataset import Kind
from sta_explorer.data.errors import InputError
from sta_explorer.data.features.words import LIST_SEPARATOR, plain, texts_of
from sta_explorer.data.readers.delimited import read_delimited
from sta_explorer.data.readers.members import Member
from sta_explorer.data.readers.options import Reading
from sta_explorer.data.table import Table

TABLE_SUFFIXES = (".csv", ".tsv")
_MOST_TABLES = 5
_KEYWORD_NAMES = re.compile(
    r"(.*[\W_])?(key[\W_]?words?|tags?|captions?|descriptions?|text|words|terms)"
)


def read_captions(
    members: Sequence[Member], pictures: Sequence[PurePosixPath], options: Reading
) -> Table | None:
    """One row for each of `pictures`, from the table that names the most of them."""
    tables = [member for member in members if member.path.suffix.lower() in TABLE_SUFFIXES]
    tables = sorted(tables, key=lambda member: len(member.path.parts))[:_MOST_TABLES]
    if not tables:
        return None
    index = _index(pictures)
    candidates = [
        (member, table, name, _matches(table.frame[name], index, member.path.parent))
        for member, table in ((member, _read(member, options, index)) for member in tables)
        for name in table.frame.columns
    ]
    # Numbers such as a class may match 1.png by chance, so distinct pictures are counted.
    member, table, column, matches = max(candidates, key=lambda c: len(set(c[3]) - {None}))
    if set(matches) <= {None}:
        note = f"Left out {tables[0].path.name}: none of its columns names the pictures' files."
        return Table(frame=pd.DataFrame(index=range(len(pictures))), notes=(note,))
    return _aligned(table, column, matches, pictures, member.path.name)


def keywords_column(frame: pd.DataFrame) -> str | None:
    """The column that is named like keywords, or else holds lists, or else is the wordiest."""
    texts = [name for name in frame.columns if isinstance(frame[name].dtype, pd.StringDtype)]
    texts = [name for name in texts if frame[name].count()]
    named = [name for name in texts if _KEYWORD_NAMES.fullmatch(name.lower())]
    lists = [name for name in texts if frame[name].str.contains(LIST_SEPARATOR, regex=False).any()]
    if likely := [name for name in named if name in lists] or named or lists:
        return likely[0]
    return wordiest({name: frame[name] for name in texts if guess_kind(frame[name]) is Kind.text})


def _read(member: Member, options: Reading, index: dict[str, list[int]]) -> Table:
    try:
        limits.check_file_size(member.size)
        table = read_delimited(member.read(), options)
        # With no numbers to go by, a first row of data passes for names. Its file gives it away.
        files = pd.Series([name for name in table.frame.columns if "." in name], dtype="str")
        if options.header is None and set(_matches(files, index, member.path.parent)) - {None}:
            return read_delimited(member.read(), options.model_copy(update={"header": False}))
        return table
    except InputError as error:
        raise InputError(f"In {member.path}: {error}") from error


def _index(pictures: Sequence[PurePosixPath]) -> dict[str, list[int]]:
    """The pictures by each ending of their path, with and without the suffix."""
    index: dict[str, list[int]] = defaultdict(list)
    for position, path in enumerate(pictures):
        for parts in (path.parts, path.with_suffix("").parts):
            for start in range(len(parts)):
                index[plain("/".join(parts[start:]))].append(position)
        index[f"/{path}"].append(position)
    return index


def _matches(
    values: pd.Series, index: dict[str, list[int]], folder: PurePosixPath
) -> list[int | None]:
    """Each cell's picture: by its path from the table, or its longest ending that fits one."""
    matches: list[int | None] = []
    for text in texts_of(values):
        path = text.strip().replace("\\", "/")
        parts = plain(path).split("/")
        keys = [f"/{folder / path}", *("/".join(parts[start:]) for start in range(len(parts)))]
        found = next((index[key] for key in keys if key in index), [])
        matches.append(found[0] if len(found) == 1 else None)
    return matches


def _aligned(
    table: Table,
    column: str,
    matches: list[int | None],
    pictures: Sequence[PurePosixPath],
    name: str,
) -> Table:
    rows: dict[int, int] = {}
    strays, repeats = [], []
    for row, (picture, file) in enumerate(zip(matches, texts_of(table.frame[column]), strict=True)):
        if picture is None:
            strays.append(file)
        elif rows.setdefault(picture, row) != row:
            repeats.append(file)
    unlisted = [str(path) for position, path in enumerate(pictures) if position not in rows]
    troubles = [
        (strays, "row", f"of {name} fitted no picture, or several"),
        (repeats, "row", f"of {name} named a picture again, and only its first row is used"),
        (unlisted, "picture", f"had no row in {name}"),
    ]
    notes = [
        f"{counted(len(files), noun)} {what}: {listing(files, 5)}."
        for files, noun, what in troubles
        if files
    ]
    order = [rows.get(position, -1) for position in range(len(pictures))]
    return replace(
        table,
        frame=table.frame.drop(columns=column).reindex(order).reset_index(drop=True),
        notes=(f"Took the pictures' descriptions from {name}.", *table.notes, *notes),
    )
