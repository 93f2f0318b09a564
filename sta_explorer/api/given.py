"""Whatever Python hands over as data, and how to make a `Table` of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sta_core.arrays import is_sparse
from sta_explorer.data import limits
from sta_explorer.data.bundled.catalog import CATALOG
from sta_explorer.data.cells import unique_names
from sta_explorer.data.errors import InputError
from sta_explorer.data.readers import Reading, Table, read_table
from sta_explorer.data.readers.annotated import Annotated
from sta_explorer.data.readers.arrays import array_table
from sta_explorer.data.readers.frames import (
    beside,
    frame_table,
    index_table,
    matrix_table,
    number_matrix,
)
from sta_explorer.data.readers.missing_codes import with_missing_codes

_FOR_ANY_OBJECT = {"decimal", "missing", "not_missing"}
_KINDS = "a DataFrame, an array, a sparse matrix, an AnnData, a file or a data set's name"


@dataclass(frozen=True)
class Given:
    title: str
    read: Callable[[Reading], Table]
    label: str | None
    frame: pd.DataFrame | None = None
    """The person's own rows: the DataFrame, or an AnnData's `obs`."""
    is_bundled: bool = False

    @property
    def index(self) -> pd.Index | None:
        return None if self.frame is None else self.frame.index

    @classmethod
    def of(cls, data: Any, label: Any = None) -> Self:
        is_named = label is None or np.isscalar(label)
        name = str(label) if is_named and label is not None else None
        if isinstance(data, str | Path):
            if not is_named:
                raise InputError("For a file or a data set, give the label's name.")
            read = partial(read_table, Path(data).absolute())
            return cls(Path(data).name, read, name, is_bundled=str(data) in CATALOG)

        frame, options = None, _FOR_ANY_OBJECT
        make: Callable[[Reading], Table]
        if isinstance(data, pd.DataFrame | pd.Series):
            # pandas copies on write, so later edits do not reach these rows.
            title, frame = "DataFrame", pd.DataFrame(data).copy(deep=False)
            make = partial(_of_frame, frame)
            _check_shape(frame.shape)
        elif hasattr(data, "obsm"):
            annotated, options = Annotated.of(data), options | {"matrix"}
            title, frame, make = "AnnData", annotated.obs, annotated.table
        elif is_sparse(data):
            title, make = "Sparse matrix", partial(_of_sparse, number_matrix(data, "The data"))
        elif isinstance(data, np.ndarray) and data.ndim:
            _check_shape((len(data), data[:1].size))
            title, make = "Array", partial(_of_array, np.array(data))
        else:
            raise InputError(f"Cannot map a {type(data).__name__}. Give {_KINDS}.")
        if not data.shape[0]:
            raise InputError(f"The {title} has no rows.")

        labels = None if is_named else _as_column(label, data.shape[0], frame)
        name = name if labels is None else str(labels.name)
        return cls(title, partial(_read, make, options, labels), name, frame)


def _read(
    make: Callable[[Reading], Table], options: set[str], labels: pd.Series | None, reading: Reading
) -> Table:
    reading.check()
    if unfit := sorted(reading.model_dump(exclude_defaults=True).keys() - options):
        raise InputError(f"The reading option {unfit[0]} does not apply to this data.")
    table = make(reading)
    if labels is not None:
        # A column of that name, as in `label=frame["kind"]`, gives way, and so is no feature.
        others = table.frame.drop(columns=str(labels.name), errors="ignore")
        table = beside(frame_table(labels.to_frame(), [], reading), replace(table, frame=others))
    return with_missing_codes(table, reading)


def _as_column(label: Any, rows: int, frame: pd.DataFrame | None) -> pd.Series:
    if np.shape(label) != (rows,):
        raise InputError(f"The label must be a column's name, or {rows:,} values: one a row.")
    if isinstance(label, pd.Series) and frame is not None and not label.index.equals(frame.index):
        raise InputError("The label's index is not the data's. Reindex it, or pass its values.")
    column = pd.Series(label, copy=True)
    return column.rename("label" if column.name is None else unique_names([str(column.name)])[0])


def _check_shape(shape: tuple[int, int]) -> None:
    if not shape[1]:
        raise InputError("The data has no rows or no columns.")
    limits.check_shape(*shape)


def _of_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    return beside(index_table(frame.index), frame_table(frame, [], reading))


def _of_array(array: Any, reading: Reading) -> Table:
    if array.dtype == object and array.ndim <= 2:
        frame = pd.DataFrame(array).infer_objects().rename(columns=lambda j: f"column {j + 1}")
        return frame_table(frame, [], reading)
    return array_table({"X": array}, [], reading)


def _of_sparse(matrix: Any, reading: Reading) -> Table:
    return matrix_table(matrix, [f"column {j + 1}" for j in range(matrix.shape[1])], "the matrix")
