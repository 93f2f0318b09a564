"""The rows that a sheet hides, which the library that reads cells does not tell."""

import io
import re
from pathlib import Path
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import xlrd

from sta_explorer.tables.errors import damage_of

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d+)""")


def hidden_rows(path: Path, sheet: str) -> set[int]:
    """From 0. They are known only for .xls and .xlsx."""
    form = xlrd.inspect_format(path=str(path))
    if form != "xlsx":
        return _in_xls(path, sheet) if form == "xls" else set()
    with damage_of("a workbook"), ZipFile(path) as archive:
        return _in_xlsx(archive, sheet)


def _in_xls(path: Path, sheet: str) -> set[int]:
    try:
        with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book:
            return {i for i, row in book.sheet_by_name(sheet).rowinfo_map.items() if row.hidden}
    except Exception:  # It is stricter than the reader of the cells, and raises whatever comes.
        return set()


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
