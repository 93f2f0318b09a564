"""Every way in which a table's rows might be grouped, to be measured."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import permutations, product
from typing import Any, Literal

import numpy as np
import pandas as pd

from sta_core.analysis.hidden_groups import (
    FEWEST_GROUPS,
    Candidate,
    hidden_groups,
    is_only_a_code,
)
from sta_core.analysis.stretches import come_in_spells, is_only_sorted
from sta_core.analysis.survey import Survey, crossed
from sta_core.arrays import Ints
from sta_explorer.tables.columns.groups import (
    Codes,
    in_order,
    numbered,
    parts_of,
    stems,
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
_MOST_LEVELS, _FEWEST_CROSSED = 50, 15
_Found = Iterator[tuple[Grouping, Codes]]


def find_grouping(dataset: Dataset) -> Grouping | None:
    """For the first label that has one. All labels share it, as they share the split."""
    for label in (each.name for each in dataset.labels):
        if dataset.features(label) and len(rows := surveyed_rows(dataset, label)) >= _FEWEST_ROWS:
            search = _Search(dataset, label, rows)
            if found := search.best(search.by_one_column()) or search.best(search.by_several()):
                return found
    return None


class _Search:
    """On some rows. Each way to group them comes with its groups, and the plainest come first."""

    def __init__(self, dataset: Dataset, label: str, rows: Codes) -> None:
        self.dataset, self.label, self.rows = dataset, label, rows
        self.labels = dataset.given_classes(label).codes[rows]
        names = describing_columns(dataset, label)
        self.columns = {name: dataset.table[name].take(rows) for name in names}
        self.clocks = [
            n for n in names if _may_be_a_clock(dataset, n, self.columns[n], self.labels)
        ]
        self.ids = [
            column.name
            for column in map(dataset.column, names)
            if column.role is Role.shown and column.kind in (Kind.text, Kind.category)
        ]

    @cached_property
    def survey(self) -> Survey:
        return survey_of(self.dataset, self.label, self.rows)

    def by_one_column(self) -> _Found:
        for name, values in self.columns.items():
            # Measurements repeat by chance. If most do, they may be a patient's weight.
            most = len(values) / (3 if _has_fractions(values) else 1)
            if FEWEST_GROUPS <= values.nunique() < most:
                codes = pd.factorize(values, sort=True)[0]
                alone = codes.max() + np.cumsum(codes < 0)
                yield Grouping("values", name), np.where(codes < 0, alone, codes)
        for name in self.ids:
            yield from _stems(name, self.columns[name], "stem")
        yield from self._stretches([clock] for clock in (*self.clocks, None))

    def by_several(self) -> _Found:
        """Where no one column names the groups: a plate and a well, or a station and its time."""
        for name in self.ids:
            yield from _stems(name, self.columns[name], "letters")
        whole = {n: values for n, values in self.columns.items() if not _has_fractions(values)}
        codes = {n: pd.factorize(values, use_na_sentinel=False)[0] for n, values in whole.items()}
        keys = [
            name
            for name in self.dataset.table.columns
            if name in codes and 0 < (last := codes[name].max()) < _MOST_LEVELS
            if crossed(codes[name], self.labels).max() > last  # Or else it gives the label.
        ]
        if len(keys) > _MOST_KEYS:  # Such a table is made of answers, and any few go together.
            return
        pairs = [key for key in keys if whole[key].nunique() < FEWEST_GROUPS]
        orders: list[Sequence[str | None]] = list(product(pairs, [*self.clocks, None]))
        for names in (keys[j : j + n] for n in (2, 3) for j in range(len(keys) - n + 1)):
            groups: Any = reduce(crossed, list[Ints](map(codes.__getitem__, names)))
            if groups.max() >= len(groups) / 2:  # A day, a month and a year.
                orders += permutations(names)
            elif groups.max() >= _FEWEST_CROSSED:
                yield Grouping("values", names[-1], within=tuple(names[:-1])), groups
        yield from self._stretches(o for o in orders if come_in_spells(self.labels[self._order(o)]))

    def best(self, ways: _Found) -> Grouping | None:
        dataset, found = self.dataset, dict[bytes, tuple[Grouping, Candidate]]()
        sources = {name: place for place, name in enumerate(dataset.features(self.label))}
        for grouping, groups in ways:
            own = tuple(sources[name] for name in grouping.columns if name in sources)
            # Several columns stay features, so the neighbours too may use them to tell the time.
            own = () if grouping.within and grouping.by == "stretches" else own
            name = grouping.named_column or ""
            is_number = name in sources and dataset.column(name).kind is Kind.number
            has_fractions = is_number and _has_fractions(dataset.table[name])
            candidate = Candidate(groups, own or None, is_number, has_fractions, grouping.by)
            if len(own) < len(sources):
                found.setdefault(pd.factorize(groups)[0].tobytes(), (grouping, candidate))
        kept = [pair for pair in found.values() if not self._is_a_sorting(*pair)]
        if not kept or (best := hidden_groups(self.survey, [each for _, each in kept])) is None:
            return None
        grouping, chosen = kept[best]
        if chosen.source is None or grouping.named_column is None:
            return replace(grouping, is_code=chosen.source is not None and not grouping.within)
        is_serial = chosen.is_number and is_counted(dataset.table[grouping.named_column])
        return replace(grouping, is_code=is_only_a_code(chosen, self.survey, is_serial=is_serial))

    def _stretches(self, orders: Iterable[Sequence[Any]]) -> _Found:
        for *within, clock in orders:
            grouping = Grouping("stretches", clock, label=self.label, within=tuple(within))
            if (groups := self.dataset.group_names(grouping)) is not None:
                yield grouping, groups.to_numpy()[self.rows]

    def _order(self, names: Iterable[str | None]) -> Codes:
        keys = {name: self.columns[name].array for name in filter(None, names)}
        return in_order(pd.DataFrame(keys | {"": self.rows}))

    def _is_a_sorting(self, grouping: Grouping, candidate: Candidate) -> bool:
        if not candidate.is_stretches:
            return False
        codes = (pd.factorize(v, use_na_sentinel=False)[0] for v in self.columns.values())
        keys: list[Ints] = [each for each in codes if 0 < each.max() < _MOST_KEYS]
        return is_only_sorted(candidate.count, self.survey, self._order(grouping.columns), keys)


def _stems(name: str, ids: pd.Series, by: Literal["stem", "letters"]) -> _Found:
    """The start of an id, its end, or one part of it. Its first letters only count the rows."""
    parts = list(parts_of(ids, by))
    count = int(np.median([len(each) for each in parts]))
    inner = range(1, min(count, _MOST_PARTS) if count <= 2 * _MOST_PARTS else 0)
    slices: list[tuple[int, int | None]] = [(n, None) for n in inner]
    if by == "stem":
        slices = [(0, -n) for n in inner] + [(0, n) for n in inner] + slices
        slices += [(n, n + 1) for n in inner]
    for start, stop in slices:
        groups = numbered(stems(parts, start, stop))
        if FEWEST_GROUPS <= groups.max() + 1 < len(groups):
            yield Grouping(by, name, (start, stop)), groups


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
