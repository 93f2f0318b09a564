"""The columns that a run takes out of its features, and the correction fitted for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from sta_core.arrays import Arrays, Floats, Ints, nest, unnest
from sta_core.model.correction import LEAST_OWN_ROWS, LEAST_TRAINING_ROWS, Correction, Nuisance
from sta_explorer.service.state.array_files import json_array, json_value
from sta_explorer.tables.cells import as_numbers, as_seconds, counted, distinct_texts, listing
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import Training
from sta_explorer.tables.encoders.categories import matched_levels
from sta_explorer.tables.encoders.preprocess import Preprocessor, with_names
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind, Role

MOST_LEVELS = 1_000
# A batch is often a number. Few whole values with many rows each lose nothing as levels.
_MOST_NUMBERED_LEVELS = 50
_ROWS_A_KNOT, _MOST_KNOTS = 25, 5
# A wide table has its facts about a sample, such as age, before its genes.
_MOST_OFFERED_MEASUREMENTS = 50


class NuisanceColumn(BaseModel):
    """A category with its `levels`, or a number with the `knots` of a broken line."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    knots: tuple[float, ...] = ()

    @classmethod
    def fit(cls, name: str, training: Training) -> Self:
        column, values = training.dataset.column(name), training.values(name)
        plain = cls(name=name, kind=column.kind)
        if column.kind in (Kind.number, Kind.date):
            numbers = plain.numbers(values.to_frame(name))
            distinct = np.unique(numbers := numbers[~np.isnan(numbers)])
            most = max(2, min(_MOST_NUMBERED_LEVELS, len(numbers) / LEAST_OWN_ROWS))
            if len(distinct) > (most if (distinct == distinct.round()).all() else 2):
                count = np.clip(len(numbers) // _ROWS_A_KNOT, 2, _MOST_KNOTS)
                knots = np.unique(np.quantile(numbers, np.linspace(0, 1, count)))
                return plain.model_copy(update={"knots": tuple(knots.tolist())})
        codes, texts = distinct_texts(values)
        counts = np.bincount(codes + 1)
        if len(texts) > MOST_LEVELS or 2 * counts[counts < LEAST_TRAINING_ROWS].sum() > len(codes):
            raise InputError(
                f"{name!r} has {len(texts):,} different values in {counted(len(codes), 'row')}, "
                "which is too many to take out. Choose a column such as a batch or a site."
            )
        return plain.model_copy(update={"levels": tuple(texts)})

    def codes(self, table: pd.DataFrame) -> tuple[Ints, list[str]]:
        """Each row's level, and their names. No value is level 0, and new levels come last."""
        codes, texts = distinct_texts(table[self.name])
        places, new = matched_levels(texts, self.levels)
        return np.append(places + 1, 0)[codes], ["no value", *self.levels, *new]

    def numbers(self, table: pd.DataFrame) -> Floats:
        return (as_seconds if self.kind is Kind.date else as_numbers)(table[self.name])

    def curves(self, table: pd.DataFrame) -> Floats:
        """A hat at each knot, and a column of its own for no value."""
        numbers = self.numbers(table)
        hats = [np.interp(numbers, self.knots, peak) for peak in np.eye(len(self.knots))]
        curves: Floats = np.nan_to_num(np.column_stack([*hats, np.isnan(numbers)]))
        return curves


@dataclass(frozen=True)
class TakenOut:
    columns: tuple[NuisanceColumn, ...]
    correction: Correction

    @classmethod
    def fit(
        cls, dataset: Dataset, names: Sequence[str], is_training: NDArray[np.bool_], scaled: Floats
    ) -> Self:
        """`scaled` has the features of the training rows."""
        training = Training(dataset, np.flatnonzero(is_training), 0, None)
        columns = tuple(NuisanceColumn.fit(name, training) for name in names)
        nuisance = _nuisance(columns, dataset.table).take(is_training)
        return cls(columns, Correction.fit(scaled, nuisance))

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def nuisance(self, table: pd.DataFrame) -> Nuisance:
        return _nuisance(self.columns, table)

    def applied(self, scaled: Floats, preprocessor: Preprocessor, table: pd.DataFrame) -> Any:
        """`scaled` is the table's, and is used up."""
        nuisance = self.nuisance(table)
        # A new batch may lie wholly outside the range of training, where clipping would flatten it.
        if (is_new := self.correction.goes_by_own_rows(nuisance)).any():
            scaled[is_new] += preprocessor.overshoot(table[is_new])
        return self.correction.apply(scaled, nuisance)

    def remarks(self, table: pd.DataFrame) -> list[str]:
        """What became of the levels that training did not have."""
        sentences, table = [], with_names(table, self.names)
        for index, column in enumerate(c for c in self.columns if not c.knots):
            codes, names = column.codes(table)
            new, counts = np.unique(codes[~self.correction.knows(index, codes)], return_counts=True)
            outcomes = {
                "was corrected from its own rows": counts >= LEAST_OWN_ROWS,
                f"has under {LEAST_OWN_ROWS} rows, and was not corrected": counts < LEAST_OWN_ROWS,
            }
            for outcome, applies in outcomes.items():
                if found := [names[code] for code in new[applies]]:
                    which = f"{'Each of ' * (len(found) > 1)}{column.name} {listing(found)}"
                    sentences.append(f"{which} is new to the map. It {outcome}.")
        return sentences

    def to_arrays(self) -> Arrays:
        columns = json_array([column.model_dump(mode="json") for column in self.columns])
        return {"columns": columns, **nest("correction", self.correction.to_arrays())}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        columns = tuple(map(NuisanceColumn.model_validate, json_value(arrays["columns"])))
        return cls(columns, Correction.from_arrays(unnest("correction", arrays)))


def offered_columns(dataset: Dataset, label: str | None) -> list[str]:
    """What a person may want to take out, with the facts about a row before its measurements."""
    own = label and dataset.label(label).column
    facts, measurements = [], []
    for column in dataset.columns:
        if column.name == own or column.kind is Kind.text:
            continue
        if column.kind is Kind.category:
            count = dataset.table[column.name].nunique()
            facts += [column.name] * (1 < count <= min(MOST_LEVELS, len(dataset.table) / 2))
        elif column.role is Role.feature:
            measurements.append(column.name)
        elif column.role is not Role.ignored:
            facts.append(column.name)
    return facts + ([] if dataset.image_shape else measurements[:_MOST_OFFERED_MEASUREMENTS])


def _nuisance(columns: Sequence[NuisanceColumn], table: pd.DataFrame) -> Nuisance:
    table = with_names(table, [column.name for column in columns])
    levels: list[Any] = [column.codes(table)[0] for column in columns if not column.knots]
    curves: list[Any] = [column.curves(table) for column in columns if column.knots]
    none = np.zeros((len(table), 0), np.intp)
    return Nuisance(np.column_stack([none, *levels]), np.column_stack([1.0 * none, *curves]))
