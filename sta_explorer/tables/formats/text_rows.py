"""Splits text into rows: line by line, or by Arrow where many lines in a row are regular."""

import csv
import io
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.progress import report
from sta_explorer.tables.text_table import Row

BLOCK_CHARACTERS = 2**19  # Much larger, and malloc maps each block afresh.
# Each column of each block costs a call, so a wide table's blocks are longer.
_CHARACTERS_A_COLUMN = 4_000
_LONGEST_BLOCK = 2**24


class TextRows(Iterator[Row]):
    """Each row of the whole text, with the number of its first line."""

    def __init__(self, text: TextIO, separator: str, *, quoted: bool = True) -> None:
        self._text, self._separator, self._quoted = text, separator, quoted
        self._megabytes = text.seek(0, io.SEEK_END) // 10**6
        text.seek(0)
        self._put_back: list[str] = []
        self._lines = iter(lambda: self._put_back.pop() if self._put_back else text.readline(), "")
        self._number, self._last_given = 1, 0

    def __next__(self) -> Row:
        line, number = next(self._lines), self._number
        if self._separator == " " or (self._quoted and '"' in line):
            cells, lines_used = _parse_row(chain([line], self._lines), self._separator, number)
        else:  # far quicker than the csv module
            cells, lines_used = line.removesuffix("\n").split(self._separator), 1
        self._number, self._last_given = number + lines_used, number
        return number, cells

    def next_block(self, after: int, width: int) -> tuple[int, pa.Array] | None:
        """The first line's number and the cells, row by row, of the lines after the line `after`.

        None if later rows were already given, or if these are irregular and must come singly.
        """
        if after != self._last_given or self._put_back or self._text.closed:
            return None
        size = min(max(BLOCK_CHARACTERS, width * _CHARACTERS_A_COLUMN), _LONGEST_BLOCK)
        block = self._text.read(size) + self._text.readline()
        if self._megabytes > 1 and block:
            report("Megabytes read", self._text.buffer.tell() // 10**6, self._megabytes)
        if not block or (cells := _split_block(block, self._separator, width)) is None:
            self._put_back = io.StringIO(block).readlines()[::-1]
            return None
        first = self._number
        self._number += len(cells) // width
        self._last_given = self._number - 1
        return first, cells


def _parse_row(lines: Iterator[str], separator: str, number: int) -> tuple[list[str], int]:
    """The first row's cells, and how many lines its quoted cells made it run over."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {number:,} has a quotation mark that is not closed where its cell ends, "
            f"or an overlong cell ({error}). The file may have been cut short."
        ) from error


def _split_block(block: str, separator: str, width: int) -> pa.Array | None:
    """The cells of whole lines, or None unless each is one row that plainly has `width` cells."""
    has_quotes = '"' in block
    if has_quotes and (f"{separator} " in block or "\n " in block or block.startswith(" ")):
        return None  # Beside quotes, a leading space is dropped.
    lines = pc.split_pattern(pa.array(block.removesuffix("\n").split("\n")), separator)
    if pc.equal(pc.list_value_length(lines), width).false_count:
        return None
    if not has_quotes:
        return lines.values
    quoted = lines.values.filter(pc.match_substring(lines.values, '"'))
    is_plain = not pc.match_substring_regex(quoted, '^"[^"]*"$').false_count
    return pc.ascii_trim(lines.values, '"') if is_plain else None
