"""Subjects that were measured repeatedly, and each one's rows in order."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sta_core.arrays import Ints
from sta_explorer.tables.cells import distinct_texts
from sta_explorer.tables.dataset import Dataset, Kind, Role

PROBED_ROWS, PROBED_COLUMNS = 3000, 24
# Chance must give this many pairs of rows with one subject and time, and the table a tenth of it.
LEAST_CHANCE_CLASHES, MOST_CLASHES = 10, 0.1


@dataclass(frozen=True)
class Path:
    subject: str
    rows: Ints


def repeated_subjects(dataset: Dataset) -> dict[str, str | None]:
    """The columns that name subjects, each with the column that best orders a subject's rows.

    A subject is never measured twice at one time, though subjects share their times. So the pair
    of columns repeats far less than chance would have it. The table's group is always a subject.
    """
    table = dataset.table.head(PROBED_ROWS)
    columns = [column for column in dataset.columns if column.name in table]
    columns = sorted(columns, key=lambda column: column.role is Role.feature)[:PROBED_COLUMNS]
    # A date is a likelier order than a number, and that than a name.
    columns.sort(key=lambda column: (column.kind is not Kind.date, column.kind is not Kind.number))
    codes = {column.name: pd.factorize(table[column.name])[0] for column in columns}
    dates = [column.name for column in columns if column.kind is Kind.date]
    found: dict[str, str | None] = {}
    if dataset.group is not None and dataset.table[dataset.group].dropna().duplicated().any():
        found[dataset.group] = next(iter(dates), None)
    for subject in reversed(codes):
        if subject not in dates and not _has_fractions(table[subject]):
            keys = (time for time in codes if _is_key(codes[subject], codes[time]))
            found |= {subject: time} if (time := next(keys, None)) else {}
    return found


def _has_fractions(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind == "f" and bool((values % 1 > 0).any())


def _is_key(subjects: Ints, times: Ints) -> bool:
    known = (subjects >= 0) & (times >= 0)
    subjects, times = subjects[known], times[known]
    by_chance = _pairs(np.bincount(subjects)) * _pairs(np.bincount(times))
    by_chance /= max(_pairs(np.array([len(times)])), 1)
    if by_chance < LEAST_CHANCE_CLASHES:
        return False
    clashes = _pairs(np.unique(subjects * (times.max() + 1) + times, return_counts=True)[1])
    return clashes <= MOST_CLASHES * by_chance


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
    """Text sorts by its numbers, so that week 2 comes before week 10. Missing values are -1."""
    codes, texts = distinct_texts(values)
    if values.dtype.kind != "O" or getattr(values.dtype, "ordered", False):
        return codes
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.lower()) for text in texts]
    return np.append(np.argsort(np.argsort(keys)), -1)[codes]
