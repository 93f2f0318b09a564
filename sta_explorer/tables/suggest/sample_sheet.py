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
    return _pairing({"all": names, "but the corner": names[1:]}, sheet, fewest=2) is not None


def joined(table: Table, sheet: Table, sheet_name: str, *, is_turned: bool) -> Table | None:
    """None if no column of the sheet names the table's rows."""
    ids = {
        str(name): values
        for j, (name, values) in enumerate(table.frame.iloc[:, :_MOST_KEYS].items())
        if name in sheet.frame or values.dtype.kind not in "iuf" or (j == 0 and name in table.roles)
    }
    if (found := _pairing(ids, sheet)) is None:
        # If both files name their rows, pairing them in order would be a silent mistake.
        name, values = next(iter(table.frame.items()))
        if name in sheet.frame and not values.equals(sheet.frame[name]):
            raise InputError(
                f"Its column {name!r} must name each sample once, as the table does "
                f"({_first(values)})."
            )
        return None
    own, key, order = found
    both = table.after(about := sheet.without(key).take(order))
    described = both.frame.iloc[:, : about.frame.shape[1]]
    classes = [
        n
        for n in described.columns
        if CLASS_NAME.fullmatch(n) and 1 < described[n].nunique() < len(order)
    ]
    label = dict.fromkeys(classes[: Role.label not in both.roles.values()], Role.label)
    frame = both.frame[[own, *both.frame.columns.drop(own)]]
    notes = [f"Took the samples' descriptions from {sheet_name}, by {key!r}."]
    if len(strays := table.frame[own][order < 0]):
        # Among samples in columns these are often not samples, such as a gene's length.
        fate = "Left out" if is_turned else "Found no description for"
        notes.append(f"{fate} {counted(len(strays), 'sample')} not in it: {_first(strays)}.")
    both = replace(both, frame=frame, roles={own: Role.shown} | both.roles | label).telling(*notes)
    return both.take(np.flatnonzero(order >= 0)) if is_turned else both


def mismatch(table: Table, sheet: Table) -> str:
    key = next(iter(_keys(sheet)), sheet.frame.columns[0])
    return (
        f"The sheet's names ({_first(sheet.frame[key])}) do not match the table's, in its columns "
        f"({_first(table.frame.columns[1:])}) or its rows ({_first(table.frame.iloc[:, 0])}). "
        "A sample sheet needs a column with the samples' names, as the table spells them."
    )


def _first(values: pd.Series | pd.Index) -> str:
    return listing(list(map(cell_text, values)), 3)


def _pairing(
    ids: dict[str, pd.Series], sheet: Table, fewest: int = 1
) -> tuple[str, str, np.ndarray] | None:
    """The `ids` and the sheet's column that share most names, and each id's row of the sheet."""
    keys, best, most = _keys(sheet), None, fewest - 1
    for name, spelt in ((own, way) for own in ids for way in _spellings(ids[own])):
        for key, listed in keys.items():
            shared = len((distinct := set(spelt)).intersection(listed))
            if shared > max(most, min(len(distinct), len(listed)) / 2):
                best, most = (name, key, pd.Index(listed).get_indexer(pd.Index(spelt))), shared
    return best


def _keys(sheet: Table) -> dict[str, list[str]]:
    """The columns that could name the samples."""
    columns = {str(name): _spelt(v) for name, v in sheet.frame.iloc[:, :_MOST_KEYS].items()}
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
