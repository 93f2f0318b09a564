"""A sheet's hidden rows and merged cells, where the library that reads cells does not tell."""

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import xlrd
from python_calamine import CalamineSheet

from sta_explorer.tables.errors import damage_of

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of the first cell and of the last."""
SheetLayout = tuple[set[int], list[Merged]]

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d+)""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# In [MS-XLSB], these are BrtRowHdr, BrtBundleSh and BrtMergeCell, and the row's flag fDyZero.
_ROW, _SHEET, _MERGE, _IS_HIDDEN = 0, 156, 176, 0x10
_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")


def hidden_and_merged(path: Path, sheet: CalamineSheet) -> SheetLayout:
    form = xlrd.inspect_format(path=str(path))
    if form == "xls":
        return _in_xls(path, sheet.name), sheet.merged_cell_ranges or []
    with damage_of("a workbook"), ZipFile(path) as archive:
        if form == "ods":
            return _in_ods(archive, sheet.name, sheet.total_height + 1)
        if form == "xlsb":
            return _in_xlsb(archive, sheet.name)
        return _in_xlsx(archive, sheet.name), sheet.merged_cell_ranges or []


def _in_xls(path: Path, sheet: str) -> set[int]:
    try:
        with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book:
            return {i for i, row in book.sheet_by_name(sheet).rowinfo_map.items() if row.hidden}
    except Exception:  # It is stricter than the reader of the cells, and raises whatever comes.
        return set()


def _in_xlsx(archive: ZipFile, sheet: str) -> set[int]:
    sheets = fromstring(_part(archive, "workbook.xml")).iterfind(".//{*}sheet")
    links = {s.get("name"): link for s in sheets for key, link in s.items() if key.endswith("}id")}
    content = _linked(archive, "workbook.xml", links[sheet])
    return {int(row) - 1 for row in _HIDDEN_ROW.findall(content if b"hidden=" in content else b"")}


def _in_xlsb(archive: ZipFile, sheet: str) -> SheetLayout:
    links = {}
    for _, record in _records(_part(archive, "workbook.bin"), _SHEET):
        end = 12 + 2 * int.from_bytes(record[8:12], "little")
        links[record[end + 4 :].decode("utf-16-le")] = record[12:end].decode("utf-16-le")
    hidden, merged = set(), []
    for kind, record in _records(_linked(archive, "workbook.bin", links[sheet]), _ROW, _MERGE):
        if kind == _MERGE:
            top, bottom, left, right = struct.unpack("<4I", record)
            merged.append(((top, left), (bottom, right)))
        elif record[11] & _IS_HIDDEN:
            hidden.add(int.from_bytes(record[:4], "little"))
    return hidden, merged


def _records(content: bytes, *kinds: int) -> Iterator[tuple[int, bytes]]:
    """Each starts with its kind and its size, in seven bits a byte."""
    end = 0
    while found := _RECORD.match(content, end):
        kind, size = (sum((b & 127) << 7 * i for i, b in enumerate(n)) for n in found.groups())
        end = found.end() + size
        if kind in kinds:
            yield kind, content[found.end() : end]


def _linked(archive: ZipFile, book: str, link: str) -> bytes:
    links = fromstring(_part(archive, f"_rels/{book}.rels"))
    return _part(archive, {each.get("Id"): each.attrib["Target"] for each in links}[link])


def _part(archive: ZipFile, target: str) -> bytes:
    """Programs differ in the case and the slashes of these names."""
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    return archive.read(names["xl/" + target.lower().lstrip("/").removeprefix("xl/")])


def _in_ods(archive: ZipFile, sheet: str, n_rows: int) -> SheetLayout:
    """Among the first `n_rows`: a sheet often ends with one empty row, repeated a million times."""
    hidden: set[int] = set()
    merged: list[Merged] = []
    top = 0
    for row, is_folded in _ods_rows(archive, sheet):
        after = top + _count(row, "number-rows-repeated")
        if is_folded or row.get(f"{_TABLE}visibility", "visible") != "visible":
            hidden.update(range(top, min(after, n_rows)))
        left = 0
        for cell in row:
            repeats = _count(cell, "number-columns-repeated")
            if (height := _count(cell, "number-rows-spanned")) > 1:
                right = left + _count(cell, "number-columns-spanned") - 1
                merged.append(((top, left), (top + height - 1, right)))
            left += repeats
        top = after
    return hidden, merged


def _ods_rows(archive: ZipFile, sheet: str) -> Iterator[tuple[Element, bool]]:
    """Each row, and whether it lies in a group of rows that is folded away."""
    is_wanted, folded = False, []
    with archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            tag = element.tag.removeprefix(_TABLE)
            if tag == "table" and event == "start":
                is_wanted = element.get(f"{_TABLE}name") == sheet
            elif tag == "table-row-group" and event == "start":
                folded.append(element.get(f"{_TABLE}display") == "false")
            elif tag == "table-row-group":
                folded.pop()
            elif tag == "table-row" and event == "end":
                if is_wanted:
                    yield element, any(folded)
                element.clear()


def _count(element: Element, attribute: str) -> int:
    text = element.get(_TABLE + attribute, "")
    return max(1, int(text)) if text.isdecimal() else 1  # pandas writes a span of 0
