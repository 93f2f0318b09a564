"""What a cell means, whichever way its column happens to be stored."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.written_numbers import is_lab_mark, parse_numbers, plain_number

# Lower case. Among numbers all of these mean "missing"; among words, some can be real values.
MISSING_SPELLINGS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "none", "nil", "missing"}
    | {"?", ".", "..", "-", "--", "---", "–", "—", "<na>", "(null)", "\\n", "#n/a", "#na"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)

# Beyond this a number is infinity or a program's mark for "no data", and ranges overflow.
LARGEST_NUMBER = np.float64(1e300)

# A float, and so a spreadsheet, is exact up to here. Longer whole numbers are ids.
LARGEST_EXACT = 1e15

# What a spreadsheet would run as a formula. A signed number or a lone sign is harmless.
_FORMULA = re.compile(r"'*\s*(?![+-]?[\d.,]*(?:[eE][+-]?\d+)?\s*\Z)[=+\-@]")


def defused(text: str) -> str:
    """CSV cannot mark a cell as text, so one that looks like a formula gets a leading `'`."""
    return f"'{text}" if _FORMULA.match(text) else text


def restored(text: str) -> str:
    """The text as it was before it was `defused`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def spells_missing(text: str) -> bool:
    return text.strip().lower() in MISSING_SPELLINGS


def cell_text(value: object) -> str:
    """A value as a person would write it: 7.0 is "7", and midnight is just the day."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 1e16:
        return str(int(value))
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def readable(value: Any, digits: int = 6) -> str:
    """A value to show, with a number rounded to about this many digits."""
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        whole_digits = len(f"{abs(value):.0f}")
        return f"{value:.{min(max(digits, whole_digits), 15)}g}"
    return cell_text(value)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def as_text(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.StringDtype):
        return values.astype("str")
    return values.astype(object).map(cell_text, na_action="ignore").astype("str")


def distinct_texts(values: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's position (-1 if empty) among the column's distinct values, and those as text."""
    codes, distinct = pd.factorize(values, sort=True)
    return codes, [cell_text(value) for value in distinct]


def as_category(
    values: pd.Series, respelt: Mapping[str, str], blank: str | None = None
) -> pd.Series:
    """With some texts `respelt` as others, and `blank` for an empty cell."""
    codes, texts = distinct_texts(values)
    spelt = [*(respelt.get(text, text) for text in texts), blank]
    kept = [text for text in texts if text not in respelt]
    names = pd.Index(
        [name for name in dict.fromkeys(kept + spelt) if name is not None], dtype="str"
    )
    return pd.Series(pd.Categorical.from_codes(names.get_indexer(pd.Index(spelt))[codes], names))


def without_codes(values: pd.Series, codes: Collection[str]) -> pd.Series:
    """The column with these missing-value codes emptied. "-9999" also matches -9999.0."""
    if not codes:
        return values
    numbers = pd.Series([plain_number(code) for code in codes]).dropna()
    if values.dtype.kind in "iuf":
        found = values.isin(numbers.astype(values.dtype) if values.dtype == "float32" else numbers)
    else:
        rows, texts = distinct_texts(values)
        is_code = np.isin([plain_number(text) for text in texts], numbers) | pd.Index(texts).isin(
            codes
        )
        found = pd.Series(np.append(is_code, False)[rows], values.index)
    if not found.any():
        return values
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.mask(found).cat.remove_unused_categories()
    return (values.astype("Int64") if values.dtype.kind in "iu" else values).mask(found)


def with_replaced(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """In one step: setting thousands of columns one by one takes quadratic time."""
    if not columns:
        return frame
    parts = [frame.drop(columns=list(columns)), pd.DataFrame(columns, frame.index, copy=False)]
    return pd.concat(parts, axis=1)[frame.columns]


def as_numbers(values: pd.Series) -> NDArray[np.float64]:
    """The column as a new float array, with NaN for a missing or infinite value."""
    if isinstance(array := values.values, np.ndarray) and array.dtype.kind in "biuf":
        numbers = array.astype(np.float64)
    elif pd.api.types.is_numeric_dtype(values.dtype):
        numbers = values.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    else:
        codes, texts = distinct_texts(values)
        truths = {"true": "1", "false": "0"}
        parsed = parse_numbers([truths.get(text.lower(), text) for text in texts])
        unread = [code for code in np.flatnonzero(np.isnan(parsed)) if not is_lab_mark(texts[code])]
        _refuse_unread(values, codes, texts, unread, "a number")
        numbers = np.append(parsed, np.nan)[codes]
    numbers[np.abs(numbers) > LARGEST_NUMBER] = np.nan
    return numbers


def whole_numbers(numbers: NDArray[np.float64]) -> Any:
    """Floats as integers if all are whole, so that an id is not exported as 7.0."""
    if len(numbers) and float(numbers[0]) % 1 > 0:
        return numbers
    known = numbers[~np.isnan(numbers)]
    if not len(known) or (known != np.rint(known)).any() or np.abs(known).max() >= LARGEST_EXACT:
        return numbers
    if len(known) == len(numbers):
        return numbers.astype(np.int64)
    return pd.arrays.IntegerArray(np.nan_to_num(numbers).astype(np.int64), np.isnan(numbers))


def as_seconds(values: pd.Series) -> NDArray[np.float64]:
    """Dates as seconds since 1970. Text must be year first: 01/02/2024 is two different days."""
    if pd.api.types.is_datetime64_any_dtype(values.dtype):
        return _seconds(pd.to_datetime(values, utc=True))
    codes, texts = distinct_texts(values)
    dates = pd.to_datetime(pd.Series(texts), format="ISO8601", utc=True, errors="coerce")
    unread = np.flatnonzero(np.isnan(seconds := _seconds(dates)))
    _refuse_unread(values, codes, texts, unread, "a date written like 2024-01-31")
    return np.append(seconds, np.nan)[codes]


def _seconds(dates: pd.Series) -> NDArray[np.float64]:
    moments = dates.dt.tz_localize(None).to_numpy(dtype="datetime64[us]")
    return np.asarray((moments - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def _refuse_unread(
    values: pd.Series, codes: NDArray[np.intp], texts: list[str], unread: Iterable[Any], wanted: str
) -> None:
    if wrong := [code for code in unread if not spells_missing(texts[code])]:
        # A word is a likelier culprit than a number written another way.
        words = [code for code in wrong if any(map(str.isalpha, texts[code]))]
        row = int(np.isin(codes, words or wrong).argmax())
        raise InputError(
            f"Column {values.name!r} holds {texts[codes[row]][:60]!r} in row {row + 1}, "
            f"which is not {wanted}. Correct or empty that cell."
        )


def unique_names(names: Iterable[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats: "x", "x (2)"."""
    tidy = (" ".join(unicodedata.normalize("NFC", name).split()) for name in names)
    wanted = [name or f"column {i}" for i, name in enumerate(tidy, start=1)]
    taken = set(wanted)
    uses: Counter[str] = Counter()
    unique = []
    for name in wanted:
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            name = f"{name} ({uses[name]})"
        unique.append(name)
    return unique


def new_names(names: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """For each name, one that is not taken."""
    return dict(zip(names, unique_names([*taken, *names])[len(taken) :], strict=True))


def count_unnamed(names: Iterable[str]) -> int:
    return sum(bool(re.fullmatch(r"column \d+", name)) for name in names)


def find_column(name: str, columns: Collection[str]) -> str | None:
    """The column with this name, or the only one that differs in case, spacing or a leading #."""
    if name in columns:
        return name
    wanted = name.lstrip("#").casefold().split()
    alike = [column for column in columns if str(column).lstrip("#").casefold().split() == wanted]
    return alike[0] if len(alike) == 1 else None


def exact_column(name: str, columns: Collection[str]) -> str:
    """As the table spells a name that a person typed."""
    if (found := find_column(name, columns)) is None:
        known = listing(list(columns), 40)
        raise InputError(f"There is no column {name!r}. The columns are {known}.")
    return found


def listing(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def by_its_numbers(text: str) -> str:
    """A sort key by which week 2 comes before week 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
