"""What sets some rows apart from the rest, in the table's own words and units."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.contrast import contrast
from sta_explorer.tables.cells import distinct_texts, readable, shortened
from sta_explorer.tables.dataset import Column, Dataset, Kind, Role
from sta_explorer.tables.encoders.words import terms_of, texts_of
from sta_explorer.tables.suggest.roles import guess_role

Mask = NDArray[np.bool_]

# A difference under half a standard deviation does not describe a cluster.
LEAST_TELLING_EFFECT = 0.5
LONGEST_LEVEL = 60
WORDS_IN_A_NAME = 2
# Words that start with so many letters in common, as "limit" and "limited" do, are named once.
_STEM = 5
_COORDINATE = re.compile(
    r"(.*(?<![a-z])(?:pca?|umap|t-?sne|emb|embedding))[\W_]*\d+", re.IGNORECASE
)


@dataclass(frozen=True)
class Difference:
    """Of a number's mean or, with a `level`, of that category's or term's share."""

    feature: str
    level: str | None
    effect: float
    """In standard deviations, or Cohen's h for shares. Positive where the chosen rows have more."""
    chosen: float
    rest: float
    is_term: bool = False

    @property
    def title(self) -> str:
        if self.is_term:
            return f"“{self.level}”"
        return self.feature if self.level is None else f"{self.feature}: {self.level}"

    def figure(self, value: float) -> str:
        return readable(value, 3) if self.level is None else f"{value:.0%}"

    def phrase(self) -> str:
        if self.level is None:
            name = f"{'high' if self.effect > 0 else 'low'} {self.feature}"
        elif self.is_term:
            name = self.title if self.effect > 0 else f"no {self.title}"
        else:
            name = f"{self.feature} {'is' if self.effect > 0 else 'is not'} {self.level}"
        return f"{name} ({self.figure(self.chosen)} against {self.figure(self.rest)})"


@dataclass(frozen=True)
class _Levels:
    """A column's categories or terms: row `rows[i]` has `names[codes[i]]`."""

    column: Column
    names: list[str]
    rows: NDArray[np.intp]
    codes: NDArray[np.intp]
    is_known: Mask

    @classmethod
    def of(cls, column: Column, values: "pd.Series[Any]") -> "_Levels":
        codes, names = distinct_texts(values)
        is_known = codes >= 0
        if column.kind is not Kind.text:
            return cls(column, names, np.flatnonzero(is_known), codes[is_known], is_known)
        documents = [dict.fromkeys(terms_of(text)) for text in texts_of(values)]
        rows = np.repeat(np.arange(len(values)), [len(terms) for terms in documents])
        codes, terms = pd.factorize(np.array([t for terms in documents for t in terms], object))
        return cls(column, terms.tolist(), rows, codes, is_known)

    def differences(self, chosen: Mask, most: int) -> Iterator[Difference]:
        """A category's one most telling level, or a text's `most` terms."""
        sides, is_term = (chosen, ~chosen), self.column.kind is Kind.text
        sizes = np.array([np.count_nonzero(side & self.is_known) for side in sides])
        if not sizes.all():
            return
        counts = np.array(
            [np.bincount(self.codes[s[self.rows]], None, len(self.names)) for s in sides]
        )
        inside, outside = counts / sizes[:, None]
        effects = 2 * (np.arcsin(np.sqrt(inside)) - np.arcsin(np.sqrt(outside)))
        effects[counts.sum(axis=0) < 2] = 0  # A name or an id describes nothing.
        # What the rows have says more than what they lack.
        for code in np.argsort(-np.maximum(effects, -effects / 2), kind="stable")[
            : most if is_term else 1
        ]:
            level = shortened(self.names[code], LONGEST_LEVEL)
            effect, here, rest = (float(of[code]) for of in (effects, inside, outside))
            yield Difference(self.column.name, level, effect, here, rest, is_term)


@dataclass(frozen=True)
class Describer:
    dataset: Dataset
    label: str | None

    def differences(self, chosen: Mask, most: int) -> list[Difference]:
        """The largest first, with one entry a column, or a term of a text."""
        if chosen.all() or not chosen.any():
            return []
        found = [each for levels in self._levels for each in levels.differences(chosen, most)]
        names, values = self._numbers
        effects = contrast(values, chosen) if names else np.zeros(0)
        for place in np.argsort(-abs(effects), kind="stable")[
            : min(most, np.count_nonzero(effects))
        ]:
            inside, outside = (np.nanmean(values[s, place], dtype=float) for s in (chosen, ~chosen))
            found.append(Difference(names[place], None, float(effects[place]), inside, outside))
        if (genes := self.dataset.genes) is not None:
            figures = np.column_stack(genes.contrast(chosen))
            # As with terms, what the rows have says more than what they lack.
            telling = np.maximum(figures[:, 0], -figures[:, 0] / 2)
            for place in np.argsort(-telling, kind="stable")[:most]:
                found.append(Difference(genes.names[place], None, *figures[place].tolist()))
        return sorted((d for d in found if d.effect), key=lambda d: -abs(d.effect))[:most]

    def one_line(self, chosen: Mask) -> str:
        if not chosen.any():
            return "No row lands here."
        phrases = [
            d.phrase() for d in self.differences(chosen, 3) if abs(d.effect) >= LEAST_TELLING_EFFECT
        ]
        return ", ".join(phrases) or "No column sets it apart."

    def telling_words(self, chosen: Mask) -> str:
        """A name for some rows: the words of a text feature that they have and the rest lack."""
        if chosen.all() or not chosen.any():
            return ""
        found = [each for levels in self._words for each in levels.differences(chosen, 12)]
        words: dict[str, str] = {}
        for each in sorted(found, key=lambda d: -d.effect):
            if each.effect >= LEAST_TELLING_EFFECT and each.level:
                words.setdefault(each.level[:_STEM].removesuffix("s"), each.level)
        return ", ".join(list(words.values())[:WORDS_IN_A_NAME])

    def mean_picture(self, chosen: Mask) -> NDArray[np.float64]:
        mean: NDArray[np.float64] = self._pixels.mean(axis=0, dtype=float, where=chosen[:, None])
        return mean.reshape(self.dataset.image_shape or -1)

    @cached_property
    def _pixels(self) -> NDArray[Any]:
        return as_matrix(self.dataset.table[self.dataset.features(self.label)])

    @cached_property
    def _columns(self) -> list[Column]:
        """Those that a person can read. Failing any, the label; failing that, the coordinates."""
        dataset = self.dataset
        label = self.label and dataset.label(self.label).column
        pixels = dataset.features(None) if dataset.image_shape else []
        unreadable = {*coordinates(dataset), *pixels}
        usable = [
            column
            for column in dataset.columns
            if column.role is not Role.ignored and column.kind is not Kind.date
            if column.role is not Role.shown or not _names_rows(column, dataset.table[column.name])
        ]
        plain = [column for column in usable if column.name not in unreadable]
        others = [column for column in plain if column.name != label]
        has_vectors = len(plain) < len(usable)
        return (plain if has_vectors else others) or usable

    @cached_property
    def _numbers(self) -> tuple[list[str], NDArray[Any]]:
        names = [column.name for column in self._columns if not self._has_levels(column)]
        return names, as_matrix(self.dataset.table[names])

    @cached_property
    def _levels(self) -> list[_Levels]:
        table = self.dataset.table
        return [_Levels.of(c, table[c.name]) for c in self._columns if self._has_levels(c)]

    @cached_property
    def _words(self) -> list[_Levels]:
        names = self.dataset.text_features(self.label)
        return [levels for levels in self._levels if levels.column.name in names] if names else []

    def _has_levels(self, column: Column) -> bool:
        """Classes may be written as numbers, such as digits."""
        labels = self.dataset.labels
        is_class = any(label.column == column.name and not label.edges for label in labels)
        return is_class or column.kind is not Kind.number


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
    return values.is_unique and not any(" " in text for text in texts_of(values.iloc[:100]))


def as_matrix(numbers: pd.DataFrame) -> NDArray[Any]:
    """In the columns' own type where they share a plain one, which spares a copy of the pixels."""
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in numbers.dtypes)
    return numbers.to_numpy() if is_plain else numbers.to_numpy(dtype=float, na_value=np.nan)
