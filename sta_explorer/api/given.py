"""Whatever Python hands over as data, and how to make a `Table` of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sta_explorer.tables.bundled.catalog import CATALOG
from sta_explorer.tables.cells import unique_names
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, Table, read_table
from sta_explorer.tables.formats.folders import title_of
from sta_explorer.tables.formats.objects import InMemory, as_pandas, named_files


@dataclass(frozen=True)
class Given:
    title: str
    read: Callable[[Reading], Table]
    label: str | None
    frame: pd.DataFrame | None = None
    is_bundled: bool = False

    @property
    def index(self) -> pd.Index | None:
        return None if self.frame is None else self.frame.index

    @classmethod
    def of(cls, data: Any, label: Any = None) -> Self:
        is_named = label is None or np.isscalar(label)
        name = str(label) if is_named and label is not None else None
        if files := named_files(data):
            if not is_named:
                raise InputError("For a file or a data set, give the label's name.")
            read = partial(read_table, [Path(file).absolute() for file in files])
            title = title_of([Path(file).name for file in files])
            return cls(title, read, name, is_bundled=len(files) == 1 and files[0] in CATALOG)

        held = InMemory.of(data := as_pandas(data))
        labels = None if is_named else _as_column(label, data.shape[0], held.frame)
        name = name if labels is None else str(labels.name)
        return cls(held.title, partial(held.read, labels=labels), name, held.frame)


def _as_column(label: Any, rows: int, frame: pd.DataFrame | None) -> pd.Series:
    if np.shape(label) != (rows,):
        raise InputError(f"The label must be a column's name, or {rows:,} values: one a row.")
    if isinstance(label, pd.Series) and frame is not None and not label.index.equals(frame.index):
        raise InputError("The label's index is not the data's. Reindex it, or pass its values.")
    column = pd.Series(as_pandas(label), copy=True)
    return column.rename("label" if column.name is None else unique_names([str(column.name)])[0])
