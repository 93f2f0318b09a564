"""Subjects that were measured repeatedly, and each one's rows in order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sta_core.arrays import Ints
from sta_explorer.tables.cells import by_its_numbers, distinct_texts
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Kind, Role

PROBED_ROWS, PROBED_COLUMNS, LEAST_SUBJECTS = 3000, 24, 5
# Chance must give this many pairs of rows with one subject and time, and the table a tenth of it.
LEAST_CHANCE_CLASHES, MOST_CLASHES = 10, 0.1


@dataclass(frozen=True)
class Path:
    subject: str
    rows: Ints


def repeated_subjects(dataset: Dataset) -> dict[str, str | None]:
    """The columns that name subjects, each with the column that best orders a subject's rows.

    A subject is never measured twice at one time, though subjects share their times. So the pair
    of columns repeats far less than chance would have it. Where times are not shared, a subject
    is the table's group, or one of many names that repeat beside a date or outside the features.
    """
    table = dataset.table.head(PROBED_ROWS)
    columns = [column for column in dataset.columns if column.name in table]
    columns = sorted(columns, key=lambda column: column.role is Role.feature)[:PROBED_COLUMNS]
    codes = {column.name: pd.factorize(table[column.name])[0] for column in columns}
    date = next((column.name for column in columns if column.kind is Kind.date), None)
    found: dict[str, str | None] = {}
    if dataset.group is not None and dataset.table[dataset.group].dropna().duplicated().any():
        found[dataset.group] = date
    for column in sorted(columns, key=lambda column: column.kind is Kind.number):
        own = codes[column.name]
        if column.kind is Kind.date or _has_fractions(table[column.name]):
            continue
        evidence = {time: _clashes_avoided(own, codes[time]) for time in codes}
        is_aside = column.role in (Role.shown, Role.ignored)
        if any(evidence.values()):
            # A date is a likelier order than a number, and that than a name.
            keys = [time for time in columns if evidence[time.name]]
            best = max(
                keys, key=lambda t: (t.kind is Kind.date, t.kind is Kind.number, evidence[t.name])
            )
            found[column.name] = best.name
        elif (is_aside or (date and column.kind is not Kind.number)) and _names_many(own):
            found[column.name] = date
    return found


def _has_fractions(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind == "f" and bool((values % 1 > 0).any())


def _names_many(codes: Ints) -> bool:
    counts = np.bincount(codes[codes >= 0])
    return len(counts) >= LEAST_SUBJECTS and bool(np.median(counts) >= 2)


def _clashes_avoided(subjects: Ints, times: Ints) -> float:
    """How many pairs of rows chance would give one subject and time, or 0 if the table has them."""
    known = (subjects >= 0) & (times >= 0)
    subjects, times = subjects[known], times[known]
    by_chance = _pairs(np.bincount(subjects)) * _pairs(np.bincount(times))
    by_chance /= max(_pairs(np.array([len(times)])), 1)
    if by_chance < LEAST_CHANCE_CLASHES:
        return 0
    clashes = _pairs(np.unique(subjects * (times.max() + 1) + times, return_counts=True)[1])
    return by_chance if clashes <= MOST_CLASHES * by_chance else 0


def _pairs(counts: Ints) -> float:
    return float((counts * (counts - 1)).sum() / 2)


def paths_of(table: pd.DataFrame, subject: str, order: str | None) -> list[Path]:
    """In the table's order if there is no other. A row with no subject or no time is left out."""
    subjects, names = distinct_texts(table[subject])
    times = np.arange(len(table)) if order is None else _ranks(table[order])
    rows = np.flatnonzero((subjects >= 0) & (times >= 0))
    rows = rows[np.lexsort((times[rows], subjects[rows]))]
    parts = np.split(rows, np.flatnonzero(np.diff(subjects[rows])) + 1)
    return [Path(names[subjects[part[0]]], part) for part in parts if len(part) > 1]


def _ranks(values: "pd.Series[Any]") -> Ints:
    """Text sorts by its numbers. Missing values are -1."""
    codes, texts = distinct_texts(values)
    if values.dtype.kind != "O" or getattr(values.dtype, "ordered", False):
        return codes
    keys = [by_its_numbers(text.lower()) for text in texts]
    return np.append(np.argsort(np.argsort(keys)), -1)[codes]
