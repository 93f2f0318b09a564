"""A second table that describes the samples of the first, matched by their names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product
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
from sta_explorer.tables.written_numbers import plain_number

_MOST_KEYS = 10
# Names are compared as written, as numbers (7.10 is 7.1), and as R mangles them (1-a is X1.a).
_FOLDS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: name if np.isnan(number := plain_number(name)) else cell_text(number),
    lambda name: re.sub(r"^x(?=\d)|(?<!\d)0+(?=\d)", "", re.sub(r"\W", ".", name.casefold())),
)


def names_columns(sheet: Table, table: Table) -> bool:
    """Whether the sheet lists the table's columns. Numbers as names may have passed for a row."""
    frame = table.frame
    is_unnamed = str(frame.columns[-1]).startswith("column ")
    names = frame.iloc[0] if is_unnamed else frame.columns.to_series()
    return _pairing({"all": names, "but the corner": names[1:]}, sheet, fewest=2) is not None


def joined(table: Table, sheet: Table, sheet_name: str, *, is_turned: bool) -> Table | None:
    """None if the two do not both name their rows."""
    frame, keys = table.frame, _keys(sheet)
    edges = {*frame.columns[:_MOST_KEYS], *frame.columns[-_MOST_KEYS:]}
    words = [n for n in frame.columns if n in edges and frame[n].dtype.kind not in "iuf"]
    ids = {name: frame[name] for name in (*words, *frame.columns.intersection(list(keys)))}
    # Counts and row numbers match by chance, so numbers must all be the sheet's first column's.
    name, values, listed = frame.columns[0], frame.iloc[:, 0], sheet.frame.iloc[:, 0]
    if values.is_unique and values.isin(listed).sum() == min(len(values), len(listed)):
        ids[name] = values
    if (found := _pairing(ids, sheet)) is None:
        # If both files name their rows, pairing them in order would be a silent mistake.
        if name in sheet.frame and not values.equals(sheet.frame[name]):
            raise InputError(
                f"Its column {name!r} must name each sample once, as the table does "
                f"({_first(values)})."
            )
        if sheet.frame.shape[1] > 1 and _are_ids(values) and _are_ids(listed):
            raise InputError(mismatch(table, sheet))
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
    return listing([cell_text(value) for value in values], 3)


def _are_ids(values: pd.Series) -> bool:
    return values.dtype == "str" and values.is_unique and bool(values.str.contains(r"\d").all())


def _keys(sheet: Table) -> dict[str, pd.Series]:
    """The known cells of the first columns that could name the samples, but for a slip or two."""
    columns = ((str(name), cells.dropna()) for name, cells in sheet.frame.items())
    return dict(islice(((n, c) for n, c in columns if c.nunique() > 0.9 * len(c)), _MOST_KEYS))


def _pairing(
    ids: dict[str, pd.Series], sheet: Table, fewest: int = 1
) -> tuple[str, str, np.ndarray] | None:
    """The `ids` and the sheet's column that share most names, and each id's row of the sheet."""
    best, most, keys = None, fewest - 1, _keys(sheet)
    ours = {name: _shortenings(list(map(cell_text, values))) for name, values in ids.items()}
    theirs = {key: [list(map(cell_text, values))] for key, values in keys.items()}
    for fold in _FOLDS if len(sheet.frame) <= limits.MAX_COLUMNS else _FOLDS[:1]:
        for (name, spelt), (key, listed) in product(_folded(ours, fold), _folded(theirs, fold)):
            shared = len(listed.intersection(spelt))
            if shared > max(most, min(spelt.nunique(), len(sheet.frame)) / 2):
                best, most = (name, key, spelt, listed), shared
    if best is None:
        return None
    name, key, spelt, listed = best
    if not listed.is_unique:
        twice = _first(keys[key][listed.duplicated()])
        raise InputError(f"Its column {key!r} must name each sample once, and repeats {twice}.")
    return name, key, np.append(keys[key].index, -1)[listed.get_indexer(spelt)]


def _folded(
    spellings: dict[str, list[list[str]]], fold: Callable[[str], str]
) -> Iterator[tuple[str, pd.Index]]:
    """Each spelling of each column that does not make two names one."""
    for name, ways in spellings.items():
        distinct = len(set(ways[0]))
        for way in ways:
            if (spelt := pd.Index(map(fold, way))).nunique() == distinct:
                yield name, spelt


def _shortenings(texts: list[str]) -> list[list[str]]:
    """As written, and as A1 for "Intensity A1" or for bam/A1.bam."""
    if len(distinct := list(dict.fromkeys(texts))) > limits.MAX_COLUMNS:
        return [texts]
    words = [re.split(r"(?<=[\W_])|(?=[\W_])", text) for text in distinct]
    start, end = (len(commonprefix([w[::way] for w in words])) for way in (1, -1))  # noqa: RUF071
    cores = ["".join(w[start : len(w) - end]) for w in words]
    stems = [PurePath(text).name.partition(".")[0] for text in distinct]
    # Bare numbers would match a column of counts or days by chance.
    ways = [way for way in (cores, stems) if way != distinct and not "".join(way[-3:]).isdecimal()]
    places = pd.Index(distinct).get_indexer(pd.Index(texts))
    return [texts, *([way[place] for place in places] for way in ways)]
