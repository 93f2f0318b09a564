"""R's .rds and .rda files."""

import bz2
import gzip
import lzma
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError, damage_of, require_extra
from sta_explorer.tables.formats.frames import indexed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import unpacked
from sta_explorer.tables.table import Table

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}


def read_r(path: Path, options: Reading) -> Table:
    """The data frames and matrices in it stand for a workbook's sheets."""
    require_extra("r", "rdata", "Reading R's files")
    with damage_of("R data"), warnings.catch_warnings(action="ignore"):
        frames = dict(_frames(_load(path, options.encoding), ""))
    if not frames:
        raise InputError(
            "It holds no data frame or matrix. In R, save one with saveRDS. "
            "Save a Seurat object or a SingleCellExperiment as .h5ad."
        )
    name = options.sheet or max(frames, key=lambda name: frames[name].size)
    if name not in frames:
        raise InputError(f"There is no table {name!r}. Choose from {listing(list(frames))}.")
    frame, notes = frames[name], []
    limits.check_shape(*frame.shape)
    if options.sheet is None and len(frames) > 1:
        notes.append(f"Read {name!r}, the largest of {listing(list(frames))}.")
    # Unless they are set, R numbers the rows from 1.
    is_numbered = frame.index.astype(str).equals(pd.RangeIndex(1, len(frame) + 1).astype(str))
    table = indexed_table(frame.reset_index(drop=True) if is_numbered else frame, options, "row")
    return replace(table.telling(*notes), sheets=tuple(frames), sheet=name, index_columns=())


def _load(path: Path, encoding: str | None) -> Any:
    with one_at_a_time:
        import rdata

    with path.open("rb") as stream:
        opener = _OPENERS.get(stream.read(2), open)
    classes = {
        "data.frame": lambda columns, about: rdata.conversion.dataframe_constructor(
            dict(_spread(columns)) if isinstance(columns, dict) else columns, about
        ),
        "Date": lambda days, _: pd.to_datetime(np.ma.filled(days * 1.0, np.nan), unit="D"),
        "POSIXct": lambda time, _: pd.to_datetime(np.ma.filled(time * 1.0, np.nan), unit="s"),
    }
    return rdata.conversion.convert(
        rdata.parser.parse_data(unpacked(path, opener)),
        {**rdata.conversion.DEFAULT_CLASS_MAP, **classes},
        default_encoding=encoding or "utf-8",
    )


def _spread(columns: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A data frame's column may be a matrix, as spectra are."""
    for name, values in columns.items():
        for _, frame in (inner := list(_frames(values, name))):
            for part, cells in frame.items():
                yield f"{name} {str(part).removeprefix('column ')}", cells.array
        if not inner:
            yield name, values


def _frames(value: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _frames(item, f"{name}${key}" if name else str(key))
    elif isinstance(value, pd.DataFrame):
        yield name or "table", value
    elif getattr(value, "ndim", 0) == 2:
        frame = value.to_pandas() if hasattr(value, "to_pandas") else pd.DataFrame(value)
        if isinstance(frame.columns, pd.RangeIndex):
            frame = frame.rename(columns=lambda j: f"column {j + 1}")
        yield name or "matrix", frame.rename_axis(None)
