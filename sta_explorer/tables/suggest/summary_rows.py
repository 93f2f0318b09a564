"""Rows that sum up the rows above them, and give themselves away by their arithmetic.

Each number that equals the sum, mean or deviation of its column is evidence, by how unlikely that
is by chance. A caption such as "Mean" only lowers the evidence that is needed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TOTAL = re.compile(
    r"(?i)((grand |sub)?(totals?|totale|sum|summe|gesamt)|mean|av(erage|e|g)|median)[.:]?"
)
# Without a total or a mean beside them, these may be South Dakota, north, or Max.
_STATISTIC = r"(?i)(%? ?r?sd|se|sem|cv|std?\.? ?(dev)?|min(imum)?|max(imum)?|n|count):?"
_PROBED_COLUMNS, _PROBED_ROWS, _LONGEST_BLOCK, _LAST_ROWS = 30, 200, 1_000, 8
# Log odds against chance: those that one row needs, and what a gap adds and a misfit takes.
_NEEDED, _GAP, _MISFIT = np.log(1e4), np.log(100), np.log(20)

_Rows = NDArray[np.intp]


def summary_rows(frame: pd.DataFrame) -> list[int]:
    """Under each block of rows, or above or under the whole table."""
    probed = frame.iloc[:, :_PROBED_COLUMNS].join(frame.iloc[:, _PROBED_COLUMNS:].iloc[:, -3:])
    words: pd.DataFrame = probed.select_dtypes("str")
    captions = _matching(words, rf"(?i)(?:.*\s)?(?:{TOTAL.pattern[4:]})")
    is_captioned = captions.notna().to_numpy()
    is_named = is_captioned | _matching(words, _STATISTIC).notna().to_numpy()
    numbers = probed.select_dtypes("number").iloc[:, -max(1, 2_000_000 // len(frame)) :]
    sums = _Sums(probed, numbers.to_numpy(float, na_value=np.nan), is_captioned, is_named)
    found = np.zeros(len(frame), bool)
    start = 0
    while start < len(frame):
        rows = np.arange(start, min(start + _LONGEST_BLOCK, len(frame)))
        # Many rows are tried. But after one block's summary, the next block's is expected.
        needed = _NEEDED / 2 if start else _NEEDED + np.log(len(rows))
        if not (block := list(sums.under(rows, len(rows), needed))):
            break
        found[block], start = True, block[-1] + 1
    found[list(sums.under(np.flatnonzero(~found), _LAST_ROWS))] = True
    if not found.any():
        found[list(sums.under(np.arange(len(frame))[::-1], 1))] = True

    # A caption that mostly heads a summary always does. Otherwise it is a value, such as a grade.
    shares = pd.Series(found[is_captioned]).groupby(captions.dropna().array).transform("mean")
    found[is_captioned] = shares > 0.5
    last = np.flatnonzero(is_captioned)[-1:]
    if len(last) and TOTAL.fullmatch(caption := str(captions.iloc[last[0]])):
        # A total of more rows than the file holds fits no arithmetic.
        is_final = is_named[last[0] :].all() and (words == caption).sum().sum() == 1
        found[last] |= is_final and not np.isnan(sums.numbers[last]).all()
    runs = np.cumsum(np.diff(found | is_named, prepend=False))
    return np.flatnonzero(np.isin(runs, runs[found])).tolist()


@dataclass(frozen=True)
class _Sums:
    frame: pd.DataFrame
    numbers: NDArray[np.float64]
    is_captioned: NDArray[np.bool_]
    is_named: NDArray[np.bool_]
    """Captioned, or named like another statistic. Such a row is never added up."""

    def under(self, rows: _Rows, tested: int, needed: float = _NEEDED) -> Iterator[int]:
        """The first run of summaries among the last `tested` of the rows."""
        first = max(len(rows) - tested, 0)
        added = ~self.is_named[rows]
        as_sum, as_other = self._odds(rows, added, first)
        is_captioned = self.is_captioned[rows[first:]]
        best = np.maximum(as_sum, as_other)
        for at in np.flatnonzero(best >= np.where(is_captioned, 0, needed)):
            end = first + int(at)
            if is_captioned[at] or as_sum[at] >= needed or self._stands_out(rows[: end + 1]):
                yield rows[end]
                added[end:] = False
                following = np.maximum(*self._odds(rows[: end + _LAST_ROWS], added, end + 1))
                for row, odds in zip(rows[end + 1 :], following, strict=False):
                    is_likely = odds > (1 if self._stands_out(rows[:end], row) else _NEEDED)
                    if not (self.is_named[row] or is_likely):
                        return
                    yield row
                return

    @np.errstate(all="ignore")
    def _odds(self, rows: _Rows, added: NDArray[np.bool_], first: int) -> tuple[Any, Any]:
        """From `first` on, each row's log odds of being a sum, and a mean or a deviation."""
        values, added = self.numbers[rows], added[: len(rows)]
        own, is_added = values[first:], added[:, None] & np.isfinite(values)
        addends = np.where(is_added, values, 0)

        def above(terms: Any) -> Any:
            earlier = np.einsum("ij->j", terms[:first], dtype=float)  # Quicker than `sum(0)`.
            return earlier + np.cumsum(terms[first:], 0) - terms[first:]

        count, total, squares = above(is_added), above(addends), above(addends**2)
        mean = total / count
        deviation = np.sqrt(np.maximum(squares - total * mean, 0) / (count - 1))
        step, spacing = _precision(np.where(is_added[:_PROBED_ROWS], values[:_PROBED_ROWS], np.nan))
        # The row was rounded, and so perhaps were the numbers that it was worked out from.
        rounding = _steps(own) * 0.51 + 1e-9 * abs(own)
        drift = np.where(step < 1, step, 0) * np.sqrt(count) * 0.75
        has_gap = (np.isnan(own) & (count == above(added[:, None]))).any(1)
        is_tested = np.isfinite(own) & (count > 0)

        def odds(statistic: Any, slack: Any, is_telling: Any, power: int = 1) -> Any:
            fits = abs(own - statistic) <= slack
            room = np.maximum(deviation, abs(statistic - mean)) / np.maximum(slack, spacing)
            evidence = np.where(is_telling & (count > 2), power * np.log(np.fmax(room, 1)), 0)
            score = np.where(is_tested, np.where(fits, evidence, -_MISFIT), 0).sum(1)
            is_fit = 2 * (fits & is_tested).sum(1) > is_tested.sum(1)
            return np.where(is_fit, score + _GAP * (has_gap & (score > 0)), -np.inf)

        # In a dilution series, each step is the sum of the weaker ones, and twice the next.
        is_spread = squares < 0.9 * total**2
        is_doubling = abs(values[np.arange(first, len(rows)) - 1] / own - 0.5) < 0.02
        slack = rounding + drift / count
        others = (mean, deviation, deviation * np.sqrt(1 - 1 / count))
        return (
            odds(total, rounding + drift, is_spread & ~is_doubling, power=2),
            np.max([odds(statistic, slack, True) for statistic in others], axis=0),
        )

    def _stands_out(self, rows: _Rows, row: int | None = None) -> bool:
        """Whether the last row has a gap or a word, digits aside, that none before it has."""
        cells = self.frame.iloc[np.append(rows, row or rows[:0])[-_LONGEST_BLOCK:]]
        stems: pd.DataFrame = cells.select_dtypes("str").replace(r"\d+", "", regex=True)
        return any(not v.duplicated().iloc[-1] for f in (cells.isna(), stems) for _, v in f.items())


def _matching(words: pd.DataFrame, pattern: str) -> pd.Series:
    """Each row's word that fits. One that stands in two rows running is an ordinary value."""
    found = pd.Series(None, words.index, "str")
    for _, values in words.items():
        distinct = values.drop_duplicates()
        if len(fitting := distinct[distinct.str.fullmatch(pattern)]):
            fits = values.isin(fitting)
            repeats = values[fits & (values == values.shift())]
            found = found.fillna(values.where(fits & ~values.isin(repeats)))
    return found


def _steps(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The worth of each number's last decimal."""
    steps = np.full(values.shape, 1e-7)
    for decimals in range(6, -1, -1):
        steps[np.isnan(values) | (np.round(values, decimals) == values)] = 10.0**-decimals
    return steps


def _precision(values: NDArray[np.float64]) -> tuple[Any, Any]:
    """Of each column: its last decimal, and the least distance between two of its values."""
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    return _steps(values).min(0, initial=1), np.where(gaps > 0, gaps, np.inf).min(0, initial=np.inf)
