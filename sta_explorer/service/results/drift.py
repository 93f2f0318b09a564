"""Which columns of some new rows have shifted from the rows that a map was made on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from sta_core.analysis.drift import shifted_shares
from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats
from sta_core.contrast import share_effect
from sta_explorer.service.results.descriptions import DAY_SECONDS, date_text
from sta_explorer.tables.cells import as_numbers, as_seconds, distinct_texts, readable, shortened
from sta_explorer.tables.schema import Column, Kind

QUANTILES = np.array([0.03, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.97])
MOST_LEVELS = 30
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 20_000, 2_000, 4_000_000
# A category with fewer rows could name a person.
_FEWEST_OF_A_LEVEL = 3


class Summary(BaseModel):
    """A column's distribution, as a saved map keeps it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    column: str
    is_date: bool = False
    edges: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    rows: int = 0
    counts: tuple[int, ...] = ()
    """Rows that are missing, then in each level and in any other, or below and above each edge."""
    mean: float = 0
    deviation: float = 0

    @classmethod
    def of(cls, column: Column, values: "pd.Series[Any]") -> Self:
        if column.kind is Kind.category:
            codes, names = distinct_texts(values)
            counts = np.bincount(codes + 1)[1:]
            common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            levels = tuple(names[code] for code in common if counts[code] >= _FEWEST_OF_A_LEVEL)
            return cls(column=column.name, levels=levels).measured(values)
        bare = cls(column=column.name, is_date=column.kind is Kind.date)
        known = np.sort(bare._known(values))
        edges = known[(QUANTILES * len(known)).astype(int)] if len(known) else [0]
        return bare.model_copy(update={"edges": tuple(np.unique(edges).tolist())}).measured(values)

    def measured(self, values: "pd.Series[Any]") -> Self:
        """The same shares, of these values."""
        figures: dict[str, Any] = {"rows": len(values)}
        if self.edges:
            known = np.sort(self._known(values))
            above = len(known) - known.searchsorted(self.edges, "right")
            counts = np.concatenate(
                [[len(values) - len(known)], known.searchsorted(self.edges), above]
            )
            if len(known):
                figures |= {"mean": float(known.mean()), "deviation": float(known.std())}
        else:
            codes, names = distinct_texts(values)
            places = {level: place for place, level in enumerate(self.levels, 1)}
            bars = np.array([*(places.get(name, len(places) + 1) for name in names), 0])
            counts = np.bincount(bars[codes], minlength=len(places) + 2)
        return self.model_copy(update=figures | {"counts": tuple(counts.tolist())})

    @property
    def totals(self) -> list[int]:
        """The rows that each count is out of."""
        return [self.rows] + [self.rows - self.counts[0]] * (len(self.counts) - 1)

    def share_name(self, place: int) -> str:
        edges = [*map(self.text, self.edges)]
        cuts = [f"{side} {edge}" for side in ("below", "above") for edge in edges]
        levels = [*(repr(shortened(level, 40)) for level in self.levels), "of another category"]
        return ["missing", *(cuts or levels)][place]

    def text(self, value: float) -> str:
        return date_text(round(value)) if self.is_date else readable(value, 3)

    def _known(self, values: "pd.Series[Any]") -> Floats:
        """To single precision, so that the digits that a file was written with shift nothing."""
        numbers = as_seconds(values) / DAY_SECONDS if self.is_date else as_numbers(values)
        return numbers[np.abs(numbers) < 1e38].astype(np.float32).astype(float)


@dataclass(frozen=True)
class Shift:
    column: str
    of: str
    """What moved most: `mean`, or the share of rows that are `missing`, `below 3` and so on."""
    before: float
    after: float
    effect: float
    """In the standard deviations of before for a mean, and as Cohen's h for a share."""
    text: str


def summaries_of(table: pd.DataFrame, columns: Iterable[Column]) -> tuple[Summary, ...]:
    """Of all but the texts."""
    measured = [column for column in columns if column.kind is not Kind.text]
    sample = _sample(table, len(measured))
    return tuple(Summary.of(column, sample[column.name]) for column in measured)


def shifts(before: Sequence[Summary], table: pd.DataFrame) -> list[Shift]:
    """The largest first."""
    if not before:
        return []
    sample = _sample(table, len(before))
    after = [summary.measured(sample[summary.column]) for summary in before]
    counts = (
        np.concatenate([getattr(summary, name) for summary in side])
        for side in (before, after)
        for name in ("counts", "totals")
    )
    sure = np.split(shifted_shares(*counts), np.cumsum([len(each.counts) for each in before])[:-1])
    found = [_shift(*each) for each in zip(before, after, sure, strict=True) if each[2].any()]
    return sorted(found, key=lambda shift: -abs(shift.effect))


def _shift(before: Summary, after: Summary, is_sure: NDArray[np.bool_]) -> Shift:
    old, new = (np.divide(each.counts, np.maximum(each.totals, 1)) for each in (before, after))
    effects = share_effect(new, old) * is_sure
    place = int(np.abs(effects).argmax())
    moved = (after.mean - before.mean) / before.deviation if before.deviation else 0
    # A mean is the easiest to read, but says nothing of a wider spread or of more gaps.
    if place and abs(moved) >= abs(effects[place]) / 2:
        has_ratio = min(before.mean, after.mean, *before.edges) >= 0 < before.mean
        ratio = f"{after.mean / before.mean - 1:+.0%}, " if has_ratio and not before.is_date else ""
        means = f"{before.text(before.mean)} to {before.text(after.mean)}"
        text = f"mean from {means} ({ratio}{moved:+.2f} standard deviations)"
        return Shift(before.column, "mean", before.mean, after.mean, moved, text)
    name, was, now = before.share_name(place), float(old[place]), float(new[place])
    text = f"{name} in {now:.0%} of rows, from {was:.0%}"
    return Shift(before.column, name, was, now, float(effects[place]), text)


def _sample(table: pd.DataFrame, columns: int) -> pd.DataFrame:
    most = int(np.clip(_MOST_CELLS // max(columns, 1), _FEWEST_ROWS, _MOST_ROWS))
    return table if len(table) <= most else table.iloc[sample_index(len(table), most, seed=0)]
