"""Tables on their way out, as CSV or Excel. Text stays text in both."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import defused
from sta_explorer.tables.drafts import replacing
from sta_explorer.tables.errors import InputError

SHUFFLED_COLUMN = {"labels_shuffled": True}
"""For a table of results that are about noise, and do not otherwise say so."""
CSV_CHUNK_CELLS = 500_000
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELLS, EXCEL_TEXT = 1_048_575, 16_384, 3_000_000, 32_767


def csv_chunks(table: pd.DataFrame) -> Iterator[bytes]:
    """A CSV file that is safe to open in a spreadsheet, and that the readers read back."""
    is_text = [dtype.kind not in "biufM" for dtype in table.dtypes]
    texts = [table.columns, *(table.iloc[:, j].unique() for j in np.flatnonzero(is_text).tolist())]
    if not all(str(text).isascii() for column in texts for text in column):
        yield codecs.BOM_UTF8  # Without it Excel reads a CSV in the local code page.
    size = max(1, CSV_CHUNK_CELLS // len(is_text))
    for start in range(0, max(len(table), 1), size):
        part = table.iloc[start : start + size].copy(deep=False)
        for position in np.flatnonzero(is_text).tolist():
            part.isetitem(position, part.iloc[:, position].astype(object).map(_defused).to_numpy())
        header = start == 0 and [_defused(name) for name in table.columns]
        yield part.to_csv(index=False, header=header, lineterminator="\r\n").encode()


def excel_bytes(table: pd.DataFrame) -> bytes:
    if len(table) > EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS or table.size > EXCEL_CELLS:
        raise InputError(
            f"{len(table):,} rows of {table.shape[1]:,} columns are too many for Excel. "
            "Use CSV, or select fewer rows."
        )
    zoned = table.select_dtypes("datetimetz").columns  # Excel's dates have no time zone.
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as writer:
        book: Any = writer.book
        book.add_worksheet("Rows").add_write_handler(str, _write_text)
        table.astype(dict.fromkeys(zoned, "str")).to_excel(
            writer, sheet_name="Rows", index=False, freeze_panes=(1, 0)
        )
    return file.getvalue()


def write_table(table: pd.DataFrame, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(f"Rows are written as .csv or .xlsx, which {path.name} is not.")
    with replacing(path) as file:
        file.writelines(csv_chunks(table) if suffix == ".csv" else [excel_bytes(table)])


def _defused(value: Any) -> Any:
    return defused(value) if isinstance(value, str) else value


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Left to itself the writer would turn `=…` and `{=…}` into formulas, and URLs into links."""
    if len(text) > EXCEL_TEXT:
        raise InputError(f"Row {row} has a text that is too long for Excel. Use CSV.")
    return sheet.write_string(row, column, text, *style) if text else None
