"""The hidden rows and merged cells of an .ods sheet. The library that reads cells tells neither."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from sta_explorer.data.errors import InputError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of the first cell and of the last."""


def hidden_and_merged(path: Path, sheet: str, n_rows: int) -> tuple[set[int], list[Merged]]:
    """Among the first `n_rows`: a sheet often ends with one empty row, repeated a million times."""
    hidden: set[int] = set()
    merged: list[Merged] = []
    top = 0
    for row, is_folded in _rows(path, sheet):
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


def _rows(path: Path, sheet: str) -> Iterator[tuple[Element, bool]]:
    """Each row, and whether it lies in a group of rows that is folded away."""
    is_wanted, folded = False, []
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        try:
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
        except ParseError as error:
            raise InputError(f"The workbook is damaged ({error}).") from error


def _count(element: Element, attribute: str) -> int:
    text = element.get(_TABLE + attribute, "")
    return int(text) if text.isdecimal() else 1
