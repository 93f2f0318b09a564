"""10x Genomics's counts: matrix.mtx with its features and barcodes, or the same in an .h5 file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError, damage_of, require_extra
from sta_explorer.tables.formats.annotated import Annotated, check_hdf5
from sta_explorer.tables.formats.frames import LOG_COUNTS, LOG_NOTE, log_counts
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import file_beside, opened
from sta_explorer.tables.table import Table


def read_mtx(path: Path, options: Reading) -> Table:
    with one_at_a_time:
        from scipy.io import mminfo, mmread

    with damage_of("a 10x matrix"):
        features, barcodes = _beside(path, "features", "genes"), _beside(path, "barcodes")
        with opened(path) as stream:
            genes, cells, values, *_ = mminfo(stream)
            if (genes, cells) != (len(features), len(barcodes)):
                raise InputError(
                    f"It is {genes:,} by {cells:,}, but there are {len(features):,} features "
                    f"and {len(barcodes):,} barcodes."
                )
            limits.check_shape(cells, 1)
            limits.check_count(values, limits.MAX_CELLS, "cells")
            stream.seek(0)
            counts = mmread(stream)
    return _table(counts, features.iloc[:, :2].iloc[:, -1], barcodes[0], options)


def read_h5(path: Path, options: Reading) -> Table:
    require_extra("anndata", "h5py", "Reading 10x's .h5 files")
    with one_at_a_time:
        import h5py
        from scipy.sparse import csc_array

    with damage_of("a 10x matrix"), h5py.File(path, "r") as file:
        check_hdf5(file, path.stat().st_size)
        # Before Cell Ranger 3, the group is named for the genome.
        group: Any = next(
            (g for g in file.values() if isinstance(g, h5py.Group) and "barcodes" in g), {}
        )
        if not group:
            raise InputError("Of .h5 files, only 10x's are read. Save the table as CSV or Parquet.")
        genes = group["features/name" if "features" in group else "gene_names"].asstr()[:]
        barcodes = group["barcodes"].asstr()[:]
        limits.check_shape(len(barcodes), 1)
        parts = tuple(group[part][:] for part in ("data", "indices", "indptr"))
        counts = csc_array(parts, shape=(len(genes), len(barcodes)))
        counts.check_format(full_check=True)  # SciPy's kernels trust the indices.
    return _table(counts, genes, barcodes, options)


def _beside(matrix: Path, *kinds: str) -> pd.DataFrame:
    """GEO puts the sample's name before each of the three names."""
    start = matrix.name.partition("matrix.mtx")[0] if "matrix.mtx" in matrix.name else ""
    if not (file := file_beside(matrix, [start + kind for kind in kinds])):
        raise InputError(
            f"It needs {start}{kinds[0]}.tsv beside it. Give all three files together."
        )
    with opened(file) as stream:
        return pd.read_csv(stream, sep="\t", header=None, dtype=str, na_filter=False)


def _table(counts: Any, genes: Any, barcodes: Any, options: Reading) -> Table:
    by_cell = counts.T.tocsr().astype(np.float32)
    matrices = {LOG_COUNTS: lambda: log_counts(by_cell), "counts": lambda: by_cell}
    obs, var = (pd.DataFrame(index=list(names)) for names in (barcodes, genes))
    table = Annotated(obs, var, matrices).table(options)
    evened = replace(table, transforms=dict.fromkeys(table.frame.columns, "none"))
    return evened.telling(LOG_NOTE) if table.matrix == LOG_COUNTS else table
