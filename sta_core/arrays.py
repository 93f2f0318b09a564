"""Array types, and the chunking that bounds memory."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Arrays = Mapping[str, NDArray[Any]]

# Small enough that a chunk's temporaries stay in the processor's cache.
CHUNK_CELLS = 1 << 18
MIN_CHUNK_ROWS = 64


def chunks(n_rows: int, width: int, least: int = MIN_CHUNK_ROWS) -> Iterator[slice]:
    """Cover `n_rows` rows with slices of about `CHUNK_CELLS` cells, at `width` cells a row."""
    size = max(least, CHUNK_CELLS // max(width, 1))
    for first in range(0, n_rows, size):
        yield slice(first, min(first + size, n_rows))


def is_sparse(matrix: object) -> bool:
    """Without importing SciPy."""
    return hasattr(matrix, "tocsr")


def squared_norms(vectors: Floats) -> Floats:
    """The squared length of each row."""
    norms: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return norms


def column_sums(matrix: Floats) -> Floats:
    """For a small matrix, a product takes a third of the time of `sum(axis=0)`."""
    return np.ones(len(matrix), matrix.dtype) @ matrix


def with_columns(matrix: Floats, *columns: Floats | float) -> Floats:
    """The matrix with more columns, which let a product also sum its weights or add a term."""
    width = matrix.shape[1]
    wider = np.empty((len(matrix), width + len(columns)), matrix.dtype)
    wider[:, :width] = matrix
    for index, column in enumerate(columns, start=width):
        wider[:, index] = column
    return wider


def with_fixed_signs(axes: Floats) -> Floats:
    """Turn each row so that its largest entry is positive: an eigenvector's sign is arbitrary."""
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    turned: Floats = np.where(largest[:, None] < 0, -axes, axes)
    return turned


def nest(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Name a part's arrays so that they can share a flat dictionary with other parts'."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The arrays that `nest` put under `prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


def evening_scales(variances: Floats) -> Floats:
    """What to divide the features by, so that they vary alike but none is stretched too far."""
    return np.sqrt(variances + (0.05 * variances.mean() or 1))
