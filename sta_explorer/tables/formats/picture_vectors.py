"""The user's own vectors for pictures: in their table, or in a file of their own beside them."""

import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.arrays import read_npy, read_npz
from sta_explorer.tables.formats.arrow import read_parquet
from sta_explorer.tables.formats.members import Member
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.suggest.shapes import vectors_by_name
from sta_explorer.tables.table import Table

BINARY_READERS: dict[str, Callable[[Path, Reading], Table]] = {
    ".npy": read_npy,
    ".npz": read_npz,
    ".parquet": read_parquet,
}
_UNNAMED = re.compile(r"(column )?\d+")


def read_binary(member: Member) -> Table:
    limits.check_file_size(member.size)
    suffix = member.path.suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"file{suffix}")).write_bytes(member.read())
        return BINARY_READERS[suffix](path, Reading(samples_in="rows"))


def split_vectors(table: Table) -> tuple[Table, pd.DataFrame | None]:
    """The table without its longest vector, and that vector's columns."""
    # A word such as NA among the numbers leaves a column as text.
    frame = table.frame.select_dtypes(["number", "str"]).apply(pd.to_numeric, errors="coerce")
    numbers = [str(name) for name, count in frame.count().items() if count > len(frame) / 2]
    unnamed = [name for name in numbers if _UNNAMED.fullmatch(name)]
    has_fractions = any(frame[name].dtype.kind == "f" for name in unnamed)
    declared = [names for names in table.blocks.values() if set(names) <= set(frame)]
    found: list[Sequence[str]] = [
        *declared,
        *vectors_by_name(numbers).values(),
        unnamed * has_fractions,
    ]
    longest = max(found, key=len)
    if len(names := list(longest)) < 2:
        return table, None
    vectors = frame[names].set_axis([f"vector {n + 1}" for n in range(len(names))], axis=1)
    return replace(table, frame=table.frame.drop(columns=names)), vectors


def in_order_of_names(file: str, vectors: int, pictures: Sequence[PurePosixPath]) -> list[int]:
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
