"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sta_explorer.data import limits
from sta_explorer.data.cells import cell_text, listing
from sta_explorer.data.errors import InputError
from sta_explorer.data.readers.column_types import typed_table
from sta_explorer.data.readers.grid import gather
from sta_explorer.data.readers.header import Row
from sta_explorer.data.readers.options import Reading
from sta_explorer.data.readers.source import check_archive
from sta_explorer.data.table import Table


def read_spreadsheet(path: Path, options: Reading) -> Table:
    check_archive(path)
    try:
        # From a stream, the format is told by content: many an .xls is really an .xlsx.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            names, sheet = _choose_sheet(workbook, options.sheet)
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without it.") from error
    except CalamineError as error:
        raise InputError(
            f"The file is damaged, cut short, too large or not a workbook ({error})."
        ) from error
    if not sheet.height:
        raise InputError(f"The sheet {sheet.name!r} is empty.")
    limits.check_shape(sheet.height - 1, sheet.width)

    notes = []
    if options.sheet is None and len(names) > 1:
        notes.append(f"Read the sheet {sheet.name!r}, the largest of {listing(names)}.")
    true_numbers: set[int] = set()
    grid = gather(_rows(sheet, true_numbers), options.header, notes)
    table = typed_table(grid.names, grid.columns(), notes, options.decimal, None, true_numbers)
    return replace(table, sheets=tuple(names), sheet=sheet.name)


def _choose_sheet(
    workbook: CalamineWorkbook, wanted: str | None
) -> tuple[list[str], CalamineSheet]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet {wanted!r}. Choose from {listing(names)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    candidates = [wanted] if wanted is not None else visible or names
    return names, max(map(workbook.get_sheet_by_name, candidates), key=lambda s: s.height * s.width)


def _rows(sheet: CalamineSheet, true_numbers: set[int]) -> Iterator[Row]:
    """The rows as text. `true_numbers` collects the columns with fractions stored as numbers."""
    for line, values in enumerate(sheet.iter_rows(), start=1):
        true_numbers.update(j for j, v in enumerate(values) if isinstance(v, float) and v % 1)
        yield line, [value if isinstance(value, str) else cell_text(value) for value in values]
