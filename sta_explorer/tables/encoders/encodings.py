"""How one column becomes numbers in [0, 1], and how those are read back."""

from decimal import Decimal, InvalidOperation
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from sta_explorer.tables.cells import (
    as_numbers,
    as_seconds,
    counted,
    distinct_texts,
    spells_missing,
)

MAX_LEVELS = 50
_MISSING, _RARE, _UNSEEN = -1, -2, -3


class ColumnEncoding(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    # The distance between the column's two most different values; for text, one term's.
    weight: float = Field(default=1.0, gt=0, le=1)
    # What stood for "missing" in the training table, such as "-9999".
    missing_codes: tuple[str, ...] = ()


class NumberEncoding(ColumnEncoding):
    """Fill, clip to [low, high], then scale by `span`, which columns on one scale share."""

    kind: Literal["number", "date"] = "number"
    low: float
    high: float
    span: float = Field(gt=0)
    fill: float
    two_valued: bool = False
    # Stray words that the training table had among its numbers.
    missing_words: tuple[str, ...] = ()

    @classmethod
    def fit(
        cls, values: pd.Series, kind: Literal["number", "date"], missing_words: tuple[str, ...]
    ) -> Self:
        numbers = as_seconds(values) if kind == "date" else as_numbers(values)
        known = numbers[~np.isnan(numbers)]
        known.sort()
        if not len(known):
            known = np.zeros(1)
        first, last = _bulk(known)
        margin = (last - first) / 2
        low, high = max(known[0], first - margin), min(known[-1], last + margin)
        return cls(
            name=str(values.name),
            kind=kind,
            low=low,
            high=high,
            span=high - low or 1.0,
            fill=known[(len(known) - 1) // 2],
            missing_words=missing_words,
            two_valued=bool(first < last and not ((known > first) & (known < last)).any()),
        )

    @property
    def width(self) -> int:
        return 1

    def encode(self, values: pd.Series, out: NDArray[np.float32]) -> None:
        """Write the column into `out`, of shape (width, rows)."""
        numbers = self._numbers(values)
        numbers[np.isnan(numbers)] = self.fill
        np.clip(numbers, self.low, self.high, out=numbers)
        numbers -= self.low  # in float64, so that 1e9 + 0.5 keeps its half
        numbers /= self.span / self.weight
        out[0] = numbers

    def decode(self, block: NDArray[np.floating]) -> pd.Series:
        numbers = self.low + block[:, 0].astype(np.float64) * (self.span / self.weight)
        numbers = np.clip(numbers, self.low, self.high)
        if self.kind == "date":
            return pd.Series(numbers.round().astype("datetime64[s]"))
        return pd.Series(numbers)

    def missing(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.isnan(self._numbers(values))

    def unfamiliar(self, values: pd.Series) -> NDArray[np.bool_]:
        """Values that are outside the training range by more than its width."""
        numbers = self._numbers(values)
        return (numbers < self.low - self.span) | (numbers > self.high + self.span)

    def clipped(self, values: pd.Series) -> NDArray[np.float64]:
        """How much `encode` takes off each value, on its scale."""
        numbers = self._numbers(values)
        excess = np.nan_to_num(numbers - numbers.clip(self.low, self.high))
        shares: NDArray[np.float64] = np.minimum(np.abs(excess), self.span) / self.span
        return shares * self.weight

    def note(self, values: pd.Series) -> str:
        numbers, parts = self._numbers(values), []
        if gaps := int(np.isnan(numbers).sum()):
            filled = counted(gaps, "missing value")
            parts.append(f"{filled} filled with the median, {self._text(self.fill)}")
        if clipped := int(((numbers < self.low) | (numbers > self.high)).sum()):
            limits = f"{self._text(self.low)} to {self._text(self.high)}"
            parts.append(f"{counted(clipped, 'value')} clipped to the training range {limits}")
        return "; ".join(parts)

    def _numbers(self, values: pd.Series) -> NDArray[np.float64]:
        if self.missing_words:
            values = values.mask(values.isin(self.missing_words))
        return as_seconds(values) if self.kind == "date" else as_numbers(values)

    def _text(self, number: float) -> str:
        if self.kind == "date":
            return str(np.datetime64(round(number), "s").astype("datetime64[D]"))
        return f"{number:,.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:.5g}"


class CategoryEncoding(ColumnEncoding):
    """One column for each common value, commonest first; a rare or unseen value lights none."""

    kind: Literal["category"] = "category"
    levels: tuple[str, ...] = Field(min_length=1)
    shares: tuple[float, ...]
    rare: tuple[str, ...] = ()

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
        """Write the column into `out`, of shape (width, rows)."""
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
        """Match by text, then by meaning: another file may hold 7 for "007", or TRUE for True."""
        exact = {level: i for i, level in enumerate(self.levels)} | dict.fromkeys(self.rare, _RARE)
        codes, texts = distinct_texts(values)
        strangers = [text for text in texts if text not in exact]
        loose = {_meaning(text): i for text, i in reversed(exact.items())} if strangers else {}
        for text in strangers:
            exact[text] = _MISSING if spells_missing(text) else loose.get(_meaning(text), _UNSEEN)
        return np.array([*(exact[text] for text in texts), _MISSING], dtype=np.intp)[codes]


def _meaning(text: str) -> Decimal | str:
    plain = text.strip().casefold()
    try:
        number = Decimal(plain.replace(",", "."))
    except InvalidOperation:
        return plain
    return number if number.is_finite() else plain


def _bulk(ordered: NDArray[np.float64]) -> tuple[float, float]:
    """The range of sorted values, less the outer 1% (at least one value) at each end."""
    if len(ordered) < 8:
        return ordered[0], ordered[-1]
    usual = ordered[len(ordered) // 2]
    below = int(np.searchsorted(ordered, usual, side="left"))
    above = len(ordered) - int(np.searchsorted(ordered, usual, side="right"))
    # In a sparse column the signal is the few unusual values, so only they count towards the 1%.
    unusual = below + above
    population = unusual if 2 * unusual < len(ordered) else len(ordered)
    cut = max(1, population // 100) if unusual > 2 else 0
    return ordered[cut], ordered[-1 - cut]
