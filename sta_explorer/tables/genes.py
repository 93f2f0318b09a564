"""Columns too many for a table, such as genes. They colour and describe rows, and stay sparse."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, is_sparse
from sta_core.imports import one_at_a_time

_BLOCK_VALUES = 2_000_000
_PROBED_VALUES = 10_000
_ABOUT_FILE = "genes.json"
_SPARSE_PARTS = ("data", "indices", "indptr")


class Genes(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def values(self, name: str) -> Floats:
        """One for each row."""

    def contrast(self, chosen: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
        """For each gene: `sta_core.contrast`'s effect, the chosen rows' mean, and the rest's."""


class GeneMatrix:
    """A dense, CSR or CSC matrix. `matrix` gives it, so a stored one is open only while in use."""

    def __init__(self, names: Sequence[str], matrix: Callable[[], Any]) -> None:
        self.names, self.matrix = names, matrix
        self._totals: dict[bytes, Floats] = {}

    def values(self, name: str) -> Floats:
        column = self.matrix()[:, [self._places[name]]]
        return np.asarray(column.toarray() if is_sparse(column) else column, float).ravel()

    def contrast(self, chosen: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
        matrix = self.matrix()
        # A notebook may normalise the matrix in place.
        stored = matrix.data if is_sparse(matrix) else matrix
        probe = stored.flat[:: stored.size // _PROBED_VALUES + 1].tobytes()
        if (totals := self._totals.get(probe)) is None:
            self._totals = {probe: (totals := _moments(matrix, np.ones_like(chosen)))}
        (count, total, squares), (own_count, own, _) = totals, _moments(matrix, chosen)
        with np.errstate(all="ignore"):
            inside, outside = own / own_count, (total - own) / (count - own_count)
            variance = squares / count - (total / count) ** 2
            effects = (inside - outside) / np.sqrt(variance)
            varies = variance > 1e-10 * squares / count
        return np.where(varies & np.isfinite(effects), effects, 0), inside, outside

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}


def between(
    genes: Genes, first: NDArray[np.bool_], second: NDArray[np.bool_]
) -> tuple[Floats, Floats, Floats]:
    """`contrast` of two sets of rows, still in standard deviations of all rows."""
    effects, here, rest = genes.contrast(first)
    there = rest if (first != second).all() else genes.contrast(second)[1]
    scaled = np.zeros(len(here))
    np.divide(effects * (here - there), here - rest, out=scaled, where=effects != 0)
    return np.nan_to_num(scaled), here, there


def save_genes(genes: Genes, folder: Path) -> None:
    assert isinstance(genes, GeneMatrix)
    matrix = genes.matrix()
    kind = matrix.format if is_sparse(matrix) else "dense"
    parts = {"data": matrix} if kind == "dense" else {p: getattr(matrix, p) for p in _SPARSE_PARTS}
    for part, array in parts.items():
        np.save(folder / f"genes.{part}.npy", array, allow_pickle=False)
    about = {"names": list(genes.names), "format": kind, "shape": matrix.shape}
    (folder / _ABOUT_FILE).write_text(json.dumps(about))


def load_genes(folder: Path) -> GeneMatrix:
    about = json.loads((folder / _ABOUT_FILE).read_bytes())

    def part(name: str) -> Any:
        return np.load(folder / f"genes.{name}.npy", mmap_mode="r")

    def matrix() -> Any:
        if about["format"] == "dense":
            return part("data")
        with one_at_a_time:
            from scipy import sparse
        kind = sparse.csr_array if about["format"] == "csr" else sparse.csc_array
        return kind(tuple(map(part, _SPARSE_PARTS)), shape=tuple(about["shape"]))

    matrix()  # A file that is missing or cut short shows now, while it can be read again.
    return GeneMatrix(about["names"], matrix)


def _moments(matrix: Any, chosen: NDArray[np.bool_]) -> Floats:
    """Over the chosen rows, each column's count of known values, their sum and their squares'."""
    rows, (height, width) = np.flatnonzero(chosen), matrix.shape
    moments = np.zeros((3, width))
    moments[0] = len(rows)
    by_columns = getattr(matrix, "format", None) == "csc"
    step = max(_BLOCK_VALUES * (width if by_columns else height) // max(matrix.size, 1), 1)
    for first in range(0, width if by_columns else len(rows), step):
        part = slice(first, first + step)
        block = (matrix[:, part][rows] if by_columns else matrix[rows[part]]).astype(float)
        values = block.data if is_sparse(block) else block
        gaps = ~np.isfinite(values)
        known = np.where(gaps, 0, values)
        for moment, terms in zip(moments, (-1.0 * gaps, known, known**2), strict=True):
            values[...] = terms
            moment[part if by_columns else slice(None)] += np.ones(block.shape[0]) @ block
    return moments
