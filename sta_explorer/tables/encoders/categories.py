"""How a column of categories becomes one place for each."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from sta_explorer.tables.cells import counted, distinct_texts, spells_missing
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding, Training
from sta_explorer.tables.schema import Kind

MAX_LEVELS = 50
_MISSING, _RARE, _UNSEEN = -1, -2, -3


class CategoryEncoding(ColumnEncoding):
    """One column for each common value, commonest first; a rare or unseen value lights none."""

    reads = (Kind.category,)

    kind: Literal["category"] = "category"
    levels: tuple[str, ...] = Field(min_length=1)
    shares: tuple[float, ...]
    rare: tuple[str, ...] = ()

    @classmethod
    def fit_all(cls, names: Sequence[str], training: Training) -> list[Self]:
        return [cls.fit(training.values(name)) for name in names]

    @classmethod
    def cells_a_row(cls, dataset: Dataset, name: str, terms: int) -> int:
        return min(dataset.table[name].nunique(), MAX_LEVELS)

    @classmethod
    def fit(cls, values: pd.Series) -> Self:
        codes, texts = distinct_texts(values)
        counts = np.bincount(codes[codes >= 0], minlength=1)
        order = np.argsort(-counts, kind="stable")
        ranked = [texts[code] for code in order] if texts else [""]
        return cls(
            name=str(values.name),
            levels=tuple(ranked[:MAX_LEVELS]),
            shares=tuple(counts[order[:MAX_LEVELS]] / max(counts.sum(), 1)),
            rare=tuple(ranked[MAX_LEVELS:]),
        )

    @property
    def width(self) -> int:
        return len(self.levels)

    @property
    def _height(self) -> float:
        # Two different values differ in two columns, however many values there are.
        return self.weight / float(np.sqrt(2))

    def encode(self, values: pd.Series, out: NDArray[np.float32]) -> None:
        positions = self._positions(values)
        known = np.flatnonzero(positions >= 0)
        out[:] = 0
        out[positions[known], known] = self._height
        out[:, positions == _MISSING] = np.array(self.shares)[:, None] * self._height

    def decode(self, block: NDArray[np.floating]) -> pd.Series:
        """The strongest level, or nothing where no level is lit."""
        codes = np.where(block.max(axis=1) > 0, block.argmax(axis=1), -1)
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(self.levels)))

    def missing(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.equal(self._positions(values), _MISSING)

    def unfamiliar(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.equal(self._positions(values), _UNSEEN)

    def note(self, values: pd.Series) -> str:
        parts = []
        if gaps := int(self.missing(values).sum()):
            filled = counted(gaps, "missing value")
            parts.append(f"{filled} filled with the average mix of the categories")
        if self.rare:
            rare = counted(len(self.rare), "rarer value")
            parts.append(f"the {self.width} commonest values are told apart; {rare} merged")
        return "; ".join(parts)

    def _positions(self, values: pd.Series) -> NDArray[np.intp]:
        codes, texts = distinct_texts(values)
        places, known = matched_levels(texts, self.levels + self.rare)[0], len(self.rare)
        kinds = [places >= self.width + known, places >= self.width]
        return np.append(np.select(kinds, [_UNSEEN, _RARE], places), _MISSING)[codes]


def matched_levels(
    texts: Sequence[str], levels: Sequence[str]
) -> tuple[NDArray[np.intp], list[str]]:
    """Each text's place among the levels, or -1 for none; and the new levels, which come last.

    They match by text, then by meaning: another file may hold 7 for "007", or TRUE for True.
    """
    exact = {level: place for place, level in enumerate(levels)}
    strangers, new = [text for text in texts if text not in exact], list[str]()
    loose = {_meaning(text): i for text, i in reversed(exact.items())} if strangers else {}
    for text in strangers:
        if not spells_missing(text) and _meaning(text) not in loose:
            loose[_meaning(text)] = len(levels) + len(new)
            new.append(text)
        exact[text] = _MISSING if spells_missing(text) else loose[_meaning(text)]
    return np.array([exact[text] for text in texts], dtype=np.intp), new


def _meaning(text: str) -> Decimal | str:
    plain = text.strip().casefold()
    try:
        number = Decimal(plain.replace(",", "."))
    except InvalidOperation:
        return plain
    return number if number.is_finite() else plain
