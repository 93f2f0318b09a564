"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TextIO

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.dialects import find_dialect
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.orange import find_orange
from sta_explorer.tables.formats.source import open_text
from sta_explorer.tables.formats.tabulate import tabulate
from sta_explorer.tables.formats.text_rows import TextRows
from sta_explorer.tables.suggest.header import COMMENT_SIGN, is_word
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, filled, is_blank, top_rows
from sta_explorer.tables.written_numbers import looks_numeric

# A tie goes to the earlier one: commas also turn up inside numbers and sentences.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 200_000
_TOP_ROWS = 200


def read_delimited(source: Path | bytes, options: Reading) -> Table:
    notes: list[str] = []
    with open_text(source, options.encoding, notes) as text:
        lines = text.readlines(_SAMPLE_CHARACTERS) + list(islice(text, 5))
        if declared := find_dialect(lines, text):
            return declared.table(notes, options.decimal)
        separator = options.separator or _find_separator(lines)
        _check_size(text, lines, separator)
        rows: Iterator[Row]
        rows = source_rows = TextRows(text, separator)
        top = top_rows(rows, _TOP_ROWS)
        is_tab = isinstance(source, Path) and ".tab" in map(str.lower, source.suffixes)
        if declared := find_orange(top, rows, is_tab=is_tab):
            return declared.table(notes, options.decimal)
        if options.header is not False:
            top = _with_commented_names(top, separator)
        rows = _then_closing(chain(top, rows), text)
        next_block = source_rows.next_block if separator != " " else None
        if separator == "\t":
            rows = _without_doubled_tabs(top, rows)
            if max(len(cells) for _, cells in top) > max(filled(cells) for _, cells in top):
                next_block = None
        # Where commas separate the fields, 1.234 is not a way to write a thousand.
        usual_decimal = "." if separator == "," else None
        return tabulate(rows, options, notes, usual_decimal, next_block=next_block)


def _then_closing(rows: Iterator[Row], text: TextIO) -> Iterator[Row]:
    """Free an unpacked file's bytes before the columns are built."""
    with text:
        yield from rows


def _with_commented_names(top: list[Row], separator: str) -> list[Row]:
    """Take the comment sign off "# x y z", as NumPy and gnuplot write the names."""
    written = [row for row in top if not is_blank(row[1])]
    comments = list(takewhile(lambda row: COMMENT_SIGN.match(separator.join(row[1])), written))
    body = written[len(comments) :]
    if not comments or not body:
        return top
    first, last = body[0][1], body[-1][1]
    over_numbers = [cell for cell, below in zip(first, last, strict=False) if looks_numeric(below)]
    has_names = 2 * sum(map(is_word, over_numbers)) > len(over_numbers)
    width = len(first) - (separator == " " and not first[-1])
    for at, (line, cells) in reversed(list(enumerate([] if has_names else comments))):
        bare = COMMENT_SIGN.sub("", separator.join(cells))
        own = [COMMENT_SIGN.sub("", cells[0]), *cells[1:]]
        own = own if own[0].strip("#%") else own[1:]
        for names in (
            bare.split(",") if separator == " " else own,
            own,
            bare.replace(",", " ").split(),
        ):
            if len(names) == width and not any(name.startswith("#") for name in names):
                return [*_as_titles(comments[:at]), (line, names), *body]
    return [*_as_titles(comments), *body] if has_names or separator == " " else top


def _as_titles(comments: list[Row]) -> list[Row]:
    return [(line, [" ".join(cells)]) for line, cells in comments]


def _without_doubled_tabs(top: list[Row], rows: Iterator[Row]) -> Iterator[Row]:
    """Tabs that only line the values up: without the gaps, a long row is a full one."""
    width = max(filled(cells) for _, cells in top)
    gaps = {tuple(map(bool, cells)) for _, cells in top if filled(cells) == width}
    if len(gaps) == 1 and not all(*gaps):  # every row has the same gap, so it is a column
        return rows
    return (
        (line, [cell for cell in cells if cell.strip()])
        if len(cells) > width == filled(cells)
        else (line, cells)
        for line, cells in rows
    )


def _check_size(text: TextIO, lines: list[str], separator: str) -> None:
    """Refuse an oversized table at once, from a low estimate that needs no parsing."""
    width = max((len(cells) for _, cells in top_rows(TextRows(text, separator), 50)), default=0)
    place, size = text.tell(), text.seek(0, io.SEEK_END)
    likely_rows = size * len(lines) / max(sum(map(len, lines)), 1)
    is_likely_over = (
        max(likely_rows / limits.MAX_ROWS, likely_rows * width / limits.MAX_CELLS) > 1.1
    )
    if width > 1 and separator != " " and (is_likely_over or width > limits.MAX_COLUMNS):
        text.seek(place)
        blocks = iter(partial(text.read, _SAMPLE_CHARACTERS), "")
        separators = sum(block.count(separator) for block in blocks if '"' not in block)
        limits.check_shape(separators // (width - 1), width)


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells.

    `csv.Sniffer` is misled by title rows and decimal commas.
    """
    lines = [line for line in lines if line.strip()]
    if len(uncommented := [line for line in lines if not line.startswith("#")]) > 2:
        lines = uncommented
    lines = lines[:_TOP_ROWS]
    if not lines:
        raise InputError("The file is empty.")
    if declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0]):
        return declared[1]
    if lines[0].lstrip().startswith(("<?xml", "<!DOCTYPE", "<!doctype", "<html", '{"', "[{")):
        raise InputError("The file holds HTML, XML or JSON, not a table of separated values.")
    agreeing = {separator: _lines_agreeing(lines, separator) for separator in _SEPARATORS}
    best = max(agreeing, key=agreeing.__getitem__)
    if best == "," and _is_one_column_of_numbers(lines):
        return "\t"
    if agreeing[best] and (agreeing[best] >= 0.3 * len(lines) or best in lines[0]):
        return best
    return " " if _is_spaced(lines) else "\t"


def _is_spaced(lines: list[str]) -> bool:
    """Mostly numbers, or quoted cells, or as many in each line. Else it is a column of text."""
    last = lines[-1].split()
    numbers = sum(map(looks_numeric, last))
    if 2 * numbers > len(last) > 1 or '" "' in lines[0]:
        return True
    return numbers > 0 and len(lines) > 5 and _lines_agreeing(lines, " ") == len(lines)


def _lines_agreeing(lines: list[str], separator: str) -> int:
    try:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:  # a line of a wide table is one overlong cell under the wrong separator
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """A single name above values such as 1,5: the commas are not separators."""
    return "," not in lines[0] and all(looks_numeric(line) for line in lines[1:])
