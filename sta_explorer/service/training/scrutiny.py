"""Looking over a table for leaks and confounders, and preparing the data to score without them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from sta_core.analysis.confounders import Nuisance, confounders
from sta_core.analysis.hidden_groups import Candidate, is_a_measure
from sta_core.analysis.leaks import leaks
from sta_core.analysis.stretches import drifts_class_by_class
from sta_core.analysis.survey import Survey
from sta_core.model.numeric_label import band_edges
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import prepare
from sta_explorer.service.training.training_data import TrainingData
from sta_explorer.tables.cells import cell_text, distinct_texts
from sta_explorer.tables.columns.groups import Codes, in_order, ordered
from sta_explorer.tables.columns.surveying import (
    describing_columns,
    sortable,
    survey_of,
    surveyed_rows,
)
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.parts import Part
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.suggest.group import answered

_MOST_LEAK_ROWS, _MOST_LEAK_CELLS = 3_000, 3_000_000
_MOST_LEVELS, _MOST_NUMBERED_LEVELS, _SHOWN_BANDS = 30, 12, 5
_ITEMS_A_SET = 3
_ORDERED = (Kind.number, Kind.date)


@dataclass(frozen=True)
class Scrutiny:
    facts: dict[str, Any] = field(default_factory=dict)
    """`leaks`, `confounders` and `drifts`, as JSON."""
    others: dict[str, TrainingData] = field(default_factory=dict)
    """The data under the other answer, for a `group` and a `leak`."""
    may_fold: bool = True
    """Not where rows were picked on a map that had seen the training labels."""

    @property
    def is_empty(self) -> bool:
        return not self.others and not any(self.facts.values())


def scrutinise(dataset: Dataset, settings: RunSettings) -> Scrutiny:
    dataset, label = dataset.as_given, settings.label
    may_fold = not isinstance(dataset, Part)
    if label is None or settings.shuffled or dataset.is_own(label) or not dataset.features(label):
        return Scrutiny(may_fold=may_fold)
    if len(rows := surveyed_rows(dataset, label)) < 2:
        return Scrutiny(may_fold=may_fold)
    leaking, others = _leaks(dataset, label, rows, settings.regress_out), {}
    if dataset.grouping is not None and may_fold:
        others["group"] = answered(dataset, "same" if dataset.grouping_in_use else "new")
    if leaking:
        others["leak"] = dataset.with_roles(leaking, Role.shown, "It alone gives the label")
    # One that is taken out still counts: a correction leaves traces that a map can find.
    survey = survey_of(dataset, label, rows)
    found = _confounders(dataset, label, rows, survey, leaking, settings.regress_out)
    drifts = all(each["outcome"] == "holds" for each in found) and _drifts(dataset, rows, survey)
    facts = {"leaks": leaking, "confounders": found, "drifts": drifts}
    prepared = {kind: _prepared(other, settings) for kind, other in others.items()}
    return Scrutiny(facts, {kind: data for kind, data in prepared.items() if data}, may_fold)


def _prepared(dataset: Dataset, settings: RunSettings) -> TrainingData | None:
    try:
        return prepare(dataset, settings).data
    except InputError:  # The other answer cannot be trained, which must not cost the verdict.
        return None


def _drifts(dataset: Dataset, rows: Codes, survey: Survey) -> bool:
    """Along the stretches' clock, or else the file. Other groups explain why rows are alike."""
    grouping = dataset.grouping
    if dataset.group or (grouping and grouping.by != "stretches"):
        return False
    times = in_order(dataset.table[grouping.columns if grouping else []]).argsort()
    return drifts_class_by_class(survey.take(times[rows].argsort()))


def _grouped_by(dataset: Dataset) -> set[str | None]:
    """Columns that the group's own question is about."""
    grouping = dataset.grouping
    return {dataset.group, grouping.column if grouping and not grouping.within else None}


def _leaks(dataset: Dataset, label: str, rows: Codes, taken_out: Collection[str] = ()) -> list[str]:
    skipped = {*dataset.text_features(label), *_grouped_by(dataset), *taken_out}
    names = [name for name in dataset.features(label) if name not in skipped]
    if len(names) < 2:
        return []
    rows = rows[: min(_MOST_LEAK_ROWS, _MOST_LEAK_CELLS // len(names))]
    is_category = np.array([dataset.column(name).kind is Kind.category for name in names])
    classes = dataset.given_classes(label).take(rows)
    columns = sortable(dataset, names, rows)
    found = leaks(columns, is_category, classes.codes, classes.numbers, dataset.groups[rows])
    return [names[place] for place in found]


def _confounders(
    dataset: Dataset,
    label: str,
    rows: Codes,
    survey: Survey,
    leaking: list[str],
    taken_out: Collection[str],
) -> list[dict[str, Any]]:
    sources = {name: place for place, name in enumerate(dataset.features(label))}
    names = [*taken_out, *_other_labels(dataset, label), *describing_columns(dataset, label)]
    coded = {
        name: ordered(dataset.table[name].take(rows))
        for name in names
        if name not in _grouped_by(dataset)
    }
    scales = Counter(tuple(values[:_MOST_LEVELS]) for _, values in coded.values())
    nuisances = {}
    for name, (levels, values) in coded.items():
        kind = dataset.column(name).kind
        nuisance = Nuisance(levels, sources.get(name), is_taken_out=name in taken_out)
        # Ticks, votes and answers come in sets on one scale, and reveal each other.
        is_item = name in sources and scales[tuple(values[:_MOST_LEVELS])] >= _ITEMS_A_SET
        if not is_item and _has_levels(nuisance, kind, survey):
            # A number that gives the label is its code, unless it has levels to spare.
            if name not in leaking or kind is not Kind.number or levels.max() > survey.labels.max():
                nuisances[name] = nuisance
        elif len(values) > 1 and name not in leaking and (is_item or kind in _ORDERED):
            nuisances[name] = replace(nuisance, kind="date" if kind is Kind.date else "amount")
    names, search = list(nuisances), (dataset.groups[rows], list(nuisances.values()))
    found = confounders(survey, *search)
    is_sample = len(np.unique(survey.sources)) < len(sources)
    if is_sample and any(each.outcome != "holds" for each in found):
        # A true effect may lie in a few of thousands of columns.
        found = confounders(survey_of(dataset, label, rows, in_full=True), *search)
    return [
        {
            "column": (name := names[each.position]),
            "outcome": each.outcome,
            "p_value": each.p_value,
            "is_taken_out": name in taken_out,
            "beside": None if each.beside is None else names[each.beside],
            "cross_table": _cross_table(dataset, label, name, nuisances[name]),
        }
        for each in found
    ]


def _other_labels(dataset: Dataset, label: str) -> list[str]:
    """Without classes and their subclasses, such as a digit and whether it is even."""
    own, found = dataset.given_classes(label), []
    for other in dataset.labels:
        classes = dataset.given_classes(other.name)
        known = (own.codes >= 0) & (classes.codes >= 0)
        pairs = len(np.unique(own.codes[known] * len(classes.names) + classes.codes[known]))
        fewer, more = sorted([len(own.names), len(classes.names)])
        if other.column != dataset.label(label).column and not fewer < more >= pairs:
            found.append(other.column)
    return found


def _has_levels(nuisance: Nuisance, kind: Kind, survey: Survey) -> bool:
    """A few, as batches are. Those of a dose are in an order that the features follow."""
    known = np.flatnonzero(nuisance.levels >= 0)
    most = _MOST_NUMBERED_LEVELS if kind is Kind.number else _MOST_LEVELS
    if not 2 <= nuisance.levels.max() + 1 <= min(most, len(known) / 3):
        return False
    sample, levels = survey.take(known[:1_000]), nuisance.levels[known[:1_000]]
    unlabelled = replace(sample, labels=0 * sample.labels)
    return kind is not Kind.number or not is_a_measure(
        Candidate(levels, nuisance.source), unlabelled
    )


def _cross_table(dataset: Dataset, label: str, column: str, nuisance: Nuisance) -> dict[str, Any]:
    values, classes = dataset.table[column], dataset.given_classes(label)
    codes, levels = distinct_texts(values)
    if nuisance.kind != "category" and len(levels) > _SHOWN_BANDS:
        codes, levels = _ranges(values)
    known = (codes >= 0) & (classes.codes >= 0)
    counts = np.zeros((len(levels), len(classes.names)), int)
    np.add.at(counts, (codes[known], classes.codes[known]), 1)
    used = np.flatnonzero(counts.any(axis=1))
    return {
        "levels": [levels[level] for level in used],
        "classes": list(classes.names),
        "counts": counts[used].tolist(),
    }


def _ranges(values: pd.Series) -> tuple[Codes, list[str]]:
    """Each row's band of a number or a date, and each band's first and last value."""
    places, distinct = ordered(values)
    starts = np.r_[0, band_edges(1.0 * places[places >= 0], _SHOWN_BANDS).astype(int)]
    ends = zip(distinct[starts], distinct[np.r_[starts[1:], 0] - 1], strict=True)
    names = [" to ".join(dict.fromkeys(map(cell_text, pair))) for pair in ends]
    return np.searchsorted(starts, places, side="right") - 1, names
