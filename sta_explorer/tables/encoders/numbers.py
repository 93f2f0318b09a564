"""How a column of numbers or dates comes to lie in [0, 1], and how it is read back."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from sta_core.arrays import Floats, chunks
from sta_core.model.scaling import (
    LEAST_COUNT_COLUMNS,
    Depth,
    Scale,
    Transform,
    column_figures,
    is_count,
    sample_rows,
)
from sta_explorer.tables.cells import LARGEST_NUMBER, as_numbers, as_seconds, counted, listing
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding, Training, at_rows
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind
from sta_explorer.tables.written_numbers import plain_number

EVENED_BY = {"log": "a logarithm", "arcsinh": "an arcsinh", "clr": "centred log ratios"}


class NumberEncoding(ColumnEncoding):
    """Fill, and then a `Scale`, whose `span` is shared by columns that are one vector."""

    reads = (Kind.number, Kind.date)
    why_unfamiliar = "is far outside the range of training"

    kind: Literal["number", "date"] = "number"
    low: float
    high: float
    span: float = Field(gt=0)
    fill: float
    two_valued: bool = False
    # A second place tells the filled rows from the typical ones.
    marks_missing: bool = False
    transform: Literal["none", "log", "arcsinh", "clr"] = "none"
    origin: float = 0.0
    knee: float = Field(default=0.0, ge=0)
    # Of `clr`: what the row's counts are brought to before they are encoded.
    depth: Depth | None = None

    @classmethod
    def fit_all(cls, names: Sequence[str], training: Training) -> list[Self]:
        dataset = training.dataset
        transforms = _transforms(names, training)
        if dataset.image_shape is not None and set(transforms.values()) == {"none"}:
            return cls._fit_pixels(names, training)
        counts = [name for name in names if transforms[name] == "clr"]
        depth = None
        factors: Floats = np.ones(len(training.rows))
        if counts:
            matrix = _matrix(dataset, counts, training.rows, np.float32).T
            depth = Depth.fit(matrix)
            factors = depth.factors(matrix)
        fitted = []
        for part in chunks(len(names), len(training.rows), least=1):
            columns, asked = _matrix(dataset, names[part], training.rows), []
            for name, values in zip(names[part], columns, strict=True):
                asked.append(transforms[name])
                _check_domain(name, values, transforms[name])
                values *= factors if transforms[name] == "clr" else 1
            found = column_figures(columns, asked, depth.pseudocount if depth else 0)
            for place, (name, transform) in enumerate(zip(names[part], asked, strict=True)):
                figures = {key: values[place].item() for key, values in found.items()}
                if transform == "auto":
                    transform = "arcsinh" if figures["knee"] else "none"
                column = dataset.column(name)
                fitted.append(
                    cls(
                        name=name,
                        kind="date" if column.kind is Kind.date else "number",
                        marks_missing=any(map(_may_be_a_cap, column.missing_codes)),
                        transform=transform,
                        depth=depth if transform == "clr" else None,
                        **figures,
                    )
                )
        return fitted

    @classmethod
    def _fit_pixels(cls, names: Sequence[str], training: Training) -> list[Self]:
        """One range for all, so that a rarely inked corner is not stretched to full contrast."""
        pixels, rows = training.dataset.table[list(names)].to_numpy(), training.rows
        low = float(np.nan_to_num(np.fmin.reduce(np.fmin.reduce(pixels, axis=1)[rows])))
        high = float(np.nan_to_num(np.fmax.reduce(np.fmax.reduce(pixels, axis=1)[rows])))
        span = high - low or 1.0
        return [cls(name=name, low=low, high=high, span=span, fill=low) for name in names]

    @classmethod
    def remarks(cls, encodings: Sequence[Self], table: pd.DataFrame) -> list[str]:
        sentences = []
        for transform, count in Counter(e.transform for e in encodings).items():
            if transform != "none":
                names = [e.name for e in encodings if e.transform == transform]
                which = listing(names) if count <= 3 else counted(count, "column")
                sentences.append(f"Skew in {which} is evened out by {EVENED_BY[transform]}.")
        return sentences

    @property
    def width(self) -> int:
        return 1 + self.marks_missing

    @property
    def scale(self) -> Scale:
        return Scale(self.low, self.high, self.span / self.weight, self.origin, self.knee)

    @property
    def extent(self) -> float:
        """The length of its range, once evened."""
        return float(self.scale.bent(self.high) - self.scale.bent(self.low))

    def encode(self, values: pd.Series, out: NDArray[np.float32]) -> None:
        numbers = self.numbers(values)
        if self.marks_missing:
            out[1] = np.isnan(numbers) * (self.weight / 2)
        numbers[np.isnan(numbers)] = self.fill
        out[0] = self.scale.apply(numbers)

    def decode(self, block: NDArray[np.floating]) -> pd.Series:
        numbers = self.scale.restore(block[:, 0])
        if self.kind == "date":
            return pd.Series(numbers.round().astype("datetime64[s]"))
        return pd.Series(numbers)

    def missing(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.isnan(self.numbers(values))

    def unfamiliar(self, values: pd.Series) -> NDArray[np.bool_]:
        """Values that are outside the training range by more than its width."""
        return np.abs(self.overshoot(values)) > self.weight

    def overshoot(self, values: pd.Series) -> NDArray[np.float64]:
        return self.scale.excess(self.numbers(values)).astype(np.float64)

    def note(self, values: pd.Series) -> str:
        numbers, parts = self.numbers(values), []
        if self.transform != "none":
            parts.append(f"evened out by {EVENED_BY[self.transform]}")
        if gaps := int(np.isnan(numbers).sum()):
            filled = counted(gaps, "missing value")
            parts.append(f"{filled} filled with the median, {self._text(self.fill)}")
            parts += ["those rows are still told apart"] * self.marks_missing
        if clipped := int(((numbers < self.low) | (numbers > self.high)).sum()):
            limits = f"{self._text(self.low)} to {self._text(self.high)}"
            parts.append(f"{counted(clipped, 'value')} clipped to the training range {limits}")
        return "; ".join(parts)

    def numbers(self, values: pd.Series) -> NDArray[np.float64]:
        return _numbers(values, self.kind)

    def _text(self, number: float) -> str:
        if self.kind == "date":
            return str(np.datetime64(round(number), "s").astype("datetime64[D]"))
        return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number:.5g}"


def _may_be_a_cap(code: str) -> bool:
    """Such as 99999, which in some tables means "at least this much"."""
    return 999 <= plain_number(code) < 1e9


def _numbers(values: pd.Series, kind: str) -> NDArray[np.float64]:
    return as_seconds(values) if kind == "date" else as_numbers(values)


def _matrix(
    dataset: Dataset, names: Sequence[str], rows: NDArray[np.intp], dtype: type = np.float64
) -> Floats:
    """Of shape (columns, rows)."""
    matrix: Floats = np.empty((len(names), len(rows)), dtype)
    if len(dataset.table) < min(len(names), 500) and all(
        dataset.column(n).kind is Kind.number for n in names
    ):
        # Column by column, pandas would spend longer on each than on its numbers.
        matrix[:] = dataset.table[list(names)].to_numpy(float, na_value=np.nan)[rows].T
        matrix[np.abs(matrix) > LARGEST_NUMBER] = np.nan
        return matrix
    for place, column in enumerate(map(dataset.column, names)):
        values = at_rows(dataset.table[column.name], rows)
        matrix[place] = _numbers(values, column.kind)
    return matrix


def _transforms(names: Sequence[str], training: Training) -> dict[str, Transform]:
    """As chosen. Left to itself, a date or a vector stays straight, and counts are ratios."""
    dataset = training.dataset
    straight = {name for block in dataset.blocks.values() for name in block}
    transforms: dict[str, Transform] = {}
    for column in map(dataset.column, names):
        is_vector = dataset.shared_scale or dataset.image_shape or column.name in straight
        is_straight = column.kind is Kind.date or (is_vector and column.transform == "auto")
        transforms[column.name] = "none" if is_straight else column.transform
    free = [name for name in names if transforms[name] == "auto"]
    if len(free) >= LEAST_COUNT_COLUMNS:
        sample = training.rows[sample_rows(len(training.rows), len(free))]
        found = is_count(_matrix(dataset, free, sample))
        transforms |= {name: "clr" for name, counts in zip(free, found, strict=True) if counts}
    if list(transforms.values()).count("clr") == 1:
        raise InputError("Centred log ratios compare a row's counts, so they need several columns.")
    return transforms


def _check_domain(name: str, values: Floats, transform: Transform) -> None:
    if transform in ("log", "clr") and (values < 0).any():
        raise InputError(
            f"{name!r} has values below 0, which have no logarithm. Choose arcsinh for it."
        )
