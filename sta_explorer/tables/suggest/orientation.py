"""Tables with a sample in each column, as omics and spectroscopy write them."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain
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
_NO_SAMPLES = "The file has no columns of samples."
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
    last = [r for r in text[-1:].top if CLASS_NAME.fullmatch(r[0].strip()) and r[samples[-1] :]]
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
    are_classes = not has_units if are_words else are_codes and are_measured
    return are_classes and median(counts.values()) >= 3


def turned(text: TextTable, classes: str | None, options: Reading, decimal: str | None) -> Table:
    """A row for each column that is a sample. `classes` names the row that is the label."""
    if len(text) > limits.MAX_COLUMNS:
        raise InputError(
            f"With samples in columns, the table has more than the limit of "
            f"{limits.MAX_COLUMNS:,} features. Keep those that vary most."
        )
    if not (top := _full_rows(text)):
        raise InputError(_NO_SAMPLES)
    first, *below = top.values()
    ids, rest = [name.strip() for name in first], text[min(top) + 1 :]
    is_remark = ~has_text(rest.column(1))
    is_remark[is_remark] = [is_lone(row) for _, row in rest[is_remark]]
    rest = rest[~is_remark].checked(["?"] * len(ids))
    has_names, has_ids = _margins(ids, below, options.header)
    names = [ids[0], *rest.column(0).to_pylist()] if has_names else [""] * (len(rest) + 1)
    if has_ids and (not names[0] or _FEATURE_HEADING.fullmatch(names[0])):
        names[0] = "sample"
    columns, body = dict(list(enumerate(ids))[has_names:]), [r for r in below if _is_numbers(r[1:])]
    # A column of words is no sample, nor is an empty one, or one of rare marks such as "+".
    worded, sign = _word_columns(body), r"\d" if body else r"\S"
    samples = named_samples(columns, options.samples) if options.samples else list(columns)
    samples = [j for j in samples if j not in worded and _holds(rest.column(j), sign)]
    if has_ids and not (options.samples or options.metadata):
        samples = measured_samples({j: columns[j] for j in samples}, body)
    if not len(places := pa.array(samples)):
        raise InputError(_NO_SAMPLES)
    cells = [row.take(places) for row in chain([pa.array(ids)], rest.rows())]
    if has_ids and ids[0] != classes:  # A name such as 3100.40 is no number.
        cells[0] = clean_text(cells[0])
    table = typed_table(names, cells, [], options, decimal)
    if others := [columns[j] for j in sorted(columns.keys() - samples) if columns[j]]:
        table = table.telling(f"Left out {listing(others, 5)}. To choose, set Sample columns.")
    roles = {table.frame.columns[0]: Role.shown} if has_ids else {}
    roles |= {unique_names([classes])[0]: Role.label} if classes else {}
    note = f"Took each of {len(samples):,} columns as a sample, and each row as a feature."
    return table.declaring(roles).noting({note: _BY_ROWS})


def _margins(first: list[str], below: list[list[str]], header: bool | None) -> tuple[bool, bool]:
    """Whether the first column names the features, and whether the first row names the samples."""
    corner, ids = first[0], first[1:]
    # Names such as S1 and S2 show that the first column is a sample too.
    is_sample = len({re.sub(r"\d+", "0", name) for name in first[:3]}) == 1 < len(set(first[:3]))
    is_sample = looks_numeric(corner) or (is_sample and _is_numbers([row[0] for row in below]))
    # Beside a feature's name, numbers are that feature, unless they are serials.
    are_serials = "".join(ids).isdecimal() and len(set(ids)) == len(ids)
    is_feature = looks_numeric(corner) or (_is_numbers(ids) and not are_serials)
    is_heading = corner[:1] in ("", "#") or _FEATURE_HEADING.fullmatch(corner) is not None
    return not is_sample if header is None else header, is_heading or not is_feature


def _holds(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(cells, pattern).true_count)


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
