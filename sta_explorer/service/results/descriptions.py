"""A table's columns in the form that rules, comparisons and names for rows are made from."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints
from sta_core.contrast import share_effect
from sta_explorer.tables.cells import as_seconds, cell_text, distinct_texts, with_replaced
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.words import terms_of, texts_of
from sta_explorer.tables.schema import Column, Kind, Role
from sta_explorer.tables.suggest.roles import guess_role

Mask = NDArray[np.bool_]

# A difference under half a standard deviation does not describe a cluster.
LEAST_TELLING_EFFECT = 0.5
WORDS_IN_A_NAME = 2
MISSING = "missing"
DAY_SECONDS = 86_400
# Words that start with so many letters in common, as "limit" and "limited" do, are named once.
_STEM = 5
_COORDINATE = re.compile(
    r"(.*(?<![a-z])(?:pca?|umap|t-?sne|emb|embedding))[\W_]*\d+", re.IGNORECASE
)


@dataclass(frozen=True)
class Levels:
    """A column's categories or terms. Row `i` has `codes[starts[i]:starts[i + 1]]`."""

    column: Column
    names: list[str]
    codes: NDArray[np.intp]
    starts: NDArray[np.intp]
    is_known: Mask

    @classmethod
    def of(cls, column: Column, values: "pd.Series[Any]") -> "Levels":
        codes, names = distinct_texts(values)
        is_known = codes >= 0
        if column.kind is not Kind.text:
            return cls(column, names, codes[is_known], np.append(0, is_known.cumsum()), is_known)
        documents = [dict.fromkeys(terms_of(text)) for text in texts_of(values)]
        codes, terms = pd.factorize(np.array([t for terms in documents for t in terms], object))
        return cls(column, terms.tolist(), codes, np.cumsum([0, *map(len, documents)]), is_known)

    def of_rows(self, rows: Ints) -> tuple[Ints, Ints]:
        """Pairs of a place among `rows` and a code that the row has."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        places = np.repeat(np.arange(len(rows)), sizes)
        offsets = self.starts[rows] - (sizes.cumsum() - sizes)
        return places, self.codes[offsets[places] + np.arange(len(places))]

    def shares(self, rows: Ints) -> Floats:
        return np.bincount(self.of_rows(rows)[1], minlength=len(self.names)) / max(len(rows), 1)

    def contrast(self, first: Ints, second: Ints) -> tuple[Floats, Floats, Floats]:
        """For each level, Cohen's h and its share of each set of rows."""
        inside, outside = self.shares(first), self.shares(second)
        effects = share_effect(inside, outside)
        effects[inside * len(first) + outside * len(second) < 1.5] = 0  # One row describes nothing.
        return effects, inside, outside


@dataclass(frozen=True)
class Describer:
    dataset: Dataset
    label: str | None

    def telling_words(self, chosen: Mask) -> str:
        """A name for some rows: the words of a text feature that they have and the rest lack."""
        texts = self.dataset.text_features(self.label)
        if not texts or chosen.all() or not chosen.any():
            return ""
        found: list[tuple[float, str]] = []
        for levels in (self.levels[name] for name in texts if name in self.levels):
            effects = levels.contrast(np.flatnonzero(chosen), np.flatnonzero(~chosen))[0]
            telling = np.flatnonzero(effects >= LEAST_TELLING_EFFECT)
            found += [(effects[code], levels.names[code]) for code in telling]
        words: dict[str, str] = {}
        for _, word in sorted(found, key=lambda pair: -pair[0]):
            words.setdefault(word[:_STEM].removesuffix("s"), word)
        return ", ".join(list(words.values())[:WORDS_IN_A_NAME])

    def mean_picture(self, chosen: Mask) -> NDArray[np.float64]:
        mean: NDArray[np.float64] = self._pixels.mean(axis=0, dtype=float, where=chosen[:, None])
        return mean.reshape(self.dataset.image_shape or -1)

    @cached_property
    def columns(self) -> list[Column]:
        """All but the label, the ids and those that are ignored."""
        dataset = self.dataset
        label = self.label and dataset.label(self.label).column
        return [
            column
            for column in dataset.columns
            if column.role is not Role.ignored and column.name != label
            if column.role is not Role.shown or not _names_rows(column, dataset.table[column.name])
        ]

    @cached_property
    def unreadable(self) -> set[str]:
        """Pixels and coordinates, which mean nothing alone."""
        dataset = self.dataset
        return {*coordinates(dataset), *(dataset.features(None) if dataset.image_shape else [])}

    @cached_property
    def numbers(self) -> tuple[list[Column], NDArray[Any]]:
        """The columns of numbers and dates, and their values. A date is a number of days."""
        columns, table = [c for c in self.columns if c.name not in self.levels], self.dataset.table
        days = {
            c.name: as_seconds(table[c.name]) / DAY_SECONDS for c in columns if c.kind is Kind.date
        }
        return columns, as_matrix(with_replaced(table[[c.name for c in columns]], days))

    @cached_property
    def levels(self) -> dict[str, Levels]:
        # Classes may be written as numbers, such as digits.
        classes = {label.column for label in self.dataset.labels if not label.edges}
        return {
            column.name: Levels.of(column, self.dataset.table[column.name])
            for column in self.columns
            if column.kind in (Kind.category, Kind.text) or column.name in classes
        }

    @cached_property
    def _pixels(self) -> NDArray[Any]:
        return as_matrix(self.dataset.table[self.dataset.features(self.label)])


def date_text(days: float) -> str:
    return cell_text(pd.Timestamp(round(days * DAY_SECONDS), unit="s"))


def coordinates(dataset: Dataset) -> dict[str, str]:
    """Columns such as emb_73 and PC3, which mean nothing alone, with the name of their vector."""
    numbers = (column.name for column in dataset.columns if column.kind is Kind.number)
    stems = {name: match[1] for name in numbers if (match := _COORDINATE.fullmatch(name))}
    sizes = Counter(stems.values())
    by_name = {name: stem for name, stem in stems.items() if sizes[stem] > 1}
    return by_name | {name: vector for vector, names in dataset.blocks.items() for name in names}


def _names_rows(column: Column, values: "pd.Series[Any]") -> bool:
    """Whether it is an id: a serial number, or a different single word in each row."""
    if column.kind is Kind.number:
        return guess_role(column.name, values, column.kind, column.missing)[0] is Role.shown
    if column.kind is Kind.date:
        return False
    return values.is_unique and not any(" " in text for text in texts_of(values.iloc[:100]))


def as_matrix(numbers: pd.DataFrame) -> NDArray[Any]:
    """In the columns' own type where they share a plain one, which spares a copy of the pixels."""
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in numbers.dtypes)
    return numbers.to_numpy() if is_plain else numbers.to_numpy(dtype=float, na_value=np.nan)
