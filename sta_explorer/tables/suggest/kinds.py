"""Each column's type, and which of its words mean "missing"."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import (
    LARGEST_NUMBER,
    cell_text,
    distinct_texts,
    spells_missing,
    without_codes,
)
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Column, Kind, Role
from sta_explorer.tables.suggest.choices import Choices
from sta_explorer.tables.table import Table
from sta_explorer.tables.written_numbers import parse_numbers

_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d{4}-[01]\d"
    r"|\d\d?[ -]{month}[ -]\d{2,4}|{month} \d\d?,? \d{4}"
).replace("{month}", r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?")
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|Z|UTC|[+-]\d\d:?\d\d)?"
_DATE = rf"(?:{_DAY})(?:[T ]{_TIME})?|{_TIME}"

# Spellings that are also ordinary values: North America, no symptoms, sodium, a negative result.
_MAYBE_CODES = frozenset({"NA", "N/A", "n/a", "na"})
_MAYBE_WORDS = frozenset({"none", "nil", "missing", "-", "--", "---", "–", "—", "Na", "Nan", "Nat"})
_SHORT_CODE = re.compile(r"[A-Z]{2,4}")
LEAST_SHARE_OF_A_CODE = 0.1


def typed_column(
    name: str, cells: pd.Series, table: Table, choices: Choices
) -> tuple[Column, pd.Series]:
    """The column, as yet a feature, and its values."""
    codes = table.missing_codes.get(name, ())
    values = without_codes(cells, codes)
    kind = choices.kinds.get(name) or table.kinds.get(name)
    missing: list[str] = []
    kept: list[str] = []
    if kind is Kind.number and values.dtype.kind not in "iuf":
        missing = _words_among_numbers(values)
    elif isinstance(values.dtype, pd.StringDtype):  # A declared category has no such words.
        for word in sorted(filter(spells_missing, values[values.str.len() <= 8].unique())):
            guess = _means_missing(word, values, table.missing_spellings)
            (missing if choices.na_is_missing.get(name, guess) else kept).append(word)
    elif values.dtype.kind == "f":
        numbers = values.to_numpy()
        codes += tuple(map(cell_text, set(numbers[np.abs(numbers) > LARGEST_NUMBER].tolist())))
    kind = kind or guess_kind(values.mask(values.isin(missing)) if missing else values)
    decided = (tuple(missing), tuple(kept), codes)
    values = Column(name, kind, Role.feature, "", 0, *decided).read(cells)
    values.name = name
    gaps, transform = int(pd.isna(values.array).sum()), table.transforms.get(name, "auto")
    return Column(name, kind, Role.feature, "", gaps, *decided, transform=transform), values


def guess_kind(values: pd.Series) -> Kind:
    if values.dtype.kind in "iufb":
        return Kind.number
    if values.dtype.kind == "M":
        return Kind.date
    if isinstance(values.dtype, pd.CategoricalDtype):
        return Kind.category
    distinct = pd.Series(values.dropna().unique(), dtype="str")
    if len(distinct) and distinct.str.fullmatch(_DATE).mean() >= 0.9:
        return Kind.date
    known = values.count()
    mostly_distinct = len(distinct) > max(10, known / 2) or len(distinct) == known > 2
    return Kind.text if mostly_distinct else Kind.category


def _words_among_numbers(values: pd.Series) -> list[str]:
    texts = distinct_texts(values)[1]
    words = [t for t, n in zip(texts, parse_numbers(texts), strict=True) if np.isnan(n)]
    if words and len(words) == len(texts):
        first = cell_text(values.dropna().iloc[0])
        raise InputError(f"{values.name!r} holds no numbers: its first value is {first!r}.")
    return words


def _means_missing(word: str, values: pd.Series, among_numbers: Collection[str]) -> bool:
    """Judge by the column's other values, and by how the file writes a missing number."""
    if word in _MAYBE_WORDS or word.lower() in _MAYBE_WORDS:
        return word in among_numbers
    if word not in _MAYBE_CODES:
        return True
    others = [text for text in values.dropna().unique() if not spells_missing(text)]
    if not others:
        return True
    if word == "NA" and _are_codes(others):
        return False
    is_usual = word == "NA" or (values == word).mean() < LEAST_SHARE_OF_A_CODE
    return word in among_numbers or bool(is_usual and not values.hasnans)


def _are_codes(texts: list[str]) -> bool:
    """Like EU and AS, among which NA is one more. YES and NO are answers, not codes."""
    is_short = all(_SHORT_CODE.fullmatch(text) for text in texts)
    return is_short and any(len(text) == 2 and text not in ("NO", "OK") for text in texts)
