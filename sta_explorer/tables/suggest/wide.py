"""A short cut for wide tables: finding at once the columns that no guess is about."""

import numpy as np
import pandas as pd

from sta_core.arrays import chunks
from sta_explorer.tables.cells import LARGEST_NUMBER
from sta_explorer.tables.schema import Column, Kind, Role
from sta_explorer.tables.suggest.choices import Choices
from sta_explorer.tables.suggest.labels import is_label_name
from sta_explorer.tables.suggest.missing_codes import may_be_a_code
from sta_explorer.tables.suggest.roles import MOST_MISSING, has_telling_name
from sta_explorer.tables.table import Table

# So many at each end are always looked at, since a column's place counts.
_ENDS = 50


def plain_measurements(table: Table, choices: Choices) -> dict[str, Column]:
    frame = table.frame
    if table.image_shape is not None or not {"label_source", "residual"}.isdisjoint(frame.columns):
        return {}
    spoken_of = {*table.roles, *table.kinds, *table.missing_codes, choices.group}
    spoken_of.update(*(chosen for _, chosen in choices if isinstance(chosen, dict | list)))
    found: dict[str, int] = {}
    for kinds in ("f", "i"):
        names = [
            name
            for name, dtype in list(zip(frame.columns, frame.dtypes, strict=True))[_ENDS:-_ENDS]
            if isinstance(dtype, np.dtype) and dtype.kind == kinds and name not in spoken_of
            if not (has_telling_name(name) or is_label_name(name) or name.lower() in ("x", "x1"))
        ]
        for part in chunks(len(names), len(frame), least=1):
            found |= _unremarkable(frame[names[part]], is_whole=kinds == "i")
    return {
        name: Column(
            *(name, Kind.number, Role.feature, "Numbers", missing),
            transform=table.transforms.get(name, "auto"),
        )
        for name, missing in found.items()
    }


def _unremarkable(frame: pd.DataFrame, *, is_whole: bool) -> dict[str, int]:
    """Those that vary, and are neither flags, ids nor coded, each with its count of gaps."""
    values, rows = frame.to_numpy(dtype=float), len(frame)
    low, high, gaps = np.fmin.reduce(values), np.fmax.reduce(values), np.isnan(values).sum(axis=0)
    fits = (low < high) & (np.fmax(-low, high) <= LARGEST_NUMBER) & (gaps <= MOST_MISSING * rows)
    if is_whole:
        counts_up = (values[1:] > values[:-1]).all(axis=0)
        fits &= ~counts_up & (high - low > 1) & (high - low + 1 != rows) & (low < 1e8)
    names = frame.columns.tolist()
    return {
        names[j]: int(gaps[j])
        for j in np.flatnonzero(fits).tolist()
        if not (may_be_a_code(low[j]) or may_be_a_code(high[j]))
    }
