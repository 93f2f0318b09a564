"""What sets some rows apart from the rest, in the table's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.contrast import contrast
from sta_explorer.data.cells import distinct_texts, readable
from sta_explorer.data.dataset import Dataset, Kind
from sta_explorer.data.features.text_encoding import top_terms
from sta_explorer.data.features.words import terms_of, texts_of

Mask = NDArray[np.bool_]

LEVELS_COMPARED = 12
TERMS_COMPARED = 300
# Bounds the memory that the terms of a long table take.
_MOST_TERM_CELLS = 30_000_000
# A difference under half a standard deviation does not describe a cluster.
LEAST_TELLING_EFFECT = 0.5


@dataclass(frozen=True)
class Difference:
    """Of a number's mean or, with a `level`, of that category's or term's share."""

    feature: str
    level: str | None
    effect: float
    """In standard deviations; positive where the chosen rows have more."""
    chosen: float
    rest: float
    is_term: bool = False

    @property
    def title(self) -> str:
        return self.feature if self.level is None else f"{self.feature}: {self.level}"

    def figure(self, value: float) -> str:
        return readable(value, 3) if self.level is None else f"{value:.0%}"

    def phrase(self) -> str:
        if self.level is None:
            name = f"{'high' if self.effect > 0 else 'low'} {self.feature}"
        elif self.is_term:
            name = self.title if self.effect > 0 else f"{self.feature}: no {self.level}"
        else:
            name = f"{self.feature} {'is' if self.effect > 0 else 'is not'} {self.level}"
        return f"{name} ({self.figure(self.chosen)} against {self.figure(self.rest)})"


@dataclass(frozen=True)
class Describer:
    dataset: Dataset
    label: str | None

    def differences(self, chosen: Mask, most: int) -> list[Difference]:
        """The largest first, with one entry a feature, or a term of a text."""
        if chosen.all() or not chosen.any():
            return []
        found: dict[tuple[str, str | None], Difference] = {}
        blocks = [(names, values, contrast(values, chosen)) for names, values in self._blocks]
        ranked = sorted(
            (
                (float(effect), name, values[:, position])
                for names, values, effects in blocks
                for position, (name, effect) in enumerate(zip(names, effects, strict=True))
                if effect
            ),
            # Of a category's two mirrored levels, the one that the rows have comes first.
            key=lambda entry: (-round(abs(entry[0]), 3), entry[0] < 0),
        )
        for effect, (feature, level), column in ranked:
            if len(found) == most:
                break
            is_term = self.dataset.column(feature).kind is Kind.text
            if (key := (feature, level if is_term else None)) not in found:
                means = (float(np.nanmean(column[side], dtype=float)) for side in (chosen, ~chosen))
                inside, outside = means
                found[key] = Difference(feature, level, effect, inside, outside, is_term)
        return list(found.values())

    def one_line(self, chosen: Mask) -> str:
        if not chosen.any():
            return "No row lands here."
        phrases = [
            d.phrase() for d in self.differences(chosen, 3) if abs(d.effect) >= LEAST_TELLING_EFFECT
        ]
        return ", ".join(phrases) or "No feature sets it apart."

    def mean_picture(self, chosen: Mask) -> NDArray[np.float64]:
        pixels = self._blocks[0][1]
        mean: NDArray[np.float64] = pixels.mean(axis=0, dtype=float, where=chosen[:, None])
        return mean.reshape(self.dataset.image_shape or -1)

    @cached_property
    def _blocks(self) -> list[tuple[Sequence[tuple[str, str | None]], NDArray[Any]]]:
        """The numeric features as one matrix, and the commonest levels and terms as another."""
        table, features = self.dataset.table, self.dataset.features(self.label)
        numeric = [name for name in features if self.dataset.column(name).kind is Kind.number]
        levels: dict[tuple[str, str | None], NDArray[np.float32]] = {}
        for name in features:
            if self.dataset.column(name).kind is Kind.text:
                levels |= {(name, term): has for term, has in _term_columns(table[name]).items()}
            elif self.dataset.column(name).kind is Kind.category:
                codes, texts = distinct_texts(table[name])
                for code in np.argsort(-np.bincount(codes[codes >= 0]))[:LEVELS_COMPARED]:
                    levels[name, texts[code]] = np.where(codes < 0, np.nan, codes == code).astype(
                        "f4"
                    )
        blocks: list[tuple[Sequence[tuple[str, str | None]], NDArray[Any]]] = []
        if numeric:
            blocks.append(([(name, None) for name in numeric], as_matrix(table[numeric])))
        if levels:
            blocks.append((list(levels), np.column_stack(list(levels.values()))))
        return blocks


def _term_columns(values: pd.Series) -> dict[str, NDArray[np.float32]]:
    """For each top term, 1 in the rows that have it."""
    documents = [terms_of(text) for text in texts_of(values)]
    terms = top_terms(documents, min(TERMS_COMPARED, _MOST_TERM_CELLS // len(documents)))
    columns = {term: np.zeros(len(documents), np.float32) for term in terms}
    for row, document in enumerate(documents):
        for term in columns.keys() & document:
            columns[term][row] = 1
    return columns


def as_matrix(numbers: pd.DataFrame) -> NDArray[Any]:
    """In the columns' own type where they share a plain one, which spares a copy of the pixels."""
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in numbers.dtypes)
    return numbers.to_numpy() if is_plain else numbers.to_numpy(dtype=float, na_value=np.nan)
