"""Reading a user's file into a `Table`."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError, naming
from sta_explorer.tables.formats import arrays, arrow, packages, ten_x
from sta_explorer.tables.formats.annotated import read_h5ad
from sta_explorer.tables.formats.cytometry import read_fcs
from sta_explorer.tables.formats.delimited import read_delimited
from sta_explorer.tables.formats.folders import is_zip, stacked
from sta_explorer.tables.formats.matlab import read_matlab
from sta_explorer.tables.formats.members import members_of, unpacked_files
from sta_explorer.tables.formats.metadata import with_metadata
from sta_explorer.tables.formats.options import Reading, with_missing_codes
from sta_explorer.tables.formats.pictures import read_pictures
from sta_explorer.tables.formats.r_data import read_r
from sta_explorer.tables.formats.spreadsheet import read_spreadsheet, sheet_names
from sta_explorer.tables.formats.tabulate import turned_table
from sta_explorer.tables.formats.unread import way_to_convert
from sta_explorer.tables.formats.weka import read_arff
from sta_explorer.tables.table import Table

__all__ = ["SUFFIXES", "Reading", "Table", "read_table", "sheet_names"]

_Reader = Callable[[Path, Reading], Table]
_MAY_BE_GZIPPED: dict[str, _Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".lrn"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson"], packages.read_json_lines),
    ".arff": read_arff,
    ".mtx": ten_x.read_mtx,
}
_READERS: dict[str, _Reader] = {
    **{suffix + end: read for suffix, read in _MAY_BE_GZIPPED.items() for end in ("", ".gz")},
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_spreadsheet),
    **dict.fromkeys([".feather", ".arrow"], arrow.read_feather),
    **dict.fromkeys([".rds", ".rda", ".rdata"], read_r),
    ".parquet": arrow.read_parquet,
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".dta": packages.read_stata,
    ".sav": packages.read_spss,
    ".mat": read_matlab,
    ".h5ad": read_h5ad,
    ".h5": ten_x.read_h5,
    ".fcs": read_fcs,
}
_OF_ARRAYS = (arrays.read_npy, arrays.read_npz, read_matlab)
_OF_CELLS = (read_h5ad, ten_x.read_h5, ten_x.read_mtx, read_fcs)
_LAYOUT = {"separator", "header", "header_line", "samples_in", "samples", "all_rows"}
SUFFIXES: tuple[str, ...] = (*_READERS, ".zip")


def read_table(
    source: Path | str | Sequence[Path | str],
    reading: Reading | None = None,
    metadata_dir: Path = Path(),
) -> Table:
    """Read a file in the format that its suffix names, a folder, or several files as one table.

    `reading.metadata` is a path from `metadata_dir`.
    """
    paths = [Path(source)] if isinstance(source, Path | str) else list(map(Path, source))
    (options := reading or Reading()).check()
    file = metadata_dir / options.metadata if options.metadata else None
    table = with_metadata(paths, partial(_read_together, sheet=file), file, options)
    return with_missing_codes(table, options)


def _read_together(paths: Sequence[Path], options: Reading, sheet: Path | None) -> Table:
    """`sheet` describes the others, so it is not one of them though it lies among them."""
    if len(paths) > 1 and sheet is not None:
        paths = [path for path in paths if path.resolve() != sheet.resolve()]
    # A 10x matrix finds its own features and barcodes.
    paths = [path for path in paths if _reader(path.name) is ten_x.read_mtx] or paths
    return stacked(paths, partial(_read_path, sheet, options), options)


def _read_path(sheet: Path | None, options: Reading, path: Path) -> Table:
    with naming(path):
        if not (path.is_file() or path.is_dir()):
            raise InputError("There is no such file.")
        reader = _reader(path.name)
        if path.is_file() and reader not in (read_h5ad, ten_x.read_h5):  # They stay sparse.
            limits.check_file_size(path.stat().st_size)
        if path.is_dir() or is_zip(path.name):
            return _read_folder(path, sheet, options)
        if reader is None:
            known = ", ".join(suffix for suffix in SUFFIXES if not suffix.endswith(".gz"))
            advice = way_to_convert(path.name) or f"Use one of {known}."
            raise InputError(f"This type of file is not read. {advice}")
        return _read(reader, path, options)


def _read_folder(source: Path, sheet: Path | None, options: Reading) -> Table:
    with members_of(source, options.encoding) as (members, notes):
        if any(member.is_picture for member in members):
            if options.is_turned:
                raise InputError("Each picture is a sample, so samples cannot be in columns.")
            table = _read(lambda *_: read_pictures(members, options), source, options)
            return table.telling(*notes)
        if not (known := [member for member in members if _reader(member.path.name)]):
            raise InputError("It has no table, and no PNG, JPEG or WebP picture.")
        limits.check_file_size(sum(member.size for member in known))
        in_place = nullcontext((source, [member.file for member in known if member.file]))
        with in_place if source.is_dir() else unpacked_files(known) as (folder, files):
            if arrow.is_partitioned(folder, files):
                return _read(partial(arrow.read_partitions, files), folder, options)
            return _read_together(files, options, sheet)


def _reader(name: str) -> _Reader | None:
    return next((r for suffix, r in _READERS.items() if name.lower().endswith(suffix)), None)


def _read(reader: _Reader, path: Path, options: Reading) -> Table:
    if options.sheet is not None and reader not in (read_spreadsheet, read_r):
        raise InputError("A sheet was named, but only a spreadsheet or an R file has sheets.")
    if options.matrix is not None and reader not in _OF_CELLS:
        raise InputError("A matrix was named, but only AnnData, 10x and FCS have a choice of them.")
    if options.is_turned and reader in _OF_CELLS:
        raise InputError("Its samples are its rows of cells, so they cannot be in columns.")
    if options.samples and reader in _OF_ARRAYS:
        raise InputError("Sample columns were named, but the columns of an array have no names.")
    table = reader(path, options)
    if options.is_turned and reader not in (read_delimited, read_spreadsheet, *_OF_ARRAYS):
        table = turned_table(table, options)
    if table.frame.empty:
        raise InputError("The file has no rows of data.")
    limits.check_shape(*table.frame.shape)
    layout = options.model_dump(mode="json", include=_LAYOUT, exclude_defaults=True)
    return replace(table, reading=layout)
