"""A column's values under a given kind, with the words that mean "missing" taken out."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import LARGEST_NUMBER, cell_text, distinct_texts, spells_missing
from sta_explorer.tables.dataset import Kind
from sta_explorer.tables.editions import Since
from sta_explorer.tables.lab_values import lab_number

# Spellings that are also ordinary values: North America, no symptoms, sodium, a negative result.
_MAYBE_CODES = frozenset({"NA", "N/A", "n/a", "na"})
_MAYBE_WORDS = frozenset({"none", "nil", "missing", "-", "--", "---", "–", "—", "Na", "Nan", "Nat"})
_SHORT_CODE = re.compile(r"[A-Z]{2,4}")
_LEAST_SHARE_OF_A_CODE = 0.1


def doubtful_spellings(values: pd.Series) -> list[str]:
    """The column's values that may mean "missing". A declared category has none."""
    if not isinstance(values.dtype, pd.StringDtype):
        return []
    short = values[values.str.len() <= 8].unique()
    return sorted(text for text in short if spells_missing(text))


def means_missing(
    spelling: str, values: pd.Series, among_numbers: Collection[str], rules: int
) -> bool:
    """Judge by the column's other values, and by how the file writes a missing number."""
    if spelling in _MAYBE_WORDS or spelling.lower() in _MAYBE_WORDS:
        return spelling in among_numbers
    if spelling not in _MAYBE_CODES:
        return True
    others = [text for text in values.dropna().unique() if not spells_missing(text)]
    if not others:
        return True
    if spelling == "NA" and _are_codes(others):
        return False
    is_rare = (values == spelling).mean() < _LEAST_SHARE_OF_A_CODE
    is_from_r = spelling == "NA" and rules >= Since.NA_AS_MISSING
    return spelling in among_numbers or bool((is_rare or is_from_r) and not values.hasnans)


def without_codes(values: pd.Series, codes: Collection[str]) -> pd.Series:
    """The column with these missing-value codes emptied. "-9999" also matches -9999.0."""
    if not codes:
        return values
    numbers = pd.to_numeric(pd.Series(list(codes), dtype=object), errors="coerce").dropna()
    if values.dtype.kind in "iuf":
        found = values.isin(numbers.astype(values.dtype) if values.dtype == "float32" else numbers)
    else:
        texts = values.astype("str").astype(object)
        found = texts.isin(codes) | pd.to_numeric(texts, errors="coerce").isin(numbers)
    if not found.any():
        return values
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.mask(found).cat.remove_unused_categories()
    return (values.astype("Int64") if values.dtype.kind in "iu" else values).mask(found)


def with_lab_values(values: pd.Series) -> pd.Series:
    """Text with each "<0.05" or "10 mg" as its number, for a column that is to be numbers."""
    if values.dtype.kind in "iufbM":
        return values
    read = {text: lab_number(text) for text in values.astype("str").dropna().unique()}
    numbers = {text: cell_text(number) for text, number in read.items() if not np.isnan(number)}
    return values.astype("str").map(numbers).fillna(values.astype("str")) if numbers else values


def as_kind(values: pd.Series, kind: Kind) -> pd.Series:
    """Words in a number column become missing. Text and dates stay as the file has them."""
    if kind is Kind.number:
        return _numbers(values)
    if kind is Kind.category:
        codes, texts = distinct_texts(values)
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(texts, dtype="str")))
    if pd.api.types.is_numeric_dtype(values.dtype):
        return values.astype(object).map(cell_text, na_action="ignore").astype("str")
    return values


def _are_codes(texts: list[str]) -> bool:
    """Like EU and AS, among which NA is one more. YES and NO are answers, not codes."""
    is_short = all(_SHORT_CODE.fullmatch(text) for text in texts)
    return is_short and any(len(text) == 2 and text not in ("NO", "OK") for text in texts)


def _numbers(values: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(values.dtype):
        values = pd.to_numeric(values.astype("str").astype(object), errors="coerce")
    if values.dtype.kind == "f" and (endless := np.abs(values.to_numpy()) > LARGEST_NUMBER).any():
        return values.mask(endless)
    return values
