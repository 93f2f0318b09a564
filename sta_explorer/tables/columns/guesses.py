"""What each column probably is, and why."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from sta_explorer.tables.dataset import Kind, Role
from sta_explorer.tables.editions import Since
from sta_explorer.tables.encoders.encodings import MAX_LEVELS
from sta_explorer.tables.encoders.words import terms_of, texts_of
from sta_explorer.tables.limits import MAX_CLASSES

_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d{4}-[01]\d"
    r"|\d\d?[ -]{month}[ -]\d{2,4}|{month} \d\d?,? \d{4}"
).replace("{month}", r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?")
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|Z|UTC|[+-]\d\d:?\d\d)?"
_DATE = rf"(?:{_DAY})(?:[T ]{_TIME})?|{_TIME}"

# These match `name_words`.
_THING = r"(sample|case|row|record|serial|patient|subject|order|customer|account|invoice|phone)"
_ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid)|id .*|({_THING} ?)?(id|no|nr|#)|{_THING} (number|num|code)"
    r"|index|idx|key|row|rownames|unnamed \d+|(zip|post|postal) ?code|zip"
)
_GROUP_NAME = re.compile(r"subject|patient|participant|batch|fold|split")
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)|date .*")
_TEXT_NAME = re.compile(r"(.* )?(comments?|notes|remarks?|description)")
_LABEL_NAMES = (
    re.compile(r"class(es)?|labels?|target|class (label|name)|y"),
    re.compile(r"species|outcome|diagnosis|category|variety|type|group|cluster"),
)
_FEWEST_ROWS_TO_COUNT = 5
_MOST_CODED_CLASSES = 10
_TEXTS_PROBED = 200


def guess_kind(values: pd.Series) -> Kind:
    if pd.api.types.is_numeric_dtype(values.dtype):
        return Kind.number
    if pd.api.types.is_datetime64_any_dtype(values.dtype):
        return Kind.date
    if isinstance(values.dtype, pd.CategoricalDtype):
        return Kind.category
    distinct = pd.Series(values.dropna().unique(), dtype="str")
    if len(distinct) and distinct.str.fullmatch(_DATE).mean() >= 0.9:
        return Kind.date
    known = values.count()
    mostly_distinct = len(distinct) > max(10, known / 2) or len(distinct) == known > 2
    return Kind.text if mostly_distinct else Kind.category


def guess_role(name: str, values: pd.Series, kind: Kind, missing: int) -> tuple[Role, str]:
    """The role of a column that is not a label."""
    if missing == len(values):
        return Role.ignored, "Has no values"
    known = values.dropna() if missing else values
    if len(values) > 1 and _is_constant(known):
        return Role.ignored, "Has only one value"
    if reason := _why_only_shown(name_words(name), known, kind):
        return Role.shown, reason
    if missing > 0.8 * len(values):
        return Role.shown, f"Missing in {missing / len(values):.0%} of rows"
    if kind is Kind.number:
        return Role.feature, "Numbers"
    return Role.feature, f"A category with {known.nunique()} values"


def label_by_name(columns: dict[str, pd.Series], rules: int) -> str | None:
    """The column whose name says that it is the label, if its values can be one."""
    words = {name: name_words(name) for name in columns}
    for rank, pattern in enumerate(_LABEL_NAMES):
        for name in (name for name in columns if pattern.fullmatch(words[name])):
            values = columns[name]
            distinct = values.nunique()
            is_numeric = pd.api.types.is_numeric_dtype(values.dtype)
            if is_numeric and words[name] == "y" and "x" in words.values():
                continue  # a coordinate
            if (
                is_numeric
                and rules >= Since.NEIGHBOURING_COLUMNS
                and _is_measured_y(name, values, words)
            ):
                continue
            if 2 <= distinct <= MAX_CLASSES and distinct < values.count():
                return name
            if is_numeric and rank == 0 and distinct >= 2:
                return name
    return None


def _is_measured_y(name: str, values: pd.Series, words: dict[str, str]) -> bool:
    """Y may be yttrium, yellow or a height. It is a target beside X1, and y is unless outranked."""
    if words[name] != "y" or (values.nunique() <= _MOST_CODED_CLASSES and not (values % 1).any()):
        return False
    is_counted = values.min() in (0, 1) and values.max() - values.min() + 1 == values.nunique()
    if is_counted or "x1" in words.values():
        return False
    return name.isupper() or any(is_label_name(other) for other in words if other != name)


def label_by_place(categories: dict[str, pd.Series], last: str) -> tuple[str, str] | None:
    """Among the categories whose values repeat: one in the last column, or the only one."""
    usable = [
        name
        for name, values in categories.items()
        if 2 <= values.nunique() <= min(MAX_LEVELS, values.count() - 1)
    ]
    if last in usable:
        return last, "A category in the last column"
    if len(usable) == 1:
        return usable[0], "The only category among numbers"
    return None


def wordiest(texts: dict[str, pd.Series]) -> str | None:
    """The column whose rows share the most words. Ids and most names share too few to count."""
    shared = {name: _shared_words_a_row(values) for name, values in texts.items()}
    return max((name for name in shared if shared[name] >= 1), key=shared.__getitem__, default=None)


def _shared_words_a_row(values: pd.Series) -> float:
    known = values.dropna()
    texts = texts_of(known.iloc[:: len(known) // _TEXTS_PROBED + 1])
    holders = Counter(term for text in texts for term in set(terms_of(text)) if not term.isdigit())
    return sum(count for count in holders.values() if 1 < count < len(texts)) / max(len(texts), 1)


def is_label_name(name: str) -> bool:
    return any(pattern.fullmatch(name_words(name)) for pattern in _LABEL_NAMES)


def name_words(name: str) -> str:
    """A column's name as lower-case words: "PassengerId" is "passenger id"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _is_constant(known: pd.Series) -> bool:
    if isinstance(known.dtype, np.dtype):
        array = known.to_numpy()
        return bool((array == array[0]).all())
    return known.nunique() == 1


def _why_only_shown(words: str, known: pd.Series, kind: Kind) -> str | None:
    if kind is Kind.date:
        return "Dates or times"
    if kind is Kind.text:
        return "Names, ids or free text: most values differ"
    is_whole = kind is Kind.number and known.dtype.kind in "iu"
    if is_whole and _counts_rows(known.to_numpy(dtype=np.int64)):
        return "Row numbers"
    is_code = is_whole or kind is Kind.category
    if is_code and _ID_NAME.fullmatch(words) and known.nunique() > 2:
        return "Named like an id"
    if is_code and _GROUP_NAME.fullmatch(words):
        return "Named like a group of rows; it can be the column to hold out by"
    if kind is Kind.number:
        is_serial = _DATE_NAME.fullmatch(words) and known.min() > 10_000
        return "Dates written as numbers" if is_serial else None
    if _TEXT_NAME.fullmatch(words):
        return "Named like free text"
    if words.split()[-1:] == ["name"] and known.nunique() > len(known) / 2:
        return "Names"
    distinct = known.nunique()
    return f"A category with too many values ({distinct:,})" if distinct > MAX_LEVELS else None


def _counts_rows(numbers: np.ndarray[tuple[int], np.dtype[np.int64]]) -> bool:
    """Consecutive in order; or, in a longer table, shuffled or with a few rows deleted."""
    rows = len(numbers)
    span = int(numbers.max() - numbers.min()) + 1
    if rows < _FEWEST_ROWS_TO_COUNT or not rows <= span <= 1.5 * rows:
        return False
    if rows < 20:
        return bool((np.diff(numbers) == 1).all())
    return len(np.unique(numbers)) == rows
