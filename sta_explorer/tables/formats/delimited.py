"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.dialects import read_esom, read_orange, read_som_pak
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import open_text
from sta_explorer.tables.formats.tabulate import tabulate
from sta_explorer.tables.progress import report
from sta_explorer.tables.suggest.header import without_comment_signs
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import BLOCK_ROWS, Row, TextTable, filled
from sta_explorer.tables.written_numbers import looks_numeric

# A tie goes to the earlier one: commas also turn up inside numbers and sentences.
_SEPARATORS = "\t;|,"
_TOP_LINES = 200
BLOCK_CHARACTERS = 2**17  # Much larger, and malloc maps each block afresh.


def read_delimited(source: Path | bytes, options: Reading) -> Table:
    with open_text(source, options.encoding) as (stream, notes):
        titles = list(islice(stream, (options.header_line or 1) - 1))
        lines = [*stream.readlines(BLOCK_CHARACTERS), *islice(stream, 5)][:_TOP_LINES] or titles
        if table := read_esom(lines, stream, options) or read_som_pak(lines, stream, options):
            return table.telling(*notes)
        separator = options.separator or _find_separator(lines)
        text = TextTable.joined(_blocks(stream, separator, lines))
    is_tab = isinstance(source, Path) and ".tab" in map(str.lower, source.suffixes)
    if table := read_orange(text, options, is_tab=is_tab):
        return table.telling(*notes)
    if options.header is not False:
        text = without_comment_signs(text, separator)
    if separator == "\t":
        text = _without_doubled_tabs(text)
    # Where commas separate the fields, 1.234 is not a way to write a thousand.
    return tabulate(text, options, "." if separator == "," else None).telling(*notes)


def _blocks(stream: TextIO, separator: str, top: list[str]) -> Iterator[TextTable]:
    """Arrow splits a block whose quotes hide nothing, and the csv module any other."""
    size, first, more = stream.seek(0, io.SEEK_END), 1, iter(stream.readline, "")
    _check_size(stream, separator, top, size)
    stream.seek(0)
    while block := stream.read(BLOCK_CHARACTERS) + "".join(islice(more, BLOCK_ROWS)):
        if size > 2 * 10**6:
            report("Megabytes read", stream.buffer.tell() // 10**6, size // 10**6)
        lines = pc.split_pattern(pa.array([block.removesuffix("\n")]), "\n").values
        rows = pc.split_pattern(lines, separator)
        if separator != " " and '"' not in block:
            yield TextTable.of_lists(rows, first + np.arange(used := len(rows)))
        elif separator != " " and _quotes_hide_nothing(rows.values):
            rows = pa.ListArray.from_arrays(rows.offsets, pc.ascii_trim(rows.values, '"'))
            yield TextTable.of_lists(rows, first + np.arange(used := len(rows)))
        else:
            source = chain(io.StringIO(block), more)
            reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
            yield TextTable.of(_parsed(reader, first, len(lines)))
            used = reader.line_num
        first += used


def _quotes_hide_nothing(cells: pa.Array) -> bool:
    quoted = cells.filter(pc.match_substring(cells, '"'))
    return not pc.match_substring_regex(quoted, '^"[^"]*"$').false_count


def _parsed(reader: Any, first: int, lines: int) -> Iterator[Row]:
    """The rows that start in so many lines. A quoted cell may run on past them."""
    try:
        while (done := reader.line_num) < lines:
            yield first + done, next(reader)
    except csv.Error as error:
        raise InputError(
            f"Line {first + done:,} has a quotation mark that is not closed where its cell ends, "
            f"or an overlong cell ({error}). The file may have been cut short."
        ) from error


def _check_size(stream: TextIO, separator: str, top: list[str], size: int) -> None:
    """If the first lines promise too large a table, counting separators refuses it at once."""
    width = 1 + max((line.count(separator) for line in top if '"' not in line), default=0)
    rows = size * len(top) / len("".join(top))
    shares = rows / limits.MAX_ROWS, rows * width / limits.MAX_CELLS, width / limits.MAX_COLUMNS
    if max(shares) > 1.1 and width > 1 and separator != " ":
        stream.seek(0)
        blocks = iter(partial(stream.read, BLOCK_CHARACTERS), "")
        count = sum(block.count(separator) for block in blocks if '"' not in block)
        limits.check_shape(count // (width - 1) - len(top), width)


def _without_doubled_tabs(text: TextTable) -> TextTable:
    """Tabs that only line the values up: without the gaps, a long row is a full one."""
    width = max(map(filled, text.top), default=0)
    gaps = {tuple(map(bool, cells)) for cells in text.top if filled(cells) == width}
    is_a_column = len(gaps) == 1 and not all(*gaps)
    if is_a_column or not (text.lengths > width).any():
        return text
    return TextTable.of(
        (line, list(filter(str.strip, cells)) if len(cells) > width == filled(cells) else cells)
        for line, cells in text
    )


def _find_separator(lines: list[str]) -> str:
    """The one that cuts the most lines alike. Titles and decimal commas mislead `csv.Sniffer`."""
    lines = [line for line in lines if line.strip()]
    if len(uncommented := [line for line in lines if not line.startswith("#")]) > 2:
        lines = uncommented
    if not lines:
        raise InputError("The file is empty.")
    if declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0]):
        return declared[1]
    if lines[0].lstrip().startswith(("<?xml", "<!DOCTYPE", "<!doctype", "<html", '{"', "[{")):
        raise InputError("The file holds HTML, XML or JSON, not a table of separated values.")
    agreeing = {separator: _lines_agreeing(lines, separator) for separator in _SEPARATORS}
    best = max(agreeing, key=agreeing.__getitem__)
    if best == "," and "," not in lines[0] and all(map(looks_numeric, lines[1:])):
        return "\t"  # One name above values such as 1,5.
    if agreeing[best] and (agreeing[best] >= 0.3 * len(lines) or best in lines[0]):
        return best
    # Spaces separate numbers, quoted cells, or as many cells in each line. Else it is free text.
    numbers = sum(map(looks_numeric, last := lines[-1].split()))
    is_even = numbers and _lines_agreeing(lines, " ") == len(lines) > 5
    return " " if 2 * numbers > len(last) > 1 or '" "' in lines[0] or is_even else "\t"


def _lines_agreeing(lines: list[str], separator: str) -> int:
    try:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:  # a line of a wide table is one overlong cell under the wrong separator
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)
