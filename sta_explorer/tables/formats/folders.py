"""Several files as one table: those given together, or those of a folder or a zip."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import itemgetter
from os.path import commonpath
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import as_text, counted, listing, with_replaced
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.frames import frame_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.progress import report
from sta_explorer.tables.schema import Kind
from sta_explorer.tables.table import FILE_COLUMN, Table


def title_of(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def is_zip(name: str) -> bool:
    """Files that were `zipped` here go by their `title_of`, which has no suffix."""
    return re.search(r"(?i)(\.zip| and [\d,]+ more)$", name) is not None


def zipped_names(path: Path) -> list[str]:
    """Of the files that were `zipped` here. Any other file has none."""
    if not is_zip(path.name) or path.suffix.lower() == ".zip" or not path.is_file():
        return []
    with ZipFile(path) as archive:
        return archive.namelist()


@contextmanager
def zipped(files: Sequence[tuple[str, IO[bytes]]]) -> Iterator[IO[bytes]]:
    """Named streams as one file. The same streams give the same bytes."""
    with tempfile.TemporaryFile() as bundle:
        with ZipFile(bundle, "w") as archive:
            for name, stream in sorted(files, key=itemgetter(0)):
                if name in archive.NameToInfo:
                    raise InputError(f"Two of the files are called {name}. Rename one.")
                with archive.open(ZipInfo(name), "w") as member:
                    shutil.copyfileobj(stream, member, length=2**20)
        bundle.seek(0)
        yield bundle


def stacked(files: Sequence[Path], read: Callable[[Path], Table], options: Reading) -> Table:
    """One under another, with a column for the file. One of a rarer type may be left out."""
    if len(files) == 1:
        return read(files[0])
    if not files:
        raise InputError("No file is given.")
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("A file is given twice.")
    root = commonpath([file.absolute() for file in files])
    usual = Counter(file.suffix.lower() for file in files).most_common(1)[0][0]
    tables: dict[str, Table] = {}
    notes, rows = [], 0
    for file in sorted(files, key=lambda file: file.suffix.lower() != usual):
        report("Files read", len(tables), len(files))
        name = file.absolute().relative_to(root).as_posix()
        try:
            _check_alike(name, table := read(file), tables)
        except InputError as error:
            if file.suffix.lower() == usual:
                raise
            notes.append(f"Left out a file. {error}")
            continue
        limits.check_shape(rows := rows + len(table.frame), table.frame.shape[1] + 1)
        tables[name] = table
    names = pd.Series(list(tables), dtype="str").repeat([len(t.frame) for t in tables.values()])
    column = names.reset_index(drop=True).to_frame(FILE_COLUMN)
    own = Table(frame=column, kinds={FILE_COLUMN: Kind.category})
    table = end_to_end(list(tables.values()), options).after(own)
    for note in dict.fromkeys(note for part in tables.values() for note in part.notes):
        where = [name for name in tables if note in tables[name].notes]
        notes.append(note if len(where) == len(tables) else f"{title_of(where)}: {note}")
    joined = f"Joined {counted(len(tables), 'file')}, named in {table.frame.columns[0]!r}."
    return replace(table, notes=(joined, *notes))


def _check_alike(name: str, table: Table, earlier: dict[str, Table]) -> None:
    if table.genes is not None:
        raise InputError(f"{name}: Cells cannot be joined here. Join them with anndata.concat.")
    first, other = next(iter(earlier.items()), (name, table))
    if odd := table.frame.columns.symmetric_difference(other.frame.columns, sort=False).tolist():
        raise InputError(
            f"{name} and {first} must have the same columns to be one table, "
            f"but only one has {listing(odd, 5)}. A sample sheet goes in as metadata."
        )


def end_to_end(parts: Sequence[Table], options: Reading) -> Table:
    def as_written(name: str) -> pd.Series:
        cells = [as_text(part.written.get(name, part.frame[name])) for part in parts]
        return pd.concat(cells, ignore_index=True)

    frame = pd.concat([part.frame for part in parts], ignore_index=True)
    written = {name: as_written(name) for part in parts for name in part.written}
    # Such a column is numbers in one file and words in another.
    mixed = {n: as_written(n) for n in frame.columns[frame.dtypes.map(str) == "object"]}
    again = frame_table(pd.DataFrame(mixed), [], options)
    kinds = {n: kind for part in parts for n, kind in part.kinds.items() if n not in mixed}
    return replace(
        parts[0],
        frame=with_replaced(frame, {name: again.frame[name] for name in mixed}),
        written=written | again.written,
        kinds=kinds | again.kinds,
        missing_spellings=tuple(sorted({word for p in parts for word in p.missing_spellings})),
        index_columns=(),
    )
