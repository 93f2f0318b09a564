"""A second table that describes the samples of the first, matched by their names."""

import re
from collections.abc import Iterable
from dataclasses import replace
from os.path import commonprefix
from pathlib import PurePath

import numpy as np
import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import cell_text, counted, listing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.frames import beside
from sta_explorer.tables.schema import Role
from sta_explorer.tables.suggest.orientation import CLASS_NAME
from sta_explorer.tables.table import Table

_MOST_KEYS = 10
# What R does to a column's name: 1-a becomes X1.a.
_MANGLED = re.compile(r"^x(?=\d)|^0+(?=\d)")


def names_columns(sheet: Table, table: Table) -> bool:
    """Whether the sheet lists the table's columns. Numbers as names may have passed for a row."""
    frame = table.frame
    is_unnamed = str(frame.columns[-1]).startswith("column ")
    names = frame.iloc[0] if is_unnamed else frame.columns.to_series()
    spellings = [set(spelt) for part in (names, names[1:]) for spelt in _spellings(part)]
    keys = _keys(sheet).values()
    shared = max((len(spelt & set(key)) for spelt in spellings for key in keys), default=0)
    return shared >= 2 and 2 * shared > min(len(names), len(sheet.frame))


def joined(table: Table, sheet: Table, sheet_name: str, *, is_turned: bool) -> Table | None:
    """None if no column of the sheet names the table's rows."""
    keys = _keys(sheet)
    ids = {
        (str(name), way): spelt
        for j, (name, values) in enumerate(table.frame.iloc[:, :_MOST_KEYS].items())
        if name in keys or values.dtype.kind not in "iuf" or (j == 0 and name in table.roles)
        for way, spelt in enumerate(_spellings(values))
    }
    shared = {(spelt, key): len(set(ids[spelt]) & set(keys[key])) for spelt in ids for key in keys}
    spelt, key = max(shared, key=shared.__getitem__, default=(None, ""))
    if spelt is None or 2 * shared[spelt, key] <= min(len(set(ids[spelt])), len(sheet.frame)):
        _refuse_unpaired(table, sheet, sheet_name)
        return None
    own, order = spelt[0], pd.Index(keys[key]).get_indexer(pd.Index(ids[spelt]))
    note = f"Took the samples' descriptions from {sheet_name}, by {key!r}."
    both = beside(sheet.without(key).take(order), table.telling(note))
    about = both.frame.iloc[:, : sheet.frame.shape[1] - 1]
    roles = {own: Role.shown} | both.roles
    classes = [
        n for n in about.columns if CLASS_NAME.fullmatch(n) and 1 < about[n].nunique() < len(about)
    ]
    if classes and Role.label not in roles.values():
        roles[classes[0]] = Role.label
    both = replace(both, frame=both.frame[[own, *both.frame.columns.drop(own)]], roles=roles)
    if strays := [cell_text(name) for name in table.frame[own][order < 0]]:
        # Among samples in columns these are often not samples, such as a gene's length.
        fate = "Left out" if is_turned else "Found no description for"
        both = both.telling(
            f"{fate} {counted(len(strays), 'sample')} not in it: {listing(strays, 5)}."
        )
    return both.take(np.flatnonzero(order >= 0)) if is_turned else both


def mismatch(table: Table, sheet: Table) -> str:
    def first(values: pd.Series | pd.Index) -> str:
        return listing([cell_text(value) for value in values[:3]])

    key = next(iter(_keys(sheet)), sheet.frame.columns[0])
    return (
        f"The sheet's names ({first(sheet.frame[key])}) do not match the table's, in its columns "
        f"({first(table.frame.columns[1:])}) or its rows ({first(table.frame.iloc[:, 0])}). "
        "A sample sheet needs a column with the samples' names, as the table spells them."
    )


def _refuse_unpaired(table: Table, sheet: Table, sheet_name: str) -> None:
    """Both files name their rows, so pairing them in order instead would be a silent mistake."""
    name = table.frame.columns[0]
    if name in sheet.frame and not table.frame[name].equals(sheet.frame[name]):
        raise InputError(
            f"{sheet_name}: Its column {name!r} must name each sample once, as the table does "
            f"({listing([cell_text(value) for value in table.frame[name][:3]])})."
        )


def _keys(sheet: Table) -> dict[str, list[str]]:
    """The columns that could name the samples."""
    columns = {
        str(name): _spelt(values) for name, values in sheet.frame.iloc[:, :_MOST_KEYS].items()
    }
    return {name: keys for name, keys in columns.items() if len(set(keys)) == len(keys)}


def _spellings(values: pd.Series) -> list[list[str]]:
    """As written; as the sheet's reader takes 7.10; and as A1 for "Intensity A1" or bam/A1.bam."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [cell_text(value) for value in distinct]
    words = [re.split(r"(?<=[\W_])|(?=[\W_])", text) for text in texts]
    start, end = (len(commonprefix([w[::way] for w in words])) for way in (1, -1))  # noqa: RUF071
    cores = ["".join(w[start : len(w) - end]) for w in words]
    stems = [PurePath(text).name.partition(".")[0] for text in texts]
    numbers = [re.sub(r"^(\d+\.\d*?)0+$", r"\1", text).removesuffix(".") for text in texts]
    # Bare numbers would match a column of counts or days by chance.
    shorter = [names for names in (cores, stems) if not "".join(names[-3:]).isdecimal()]
    ways = (texts, numbers, *shorter) if len(texts) <= limits.MAX_COLUMNS else (texts,)
    return [np.array(_spelt(names), object)[codes].tolist() for names in ways]


def _spelt(values: Iterable[object]) -> list[str]:
    return [_MANGLED.sub("", re.sub(r"\W", ".", cell_text(value).casefold())) for value in values]
