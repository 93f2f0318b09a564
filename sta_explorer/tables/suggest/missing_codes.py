"""Numbers such as -9999 that stand for "missing". A code is judged once for the whole table."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import cell_text, counted, listing
from sta_explorer.tables.schema import Kind
from sta_explorer.tables.suggest.choices import missing_answer
from sta_explorer.tables.suggest.draft import Draft
from sta_explorer.tables.suggest.labels import is_label_name
from sta_explorer.tables.written_numbers import parse_numbers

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

    def is_far(self, code: str) -> bool:
        number = float(code)
        gap, span = max(self.low - number, number - self.high), self.high - self.low
        if abs(number) < 99 and not self.is_telling:
            return False
        if number < 0 <= self.low and "99" in code:
            return True
        if number < 0 < self.low and gap >= max(5, span / 5) and self.is_telling:
            return True
        return span > 0 and gap > (span if number <= -99 else _FAR * span)

    def may_be_capped_at(self, code: str) -> bool:
        """Values that reach a tenth of it could go on to it, and be cut off there."""
        return float(code) >= 999 and 1.5 * self.high < float(code) < 10 * self.high

    def stands_apart(self, code: str) -> bool:
        """So does one that is alone below zero. But beside just 0 and 1, -1 is one more answer."""
        is_alone = self.low >= 0 and float(code) < (0 if self.is_telling else -_FAR * self.high)
        return is_alone or self.is_far(code) or self.may_be_capped_at(code)


def suggest_missing_codes(draft: Draft) -> None:
    table = draft.table
    if table.shared_scale or table.matrix or table.image_shape is not None:
        return
    # A vector has no codes, nor has an instrument that says how its channels are to be evened.
    measured = {*table.transforms, *(name for block in table.blocks.values() for name in block)}
    suspects = {
        name: spread
        for name, column in draft.columns.items()
        if column.kind is Kind.number and name not in measured
        if (spread := _spread(draft.values[name]))
    }
    for code in dict.fromkeys(code for spread in suspects.values() for code in spread.codes):
        holders = {
            name: spread
            for name, spread in suspects.items()
            if code in spread.codes and spread.stands_apart(code)
            if float(code) not in parse_numbers(table.real_values.get(name, ()))
        }
        _decide(draft, code, holders)


def _decide(draft: Draft, code: str, holders: dict[str, _Spread]) -> None:
    said, needed = draft.choices.na_is_missing, 2 if len(code) > 2 else 3
    is_far = sum(each.codes[code] for each in holders.values() if each.is_far(code)) >= needed
    if not is_far:  # A label's -1 is decided with its classes.
        labels = {*(draft.choices.labels or ()), *filter(is_label_name, holders)}
        holders = {n: each for n, each in holders.items() if each.is_telling and n not in labels}
    if sum(each.codes[code] for each in holders.values()) < needed:
        return
    may_be_cap = all(each.may_be_capped_at(code) for each in holders.values())
    is_sure = is_far and not may_be_cap
    taken = [name for name in holders if said.get(name, is_sure)]
    for name in holders:
        field = "missing_codes" if name in taken else "kept_words"
        draft.reread(name, **{field: (*getattr(draft.columns[name], field), code)})
    if taken:
        cells = counted(sum(holders[name].codes[code] for name in taken), "cell")
        why = ": it lies far outside the other values" if is_far else ""
        undo = missing_answer("Keep it as a value", code, taken, is_missing=False)
        draft.notes[f"Took {code} as missing in {cells} of {listing(taken, 5)}{why}."] = undo
    # However far it lies, 99999 is "at least this much" in some tables.
    is_high = 9999 <= float(code) < 1e9 and set(code) == {"9"}
    if (is_high or not is_sure) and (names := [name for name in holders if name not in said]):
        value = "At least this much" if may_be_cap or is_high else "A real value"
        so_far = "does" if is_sure else "is a value"
        text = f"Does {code} in {listing(names, 3)} mean “missing”? For now it {so_far}."
        answers = (
            missing_answer(a, code, names, is_missing=a != value) for a in (value, "Missing")
        )
        draft.ask("missing", names[0], text, *answers)


def may_be_a_code(number: float) -> bool:
    return _CODE.fullmatch(_written(float(number))) is not None


def _written(number: float) -> str:
    """A float32's -999.9 is written as such, and not with the digits that widening gave it."""
    short = float(f"{number:.7g}")
    return cell_text(
        short if abs(number) < 1e7 and np.float32(short) == np.float64(number) else number
    )


def _spread(column: pd.Series) -> _Spread | None:
    """None unless the column ends in a possible code."""
    values = np.asarray(column.array, dtype=float)
    ends = (np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan))
    if not any(map(may_be_a_code, ends)):
        return None
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    outer = {*range(len(distinct))[:4], *range(len(distinct))[-4:]}
    at = [i for i in sorted(outer) if may_be_a_code(distinct[i])]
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
