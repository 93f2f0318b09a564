"""The tables that may come with pictures: a file, and its keywords, class or vector, a row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import by_its_numbers, counted, listing
from sta_explorer.tables.encoders.words import plain, texts_of
from sta_explorer.tables.errors import InputError, naming
from sta_explorer.tables.formats.arrays import read_npy, read_npz
from sta_explorer.tables.formats.arrow import read_parquet
from sta_explorer.tables.formats.delimited import read_delimited
from sta_explorer.tables.formats.folders import end_to_end
from sta_explorer.tables.formats.members import Member, unpacked_files
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.suggest.shapes import vectors_by_name
from sta_explorer.tables.table import Table

_MOST_TABLES = 5
_BINARY_READERS = {".npy": read_npy, ".npz": read_npz, ".parquet": read_parquet}
TABLE_SUFFIXES = (".csv", ".tsv", *_BINARY_READERS)


@dataclass(frozen=True)
class _Companion:
    """A file among the pictures. If a `column` names them, `matches` has each row's, or -1."""

    name: str
    table: Table
    vectors: pd.DataFrame
    column: str
    matches: np.ndarray


class Companions:
    """`captions` and `vectors` have a row for each picture, and may have no column."""

    def __init__(self, members: Sequence[Member], options: Reading) -> None:
        self.pictures = [member.path for member in members if member.is_picture]
        self.notes: list[str] = []
        # The pictures by each ending of their path, with and without the suffix.
        self._index: dict[str, list[int]] = defaultdict(list)
        for place, path in enumerate(self.pictures):
            for key in (f"/{path}", *_endings(str(path)), *_endings(str(path.with_suffix("")))):
                self._index[key].append(place)
        found = list(self._read_all(members, options))
        named = [each for each in found if each.column]
        # A file of nothing but names and vectors describes nothing.
        named.sort(key=lambda each: (each.table.frame.shape[1] == 1, -_reach(each.matches)))
        nothing = pd.DataFrame(index=range(len(self.pictures)))
        self.captions = self._captions(named, options) if named else Table(frame=nothing)
        if not named and (idle := [each.name for each in found if each.vectors.empty]):
            self.notes.append(f"Left out {idle[0]}: none of its columns names the pictures' files.")
        if len(held := [each for each in found if not each.vectors.empty]) > 1:
            raise InputError(f"{listing([each.name for each in held])} all hold vectors. Keep one.")
        self.vectors = self._vectors(held[0], next(iter(named), None)) if held else nothing

    def _read_all(self, members: Sequence[Member], options: Reading) -> Iterator[_Companion]:
        tables = [member for member in members if member.path.suffix.lower() in TABLE_SUFFIXES]
        for member in sorted(tables, key=lambda member: len(member.path.parts))[:_MOST_TABLES]:
            try:
                with naming(member.path):
                    yield self._read(member, options)
            except InputError as error:
                if member.path.suffix.lower() not in _BINARY_READERS:
                    raise
                self.notes.append(f"Left out a file. {error}")

    def _read(self, member: Member, options: Reading) -> _Companion:
        limits.check_file_size(member.size)
        folder = member.path.parent
        if read := _BINARY_READERS.get(member.path.suffix.lower()):
            with unpacked_files([member]) as (_, [path]):
                table = read(path, Reading(samples_in="rows"))
        else:
            table = read_delimited(member.read(), options)
            # Without numbers, a first row of data passes for names. Its file gives it away.
            files = [name for name in table.frame.columns if "." in name]
            if options.header is None and _reach(self._matches(files, folder)):
                table = read_delimited(member.read(), options.model_copy(update={"header": False}))
        vector = _longest_vector(table)
        vectors = table.frame[vector]
        vectors.columns = pd.Index(f"vector {n + 1}" for n in range(len(vector)))
        table, found = table.without(*vector), {"": np.zeros(0, int)}
        found |= {
            str(n): self._matches(texts_of(cells), folder) for n, cells in table.frame.items()
        }
        # Numbers such as a class may match 1.png by chance, so distinct pictures are counted.
        column = max(found, key=lambda name: _reach(found[name]))
        return _Companion(member.path.name, table, vectors, column, found[column])

    def _matches(self, texts: list[str], folder: PurePosixPath) -> np.ndarray:
        """Each cell's picture: by its path from the table, or its longest ending that fits one."""
        paths = (text.strip().replace("\\", "/") for text in texts)
        keys = ((f"/{folder / path}", *_endings(path)) for path in paths)
        found = (next(filter(None, map(self._index.get, own)), []) for own in keys)
        return np.array([places[0] if len(places) == 1 else -1 for places in found], int)

    def _captions(self, named: list[_Companion], options: Reading) -> Table:
        """The best, with those like it, such as train.csv and test.csv."""
        best = named[0]
        parts = [each for each in named if each.table.frame.dtypes.equals(best.table.frame.dtypes)]
        table = end_to_end([part.table for part in parts], options)
        name = " and ".join(part.name for part in parts)
        matches, files = np.hstack([p.matches for p in parts]), texts_of(table.frame[best.column])
        self.notes += [f"Took the pictures' descriptions from {name}.", *table.notes]
        self._tell(files, matches < 0, "row", f"of {name} fitted no picture, or several")
        again = f"of {name} named a picture again, and only its first row is used"
        self._tell(files, (matches >= 0) & pd.Index(matches).duplicated(), "row", again)
        rows = self._rows(matches, f"row in {name}")
        return replace(table.without(best.column).take(rows), notes=())

    def _vectors(self, file: _Companion, captions: _Companion | None) -> pd.DataFrame:
        count, about = len(file.vectors), [values for _, values in file.table.frame.items()]
        # A number beside the vectors, such as a class, names a file only if it names each one once.
        is_numeric = file.column and file.table.frame[file.column].dtype.kind in "iuf"
        if file.column and not (is_numeric and len(set(file.matches)) < count):
            matches, how = file.matches, "by their files' names"
        elif not file.column and any(map(_could_be_names, about)):
            raise InputError(f"The names in {file.name} fit none of the pictures.")
        elif captions is None or captions is file:
            matches, how = _in_order_of_names(file.name, count, self.pictures), "in order of name"
        elif len(matches := captions.matches) == count:
            how = f"in the order of {captions.name}"
        else:
            rows = counted(len(matches), "row")
            raise InputError(f"{file.name} has {count:,} vectors, and {captions.name} {rows}.")
        self.notes.append(f"Took the pictures' vectors from {file.name}, {how}.")
        return file.vectors.reindex(self._rows(matches, "vector")).reset_index(drop=True)

    def _rows(self, matches: np.ndarray, lack: str) -> np.ndarray:
        """Each picture's first row, or -1."""
        first = {picture: row for row, picture in reversed(list(enumerate(matches)))}
        rows = np.array([first.get(place, -1) for place in range(len(self.pictures))])
        self._tell(self.pictures, rows < 0, "picture", f"had no {lack}")
        return rows

    def _tell(self, files: Sequence[object], concerned: np.ndarray, noun: str, what: str) -> None:
        if names := [str(files[place]) for place in np.flatnonzero(concerned).tolist()]:
            self.notes.append(f"{counted(len(names), noun)} {what}: {listing(names, 5)}.")


def _endings(path: str) -> list[str]:
    parts = plain(path).split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _could_be_names(values: pd.Series) -> bool:
    return not values.count() or (values.dtype.kind not in "biuf" and values.is_unique)


def _reach(matches: np.ndarray) -> int:
    return len(set(matches) - {-1})


def _longest_vector(table: Table) -> list[str]:
    frame = table.frame.select_dtypes("number")
    numbers = [str(name) for name, count in frame.count().items() if count > len(frame) / 2]
    unnamed = [name for name in numbers if re.fullmatch(r"(column )?\d+", name)]
    has_fractions = any(frame[name].dtype.kind == "f" for name in unnamed)
    found = (*table.blocks.values(), *vectors_by_name(numbers).values(), unnamed * has_fractions)
    return max((list(names) for names in found if len(names) > 1), key=len, default=[])


def _in_order_of_names(file: str, vectors: int, pictures: list[PurePosixPath]) -> np.ndarray:
    """The pictures for vectors that come with no names, where there is only one such order."""
    advice = "Add a table with each vector's file name, in the same order."
    names = list(map(str, pictures))
    if vectors != len(names):
        found = f"{counted(vectors, 'vector')} for {counted(len(names), 'picture')}"
        raise InputError(f"{file} has {found}. {advice}")
    by_number = [by_its_numbers(name.casefold()) for name in names]
    if (np.argsort(names, kind="stable") != np.argsort(by_number, kind="stable")).any():
        raise InputError(
            f"The order of {file} is unclear: the pictures' names sort in two ways, "
            f"as 2.jpg and 10.jpg do. {advice}"
        )
    return np.argsort(names, kind="stable")
