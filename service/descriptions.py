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

Mask = NDArray[np.bool_]

LEVELS_COMPARED = 12
# A difference under half a standard deviation does not describe a cluster.
LEAST_TELLING_EFFECT = 0.5


@dataclass(frozen=True)
class Difference:
    """Of a number's mean or, with a `level`, of that category's share."""

    feature: str
    level: str | None
    effect: float
    """In standard deviations; positive where the chosen rows have more."""
    chosen: float
    rest: float

    @property
    def title(self) -> str:
        return self.feature if self.level is None else f"{self.feature}: {self.level}"

    def figure(self, value: float) -> str:
        return readable(value, 3) if self.level is None else f"{value:.0%}"

    def phrase(self) -> str:
        if self.level is None:
            name = f"{'high' if self.effect > 0 else 'low'} {self.feature}"
        else:
            name = f"{self.feature} {'is' if self.effect > 0 else 'is not'} {self.level}"
        return f"{name} ({self.figure(self.chosen)} against {self.figure(self.rest)})"


@dataclass(frozen=True)
class Describer:
    dataset: Dataset
    label: str | None

    def differences(self, chosen: Mask, most: int) -> list[Difference]:
        """The largest first, with one entry a feature."""
        if chosen.all() or not chosen.any():
            return []
        found: dict[str, Difference] = {}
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
            if feature not in found:
                means = (float(np.nanmean(column[side], dtype=float)) for side in (chosen, ~chosen))
                found[feature] = Difference(feature, level, effect, *means)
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
        """The numeric features as one matrix, and the categories' commonest levels as another."""
        table, features = self.dataset.table, self.dataset.features(self.label)
        numeric = [name for name in features if self.dataset.column(name).kind is Kind.number]
        levels: dict[tuple[str, str | None], NDArray[np.float32]] = {}
        for name in features:
            if self.dataset.column(name).kind in (Kind.category, Kind.text):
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


def as_matrix(numbers: pd.DataFrame) -> NDArray[Any]:
    """In the columns' own type where they share a plain one, which spares a copy of the pixels."""
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in numbers.dtypes)
    return numbers.to_numpy() if is_plain else numbers.to_numpy(dtype=float, na_value=np.nan)
