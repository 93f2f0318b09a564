"""Excel and OpenDocument workbooks."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import BadZipFile, ZipFile

import xlrd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sta_explorer.tables import limits
from sta_explorer.tables.cells import cell_text, counted, listing
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.options import KEEP_ROWS, Reading
from sta_explorer.tables.formats.source import check_archive
from sta_explorer.tables.formats.tabulate import tabulate
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, TextTable

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d+)""")


def read_spreadsheet(path: Path, options: Reading) -> Table:
    with _workbook(path) as (workbook, names):
        sheet = _choose_sheet(workbook, names, options.sheet)
    if sheet.start is None or sheet.end is None:
        raise InputError(f"The sheet {sheet.name!r} is empty.")
    limits.check_shape(sheet.height - 1, sheet.width)

    notes = []
    if options.sheet is None and len(names) > 1:
        notes.append(f"Read the sheet {sheet.name!r}, the largest of {listing(names)}.")
    true_numbers: set[int] = set()
    hidden = set() if options.all_rows else _hidden_rows(path, sheet.name)
    if hidden is None:
        notes.append("Any hidden rows are read too. To leave them out, save it as .xlsx.")
        hidden = set()
    if sheet.merged_cell_ranges is None:
        notes.append("Merged cells are not filled. To fill them, save it as .xlsx.")
    elif any(top < bottom for (top, _), (bottom, _) in sheet.merged_cell_ranges):
        notes.append("A merged cell's value is given to each row that it covers.")
    rows = (row for row in _rows(sheet, true_numbers) if row[0] - 1 not in hidden)
    table = tabulate(TextTable.of(rows), options, None, true_numbers).telling(*notes)
    if left_out := sum(sheet.start[0] <= row <= sheet.end[0] for row in hidden):
        table = table.noting({f"Left out {counted(left_out, 'hidden row')}.": KEEP_ROWS})
    return replace(table, sheets=tuple(names), sheet=sheet.name)


def sheet_names(path: Path) -> list[str]:
    """A workbook's sheets, whether or not they can be read. Any other file has none."""
    with suppress(OSError, InputError, BadZipFile), _workbook(path) as (_, names):
        return names
    return []


@contextmanager
def _workbook(path: Path) -> Iterator[tuple[CalamineWorkbook, list[str]]]:
    """With the names of its sheets of cells."""
    check_archive(path)
    try:
        # From a stream, the format is told by content: many an .xls is really an .xlsx.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            yield book, [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without it.") from error
    except CalamineError as error:
        raise InputError(
            f"The file is damaged, cut short, too large or not a workbook ({error})."
        ) from error


def _choose_sheet(book: CalamineWorkbook, names: list[str], wanted: str | None) -> CalamineSheet:
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet {wanted!r}. Choose from {listing(names)}.")
    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    candidates = [wanted] if wanted else [name for name in names if name not in hidden] or names
    return max(map(book.get_sheet_by_name, candidates), key=_size)


def _size(sheet: CalamineSheet) -> float:
    """About how many cells are filled. One stray cell can make its bounds huge."""
    rows = islice(sheet.iter_rows(), (sheet.start or (0,))[0], None) if sheet.height else iter(())
    counts = [len(row) - row.count("") for row in islice(rows, 100)]
    return sheet.height * sum(counts) / max(len(counts), 1)


def _rows(sheet: CalamineSheet, true_numbers: set[int]) -> Iterator[Row]:
    """The rows as they look, as text. `true_numbers` collects the columns that store fractions."""
    left = sheet.start[1] if sheet.start else 0  # Rows come from the top, without this margin.
    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, column), (bottom, right) in sheet.merged_cell_ranges or []:
        if bottom > top and column == right and 0 <= column - left < sheet.width:
            merged[top].append((column - left, bottom))
    carried: dict[int, tuple[Any, int]] = {}
    for i, values in enumerate(sheet.iter_rows()):
        carried |= {j: (values[j], bottom) for j, bottom in merged.get(i, ())}
        for j, (value, bottom) in carried.items():
            values[j] = value if i <= bottom and values[j] == "" else values[j]
        true_numbers.update(j for j, v in enumerate(values) if isinstance(v, float) and v % 1)
        yield i + 1, [value if isinstance(value, str) else cell_text(value) for value in values]


def _hidden_rows(path: Path, sheet: str) -> set[int] | None:
    """From 0, or None where they cannot be told. The library that reads the cells does not tell."""
    if (form := xlrd.inspect_format(path=str(path))) == "xlsx":
        with damage_of("a workbook"), ZipFile(path) as archive:
            return _in_xlsx(archive, sheet)
    if form == "xls":  # xlrd is stricter than the reader of the cells, and raises whatever comes.
        opening = partial(xlrd.open_workbook, formatting_info=True, on_demand=True)
        with suppress(Exception), opening(path, io.StringIO()) as book:
            return {i for i, row in book.sheet_by_name(sheet).rowinfo_map.items() if row.hidden}
    return None


def _in_xlsx(archive: ZipFile, sheet: str) -> set[int]:
    sheets = fromstring(_part(archive, "workbook.xml")).iterfind(".//{*}sheet")
    links = {s.get("name"): link for s in sheets for key, link in s.items() if key.endswith("}id")}
    parts = fromstring(_part(archive, "_rels/workbook.xml.rels"))
    content = _part(
        archive, {each.get("Id"): each.attrib["Target"] for each in parts}[links[sheet]]
    )
    return {int(row) - 1 for row in _HIDDEN_ROW.findall(content if b"hidden=" in content else b"")}


def _part(archive: ZipFile, target: str) -> bytes:
    """Programs differ in the case and the slashes of these names."""
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    return archive.read(names["xl/" + target.lower().lstrip("/").removeprefix("xl/")])
