"""What Python holds in memory, as a `Table`: a DataFrame, an array, a sparse matrix, an AnnData."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sta_core.arrays import is_sparse
from sta_explorer.tables import limits
from sta_explorer.tables.cells import as_numbers
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.annotated import Annotated
from sta_explorer.tables.formats.arrays import array_table
from sta_explorer.tables.formats.frames import (
    frame_table,
    indexed_table,
    matrix_table,
    number_matrix,
)
from sta_explorer.tables.formats.options import Reading, with_missing_codes
from sta_explorer.tables.schema import Role
from sta_explorer.tables.table import Table

_FOR_ANY_OBJECT = frozenset({"decimal", "missing", "not_missing"})
_KINDS = "a DataFrame, an array, a sparse matrix, an AnnData, a file or a data set's name"


@dataclass(frozen=True)
class InMemory:
    title: str
    make: Callable[[Reading], Table]
    frame: pd.DataFrame | None = None
    """The person's own rows: the DataFrame, or an AnnData's `obs`."""
    options: frozenset[str] = _FOR_ANY_OBJECT

    @classmethod
    def of(cls, data: Any) -> Self:
        if isinstance(data := as_pandas(data), pd.DataFrame | pd.Series):
            # pandas copies on write, so later edits do not reach these rows.
            frame = pd.DataFrame(data).copy(deep=False)
            limits.check_shape(*frame.shape)
            held = cls("DataFrame", partial(indexed_table, frame), frame)
        elif hasattr(data, "obsm"):
            annotated = Annotated.of(data)
            held = cls("AnnData", annotated.table, annotated.obs, _FOR_ANY_OBJECT | {"matrix"})
        elif is_sparse(data):
            held = cls("Sparse matrix", partial(_of_sparse, number_matrix(data, "The data")))
        elif isinstance(data, np.ndarray) and data.ndim:
            limits.check_shape(len(data), data[:1].size)
            if np.ma.is_masked(data):
                data = np.ma.filled(data.astype(float), np.nan)
            held = cls("Array", partial(_of_array, np.array(data)))
        else:
            raise InputError(f"Cannot map a {type(data).__name__}. Give {_KINDS}.")
        if not data.shape[0] or (0 in data.shape and not hasattr(data, "obsm")):
            raise InputError(f"The {held.title} has no rows or no columns.")
        return held

    def read(self, reading: Reading, labels: pd.Series | None = None) -> Table:
        reading.check()
        if unfit := sorted(reading.model_dump(exclude_defaults=True).keys() - self.options):
            raise InputError(f"The reading option {unfit[0]} does not apply to this data.")
        table = self.make(reading)
        if labels is not None:
            # A column of that name, as in `label=frame["kind"]`, gives way, and so is no feature.
            table = table.without(str(labels.name))
            table = _hiding(labels, table).after(frame_table(labels.to_frame(), [], reading))
        return with_missing_codes(table, reading)


def as_pandas(data: Any) -> Any:
    """A frame or a column of Polars or Arrow as pandas's own. Anything else stays as it is."""
    library = type(data).__module__.partition(".")[0]
    if library == "polars" and hasattr(data, "collect"):
        data = data.collect()
    return data.to_pandas() if library in ("polars", "pyarrow") else data


def _hiding(labels: pd.Series, table: Table) -> Table:
    """The column that the labels were taken from, as values or as class numbers, is no feature."""
    codes, classes = pd.factorize(labels)

    def is_source(values: pd.Series) -> bool:
        if values.dtype.kind in "iuf":
            return labels.dtype.kind in "iuf" and np.array_equal(
                as_numbers(values), as_numbers(labels), equal_nan=True
            )
        return 2 * len(classes) <= len(codes) and np.array_equal(pd.factorize(values)[0], codes)

    sources = {str(name): Role.shown for name, values in table.frame.items() if is_source(values)}
    notes = [f"{name!r} repeats the label, so it is no feature." for name in sources]
    return table.declaring(sources).telling(*notes)


def _of_array(array: Any, reading: Reading) -> Table:
    if array.dtype == object and array.ndim <= 2:
        frame = pd.DataFrame(array).infer_objects().rename(columns=lambda j: f"column {j + 1}")
        return frame_table(frame, [], reading)
    return array_table({"X": array}, [], reading)


def _of_sparse(matrix: Any, reading: Reading) -> Table:
    return matrix_table(matrix, [f"column {j + 1}" for j in range(matrix.shape[1])], "the matrix")


def named_files(data: Any) -> list[str]:
    """Empty if the data is neither a name or a path, nor a list of them."""
    items = data if isinstance(data, list | tuple) else [data]
    return list(map(str, items)) if all(isinstance(item, str | Path) for item in items) else []
