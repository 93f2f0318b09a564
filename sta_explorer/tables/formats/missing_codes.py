"""Numbers such as -9999 that stand for "missing"."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from sta_explorer.tables.cells import cell_text, counted, find_column, listing, parse_numbers
from sta_explorer.tables.columns.values import as_kind, without_codes
from sta_explorer.tables.dataset import Kind
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.table import Table

# What people and instruments choose: nines, survey codes, round negatives, an integer's ends.
_CODE = re.compile(
    r"-?(9{2,}(\.9+|\.25)?|9+[678]|8{2,}|7{2,}|3276[78]|214748364[78])|65535"
    r"|-(9(\.9+)?|[1789]|[1-9]0{2,}|1{3,}|6{3,})"
    r"|-?(1e\+[23]\d|9\.9+\d*e\+3\d|3\.40\d*e\+38)"
)
# How many times the span of a column's other values must lie between them and a code.
_FAR = 2
_MOST_ZEROS = 0.8


@dataclass(frozen=True)
class _Spread:
    """A column's values: how often each possible code occurs, and the range of the others."""

    codes: dict[str, int]
    low: float
    high: float
    is_telling: bool

    def is_far(self, code: str, *, is_known: bool = False) -> bool:
        """A code known from another column needs only to be negative among positive values."""
        number = float(code)
        gap, span = max(self.low - number, number - self.high), self.high - self.low
        if number <= -99 and self.low >= 0 and (is_known or "99" in code):
            return True
        if abs(number) < 99 and not self.is_telling:
            return False
        if number < 0 < self.low and gap >= max(5, span / 5) and self.is_telling:
            return True
        return span > 0 and gap > (span if number <= -99 else _FAR * span)


def with_missing_codes(table: Table, options: Reading) -> Table:
    """Empty the cells that the user named as missing, and declare the codes that are guessed."""
    named = _by_column(options.missing, table)
    table = _emptied(table, named, options)
    refused = _by_column(options.not_missing, table)
    codes = {name: list(values) for name, values in named.items()}
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for name, counts in _guessed(table).items():
        for code, count in counts.items():
            if float(code) not in parse_numbers(refused.get(name, [])):
                codes.setdefault(name, []).append(code)
                found[code] |= {name: count} if count else {}
    notes = [
        f"Took {code} as missing in {counted(sum(counts.values()), 'cell')} of "
        f"{listing(list(counts), 5)}: it lies far outside the other values."
        for code, counts in found.items()
        if counts
    ]
    declared = {name: tuple(dict.fromkeys(values)) for name, values in codes.items()}
    return replace(table, missing_codes=declared, notes=(*table.notes, *notes))


def _by_column(entries: tuple[str, ...], table: Table) -> dict[str, list[str]]:
    """VALUE is for every column, and COLUMN=VALUE for one."""
    names = list(table.frame.columns)
    values: dict[str, list[str]] = {}
    for entry in entries:
        column, _, value = entry.rpartition("=")
        chosen = find_column(column, names)
        if column and chosen is None:
            raise InputError(f"There is no column {column!r}. The columns are {listing(names)}.")
        for name in [chosen] if column and chosen else names:
            values.setdefault(name, []).append(value.strip())
    return values


def _emptied(table: Table, named: dict[str, list[str]], options: Reading) -> Table:
    if not named:
        return table
    columns = {str(name): values for name, values in table.frame.items()}
    emptied = 0
    for name in named.keys() - {table.test_column}:
        values = without_codes(columns[name], named[name])
        lost = columns[name].count() - values.count()
        if lost and isinstance(values.dtype, pd.StringDtype) and name not in table.kinds:
            # Without the word, the rest may be numbers.
            cells = pa.array(values.fillna("").tolist(), pa.large_string())
            values = typed_table([name], [cells], [], options.decimal, ".").frame.iloc[:, 0]
        columns[name], emptied = values, emptied + lost
    note = f"Took {listing(options.missing)} as missing, in {counted(emptied, 'cell')}."
    return replace(table, frame=pd.DataFrame(columns, copy=False), notes=(*table.notes, note))


def _guessed(table: Table) -> dict[str, dict[str, int]]:
    """By column, each code and its count. It is 0 where only a later file could hold the code."""
    if table.shared_scale or table.matrix or table.image_shape is not None:
        return {}
    in_blocks = {name for block in table.blocks.values() for name in block}
    columns = {
        str(name): as_kind(values, Kind.number).to_numpy(float, na_value=np.nan)
        for name, values in table.frame.items()
        if name not in in_blocks
        and table.kinds.get(str(name), values.dtype.kind in "iuf" and Kind.number) is Kind.number
    }
    suspects = {name: _spread(v) for name, v in columns.items() if _ends_in_a_code(v)}
    repeats: Counter[str] = Counter()
    for spread in filter(None, suspects.values()):
        repeats.update({code: n for code, n in spread.codes.items() if spread.is_far(code)})
    known = [code for code, count in repeats.items() if count >= (2 if len(code) > 2 else 3)]
    if not known:
        return {}
    spreads = {name: suspects.get(name) or _spread(values) for name, values in columns.items()}
    return {
        name: {c: spread.codes.get(c, 0) for c in known if spread.is_far(c, is_known=True)}
        for name, spread in spreads.items()
        if spread is not None
    }


def _written(number: float) -> str:
    """A float32's -999.9 is written as such, and not with the digits that widening gave it."""
    short = float(f"{number:.7g}")
    return cell_text(short if np.float32(short) == number != round(number) else number)


def _ends_in_a_code(values: NDArray[np.float64]) -> bool:
    ends = (np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan))
    return any(np.isfinite(end) and _CODE.fullmatch(_written(end)) for end in ends)


def _spread(values: NDArray[np.float64]) -> _Spread | None:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    ends = {*range(len(distinct))[:4], *range(len(distinct))[-4:]}
    at = [i for i in sorted(ends) if _CODE.fullmatch(_written(distinct[i]))]
    others = np.delete(distinct, at)
    # A column that is nearly all zeros has no usual range, so any count would seem far from it.
    if counts[distinct == 0].sum() > _MOST_ZEROS * counts.sum() and len(others) > 2:
        at = [i for i in at if distinct[i] < 0 or distinct[i] >= 999]
    if not len(others):
        return None
    # 99.99 is one more price beside 4.99 and 19.99, and -200 one more depth beside -10 and -20.
    if len(others) > 1 and all(_written(other).endswith("9") for other in others[:10]):
        at = [i for i in at if distinct[i] < 0]
    if others[0] < 0 >= others[-1]:
        at = [i for i in at if distinct[i] % 100]
    codes = {_written(distinct[i]): int(counts[i]) for i in at}
    return _Spread(codes, others[0], others[-1], is_telling=len(others) > 2)
