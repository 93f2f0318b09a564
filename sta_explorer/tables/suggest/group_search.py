"""Every way in which a table's rows might be grouped, to be measured."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sta_core.analysis.hidden_groups import (
    FEWEST_GROUPS,
    Candidate,
    come_in_spells,
    hidden_groups,
    is_only_a_code,
    is_only_sorted,
)
from sta_core.analysis.survey import Survey
from sta_core.arrays import Ints
from sta_explorer.tables.columns.groups import (
    Codes,
    in_order,
    numbered,
    parts_of,
    stems,
    stretches_along,
)
from sta_explorer.tables.columns.surveying import (
    describing_columns,
    survey_of,
    surveyed_rows,
)
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Grouping, Kind, Role
from sta_explorer.tables.suggest.roles import is_counted

_MOST_PARTS, _FEWEST_ROWS, _MOST_KEYS = 10, 12, 12


def find_grouping(dataset: Dataset) -> Grouping | None:
    """For the first label that has one. All labels share it, as they share the split."""
    found = (_for_label(dataset, label.name) for label in dataset.labels)
    return next(filter(None, found), None)


def _for_label(dataset: Dataset, label: str) -> Grouping | None:
    sources = {name: place for place, name in enumerate(dataset.features(label))}
    if not sources or len(rows := surveyed_rows(dataset, label)) < _FEWEST_ROWS:
        return None
    found: dict[bytes, tuple[Grouping, Candidate]] = {}
    for grouping, groups in _groupings(dataset, label, rows):
        name, is_stretches = grouping.column, grouping.by == "stretches"
        if len(sources) == 1 and name in sources:
            continue
        is_feature = name in sources and not is_stretches
        is_number = is_feature and dataset.column(str(name)).kind is Kind.number
        has_fractions = is_number and _has_fractions(dataset.table[name])
        candidate = Candidate(
            groups, sources.get(name or ""), is_number, has_fractions, grouping.by
        )
        found.setdefault(pd.factorize(groups)[0].tobytes(), (grouping, candidate))
    if not found:
        return None
    survey = survey_of(dataset, label, rows)
    kept = [pair for pair in found.values() if not _is_a_sorting(dataset, rows, survey, *pair)]
    if (best := hidden_groups(survey, [candidate for _, candidate in kept])) is None:
        return None
    grouping, chosen = kept[best]
    if chosen.source is None or chosen.is_stretches:
        return replace(grouping, is_code=chosen.source is not None)
    is_serial = chosen.is_number and is_counted(dataset.table[grouping.column])
    return replace(grouping, is_code=is_only_a_code(chosen, survey, is_serial=is_serial))


def _is_a_sorting(
    dataset: Dataset, rows: Codes, survey: Survey, grouping: Grouping, candidate: Candidate
) -> bool:
    if not candidate.is_stretches or grouping.label is None:
        return False
    times = None if grouping.column is None else dataset.table[grouping.column]
    order = in_order(times, len(dataset.table)).argsort()[rows].argsort()
    names = describing_columns(dataset, grouping.label)
    columns = (
        pd.factorize(dataset.table[name].take(rows), use_na_sentinel=False)[0] for name in names
    )
    return is_only_sorted(
        candidate, survey, order, [c for c in columns if 0 < c.max() < _MOST_KEYS]
    )


def _groupings(dataset: Dataset, label: str, rows: Codes) -> Iterator[tuple[Grouping, Codes]]:
    """With the plainest first, since only the first of several equal ones is kept."""
    columns = {name: dataset.table[name].take(rows) for name in describing_columns(dataset, label)}
    for name, values in columns.items():
        # Measurements repeat by chance. If most do, they may be a patient's weight.
        if FEWEST_GROUPS <= values.nunique() < len(values) / (3 if _has_fractions(values) else 1):
            codes = pd.factorize(values, sort=True)[0]
            alone = codes.max() + np.cumsum(codes < 0)
            yield Grouping("values", name), np.where(codes < 0, alone, codes)
    for name, values in columns.items():
        column = dataset.column(name)
        if column.role is Role.shown and column.kind in (Kind.text, Kind.category):
            yield from _stems(name, values)
    labels = dataset.given_classes(label).codes
    clocks = [
        name
        for name, values in columns.items()
        if _may_be_a_clock(dataset, name, values, labels[rows])
    ]
    for clock in [*clocks, None]:
        groups = stretches_along(None if clock is None else dataset.table[clock], labels)
        if groups is not None:
            yield Grouping("stretches", clock, label=label), groups[rows]


def _stems(name: str, ids: pd.Series) -> Iterator[tuple[Grouping, Codes]]:
    """The start of an id, its end, or one part of it."""
    parts = parts_of(ids)
    count = int(np.median([len(each) for each in parts]))
    if not 2 <= count <= 2 * _MOST_PARTS:
        return
    inner = range(1, min(count, _MOST_PARTS))
    slices: list[tuple[int, int | None]] = [(0, -n) for n in inner]
    slices += [*((0, n) for n in inner), *((n, None) for n in inner), *((n, n + 1) for n in inner)]
    for start, stop in slices:
        groups = numbered(stems(parts, start, stop))
        if FEWEST_GROUPS <= groups.max() + 1 < len(groups):
            yield Grouping("stem", name, (start, stop)), groups


def _has_fractions(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and bool((np.floor(values) < values).any())


def _may_be_a_clock(dataset: Dataset, name: str, values: pd.Series, labels: Ints) -> bool:
    """Dates, serial ids, and numbers that follow the file or put the labels in spells."""
    column = dataset.column(name)
    if column.kind is Kind.date:
        return True
    if column.kind is Kind.category:
        return False
    is_serial = column.role is Role.shown or dataset.table[name].is_monotonic_increasing
    if is_serial and values.nunique() >= len(values) / 2:
        return True
    if column.kind is not Kind.number:
        return False
    return come_in_spells(labels[np.argsort(values.to_numpy(float), kind="stable")])
