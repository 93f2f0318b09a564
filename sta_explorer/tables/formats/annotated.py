"""AnnData, in memory or as an .h5ad file: one matrix gives the features, and `obs` the rest."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from sta_core.arrays import is_sparse
from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.cells import counted, listing, unique_names
from sta_explorer.tables.errors import InputError, damage_of, require_extra
from sta_explorer.tables.formats.frames import (
    LOG_COUNTS,
    LOG_NOTE,
    as_vector,
    holds_counts,
    indexed_table,
    log_counts,
    matrix_table,
    needs_components,
    number_matrix,
)
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.genes import GeneMatrix
from sta_explorer.tables.schema import Role
from sta_explorer.tables.suggest.roles import name_words
from sta_explorer.tables.table import Table

_USUAL = "obsm/X_pca"
_ENSEMBL = re.compile(r"ENS[A-Z]*G\d+")
_SYMBOL_COLUMNS = ("feature_name", "gene_symbols", "gene_symbol", "gene_name", "symbol")
_CELL_TYPE = re.compile(r"cell ?types?")


@dataclass(frozen=True)
class Annotated:
    obs: pd.DataFrame
    var: pd.DataFrame
    matrices: Mapping[str, Callable[[], Any]]
    """By their place, such as `X`, `layers/counts` and `obsm/X_pca`."""
    is_backed: bool = False

    @classmethod
    def of(cls, adata: Any) -> Self:
        """As it is now. The matrices are shared, and not copied."""
        found = {} if adata.X is None else {"X": adata.X}
        for part in ("layers", "obsm"):
            found |= {f"{part}/{key}": held for key, held in getattr(adata, part).items() if key}
        matrices: dict[str, Any] = {place: partial(found.get, place) for place in found}
        if is_backed := adata.isbacked and "X" in found:
            matrices["X"] = getattr(found["X"], "to_memory", None) or (lambda: found["X"][:])
        obs, var = (pd.DataFrame(part).copy() for part in (adata.obs, adata.var))
        return cls(obs, var, matrices, is_backed)

    def table(self, options: Reading) -> Table:
        is_logged = options.matrix == LOG_COUNTS and LOG_COUNTS not in self.matrices
        place = self._place("X" if is_logged else options.matrix)
        matrix, name = self._matrix(place), place.rpartition("/")[2]
        # A smaller matrix has columns of its own, which the encoders even out.
        if options.matrix is None and place == "X" and needs_components(matrix):
            is_logged = holds_counts(matrix)
        if is_logged:
            matrix, place = log_counts(matrix), LOG_COUNTS
        if place.startswith("obsm/"):
            names = [f"{name} {j + 1}" for j in range(matrix.shape[1])]
            table = as_vector(matrix_table(matrix, names, place), name)
            table = replace(table, genes=self._genes())
        else:
            table = matrix_table(matrix, names := _gene_names(self.var), place)
            ids = dict(zip(names, map(str, self.var.index), strict=True))
            former = {n: given for n, given in ids.items() if n != given and _ENSEMBL.match(given)}
            table = replace(table, gene_ids=former if table.genes is None else {})
        table = table.after(indexed_table(self.obs, options, "cell"))
        labels = [n for n in table.roles if _CELL_TYPE.fullmatch(name_words(n))]
        note = f"The features are {place}." + f" {LOG_NOTE}" * is_logged
        if table.genes is not None:
            note += f" {counted(len(table.genes.names), 'gene')} can colour the map."
        elif self.is_backed and place != "X":
            note += " To colour by genes, load them with to_memory()."
        table = table.declaring(dict.fromkeys(labels, Role.label)).telling(note)
        return replace(table, matrices=(*[LOG_COUNTS] * is_logged, *self.matrices), matrix=place)

    def _place(self, asked: str | None) -> str:
        places = list(self.matrices)
        if not places:
            raise InputError("It has no X, no layer and nothing in obsm.")
        if asked is None:
            return _USUAL if _USUAL in places else places[0]
        found = [asked] if asked in places else [p for p in places if p.endswith(f"/{asked}")]
        if len(found) != 1:
            raise InputError(f"Cannot use the matrix {asked[:40]!r}. Choose {listing(places)}.")
        return found[0]

    def _matrix(self, place: str) -> Any:
        matrix = number_matrix(self.matrices[place](), place)
        is_as_wide = place.startswith("obsm/") or matrix.shape[1] == len(self.var)
        if matrix.shape[0] != len(self.obs) or not is_as_wide:
            raise InputError(f"The shape of {place} does not fit obs and var.")
        return matrix

    def _genes(self) -> GeneMatrix | None:
        place = next((place for place in self.matrices if not place.startswith("obsm/")), None)
        if place is None or self.is_backed:
            return None
        matrix = self._matrix(place)
        return GeneMatrix(_gene_names(self.var), lambda: matrix)


def _gene_names(var: pd.DataFrame) -> list[str]:
    """Symbols in place of Ensembl's ids, where `var` has them."""
    ids = list(map(str, var.index))
    column = next((name for name in _SYMBOL_COLUMNS if name in var), None)
    if column is None or 2 * sum(bool(_ENSEMBL.match(name)) for name in ids) <= len(ids):
        return unique_names(ids)
    symbols = var[column].astype("str").fillna("")
    return unique_names(symbol or name for name, symbol in zip(ids, symbols, strict=True))


def read_h5ad(path: Path, options: Reading) -> Table:
    require_extra("anndata", "anndata", "Reading .h5ad files")
    with one_at_a_time:
        import anndata
        import h5py
        from anndata.io import read_elem

    def checked(load: Callable[[], Any]) -> Any:
        if is_sparse(matrix := load()):
            matrix.check_format(full_check=True)  # SciPy's kernels trust the indices.
        return matrix

    with damage_of("AnnData"), h5py.File(path, "r") as file:
        check_hdf5(file, path.stat().st_size)
        if isinstance(file["obs"], h5py.Dataset):  # Before anndata 0.7. It can only be read whole.
            with warnings.catch_warnings(action="ignore"):
                found = Annotated.of(anndata.read_h5ad(path))
        else:
            places = [f"{part}/{key}" for part in ("layers", "obsm") for key in file.get(part, ())]
            # Only the matrices that are used are loaded.
            lazy = {p: partial(read_elem, file[p]) for p in ("X", *places) if p in file}
            found = Annotated(read_elem(file["obs"]), read_elem(file["var"]), lazy)
        matrices = {place: partial(checked, load) for place, load in found.matrices.items()}
        return replace(found, matrices=matrices).table(options)


def check_hdf5(file: Any, size: int) -> None:
    """HDF5 can name other files on the server, and can declare far more than it stores."""
    import h5py

    sizes = [0]

    def is_elsewhere(name: str, link: object) -> bool | None:
        if not isinstance(link, h5py.HardLink):
            return True
        if isinstance(item := file[name], h5py.Dataset):
            sizes.append(item.nbytes)
            return bool(item.external or item.is_virtual) or None
        return None

    if file.visititems_links(is_elsewhere):
        raise InputError("It links to data kept elsewhere. Write it again, with write_h5ad.")
    limits.check_expansion(size, sum(sizes), limits.MAX_MATRIX_BYTES)
