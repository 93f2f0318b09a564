"""A DataFrame or a matrix that is already in memory, as a `Table`."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sta_core.arrays import is_sparse
from sta_core.imports import one_at_a_time
from sta_core.model.projection import MAX_UNPROJECTED_FEATURES, Projection
from sta_explorer.tables import limits
from sta_explorer.tables.cells import (
    LARGEST_EXACT,
    as_text,
    cell_text,
    spells_missing,
    unique_names,
    whole_numbers,
)
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.genes import GeneMatrix
from sta_explorer.tables.table import Table
from sta_explorer.tables.written_numbers import looks_numeric, parse_numbers

# A larger sparse matrix is mapped by its principal components.
MOST_DENSIFIED_CELLS = 20_000_000
_PROBED_VALUES = _COUNTS_A_ROW = 10_000
LOG_COUNTS = "log counts"
LOG_NOTE = f"Each row's counts were scaled to {_COUNTS_A_ROW:,}, then taken as log(1 + count)."


def frame_table(frame: pd.DataFrame, notes: list[str], options: Reading) -> Table:
    """Without the index."""
    columns = (_column(values) for _, values in frame.reset_index(drop=True).items())
    return typed_table(list(map(str, frame.columns)), columns, notes, options)


def indexed_table(frame: pd.DataFrame, options: Reading, unnamed: str = "index") -> Table:
    """After a column for each level of the index, unless that only counts the rows."""
    index, table = frame.index, frame_table(frame, [], options)
    if index.name is None and index.equals(pd.RangeIndex(len(index))):
        return table
    names = unique_names(unnamed if name is None else str(name) for name in index.names)
    levels = index.set_names(names).to_frame(index=False)
    levels = levels.apply(lambda values: values if values.dtype.kind in "iufM" else as_text(values))
    return table.after(Table(frame=levels, index_columns=tuple(names)))


def matrix_table(matrix: Any, names: list[str], title: str) -> Table:
    """A column for each name or, if those are too many, principal components beside the matrix."""
    if needs_components(matrix):
        return _components(matrix, names, title)
    limits.check_shape(*matrix.shape)
    values = matrix.toarray(order="F") if is_sparse(matrix) else np.array(matrix, order="F")
    if values.dtype.kind != "f" or values.itemsize < 4:
        values = values.astype(np.result_type(values, np.float32))
    return Table(frame=pd.DataFrame(values, columns=unique_names(names), copy=False))


def needs_components(matrix: Any) -> bool:
    rows, width = matrix.shape
    most = MOST_DENSIFIED_CELLS if is_sparse(matrix) else limits.MAX_CELLS
    is_large = rows * width > most or width > limits.MAX_COLUMNS
    return bool(is_large and width > MAX_UNPROJECTED_FEATURES)


def as_vector(table: Table, name: str) -> Table:
    """Its columns are coordinates of one space, whose geometry is kept."""
    return replace(table, shared_scale=True, blocks={name: tuple(table.frame.columns)})


def number_matrix(matrix: Any, title: str) -> Any:
    """A NumPy array, or a CSR or CSC matrix, that shares the memory of `matrix` where it can."""
    if is_sparse(matrix) and matrix.ndim == 2:
        matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
    elif isinstance(matrix, np.ndarray | pd.DataFrame):
        matrix = np.asarray(matrix)
    else:
        raise InputError(f"{title} is not a matrix in memory. Load it first, as with to_memory().")
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{title} is not a matrix of numbers.")
    return matrix


def holds_counts(matrix: Any) -> bool:
    stored = matrix.data if is_sparse(matrix) else matrix
    is_whole = (stored.flat[:: stored.size // _PROBED_VALUES + 1] % 1 == 0).all()
    return bool(is_whole and stored.min(initial=0) == 0 and stored.max(initial=0) > 1)


def log_counts(counts: Any) -> Any:
    """Raw counts would map how deeply each cell was sequenced."""
    with one_at_a_time:
        from scipy.sparse import csr_array

    scaled = csr_array(counts, dtype=np.float32, copy=True)
    scaled.data *= np.repeat(_COUNTS_A_ROW / np.maximum(scaled.sum(1), 1), np.diff(scaled.indptr))
    np.log1p(scaled.data, out=scaled.data)
    return scaled


def _components(matrix: Any, names: list[str], title: str) -> Table:
    stored = matrix.data if is_sparse(matrix) else matrix
    if not np.isfinite(stored.sum(dtype=float)):
        raise InputError(f"{title} is so large that its missing or infinite values must be filled.")
    projection = Projection.fit(matrix)
    values = projection.project(matrix).values
    # Another matrix has other components, which a saved map must not take for these.
    vector = f"PC {hashlib.sha256(projection.mean.tobytes()).hexdigest()[:6]}"
    columns = [f"{vector} {place + 1}" for place in range(values.shape[1])]
    note = (
        f"The {len(names):,} columns of {title} are mapped by {len(columns)} principal components"
    )
    note += ", with no scaling. Normalise counts first." if holds_counts(matrix) else "."
    genes = GeneMatrix(unique_names(names), lambda: matrix)
    table = Table(frame=pd.DataFrame(values, columns=columns), notes=(note,), genes=genes)
    return as_vector(table, vector)


def _column(values: pd.Series) -> Any:
    """As `typed_table` takes it. Whatever is neither a number nor a date goes by its text."""
    if isinstance(values.dtype, pd.SparseDtype):
        values = pd.Series(values.to_numpy())
    if values.dtype.kind == "m":
        values = values.dt.total_seconds()
    if values.dtype.kind == "M" or values.dtype == "float32":
        return values
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(float, na_value=np.nan)
        numbers = np.where(np.isnan(numbers), np.nan, numbers)  # R's NA makes NumPy warn.
        if values.dtype.kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return whole_numbers(numbers)
    if isinstance(values.dtype, pd.CategoricalDtype):
        named = values.cat.remove_categories(
            [c for c in values.cat.categories if not str(c).strip()]
        )
        names = unique_names(map(cell_text, named.cat.categories))
        return named.cat.as_unordered().cat.rename_categories(names)
    known = values.dropna()
    if len(known) and all(isinstance(value, list | np.ndarray) for value in known):
        try:
            return pa.array(values, pa.list_(pa.float64()), from_pandas=True)
        except pa.ArrowException:
            # Numbers written as text are still a vector; words are a list of keywords.
            if all(looks_numeric(str(x)) or spells_missing(str(x)) for v in known[:30] for x in v):
                return _column(values.map(lambda v: parse_numbers(map(str, v)), na_action="ignore"))
            values = values.map(lambda words: "|".join(map(str, words)), na_action="ignore")
    return pa.table({"": as_text(values).fillna("")})[0].combine_chunks()
