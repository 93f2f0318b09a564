"""Reading a user's file into a `Table`."""

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.annotated import read_h5ad
from sta_explorer.tables.formats.arrays import read_npy, read_npz
from sta_explorer.tables.formats.delimited import read_delimited
from sta_explorer.tables.formats.missing_codes import with_missing_codes
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.packages import read_json_lines, read_matlab, read_spss, read_stata
from sta_explorer.tables.formats.parquet import read_parquet
from sta_explorer.tables.formats.pictures import read_pictures
from sta_explorer.tables.formats.projector import (
    as_vectors,
    find_metadata,
    is_bare_matrix,
    read_metadata,
)
from sta_explorer.tables.formats.spreadsheet import read_spreadsheet, sheet_names
from sta_explorer.tables.formats.tabulate import turned_table
from sta_explorer.tables.formats.weka import read_arff
from sta_explorer.tables.suggest.sample_sheet import joined, mismatch, names_columns
from sta_explorer.tables.table import Table

__all__ = ["SUFFIXES", "Reading", "Table", "read_table", "sheet_names"]

_Reader = Callable[[Path, Reading], Table]

_TEXT_READERS: dict[str, _Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".lrn"], read_delimited),
    ".arff": read_arff,
    **dict.fromkeys([".jsonl", ".ndjson"], read_json_lines),
}
_READERS: dict[str, _Reader] = {
    **_TEXT_READERS,
    **{f"{suffix}.gz": reader for suffix, reader in _TEXT_READERS.items()},
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_spreadsheet),
    ".parquet": read_parquet,
    ".npy": read_npy,
    ".npz": read_npz,
    ".dta": read_stata,
    ".sav": read_spss,
    ".mat": read_matlab,
    ".h5ad": read_h5ad,
    ".zip": read_pictures,
}
_TURN_THEMSELVES = (read_delimited, read_spreadsheet, read_npy, read_npz, read_matlab)
SUFFIXES: tuple[str, ...] = tuple(_READERS)


def read_table(
    path: Path | str, reading: Reading | None = None, metadata_dir: Path = Path()
) -> Table:
    """Read a file in the format that its suffix names, or a folder of pictures.

    `Table.notes` tells what was worked out from the file. `reading.metadata` is a path from
    `metadata_dir`.
    """
    path, options = Path(path), reading or Reading()
    options.check()
    metadata = metadata_dir / options.metadata if options.metadata else None
    table = _guarded(path, lambda: _read(path, options))
    if table.thumbnails is not None:
        if metadata is not None:
            raise InputError("Pictures take no metadata file. Put their table in with them.")
        return table
    companion = metadata or find_metadata(path, table)
    described = _described(path, table, companion, options) if companion else None
    return with_missing_codes(described or as_vectors(path, table, None), options)


def _described(path: Path, table: Table, companion: Path, options: Reading) -> Table:
    """The table with a sample sheet joined by name, or else with metadata in the rows' order."""
    is_text = companion.name.lower().removesuffix(".gz").endswith(tuple(_TEXT_READERS))
    plainly = Reading(encoding=options.encoding, header=True, samples_in="rows", all_rows=True)
    sheet = None
    try:
        sheet = _guarded(companion, lambda: _read(companion, plainly))
    except InputError:
        if not is_text:  # The Projector's metadata is not quoted, and need have no names.
            raise
    if sheet is not None:
        if options.samples_in is None and not options.samples and names_columns(sheet, table):
            options = options.model_copy(update={"samples_in": "columns"})
            table = _guarded(path, lambda: _read(path, options))
        if not is_bare_matrix(table):
            if both := joined(table, sheet, companion.name, is_turned=options.is_turned):
                return both
            if sheet.frame.shape[1] > 1 and abs(len(sheet.frame) - len(table.frame)) > is_text:
                raise InputError(f"{companion.name}: {mismatch(table, sheet)}")
    if is_text or sheet is None:
        described = _guarded(companion, lambda: read_metadata(companion, len(table.frame), options))
    elif len((described := sheet).frame) != len(table.frame):
        raise InputError(f"{companion.name}: {mismatch(table, sheet)}")
    note = f"Took the rows' descriptions from {companion.name}, in order."
    return as_vectors(path, table, replace(described, notes=(note, *described.notes)))


def _read(path: Path, options: Reading) -> Table:
    reader = next((r for suffix, r in _READERS.items() if path.name.lower().endswith(suffix)), None)
    if path.is_dir():
        reader = read_pictures
    if reader is None:
        known = ", ".join(suffix for suffix in SUFFIXES if not suffix.endswith(".gz"))
        raise InputError(f"This type of file is not read. Use one of {known}.")
    if options.sheet is not None and reader is not read_spreadsheet:
        raise InputError("A sheet was named, but only a spreadsheet has sheets.")
    if options.matrix is not None and reader is not read_h5ad:
        raise InputError("A matrix was named, but only AnnData has a choice of matrices.")
    if options.is_turned and reader is read_h5ad:
        raise InputError("AnnData's samples are its rows, so they cannot be in columns.")
    table = reader(path, options)
    if options.is_turned and reader not in _TURN_THEMSELVES:
        if reader is read_pictures:
            raise InputError("Each picture is a sample, so samples cannot be in columns.")
        table = turned_table(table, options)
    if table.frame.empty:
        raise InputError("The file has no rows of data.")
    limits.check_shape(*table.frame.shape)
    return table


def _guarded(path: Path, read: Callable[[], Table]) -> Table:
    """Run a reader, so that whatever is wrong with the file is an InputError that names it."""
    try:
        if not (path.is_file() or path.is_dir()):
            raise InputError("There is no such file.")
        if path.is_file() and path.suffix.lower() != ".h5ad":  # That has a limit of its own.
            limits.check_file_size(path.stat().st_size)
        return read()
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except PermissionError as error:
        raise InputError(f"{path.name}: There is no permission to read the file.") from error
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path.name}: The file is damaged, cut short, or not what its suffix says ({error})."
        ) from error
