"""Which columns are measurements. A name may tip the balance, but never removes numbers alone."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.tables.cells import spells_missing
from sta_explorer.tables.encoders.categories import MAX_LEVELS
from sta_explorer.tables.encoders.words import terms_of, texts_of
from sta_explorer.tables.schema import Kind, Question, Role
from sta_explorer.tables.suggest.choices import role_answer
from sta_explorer.tables.suggest.draft import Draft

NOT_TICKED = "not ticked"
_TICKS, _SHUFFLED, _NAMED = "Ticked or blank", "Row numbers, shuffled", "Named like an id"

# These match `name_words`. The second kind may as well be a count, such as a copy number.
_THING = r"sample|case|row|record|serial|order|customer|account|invoice|phone|code|image|object"
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|.*(zip|post|postal) ?code|zip|unnamed \d+"
    rf"|(subject|patient|participant|batch|fold) ?(id|no|nr|#|number)?"
    rf"|(.* )?({_THING}) ?(id|no|nr|#|num|number|code)"
)
_MAYBE_ID_NAME = re.compile(
    r".*(num|number|nummer|numero|número|code|id|nr)|(.* )?(no|#)|index|idx|key|row(names)?"
)
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)|date .*")
_DIGIT = re.compile(r"\d")
# CellProfiler's mark for what it did not measure.
_METADATA = ("Metadata_", "Image_Metadata_")
_FEWEST_ROWS_TO_COUNT, _FEWEST_SHUFFLED_ROWS = 5, 20
MOST_MISSING = 0.8
_LEAST_BLANKS_AMONG_TICKS = 0.05
_TEXTS_PROBED = 200


def suggest_roles(draft: Draft) -> None:
    """The role of each column if it is not a label."""
    table = draft.table
    for name, column in draft.columns.items():
        declared, values = table.roles.get(name), draft.values[name]
        if declared in (Role.shown, Role.ignored):
            reason = "The file has it as a description"
            draft.give_role(name, Role(declared), reason)
        elif table.image_shape is not None and declared is None:
            draft.give_role(name, Role.feature, "A pixel")
        elif name.startswith(_METADATA):
            draft.give_role(name, Role.shown, "Marked as metadata, in CellProfiler's way")
        else:
            _settle(draft, name, *guess_role(name, values, column.kind, column.missing))
    # One column that puts the rows in some order is an id. Several are ranks.
    shuffled = [name for name, column in draft.columns.items() if column.reason == _SHUFFLED]
    for name in shuffled if len(shuffled) > 1 else ():
        draft.give_role(name, Role.feature, "Ranks")


def _settle(draft: Draft, name: str, role: Role, reason: str) -> None:
    column, is_typed = draft.columns[name], name in draft.choices.kinds
    if reason == _TICKS and is_typed:
        role, reason = Role.ignored, "Has only one value"
    elif reason == _TICKS and draft.table.roles.get(name) is not Role.label:
        draft.reread(name, kind=Kind.category, blank=NOT_TICKED)
    elif reason.startswith(_NAMED) and column.missing_words and not is_typed:
        # Among ids, 207a is one more.
        gaps = tuple(filter(spells_missing, column.missing_words))
        draft.reread(name, kind=Kind.category, missing_words=gaps)
    elif reason.startswith("Missing in") and column.missing_codes:
        role, reason = Role.feature, "Numbers"  # A code such as 999 for "never" says something.
    draft.give_role(name, role, reason)


def guess_role(name: str, values: pd.Series, kind: Kind, missing: int) -> tuple[Role, str]:
    rows = len(values)
    if missing == rows:
        return Role.ignored, "Has no values"
    known = values.dropna() if missing else values
    codes = np.asarray(known.array) if kind is Kind.number else pd.factorize(known)[0]
    is_whole = codes.dtype.kind in "iu"
    if rows > 1 and (codes == codes[0]).all():
        has_ticks = (
            is_whole and kind is not Kind.date and missing > _LEAST_BLANKS_AMONG_TICKS * rows
        )
        return (Role.feature, _TICKS) if has_ticks else (Role.ignored, "Has only one value")
    if kind is Kind.date:
        return Role.shown, "Dates or times"
    if kind is Kind.text:
        return Role.shown, "Names, ids or free text: most values differ"
    if missing > MOST_MISSING * rows:
        return Role.shown, f"Missing in {missing / rows:.0%} of rows"
    words = name_words(name)
    if kind is Kind.category:
        distinct = int(codes.max()) + 1
        if distinct > MAX_LEVELS:
            return Role.shown, f"A category with too many values ({distinct:,})"
        has_numbers = _ID_NAME.fullmatch(words) and all(
            _DIGIT.search(str(v)) for v in known.unique()
        )
        if distinct > 2 and has_numbers:
            return Role.shown, f"{_NAMED}, and its values are numbered"
        return Role.feature, f"A category with {distinct} values"
    if is_whole and (reason := _why_ids(words, codes)):
        return Role.shown, reason
    if _DATE_NAME.fullmatch(words) and codes.min() > 10_000:
        return Role.shown, "Dates written as numbers"
    return Role.feature, "Numbers"


def is_counted(values: pd.Series) -> bool:
    """From 0 or 1, with no gap, as classes and subjects are numbered."""
    return bool(values.min() in (0, 1) and values.max() - values.min() + 1 == values.nunique())


def has_telling_name(name: str) -> bool:
    patterns, words = (_ID_NAME, _MAYBE_ID_NAME, _DATE_NAME), name_words(name)
    return name.startswith(_METADATA) or any(pattern.fullmatch(words) for pattern in patterns)


def _why_ids(words: str, numbers: NDArray[np.int64]) -> str | None:
    rows, low, high = len(numbers), int(numbers.min()), int(numbers.max())
    if rows < _FEWEST_ROWS_TO_COUNT or low < 0:
        return None
    span, is_long = high - low + 1, rows >= _FEWEST_SHUFFLED_ROWS
    is_dense = rows <= span <= (3 * rows if is_long else rows)
    if is_dense and (numbers[1:] > numbers[:-1]).all():
        return "Row numbers: they count up"
    digits = len(str(low)) if len(str(low)) == len(str(high)) else 0
    is_id = _ID_NAME.fullmatch(words)
    is_named = is_id or _MAYBE_ID_NAME.fullmatch(words)
    if not (is_named or (is_long and (span == rows or digits >= 9))):
        return None
    counts = np.unique(numbers, return_counts=True)[1]
    if is_long and len(counts) == span == rows and not is_named:
        return _SHUFFLED
    if is_long and len(counts) == rows and digits >= 9:
        return f"Ids: each row has its own number of {digits} digits"
    if not is_named or len(counts) <= 2:
        return None
    is_distinct = len(counts) >= 0.9 * rows
    are_runs = np.count_nonzero(np.diff(numbers)) + 1 == len(counts)
    signs = {
        "nearly all differ": is_distinct and (is_id or is_dense),
        f"all have {digits} digits": digits >= (4 if is_id else 6),
        "each has a block of rows": is_id and are_runs,
        "each has as many rows": is_id and counts.max() - counts.min() <= 1,
        "they are numbered from the start": is_id and low <= 1 and len(counts) == span,
    }
    return next((f"{_NAMED}, and {sign}" for sign, holds in signs.items() if holds), None)


def ask_about_ids(draft: Draft) -> None:
    """Where only a column's name, or only its values, say that it is one."""
    for name, column in draft.columns.items():
        values, is_feature = draft.values[name], column.role is Role.feature
        is_named = is_feature and values.dtype.kind != "f" and _ID_NAME.fullmatch(name_words(name))
        is_open = (is_named and values.nunique() > 2) or column.reason == _SHUFFLED
        if is_open and name not in draft.choices.roles:
            so_far = "shapes the map" if is_feature else "is left out"
            answers = (
                role_answer("An id", name, Role.shown),
                role_answer("A measurement", name, Role.feature),
            )
            text = f"Is {name!r} a measurement, or an id? For now it {so_far}."
            draft.questions.append(Question("id", name, text, answers))


def wordiest(texts: dict[str, pd.Series]) -> str | None:
    """The column whose rows share the most words. Ids and most names share too few to count."""
    shared = {name: _shared_words_a_row(values) for name, values in texts.items()}
    return max((name for name in shared if shared[name] >= 1), key=shared.__getitem__, default=None)


def _shared_words_a_row(values: pd.Series) -> float:
    known = values.dropna()
    texts = texts_of(known.iloc[:: len(known) // _TEXTS_PROBED + 1])
    holders = Counter(term for text in texts for term in set(terms_of(text)) if not term.isdigit())
    return sum(count for count in holders.values() if 1 < count < len(texts)) / max(len(texts), 1)


@lru_cache(maxsize=1)  # Several guesses ask in turn.
def name_words(name: str) -> str:
    """A column's name as lower-case words: "PassengerId" is "passenger id"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
