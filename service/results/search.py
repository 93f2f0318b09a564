"""Finding rows by a name or a value."""

import operator
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.data.cells import distinct_texts, find_column
from sta_explorer.data.dataset import Dataset, Kind
from sta_explorer.data.errors import InputError

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_SIGN = re.compile(f"({'|'.join(_COMPARISONS)})")
_ROW = re.compile(r"(?:row\s*|#)([\d,]{1,12})", re.IGNORECASE)


def search(dataset: Dataset, query: str) -> NDArray[np.intp]:
    """The rows that match `row 71`, `mass > 4000`, `island = Dream`, or a value in any column."""
    table, query = dataset.table, query.strip()
    if numbered := _ROW.fullmatch(query):
        return np.flatnonzero(table.index + 1 == _number(numbered[1].replace(",", "")))
    # A column's name may itself hold a sign, so each one is tried as the comparison.
    for sign in _SIGN.finditer(query):
        if name := find_column(query[: sign.start()].strip(), table.columns):
            return np.flatnonzero(_compare(dataset, name, sign[0], query[sign.end() :].strip()))
    found, number = np.zeros(len(table), dtype=bool), _number(query)
    pixels = set(dataset.features(None)) if dataset.image_shape else set()
    for column in dataset.columns:
        if column.kind is not Kind.number:
            found |= _texts_where(table[column.name], lambda text: query.casefold() in text)
        elif number is not None and column.name not in pixels:
            found |= _truths(table[column.name] == number)
    return np.flatnonzero(found)


def _compare(dataset: Dataset, name: str, sign: str, wanted: str) -> NDArray[np.bool_]:
    values = dataset.table[name]
    if dataset.column(name).kind is Kind.number:
        if (number := _number(wanted)) is None:
            raise InputError(f"{name} holds numbers, and {wanted[:40]!r} is not one.")
        return _truths(_COMPARISONS[sign](values, number))
    if sign != "=":
        raise InputError(f"{name} does not hold numbers. Search it with =.")
    return _texts_where(values, lambda text: text == wanted.casefold())


def _texts_where(values: "pd.Series[Any]", matches: Any) -> NDArray[np.bool_]:
    codes, texts = distinct_texts(values)
    return np.array([*(matches(text.casefold()) for text in texts), False]).take(codes)


def _truths(comparison: "pd.Series[Any]") -> NDArray[np.bool_]:
    return comparison.to_numpy(dtype=bool, na_value=False)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
