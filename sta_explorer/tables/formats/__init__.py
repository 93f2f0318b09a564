"""Reading a user's file into a `Table`."""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.annotated import read_h5ad
from sta_explorer.tables.formats.arrays import read_npy, read_npz
from sta_explorer.tables.formats.arrow import (
    is_partitioned,
    read_feather,
    read_parquet,
    read_partitions,
)
from sta_explorer.tables.formats.cytometry import read_fcs
from sta_explorer.tables.formats.delimited import read_delimited
from sta_explorer.tables.formats.folders import is_zip, stacked
from sta_explorer.tables.formats.matlab import read_matlab
from sta_explorer.tables.formats.members import members_of, unpacked_files
from sta_explorer.tables.formats.options import Reading, with_missing_codes
from sta_explorer.tables.formats.packages import read_json_lines, read_spss, read_stata
from sta_explorer.tables.formats.pictures import read_pictures
from sta_explorer.tables.formats.projector import (
    as_vectors,
    find_metadata,
    is_bare_matrix,
    read_metadata,
)
from sta_explorer.tables.formats.r_data import read_r
from sta_explorer.tables.formats.spreadsheet import read_spreadsheet, sheet_names
from sta_explorer.tables.formats.tabulate import turned_table
from sta_explorer.tables.formats.ten_x import MATRIX_SUFFIXES, read_h5, read_mtx
from sta_explorer.tables.formats.unread import way_to_convert
from sta_explorer.tables.formats.weka import read_arff
from sta_explorer.tables.suggest.orientation import asking_for_samples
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
    ".h5": read_h5,
    **dict.fromkeys(MATRIX_SUFFIXES, read_mtx),
    **dict.fromkeys([".feather", ".arrow"], read_feather),
    **dict.fromkeys([".rds", ".rda", ".rdata"], read_r),
    ".fcs": read_fcs,
}
_OF_ARRAYS, _OF_CELLS = (read_npy, read_npz, read_matlab), (read_h5ad, read_h5, read_mtx)
_TURN_THEMSELVES = (read_delimited, read_spreadsheet, *_OF_ARRAYS)
SUFFIXES: tuple[str, ...] = (*_READERS, ".zip")


def read_table(
    source: Path | str | Sequence[Path | str],
    reading: Reading | None = None,
    metadata_dir: Path = Path(),
) -> Table:
    """Read a file in the format that its suffix names, a folder, or several files as one table.

    `Table.notes` tells what was worked out from the file. `reading.metadata` is a path from
    `metadata_dir`.
    """
    paths = [Path(source)] if isinstance(source, Path | str) else list(map(Path, source))
    options = reading or Reading()
    options.check()
    metadata = metadata_dir / options.metadata if options.metadata else None
    read = partial(_read_together, paths, sheet=metadata)
    table, path = read(options), paths[0]
    if table.thumbnails is not None:
        if metadata is not None:
            raise InputError("Pictures take no metadata file. Put their table in with them.")
        return table
    companion = metadata or find_metadata(path, table)
    described = _described(path, read, table, companion, options) if companion else None
    if not (described or options.samples_in or options.samples):
        table = asking_for_samples(table)
    return with_missing_codes(described or as_vectors(path, table, None), options)


def _described(
    path: Path, read: Callable[[Reading], Table], table: Table, companion: Path, options: Reading
) -> Table:
    """The table with a sample sheet joined by name, or else with metadata in the rows' order."""
    is_text = companion.name.lower().removesuffix(".gz").endswith(tuple(_TEXT_READERS))
    plainly = Reading(encoding=options.encoding, header=True, samples_in="rows", all_rows=True)
    sheet = None
    try:
        sheet = _read_together([companion], plainly)
    except InputError:
        if not is_text:  # The Projector's metadata is not quoted, and need have no names.
            raise
    if sheet is not None:
        if options.samples_in is None and not options.samples and names_columns(sheet, table):
            options = options.model_copy(update={"samples_in": "columns"})
            table = read(options)
        if not is_bare_matrix(table):
            if both := joined(table, sheet, companion.name, is_turned=options.is_turned):
                return both
            if sheet.frame.shape[1] > 1 and len(sheet.frame) != len(table.frame):
                raise InputError(f"{companion.name}: {mismatch(table, sheet)}")
    if is_text or sheet is None:
        described = _guarded(companion, lambda: read_metadata(companion, len(table.frame), options))
    elif len((described := sheet).frame) != len(table.frame):
        raise InputError(f"{companion.name}: {mismatch(table, sheet)}")
    note = f"Took the rows' descriptions from {companion.name}, in order."
    return as_vectors(path, table, replace(described, notes=(note, *described.notes)))


def _read_together(paths: Sequence[Path], options: Reading, sheet: Path | None = None) -> Table:
    """`sheet` describes the others, so it is not one of them though it lies among them."""
    if len(paths) > 1 and sheet is not None:
        paths = [path for path in paths if path.resolve() != sheet.resolve()]
    # A 10x matrix finds its own features and barcodes.
    paths = [path for path in paths if _reader(path.name) is read_mtx] or paths

    def read(path: Path) -> Table:
        is_folder = path.is_dir() or is_zip(path.name)
        reader = partial(_read_folder, sheet=sheet) if is_folder else _read_file
        return _guarded(path, lambda: reader(path, options))

    return stacked(paths, read, options)


def _read_folder(source: Path, options: Reading, sheet: Path | None) -> Table:
    notes: list[str] = []
    with members_of(source, options.encoding, notes) as members:
        if any(member.is_picture for member in members):
            if options.is_turned:
                raise InputError("Each picture is a sample, so samples cannot be in columns.")
            return _read(lambda *_: read_pictures(members, options, notes), source, options)
        if not (known := [member for member in members if _reader(member.path.name)]):
            raise InputError("It has no table, and no PNG, JPEG or WebP picture.")
        limits.check_file_size(sum(member.size for member in known))
        in_place = nullcontext((source, [member.file for member in known if member.file]))
        with in_place if source.is_dir() else unpacked_files(known) as (folder, files):
            if is_partitioned(folder, files):
                return _read(partial(read_partitions, files), folder, options)
            return _read_together(files, options, sheet)


def _reader(name: str) -> _Reader | None:
    return next((r for suffix, r in _READERS.items() if name.lower().endswith(suffix)), None)


def _read_file(path: Path, options: Reading) -> Table:
    if (reader := _reader(path.name)) is None:
        known = ", ".join(suffix for suffix in SUFFIXES if not suffix.endswith(".gz"))
        advice = way_to_convert(path.name) or f"Use one of {known}."
        raise InputError(f"This type of file is not read. {advice}")
    return _read(reader, path, options)


def _read(reader: _Reader, path: Path, options: Reading) -> Table:
    if options.sheet is not None and reader not in (read_spreadsheet, read_r):
        raise InputError("A sheet was named, but only a spreadsheet or an R file has sheets.")
    if options.matrix is not None and reader not in _OF_CELLS:
        raise InputError("A matrix was named, but only AnnData and 10x have a choice of matrices.")
    if options.is_turned and reader in _OF_CELLS:
        raise InputError("Its samples are its rows of cells, so they cannot be in columns.")
    if options.samples and reader in _OF_ARRAYS:
        raise InputError("Sample columns were named, but the columns of an array have no names.")
    table = reader(path, options)
    if options.is_turned and reader not in _TURN_THEMSELVES:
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
        if path.is_file() and _reader(path.name) not in (read_h5ad, read_h5):  # They stay sparse.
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
