"""Looking over a table for leaks and confounders, and preparing the data to score without them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sta_core.analysis.confounders import Nuisance, confounders
from sta_core.analysis.hidden_groups import Candidate, is_a_measure
from sta_core.analysis.leaks import leaks
from sta_core.analysis.survey import Survey
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import prepare
from sta_explorer.service.training.training_data import TrainingData
from sta_explorer.tables.cells import distinct_texts
from sta_explorer.tables.columns.groups import Codes
from sta_explorer.tables.columns.surveying import (
    describing_columns,
    is_discrete,
    sortable,
    survey_of,
    surveyed_rows,
)
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.suggest.group import answered

_MOST_LEAK_ROWS, _MOST_LEAK_CELLS = 3_000, 3_000_000
_MOST_LEVELS, _MOST_NUMBERED_LEVELS = 30, 12


@dataclass(frozen=True)
class Scrutiny:
    facts: dict[str, Any] = field(default_factory=dict)
    """`leaks` and `confounders`, as JSON."""
    others: dict[str, TrainingData] = field(default_factory=dict)
    """The data under the other answer, for a `group` and a `leak`."""

    @property
    def is_empty(self) -> bool:
        return not self.others and not any(self.facts.values())


def scrutinise(dataset: Dataset, settings: RunSettings) -> Scrutiny:
    dataset, label = dataset.as_given, settings.label
    if label is None or settings.shuffled or dataset.is_own(label) or not dataset.features(label):
        return Scrutiny()
    if len(rows := surveyed_rows(dataset, label)) < 2:
        return Scrutiny()
    leaking, others = _leaks(dataset, label, rows, settings.regress_out), {}
    if dataset.grouping is not None:
        others["group"] = answered(dataset, "same" if dataset.grouping_in_use else "new")
    if leaking:
        others["leak"] = dataset.with_roles(leaking, Role.shown, "It alone gives the label")
    # One that is taken out still counts: a correction leaves traces that a map can find.
    found = [
        each | {"is_taken_out": each["column"] in settings.regress_out}
        for each in _confounders(dataset, label, rows, leaking)
    ]
    facts = {"leaks": leaking, "confounders": found}
    prepared = {kind: _prepared(other, settings) for kind, other in others.items()}
    return Scrutiny(facts, {kind: data for kind, data in prepared.items() if data is not None})


def _prepared(dataset: Dataset, settings: RunSettings) -> TrainingData | None:
    try:
        return prepare(dataset, settings).data
    except InputError:  # The other answer cannot be trained, which must not cost the verdict.
        return None


def _grouped_by(dataset: Dataset) -> set[str | None]:
    """Columns that the group's own question is about."""
    return {dataset.group, dataset.grouping and dataset.grouping.named_column}


def _leaks(dataset: Dataset, label: str, rows: Codes, taken_out: Collection[str] = ()) -> list[str]:
    skipped = {*dataset.text_features(label), *_grouped_by(dataset), *taken_out}
    names = [name for name in dataset.features(label) if name not in skipped]
    if len(names) < 2:
        return []
    rows = rows[: min(_MOST_LEAK_ROWS, _MOST_LEAK_CELLS // len(names))]
    is_category = np.array([dataset.column(name).kind is Kind.category for name in names])
    classes = dataset.given_classes(label).take(rows)
    found = leaks(sortable(dataset, names, rows), is_category, classes.codes, classes.numbers)
    return [names[place] for place in found]


def _confounders(
    dataset: Dataset, label: str, rows: Codes, leaking: list[str]
) -> list[dict[str, Any]]:
    sources = {name: place for place, name in enumerate(dataset.features(label))}
    nuisances = {
        name: Nuisance(pd.factorize(values, sort=True)[0], sources.get(name))
        for name in describing_columns(dataset, label)
        if name not in _grouped_by(dataset)
        if _has_levels(dataset, name, values := dataset.table[name].take(rows))
    }
    if not nuisances:
        return []
    survey = survey_of(dataset, label, rows)
    names = [
        name
        for name, nuisance in nuisances.items()
        if dataset.column(name).kind is not Kind.number
        or not (name in leaking or _is_an_amount(nuisance, survey))
    ]
    found = confounders(survey, dataset.groups[rows], [nuisances[name] for name in names])
    return [
        {
            "column": names[each.position],
            "outcome": each.outcome,
            "p_value": each.p_value,
            "cross_table": _cross_table(dataset, label, names[each.position]),
        }
        for each in found
        if each.outcome != "holds" or not _is_a_tick(dataset.table[names[each.position]])
    ]


def _has_levels(dataset: Dataset, name: str, values: pd.Series) -> bool:
    most = _MOST_NUMBERED_LEVELS if dataset.column(name).kind is Kind.number else _MOST_LEVELS
    return 2 <= values.nunique() <= min(most, values.count() / 3) and is_discrete(values)


def _is_a_tick(values: pd.Series) -> bool:
    """Columns of 0 and 1 come in sets that reveal each other."""
    return bool(values.dropna().isin([0, 1]).all())


def _is_an_amount(nuisance: Nuisance, survey: Survey) -> bool:
    """A dose that drives both the label and the features is their cause, and no batch."""
    known = np.flatnonzero(nuisance.levels >= 0)[:1_000]
    sample = survey.take(known)
    unlabelled = Survey(sample.values, sample.sources, 0 * sample.labels)
    return is_a_measure(Candidate(nuisance.levels[known], nuisance.source), unlabelled)


def _cross_table(dataset: Dataset, label: str, column: str) -> dict[str, Any]:
    (codes, levels), classes = distinct_texts(dataset.table[column]), dataset.given_classes(label)
    known = (codes >= 0) & (classes.codes >= 0)
    counts = np.zeros((len(levels), len(classes.names)), int)
    np.add.at(counts, (codes[known], classes.codes[known]), 1)
    used = np.flatnonzero(counts.any(axis=1))
    return {
        "levels": [levels[level] for level in used],
        "classes": list(classes.names),
        "counts": counts[used].tolist(),
    }
