"""MATLAB's .mat files, up to -v7."""

import math
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from sta_core.arrays import is_sparse
from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.cells import cell_text, listing, whole_numbers
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.arrays import MATRIX_KEYS, Arrays, array_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.packages import flattened
from sta_explorer.tables.table import Table

_HEADER_BYTES, _TAG_BYTES, _COMPRESSED = 128, 8, 15
_ADVICE = "In MATLAB, use cellstr for a string or a categorical, and writetable for a table."


def read_matlab(path: Path, options: Reading) -> Table:
    with damage_of("MATLAB"), path.open("rb") as stream:
        variables = dict(flattened(dict(_variables(stream, path.stat().st_size))))
    sparse = [value.shape for value in variables.values() if is_sparse(value)]
    for shape in sparse:
        limits.check_shape(max(shape), min(shape))
    limits.check_count(sum(map(math.prod, sparse)), limits.MAX_CELLS, "cells")

    uses = Counter(name.rpartition(".")[2] for name in variables)
    arrays: Arrays = {}
    unread = []
    for place, value in variables.items():
        name = short if uses[short := place.rpartition(".")[2]] == 1 else place
        if (array := _array(value)) is None:
            unread.append(name)
        else:
            arrays[name] = array
    notes = [f"Left out {listing(unread)}: no plain arrays. {_ADVICE}"] if unread else []
    has_table = any(_class_of(value) in ("table", "timetable") for value in variables.values())
    is_lost = has_table and all(array.ndim == 1 for array in arrays.values())
    if not arrays or is_lost or set(unread) & set(MATRIX_KEYS):
        raise InputError(" ".join(["The file holds no matrix of numbers.", *notes]))
    return array_table(arrays, notes, options)


def _variables(stream: IO[bytes], size: int) -> Iterator[tuple[str, Any]]:
    """One at a time, since SciPy gives every string and table the same name."""
    with one_at_a_time:
        from scipy.io import loadmat, matlab

    if (version := matlab.matfile_version(stream)[0]) == 2:
        raise InputError("Format 7.3 is not read. In MATLAB, use save('data.mat', '-v7').")
    parts = [part for _, part in matlab.varmats_from_mat(stream)] if version else [stream]
    limits.check_expansion(size, sum(map(_unpacked_size, parts)) if version else size)
    for part in parts:
        for name, value in loadmat(part, simplify_cells=True).items():
            if not name.startswith("__"):
                yield (value[0][0].decode() if _class_of(value) else name), value


def _unpacked_size(variable: Any) -> int:
    """A compressed variable starts with a tag that gives its size."""
    start = bytes(variable.getbuffer()[: _HEADER_BYTES + 1024])
    order: Any = "little" if start[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else "big"
    tag = start[_HEADER_BYTES:]
    if int.from_bytes(tag[:4], order) == _COMPRESSED:
        tag = zlib.decompressobj().decompress(tag[_TAG_BYTES:], _TAG_BYTES)
    return int.from_bytes(tag[4:_TAG_BYTES], order)


def _class_of(value: Any) -> str | None:
    """Of an object that only MATLAB can open."""
    return value[0][2].decode() if type(value).__name__ == "MatlabOpaque" else None


def _array(value: Any) -> Any:
    """Numbers or text, where a cell array's empty cells are gaps. None for anything else."""
    if isinstance(value, list) or _class_of(value):  # A list is an array of structs.
        return None
    array = np.asarray(value.toarray() if is_sparse(value) else value)
    if not array.ndim or not array.size:
        return None
    if array.dtype == object:
        cells = [cell if np.isscalar(cell) or np.size(cell) else "" for cell in array.flat]
        if not all(map(np.isscalar, cells)):
            return None
        array = np.reshape([cell_text(cell) for cell in cells], array.shape)
    if array.dtype.kind == "f" and array.ndim == 1 and not np.isnan(array).any():
        return whole_numbers(array)
    if array.dtype.kind == "U":
        return np.char.strip(array)
    return array if array.dtype.kind in "biufc" else None
