"""Rows that sum up the others, and give themselves away by their arithmetic."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_FEWEST_ADDENDS = 3
_MOST_LAST_ROWS = 4
_PROBED_ROWS, _PROBED_COLUMNS = 10_000, 50


def summary_rows(frame: pd.DataFrame) -> dict[int, str]:
    """By position, what each holds: at the bottom, at the top, or under each class."""
    count = len(frame)
    numbers = [
        values.to_numpy(float, na_value=np.nan)
        for _, values in frame.select_dtypes("number").iloc[:, :_PROBED_COLUMNS].items()
    ]
    ends = [(range(n, count), slice(n)) for n in range(count - _MOST_LAST_ROWS, count)]
    for rows, others in (*ends, (range(1), slice(1, None))):
        if count - len(rows) >= _FEWEST_ADDENDS:
            found: dict[int, str] = {}
            for row in rows:
                if not (held := _held(frame, numbers, row, others)):
                    break
                found[row] = held
            else:
                return found
    return dict.fromkeys(_subtotals(frame), "subtotals")


@np.errstate(all="ignore")
def _held(
    frame: pd.DataFrame, numbers: list[NDArray[np.float64]], row: int, others: slice
) -> str | None:
    # It may be chance that one column adds up, or that a row is average, but not beside a gap.
    gaps = frame.columns[frame.iloc[row].isna()]
    has_gap = any(not frame[name].iloc[others].hasnans for name in gaps)
    telling = sums = means = deviations = 0
    for column in numbers:
        rest, own = column[others], column[row]
        addends = np.count_nonzero(abs(rest[:_PROBED_ROWS]) > 0)
        if np.isfinite(own) and own != 0 and addends >= _FEWEST_ADDENDS:
            telling += 1
            if np.isnan(total := rest.sum()):
                total = np.nansum(rest)
            sums += bool(abs(total - own) <= 0.001 * abs(own))
            if has_gap:
                deviation = np.nanstd(rest, ddof=1)
                means += bool(abs(np.nanmean(rest) - own) < 0.01 * deviation)
                deviations += bool(abs(deviation - own) < 0.02 * deviation)
    if 2 * sums > telling and sums + has_gap > 1:
        return "sums"
    if telling < 2:
        return None
    return "means" if means == telling else "deviations" if deviations == telling else None


def _subtotals(frame: pd.DataFrame) -> list[int]:
    """As Excel's Subtotal writes them: "oak Total" under each run of oaks, down to the last."""
    for name in (name for name, dtype in frame.dtypes.items() if dtype == "str"):
        words = frame[name]
        if len(words) > 1 and words.iloc[-1] == f"{words.iloc[-2]} Total":
            return np.flatnonzero(words == words.shift() + " Total").tolist()
    return []
