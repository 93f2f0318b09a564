"""Which rows of a sheet are hidden or filtered out. The library that reads cells does not tell."""

import io
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import xlrd

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d+)""")


def hidden_rows(path: Path, sheet: str) -> set[int]:
    """Counted from 0, in an .xlsx or .xls workbook. None are found in any other."""
    form = xlrd.inspect_format(path=str(path))
    if form == "xls":
        return _in_xls(path, sheet)
    return _in_xlsx(path, sheet) if form == "xlsx" else set()


def _in_xls(path: Path, sheet: str) -> set[int]:
    try:
        with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book:
            return {i for i, row in book.sheet_by_name(sheet).rowinfo_map.items() if row.hidden}
    except Exception:  # It is stricter than the reader of the cells, and raises whatever comes.
        return set()


def _in_xlsx(path: Path, sheet: str) -> set[int]:
    with zipfile.ZipFile(path) as archive:
        try:
            sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            about = next(element for element in sheets if element.get("name") == sheet)
            link = next(value for key, value in about.attrib.items() if key.endswith("}id"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            target = next(
                element.attrib["Target"] for element in links if element.get("Id") == link
            )
            content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        except (KeyError, StopIteration, ElementTree.ParseError):
            return set()
    return (
        {int(row) - 1 for row in _HIDDEN_ROW.findall(content)} if b"hidden=" in content else set()
    )
