"""The tables that may come with pictures: a file, and its keywords, class or vector, a row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, listing
from sta_explorer.tables.encoders.words import LIST_SEPARATOR, plain, texts_of
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.arrays import read_npy, read_npz
from sta_explorer.tables.formats.arrow import read_parquet
from sta_explorer.tables.formats.delimited import read_delimited
from sta_explorer.tables.formats.folders import end_to_end
from sta_explorer.tables.formats.members import Member, unpacked_files
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.schema import Kind
from sta_explorer.tables.suggest.kinds import guess_kind
from sta_explorer.tables.suggest.roles import wordiest
from sta_explorer.tables.suggest.shapes import vectors_by_name
from sta_explorer.tables.table import Table

_MOST_TABLES = 5
_KEYWORD_NAMES = re.compile(
    r"(.*[\W_])?(key[\W_]?words?|tags?|captions?|descriptions?|text|words|terms)"
)
_BINARY_READERS = {".npy": read_npy, ".npz": read_npz, ".parquet": read_parquet}
TABLE_SUFFIXES = (".csv", ".tsv", *_BINARY_READERS)
_UNNAMED = re.compile(r"(column )?\d+")


@dataclass(frozen=True)
class _Companion:
    """A file among the pictures, and the picture that each of its rows names, if any does."""

    name: str
    table: Table
    vectors: pd.DataFrame | None
    column: str | None
    matches: list[int | None]

    @classmethod
    def read(cls, member: Member, options: Reading, index: dict[str, list[int]]) -> Self:
        table, vectors = _split_vectors(_read(member, options, index))
        found = {
            str(name): _matches(values, index, member.path.parent)
            for name, values in table.frame.items()
        }
        # Numbers such as a class may match 1.png by chance, so distinct pictures are counted.
        column = max(found, key=lambda name: len(set(found[name]) - {None}), default=None)
        if column is None or set(found[column]) <= {None}:
            return cls(member.path.name, table, vectors, None, [])
        return cls(member.path.name, table, vectors, column, found[column])


def read_companions(
    members: Sequence[Member], pictures: Sequence[PurePosixPath], options: Reading
) -> tuple[Table, pd.DataFrame | None]:
    """The descriptions of `pictures`, and their own vectors if they have some: one row each."""
    files = [member for member in members if member.path.suffix.lower() in TABLE_SUFFIXES]
    files = sorted(files, key=lambda member: len(member.path.parts))[:_MOST_TABLES]
    index, found, notes = _index(pictures), [], []
    for member in files:
        try:
            found.append(_Companion.read(member, options, index))
        except InputError as error:
            if member.path.suffix.lower() not in _BINARY_READERS:
                raise
            notes.append(f"Left out a file. {error}")
    naming = [each for each in found if each.column is not None]
    # A file of nothing but names and vectors describes nothing.
    best = max(
        naming,
        key=lambda c: (c.table.frame.shape[1] > 1, len(set(c.matches) - {None})),
        default=None,
    )
    captions = Table(frame=pd.DataFrame(index=range(len(pictures))))
    if best is not None and best.column is not None:
        # Such as train.csv and test.csv.
        parts = [c for c in naming if c.table.frame.dtypes.equals(best.table.frame.dtypes)]
        parts.sort(key=lambda part: part is not best)
        frame, written = end_to_end([part.table for part in parts])
        matches = [match for part in parts for match in part.matches]
        name = " and ".join(part.name for part in parts)
        joined = replace(best.table, frame=frame, written=written)
        captions = _aligned(joined, best.column, matches, pictures, name)
    elif plain_files := [each.name for each in found if each.vectors is None]:
        notes.append(f"Left out {plain_files[0]}: none of its columns names the pictures' files.")
    vectors = _vectors([each for each in found if each.vectors is not None], best, pictures, notes)
    return replace(captions, notes=(*captions.notes, *notes)), vectors


def _vectors(
    files: list[_Companion],
    captions: _Companion | None,
    pictures: Sequence[PurePosixPath],
    notes: list[str],
) -> pd.DataFrame | None:
    if len(files) > 1:
        raise InputError(f"{listing([each.name for each in files])} all hold vectors. Keep one.")
    if not files or (vectors := (file := files[0]).vectors) is None:
        return None
    # A number beside the vectors, such as a class, names a file only if it names each one once.
    is_numeric = file.column and file.table.frame[file.column].dtype.kind in "iuf"
    if file.column and not (is_numeric and len(set(file.matches)) < len(vectors)):
        matches, how = file.matches, "by their files' names"
    elif not file.column and any(_could_be_names(v) for _, v in file.table.frame.items()):
        raise InputError(f"The names beside the vectors of {file.name} fit none of the pictures.")
    elif captions is None or captions is file:
        matches, how = [*_in_order_of_names(file.name, len(vectors), pictures)], "in order of name"
    elif len(captions.matches) == len(vectors):
        matches, how = captions.matches, f"in the order of {captions.name}"
    else:
        rows = counted(len(captions.matches), "row")
        raise InputError(f"{file.name} has {len(vectors):,} vectors, and {captions.name} {rows}.")
    first = {picture: row for row, picture in reversed(list(enumerate(matches)))}
    order = [first.get(position, -1) for position in range(len(pictures))]
    notes.append(f"Took the pictures' vectors from {file.name}, {how}.")
    if lacking := [str(path) for path, row in zip(pictures, order, strict=True) if row < 0]:
        notes.append(f"{counted(len(lacking), 'picture')} had no vector: {listing(lacking, 5)}.")
    return vectors.reindex(order).reset_index(drop=True)


def _could_be_names(values: pd.Series) -> bool:
    return not values.count() or (values.dtype.kind not in "biuf" and values.is_unique)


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
        if read := _BINARY_READERS.get(member.path.suffix.lower()):
            with unpacked_files([member]) as (_, [path]):
                return read(path, Reading(samples_in="rows"))
        table = read_delimited(member.read(), options)
        # With no numbers to go by, a first row of data passes for names. Its file gives it away.
        files = pd.Series([name for name in table.frame.columns if "." in name], dtype="str")
        if options.header is None and set(_matches(files, index, member.path.parent)) - {None}:
            return read_delimited(member.read(), options.model_copy(update={"header": False}))
        return table
    except InputError as error:
        raise InputError(f"In {member.path}: {error}") from error
    except (ValueError, EOFError, BadZipFile) as error:
        raise InputError(f"{member.path} is damaged, or is not what its suffix says.") from error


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
    order = np.array([rows.get(position, -1) for position in range(len(pictures))])
    notes = [f"Took the pictures' descriptions from {name}.", *table.notes, *notes]
    return replace(table.without(column), notes=tuple(notes)).take(order)


def _split_vectors(table: Table) -> tuple[Table, pd.DataFrame | None]:
    """The table without its longest vector, and that vector's columns."""
    frame = table.frame.select_dtypes("number")
    numbers = [str(name) for name, count in frame.count().items() if count > len(frame) / 2]
    unnamed = [name for name in numbers if _UNNAMED.fullmatch(name)]
    has_fractions = any(frame[name].dtype.kind == "f" for name in unnamed)
    declared = [names for names in table.blocks.values() if set(names) <= set(frame)]
    found = map(list, (*declared, *vectors_by_name(numbers).values(), unnamed * has_fractions))
    if len(names := max(found, key=len)) < 2:
        return table, None
    vectors = frame[names].set_axis([f"vector {n + 1}" for n in range(len(names))], axis=1)
    return table.without(*names), vectors


def _in_order_of_names(file: str, vectors: int, pictures: Sequence[PurePosixPath]) -> list[int]:
    """The pictures for vectors that come with no names, where there is only one such order."""

    def by_number(position: int) -> list[str | int]:
        parts = re.split(r"([0-9]+)", str(pictures[position]).casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    advice = "Add a table with each vector's file name, in the same order."
    if vectors != len(pictures):
        found = f"{counted(vectors, 'vector')} for {counted(len(pictures), 'picture')}"
        raise InputError(f"{file} has {found}. {advice}")
    order = sorted(range(vectors), key=lambda position: str(pictures[position]))
    if order != sorted(range(vectors), key=by_number):
        raise InputError(
            f"The order of {file} is unclear: the pictures' names sort in two ways, "
            f"as 2.jpg and 10.jpg do. {advice}"
        )
    return order
