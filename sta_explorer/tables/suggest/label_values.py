"""Making a label from any column."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sta_core.model.minus_one import meaning_of_minus_one
from sta_core.model.numeric_label import band_edges
from sta_explorer.tables.cells import as_numbers, counted, distinct_texts
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.limits import MAX_CLASSES
from sta_explorer.tables.schema import Kind, Label
from sta_explorer.tables.suggest.choices import missing_answer
from sta_explorer.tables.suggest.draft import Draft
from sta_explorer.tables.suggest.labels import is_label_name
from sta_explorer.tables.suggest.roles import is_counted, name_words
from sta_explorer.tables.written_numbers import parse_numbers

DEFAULT_BANDS = 4
# More values than this are classes only if they look like class numbers.
_MOST_VALUES_AS_CLASSES = 10
_AMOUNT = re.compile(r"\b(age|score|grade|marks?|points|count|total|years|months|days|hours)\b")


def suggest_label(draft: Draft, name: str) -> Label:
    bands, is_number = draft.choices.bands.get(name), draft.choices.kinds.get(name) is Kind.number
    if bands is None and not is_number:
        _read_minus_one(draft, name)
    values, kind = draft.values[name], draft.columns[name].kind
    return make_label(name, values, kind, bands, is_said_to_be_number=is_number)


def _read_minus_one(draft: Draft, name: str) -> None:
    """Beside class numbers, it marks the rows that have no label."""
    column, values = draft.columns[name], draft.values[name]
    texts = distinct_texts(values)[1]
    if "-1" not in texts:
        return
    distinct = (t if np.isnan(n) else n for t, n in zip(texts, parse_numbers(texts), strict=True))
    meaning, said = meaning_of_minus_one(distinct), draft.choices.na_is_missing.get(name)
    if column.kind is Kind.number:
        meaning = meaning if _are_classes(name, values[values != -1].dropna()) else "class"
    as_class = missing_answer("A class", "-1", [name], is_missing=False)
    if meaning == "class":
        return
    if said or (said is None and meaning == "unlabelled"):
        draft.reread(name, missing_codes=(*column.missing_codes, "-1"))
        rows = counted(draft.columns[name].missing - column.missing, "row")
        note = f"In {name!r}, -1 marks {rows} as unlabelled, as it does in scikit-learn."
        draft.notes[note] = replace(as_class, caption="Make it a class")
        return
    draft.reread(name, kept_words=tuple(dict.fromkeys([*column.kept_words, "-1"])))
    if said is None:
        text = (
            f"Is -1 in {name!r} a class, or does it mean unlabelled, as in scikit-learn? "
            "For now -1, 0 and 1 are three classes."
        )
        unlabelled = missing_answer("Unlabelled", "-1", [name], is_missing=True)
        draft.ask("missing", name, text, as_class, unlabelled)


def make_label(
    name: str,
    values: pd.Series,
    kind: Kind,
    bands: int | Sequence[float] | None,
    *,
    is_said_to_be_number: bool = False,
) -> Label:
    """`bands` is how many bands of about equal size to cut numbers into, or their edges."""
    distinct = values.nunique()
    if distinct == 0:
        raise InputError(f"{name!r} has no values, so it cannot be a label.")
    if bands is not None and kind is not Kind.number:
        raise InputError(f"{name!r} does not hold numbers, so it cannot be cut into bands.")
    if kind is Kind.number:
        is_wanted = is_said_to_be_number and distinct > 2
        if bands is None and (is_wanted or not _are_classes(name, values.dropna())):
            banded = _banded(name, values, DEFAULT_BANDS)
            note = "A number, which the map predicts in its own units."
            return replace(banded, note=note, is_number=True)
        if bands is not None and distinct > 1:
            return _banded(name, values, bands)
    if distinct > MAX_CLASSES:
        raise InputError(
            f"{name!r} has {distinct:,} different values, and a label can have at most "
            f"{MAX_CLASSES} classes. Choose another column, or merge some of its values."
        )
    return Label(name, name, note="Every labelled row is in one class." if distinct == 1 else "")


def _are_classes(name: str, numbers: pd.Series) -> bool:
    """A few repeated values, or class numbers: whole, and counted from 0 or 1 or named as such."""
    if (distinct := numbers.nunique()) <= DEFAULT_BANDS:
        return True
    if distinct > min(MAX_CLASSES, len(numbers) / 2):
        return False
    if distinct <= _MOST_VALUES_AS_CLASSES:
        return True
    is_named = is_label_name(name) and name.lower() not in ("y", "target", "outcome")
    return not (numbers % 1).any() and (
        is_named or (is_counted(numbers) and not _is_amount(name, numbers))
    )


def _is_amount(name: str, numbers: pd.Series) -> bool:
    """Named as one, or heaped in the middle, which class numbers have no reason to be."""
    counts = numbers.value_counts().sort_index().to_numpy(int)
    first, *middle, last = (part.mean() for part in np.array_split(counts, 5))
    is_heaped = (
        3 * max(first, last) < max(middle) and np.corrcoef(counts[1:], counts[:-1])[0, 1] > 0.5
    )
    return bool(_AMOUNT.search(name_words(name)) or is_heaped)


def _banded(name: str, values: pd.Series, bands: int | Sequence[float]) -> Label:
    count = bands if isinstance(bands, int) else len(bands) + 1
    if not 2 <= count <= MAX_CLASSES:
        raise InputError(f"{name!r} can be cut into 2 to {MAX_CLASSES} bands, not {count}.")
    if not isinstance(bands, int):
        edges = tuple(sorted(set(bands)))
        return Label(name, name, "Cut into bands at the edges given.", edges)
    cuts = band_edges(ordered := np.sort(as_numbers(values.dropna())), count)
    # Few digits, for readable class names.
    digits = 1 - math.floor(math.log10(np.diff([ordered[0], *cuts]).min()))
    edges = tuple(round(float(cut), digits) for cut in cuts)
    return Label(name, name, f"Cut into {len(edges) + 1} bands of about equal size.", edges)
