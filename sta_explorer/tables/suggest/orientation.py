"""Tables with a sample in each column, as omics and spectroscopy write them."""

import re
from collections import Counter
from dataclasses import replace
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables import limits
from sta_explorer.tables.cells import listing, unique_names
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import clean_text, typed_table
from sta_explorer.tables.formats.options import Reading, reading_answer
from sta_explorer.tables.schema import Question, Role
from sta_explorer.tables.suggest.header import is_word
from sta_explorer.tables.suggest.sample_columns import (
    measured_samples,
    named_samples,
    several_measures,
)
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import TextTable, has_text, is_lone
from sta_explorer.tables.written_numbers import is_unit, looks_numeric

CLASS_NAME = re.compile(
    r"(?i)[#!]?(sample[ _.]?)?(class(es)?|labels?|groups?|condition|treatment|status|diagnosis"
    r"|phenotype|disease|outcome|(cell[ _.]?|sub)?type|tissue|species|target|category)"
)
_FEATURE_HEADING = re.compile(
    r"(?i)#?(gene|probe(set)?|protein|transcript|metabolite|otu|asv)[ _.]?(id|name|symbol)?s?"
    r"|id_ref"
)
_ABOUT_COLUMNS = re.compile(
    r"(?i)units?|einheit|unité|int(eger)?\d*|float\d*|double|real|num(ber|eric)|str(ing)?"
    r"|continuous|discrete|min|max|mean|sd|count|percent"
)
_BY_ROWS = reading_answer("Each row is a sample", "samples_in", "rows")
_TOP_ROWS, _DEEPEST_CLASS_ROW, _EDGE_COLUMNS = 60, 8, 500
_FEWEST_SAMPLES, _FEWEST_WITHOUT_A_NAME = 4, 8


def class_row(text: TextTable) -> str | None:
    """The name of a row that gives each column a class, above or below named rows of numbers."""
    rows = list(_full_rows(text).values())
    body = [row for row in rows[1:] if _is_numbers(row[1:])]
    if len(rows) < 4 or 2 * len(body) < len(rows) or 1.1 * len({r[0] for r in body}) < len(body):
        return None
    described = {0, *_word_columns(body)}
    samples = [j for j in range(len(rows[0])) if j not in described]
    if len(samples) < max(_FEWEST_SAMPLES, len(described)):
        return None
    last = [
        r for r in text[-1:].top if CLASS_NAME.fullmatch(r[0].strip()) and len(r) >= len(rows[0])
    ]
    later = [[row[j] for j in samples] for row in body[len(body) // 2 :][:10]]
    has_ids = len({rows[0][j] for j in samples}) == len(samples) >= _FEWEST_WITHOUT_A_NAME
    found = [
        name
        for row in rows[:_DEEPEST_CLASS_ROW] + last
        if CLASS_NAME.fullmatch(name := row[0].strip()) or (has_ids and is_word(name))
        if _gives_classes(name, [row[j].strip() for j in samples], later)
    ]
    return next(filter(CLASS_NAME.fullmatch, found), found[0] if found else None)


def _gives_classes(name: str, cells: list[str], later: list[list[str]]) -> bool:
    """A few values that repeat, where a row of units, types or subheadings is not likelier."""
    counts = Counter(filter(None, cells))
    if not 2 <= len(counts) <= counts.total() / 2 or counts.total() < 0.75 * len(cells):
        return False
    if any(map(_ABOUT_COLUMNS.fullmatch, [name, *counts])):
        return False
    are_words, variety = all(map(is_word, counts)), median(len(set(row)) for row in later)
    if CLASS_NAME.fullmatch(name):
        return are_words or variety > 1.5 * len(counts)
    has_units = any(is_unit(cell.strip("([])")) and cell not in ("M", "S", "W") for cell in counts)
    # Small codes above measurements that all differ cannot be one more sample.
    are_measured = variety > 0.8 * len(cells) and not any("".join(r).isdecimal() for r in later)
    are_codes = set(counts) <= set("0123") and min(counts.values()) > len(cells) / 8
    return (are_codes and are_measured if not are_words else not has_units) and median(
        counts.values()
    ) >= 3


def turned(text: TextTable, classes: str | None, options: Reading, decimal: str | None) -> Table:
    """A row for each column that is a sample. `classes` names the row that is the label."""
    if len(text) > limits.MAX_COLUMNS:
        raise InputError(
            f"With samples in columns, the table has more than the limit of "
            f"{limits.MAX_COLUMNS:,} features. Keep those that vary most."
        )
    if not (top := _full_rows(text)):
        raise InputError("The file has no columns of samples.")
    (start, first), *below = top.items()
    ids, rest = [name.strip() for name in first], text[start + 1 :]
    is_remark = ~has_text(rest.column(1))
    is_remark[is_remark] = [is_lone(row) for _, row in rest[is_remark]]
    rest = rest[~is_remark].checked(["?"] * len(ids))
    # Names such as S1 and S2 show that the first column is a sample too.
    is_sample = len({re.sub(r"\d+", "0", name) for name in ids[:3]}) == 1 < len(set(ids[:3]))
    is_sample = looks_numeric(ids[0]) or (is_sample and _is_numbers([r[0] for _, r in below]))
    has_names = not is_sample if options.header is None else options.header
    # Under a corner that names a feature, the first row is that feature, unless it is serials.
    are_serials = "".join(ids[1:]).isdecimal() and len(set(ids)) == len(ids)
    is_corner = ids[0][:1] in ("", "#") or _FEATURE_HEADING.fullmatch(ids[0]) is not None
    has_ids = is_corner or not (looks_numeric(ids[0]) or (_is_numbers(ids[1:]) and not are_serials))
    names = [ids[0], *rest.column(0).to_pylist()] if has_names else [""] * (len(rest) + 1)
    if has_ids and (not names[0] or _FEATURE_HEADING.fullmatch(names[0])):
        names[0] = "sample"
    columns = dict(list(enumerate(ids))[has_names:])
    body = [row for _, row in below if _is_numbers(row[1:])]
    if not (samples := _samples(columns, rest, body, options, has_ids=has_ids)):
        raise InputError("The file has no columns of samples.")
    places = pa.array(samples)
    cells = [pa.array(ids).take(places), *(row.take(places) for row in rest.rows())]
    if has_ids and ids[0] != classes:  # A name such as 3100.40 is no number.
        cells[0] = clean_text(cells[0])
    table = typed_table(names, cells, [], options, decimal)
    roles = dict.fromkeys(table.frame.columns[: int(has_ids)], Role.shown)
    table = table.declaring(
        roles | dict.fromkeys(unique_names([classes] if classes else []), Role.label)
    )
    note = f"Took each of {len(samples):,} columns as a sample, and each row as a feature."
    others = list(filter(None, (columns[j] for j in sorted(columns.keys() - samples))))
    left_out = [f"Left out {listing(others, 5)}. To choose, set Sample columns."] if others else []
    return table.noting({note: _BY_ROWS}).telling(*left_out)


def _samples(
    columns: dict[int, str], rest: TextTable, body: list[list[str]], how: Reading, *, has_ids: bool
) -> list[int]:
    """A column of words is no sample, nor is an empty one, or one of rare marks such as "+"."""
    worded, sign = _word_columns(body), r"\d" if body else r"\S"
    samples = [
        j
        for j in (named_samples(columns, how.samples) if how.samples else columns)
        if j not in worded and pc.match_substring_regex(rest.column(j), sign).true_count
    ]
    if has_ids and not (how.samples or how.metadata):
        return measured_samples({j: columns[j] for j in samples}, body)
    return samples


def asking_for_samples(table: Table) -> Table:
    """Where each row is a gene or the like, the samples are probably the columns."""
    first = str(table.frame.columns[0])
    if not _FEATURE_HEADING.fullmatch(first) or table.frame[first].dtype.kind == "f":
        return table
    measures = several_measures(table.frame[:_TOP_ROWS].select_dtypes("number"))
    answers = [reading_answer(f"The columns {each}", "samples", each) for each in measures] or [
        reading_answer("Each column is a sample", "samples_in", "columns")
    ]
    text = f"The first column is {first!r}. Are the samples the columns? For now they are the rows."
    return replace(table, questions=(Question("samples", first, text, (*answers, _BY_ROWS)),))


def _full_rows(text: TextTable) -> dict[int, list[str]]:
    """The top rows that are as wide as the table, by place. R leaves out the first one's corner."""
    rows = {i: row for i, row in enumerate(text.top[:_TOP_ROWS]) if not is_lone(row)}
    width = int(np.median([*map(len, rows.values())][len(rows) // 2 :] or 0))
    rows = {i: r for i, r in rows.items() if len(r) >= width - 1 and 2 * sum(map(bool, r)) >= width}
    first = min(rows, default=0)
    rows = {i: ["", *row] if i == first and len(row) < width else row for i, row in rows.items()}
    return {i: row[:width] for i, row in rows.items() if len(row) >= width}


def _is_numbers(cells: list[str]) -> bool:
    cells = cells[:: len(cells) // 30 + 1]
    return 2 * sum(map(is_word, cells)) < len(cells)


def _word_columns(body: list[list[str]]) -> set[int]:
    """Among the first and last columns, those of words. The very first is not counted."""
    places, rows = range(1, len(body[0]) if body else 0), body[:10]
    edges = {*places[:_EDGE_COLUMNS], *places[-_EDGE_COLUMNS:]}
    return {j for j in edges if 2 * sum(is_word(row[j]) for row in rows) > len(rows)}
