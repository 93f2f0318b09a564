"""Which columns are measurements. A name may tip the balance, but never removes numbers alone."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import spells_missing, without_codes
from sta_explorer.tables.encoders.categories import MAX_LEVELS
from sta_explorer.tables.schema import Column, Kind, Role
from sta_explorer.tables.suggest.choices import role_answer
from sta_explorer.tables.suggest.draft import Draft
from sta_explorer.tables.table import Table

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
METADATA = ("Metadata_", "Image_Metadata_")
MOST_MISSING = 0.8
_NAMED, _MAY_BE = "Named like an id", ", but it may be a measurement"
_SHUFFLED = f"Row numbers, shuffled{_MAY_BE}"


def suggest_roles(draft: Draft) -> None:
    """The role of each column if it is not a label."""
    table = draft.table
    for name, column in draft.columns.items():
        values, declared = draft.values[name], table.roles.get(name)
        is_free = name not in draft.choices.kinds
        if declared in (Role.shown, Role.ignored):
            role, reason = Role(declared), "The file has it as a description"
        elif table.image_shape is not None and declared is None:
            role, reason = Role.feature, "A pixel"
        elif name.startswith(METADATA):
            role, reason = Role.shown, "Marked as metadata, in CellProfiler's way"
        elif is_free and _are_ticks(column, values, table):
            if declared is not Role.label:  # A label's blanks are unlabelled rows.
                draft.reread(name, kind=Kind.category, blank="not ticked")
            role, reason = Role.feature, "Ticked or blank"
        else:
            gaps = 0 if column.missing_codes else column.missing  # 999 for "never" says something.
            role, reason = guess_role(name, values, column.kind, gaps)
        if reason.startswith(_NAMED) and column.missing_words and is_free:
            words = tuple(filter(spells_missing, column.missing_words))  # Among ids, 207a is one.
            draft.reread(name, kind=Kind.category, missing_words=words)
        draft.give_role(name, role, reason)
    # One column that puts the rows in some order may be an id. Several are ranks.
    shuffled = [name for name, column in draft.columns.items() if column.reason == _SHUFFLED]
    for name in shuffled if len(shuffled) > 1 else ():
        draft.give_role(name, Role.feature, "Ranks")


def _are_ticks(column: Column, values: pd.Series, table: Table) -> bool:
    """One mark and many blanks, none of which was a code for "missing"."""
    if column.missing <= 0.05 * len(values) or column.kind is Kind.date or values.dtype.kind == "f":
        return False
    cells = table.written.get(column.name, table.frame[column.name])
    return values.nunique() == 1 and without_codes(cells, column.missing_codes).equals(cells)


def guess_role(name: str, values: pd.Series, kind: Kind, missing: int) -> tuple[Role, str]:
    known, words = values.dropna() if values.hasnans else values, name_words(name)
    codes = np.asarray(known.array) if kind is Kind.number else pd.factorize(known)[0]
    if known.empty or (len(values) > 1 and (codes == codes[0]).all()):
        return Role.ignored, "Has no values" if known.empty else "Has only one value"
    if kind is Kind.date:
        return Role.shown, "Dates or times"
    if kind is Kind.text:
        return Role.shown, "Names, ids or free text: most values differ"
    if missing > MOST_MISSING * len(values):
        return Role.shown, f"Missing in {missing / len(values):.0%} of rows"
    if kind is Kind.category:
        if (count := int(codes.max()) + 1) > MAX_LEVELS:
            return Role.shown, f"A category with too many values ({count:,})"
        if count > 2 and _ID_NAME.fullmatch(words) and known.str.contains(r"\d").all():
            return Role.shown, f"{_NAMED}, and its values are numbered"
        return Role.feature, f"A category with {count} values"
    if codes.dtype.kind in "iu" and len(codes) >= 5 and (reason := _why_ids(words, codes)):
        return Role.shown, reason
    if _DATE_NAME.fullmatch(words) and codes.min() > 10_000:
        return Role.shown, "Dates written as numbers"
    return Role.feature, "Numbers"


def _why_ids(words: str, numbers: np.ndarray) -> str | None:
    """The reason ends in `_MAY_BE` unless the name and the values agree, and one is plain."""
    rows, low, high = len(numbers), int(numbers.min()), int(numbers.max())
    span, is_long, is_id = high - low + 1, rows >= 20, _ID_NAME.fullmatch(words)
    is_named = is_id or _MAYBE_ID_NAME.fullmatch(words)
    is_dense = rows <= span <= (3 * rows if is_long else rows)
    digits = len(str(low)) if len(str(low)) == len(str(high)) else 0
    if low < 0 or not (is_named or is_dense or digits >= 9):
        return None
    counts, doubt = np.unique(numbers, return_counts=True)[1], "" if is_named else _MAY_BE
    if is_dense and (numbers[1:] > numbers[:-1]).all():
        return f"Row numbers: they count up{doubt}"
    if is_long and len(counts) == rows and digits >= 9:
        return f"Ids: each row has its own number of {digits} digits{doubt}"
    if not is_named or len(counts) <= 2:
        return _SHUFFLED if is_long and len(counts) == span == rows else None
    are_runs = np.count_nonzero(np.diff(numbers)) + 1 == len(counts)
    signs = {
        "nearly all differ": len(counts) >= 0.9 * rows and (is_id or is_dense),
        f"all have {digits} digits": digits >= (4 if is_id else 6),
        "each has a block of rows": is_id and are_runs,
        "each has as many rows": is_id and counts.max() - counts.min() <= 1,
        "they are numbered from the start": is_id and low <= 1 and len(counts) == span,
    }
    doubt = "" if is_id else _MAY_BE
    return next((f"{_NAMED}, and {sign}{doubt}" for sign, holds in signs.items() if holds), None)


def ask_about_ids(draft: Draft) -> None:
    """Where only a column's name, or only its values, say that it is one."""
    for name, column in draft.columns.items():
        values, is_feature = draft.values[name], column.role is Role.feature
        is_named = is_feature and values.dtype.kind != "f" and _ID_NAME.fullmatch(name_words(name))
        is_open = (is_named and values.nunique() > 2) or column.reason.endswith(_MAY_BE)
        # Tables often start with a count of their rows, under any name.
        if is_open and name == draft.table.frame.columns[0] and values.dtype.kind in "iu":
            is_open = not (
                values.is_unique and values.is_monotonic_increasing and values.min() <= 1
            )
        if is_open and name not in draft.choices.roles:
            so_far = "shapes the map" if is_feature else "is left out"
            text = f"Is {name!r} a measurement, or an id? For now it {so_far}."
            roles = {"An id": Role.shown, "A measurement": Role.feature}
            draft.ask("id", name, text, *(role_answer(c, name, role) for c, role in roles.items()))


def is_counted(values: pd.Series) -> bool:
    """From 0 or 1, with no gap, as classes and subjects are numbered."""
    return bool(values.min() in (0, 1) and values.max() - values.min() + 1 == values.nunique())


def has_telling_name(name: str) -> bool:
    patterns, words = (_ID_NAME, _MAYBE_ID_NAME, _DATE_NAME), name_words(name)
    return name.startswith(METADATA) or any(pattern.fullmatch(words) for pattern in patterns)


@lru_cache(maxsize=1)  # Several guesses ask in turn.
def name_words(name: str) -> str:
    """A column's name as lower-case words: "PassengerId" is "passenger id"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
