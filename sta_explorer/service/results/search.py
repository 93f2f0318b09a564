"""Finding rows by a word, a number or a comparison. `assets/offline/search.js` does the same."""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray

from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import (
    as_numbers,
    as_seconds,
    counted,
    distinct_texts,
    find_column,
    listing,
)
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding
from sta_explorer.tables.encoders.words import plain
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind
from sta_explorer.tables.written_numbers import read_number

Mask = NDArray[np.bool_]

LONGEST_QUERY = 1000
# Sentences that have nothing to do with each other stay below this.
LEAST_COSINE = 0.25
_ORDERS = {"<=": operator.le, "≤": operator.le, ">=": operator.ge, "≥": operator.ge}
_ORDERS |= {"<": operator.lt, ">": operator.gt}
_UNEQUAL = ("!=", "<>", "≠")
_SIGN = re.compile("|".join([*_UNEQUAL, *_ORDERS, "==?"]))
_JOIN = re.compile(r"\s(and|or)\s", re.IGNORECASE)
_ROW = re.compile(r"(?:row\s*|#)(\d[\d,]{0,11})", re.IGNORECASE)
# Of a script that puts spaces between its words. In the others a word can start anywhere.
_LETTER = (
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
)
_EDGE = regex.compile(f"(?<!{_LETTER})|(?!{_LETTER})", regex.V1)
_QUOTES = "\"'“”"
# A name or a value in double quotes is taken as it is. A quote inside it is written twice.
_QUOTED = re.compile(r'(?<![^\s<>=≤≥≠])"(?:[^"]|"")+"(?![^\s<>=!≤≥≠])')
_BARE = re.compile(r"[\w.,:%/()+-]+(?: [\w.,:%/()+-]+)*")
_ONE_ON_EACH_SIDE = "Search for one thing on each side of “and” or “or”."


def search_map(dataset: Dataset, view: RunView | None, query: str) -> tuple[NDArray[np.intp], bool]:
    """The rows that the Search box finds beside this map, and whether they depend on it."""
    asked = []

    def outputs() -> pd.DataFrame:
        asked.append(True)
        return view.predictions().assign(**view.label_sources()) if view else pd.DataFrame()

    if not (query := query.encode(errors="replace").decode().strip()):
        raise InputError("Search for a word, a number, or a comparison such as mass > 4000.")
    texts = view.pipeline.preprocessor.by_model if view else []
    if (found := search_by_meaning(dataset, texts, query)) is None:
        found = search(dataset, query, outputs)
    return found, bool(asked)


def search(
    dataset: Dataset, query: str, computed: Callable[[], pd.DataFrame] = pd.DataFrame
) -> NDArray[np.intp]:
    """The rows that match `row 71`, `Dream`, or `mass > 4,000 and sex != male`.

    `computed` gives more columns to compare, such as the map's predictions. What is not understood
    raises `InputError`, so an empty answer means that no row matches.
    """
    if len(query := query.strip()) > LONGEST_QUERY:
        raise InputError(f"A search can have at most {LONGEST_QUERY} characters.")
    return np.flatnonzero(_Search(dataset, computed).matches(query))


def quoted(text: str) -> str:
    """A column's name or a value, as a search must write it to mean just that."""
    is_bare = _BARE.fullmatch(text) and not _JOIN.search(f" {text} ")
    return text if is_bare else '"' + text.replace('"', '""') + '"'


def search_by_meaning(
    dataset: Dataset, texts: Sequence[ColumnEncoding], query: str
) -> NDArray[np.intp] | None:
    """The rows that say much the same as a query, or hold it. None leaves it to `search`.

    That takes comparisons, row numbers, quoted phrases, and a word or two that some row has.
    """
    query = query.strip()
    is_exact = _SIGN.search(query) or _ROW.fullmatch(query) or query.startswith(tuple(_QUOTES))
    if not texts or is_exact or len(query) > LONGEST_QUERY or _number(query) is not None:
        return None
    found = _Search(dataset, pd.DataFrame).anywhere(query)
    if found.any() and len(query.split()) <= 2:
        return None
    for text in texts:
        text.recall(dataset)
        if (cosines := text.similarities(dataset.table[text.name], query)) is not None:
            found |= cosines >= max(LEAST_COSINE, (cosines.max() + np.median(cosines)) / 2)
    return np.flatnonzero(found)


@dataclass(frozen=True)
class _Search:
    dataset: Dataset
    computed: Callable[[], pd.DataFrame]

    def matches(self, query: str) -> Mask:
        if not query:
            raise InputError(_ONE_ON_EACH_SIDE)
        # As it stands first: a value may hold a sign or an "and", as "<=50K" does.
        if not self._sign_after_name(query) and (found := self.anywhere(query)).any():
            return found
        if numbered := _ROW.fullmatch(query):
            return self._row(int(numbered[1].replace(",", "")))
        try:
            return self._condition(query)
        except InputError:
            if not _JOIN.search(outline := _outline(query)):
                raise
        word = "or" if re.search(r"\sor\s", outline, re.IGNORECASE) else "and"
        ends = [e for join in re.finditer(rf"(?i)\s{word}\s", outline) for e in join.span()]
        parts = [query[start:end] for start, end in pairwise([0, *ends, len(query)])][::2]
        joined: Mask = (np.any if word == "or" else np.all)(
            [self.matches(p.strip()) for p in parts], 0
        )
        return joined

    def _row(self, number: int) -> Mask:
        count = len(self.dataset.table)
        if not 1 <= number <= count:
            raise InputError(f"The table has {counted(count, 'row')}.")
        return np.isin(np.arange(1, count + 1), number)

    def _sign_after_name(self, query: str) -> re.Match[str] | None:
        """A column's name may itself hold a sign, so each one is tried as the comparison."""
        signs, names = _SIGN.finditer(_outline(query)), self.dataset.table.columns
        return next((s for s in signs if find_column(_unquoted(query[: s.start()]), names)), None)

    def _condition(self, query: str) -> Mask:
        if not (sign := self._sign_after_name(query) or _SIGN.search(_outline(query))):
            return self._words(query)
        name, wanted = _unquoted(query[: sign.start()]), _unquoted(query[sign.end() :])
        if not name or not wanted:
            raise InputError(f"Give a column and a value, as in: column {sign[0]} value.")
        return self._compare(self._column(name), sign[0], wanted)

    def _words(self, query: str) -> Mask:
        words = query.split()
        if _JOIN.search(query):
            raise InputError(_ONE_ON_EACH_SIDE)
        found = [self.anywhere(word) for word in words]
        for word, rows in zip(words, found, strict=True):
            if not rows.any() and (name := find_column(word, self.dataset.table.columns)):
                raise InputError(f"{name} is a column. Compare it with a value, by =, !=, < or >.")
        every: Mask = np.all(found, axis=0)
        return every

    def anywhere(self, text: str) -> Mask:
        dataset, text = self.dataset, text.strip(_QUOTES)
        found, number = _containing(self._texts, text, len(dataset.table)), _number(text)
        if number is not None:
            pixels = set(dataset.features(None)) if dataset.image_shape else set()
            for column in dataset.columns:
                if column.kind is Kind.number and column.name not in pixels:
                    found |= _truths(dataset.table[column.name] == number)
        return found

    @cached_property
    def _texts(self) -> "list[_Texts]":
        columns = (column for column in self.dataset.columns if column.kind is not Kind.number)
        return [_Texts.of(self.dataset.table[c.name], c.kind is Kind.text) for c in columns]

    def _column(self, name: str) -> "pd.Series[Any]":
        """By its name or, if only one has them, by some words of it: `mass` is `body_mass_g`."""
        table = self.dataset.table
        if found := find_column(name, table.columns):
            return table[found]
        if found := find_column(name, (computed := self.computed()).columns):
            return computed[found]
        names = list(table.columns)
        spaced = pd.Series([re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", each) for each in names])
        fits = _containing([_Texts.of(spaced, is_prose=True)], name.replace("_", " "), len(names))
        alike = [names[place] for place in np.flatnonzero(fits)]
        if len(alike) == 1:
            return table[alike[0]]
        if alike:
            raise InputError(f"{name[:40]!r} could be {listing(alike, 4)}.")
        raise InputError(f"No column is called {name[:40]!r}. There are {listing(names, 4)}.")

    def _compare(self, values: "pd.Series[Any]", sign: str, wanted: str) -> Mask:
        name, is_known = str(values.name), ~np.asarray(values.array.isna())
        kind = self.dataset.column(name).kind if name in self.dataset.table else None
        compare = _ORDERS.get(sign, operator.eq)
        if plain(wanted) == "missing" and sign not in _ORDERS and not (values == wanted).any():
            return is_known if sign in _UNEQUAL else ~is_known
        if kind is Kind.date:
            found = compare(as_seconds(values), _seconds(name, wanted))
        elif pd.api.types.is_numeric_dtype(values) and values.dtype.kind != "b":
            found = _truths(compare(values, _required_number(name, wanted)))
        elif sign in _ORDERS:
            found = compare(_written_numbers(values), _required_number(name, wanted))
        else:
            codes, spellings = distinct_texts(values)
            if kind is not Kind.text and wanted in spellings:  # Aa is not aa, where both occur.
                found = codes == spellings.index(wanted)
            else:
                found = _containing([_Texts.of(values, kind is Kind.text)], wanted, len(values))
            if not found.any() and (kind is not Kind.text or _JOIN.search(wanted)):
                choices = listing(spellings, 4)
                raise InputError(f"{name} is never {wanted[:40]!r}. It has {choices}.")
        matching: Mask = ~found & is_known if sign in _UNEQUAL else found
        return matching


@dataclass(frozen=True)
class _Texts:
    """A column's distinct values in one spelling, and each row's place among them, or -1."""

    codes: NDArray[np.intp]
    texts: list[str]
    is_prose: bool

    @classmethod
    def of(cls, values: "pd.Series[Any]", is_prose: bool) -> "_Texts":
        codes, texts = distinct_texts(values)
        return cls(codes, [plain(text) for text in texts], is_prose)

    def matching(self, wanted: str, is_whole: bool) -> Mask:
        """A category that is named in full stands alone: "fire" is not "not fire"."""
        if not self.is_prose and wanted in self.texts:
            fits = [text == wanted for text in self.texts]
        else:
            fits = [wanted in text and _holds(text, wanted, is_whole) for text in self.texts]
        return np.array([*fits, False]).take(self.codes)


def _outline(query: str) -> str:
    """With what is quoted blanked out."""
    return _QUOTED.sub(lambda found: "_" * len(found[0]), query)


def _unquoted(text: str) -> str:
    if _QUOTED.fullmatch(text := text.strip()):
        return text[1:-1].replace('""', '"')
    return text.strip(f" {_QUOTES}")


def _containing(columns: Sequence[_Texts], wanted: str, row_count: int) -> Mask:
    """Whole words or, if no row has those, words that start so. Never the middle of a word."""
    found, wanted = np.zeros(row_count, dtype=bool), plain(wanted)
    for is_whole in (True, _number(wanted) is not None) if wanted else ():
        for column in columns:
            found |= column.matching(wanted, is_whole)
        if found.any():
            break
    return found


def _holds(text: str, wanted: str, is_whole: bool) -> bool:
    at = -1
    while (at := text.find(wanted, at + 1)) >= 0:
        if _EDGE.match(text, at) and (not is_whole or _EDGE.match(text, at + len(wanted))):
            return True
    return False


def _truths(comparison: "pd.Series[Any]") -> Mask:
    return comparison.to_numpy(dtype=bool, na_value=False)


def _number(text: str) -> float | None:
    """A comma before three digits marks thousands, and any other is a decimal comma."""
    number = read_number(text)
    return None if number is None or number.unit or number.bound else number.value(".")


def _required_number(name: str, text: str) -> float:
    if (number := _number(text)) is None:
        raise InputError(f"{name} holds numbers, and {text[:40]!r} is not one.")
    return number


def _written_numbers(values: "pd.Series[Any]") -> NDArray[np.float64]:
    try:
        return as_numbers(values)
    except InputError:
        raise InputError(f"{values.name} does not hold numbers. Search it with = or !=.") from None


def _seconds(name: str, text: str) -> float:
    with suppress(InputError):
        if text[0].isdigit():  # pandas also reads "now", and "NaT".
            return float(as_seconds(pd.Series([text]))[0])
    raise InputError(f"{name} holds dates. Write one like 2024-01-31.")
