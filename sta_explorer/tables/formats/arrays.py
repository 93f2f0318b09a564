"""NumPy's .npy and .npz files. Arrays of Python objects are pickles, and are never loaded."""

import math
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from sta_explorer.tables import limits
from sta_explorer.tables.cells import LARGEST_EXACT, listing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import check_archive
from sta_explorer.tables.schema import Role
from sta_explorer.tables.table import Table

Arrays = dict[str, NDArray[Any]]

MATRIX_KEYS = ("X", "x", "data", "features", "fea")
_is_label = re.compile(r"[yY]|gnd|labels?|targets?|.*(Labels|Targets)").fullmatch
_TRAIN = re.compile(r"^[tT]rain_?|_?[tT]rain$")
_CLASS_NAME_KEYS = ("class_names", "target_names")
_PICKLED = "holds Python objects, which are not safe to load. Save numbers or text instead."


def read_npy(path: Path, options: Reading) -> Table:
    with path.open("rb") as stream:
        array = _load(stream)
    if array is None:
        raise InputError(f"The array {_PICKLED}")
    return array_table({"X": array}, [], options)


def read_npz(path: Path, options: Reading) -> Table:
    check_archive(path)
    arrays: Arrays = {}
    notes = []
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            key = member.removesuffix(".npy")
            with archive.open(member) as stream:
                array = _load(stream)
            if array is not None:
                arrays[key] = array
            elif key in MATRIX_KEYS or _is_label(key):
                raise InputError(f"The array {key!r} {_PICKLED}")
            else:
                notes.append(f"The array {key!r} {_PICKLED}")
    if not arrays:
        raise InputError(notes[0] if notes else "The file holds no arrays.")
    if "indptr" in arrays and "indices" in arrays:
        raise InputError("The file holds a sparse matrix. Save it dense, with toarray().")
    return array_table(arrays, notes, options)


def _load(stream: IO[bytes]) -> NDArray[Any] | None:
    """The array, or None for a pickled one. Its header is checked before memory is spent."""
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return None
    limits.check_shape(math.prod(shape[:1]), math.prod(shape[1:]))
    limits.check_expansion(limits.MAX_FILE_BYTES, math.prod(shape) * dtype.itemsize)
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def _join_train_and_test(arrays: Arrays) -> Arrays:
    """Stack X_train on X_test, train_labels on test_labels and so on, and mark the test rows."""
    for key in list(arrays):
        stem, other = _TRAIN.sub("", key), key.replace("rain", "est", 1)
        if stem != key and other in arrays:
            train, test = arrays.pop(key), arrays.pop(other)
            arrays[stem or "X"] = joined = np.concatenate([train, test])
            arrays["is_test"] = np.arange(len(joined)) >= len(train)
    return arrays


def _class_numbers(labels: NDArray[Any]) -> NDArray[Any]:
    """In place of one-hot rows or columns."""
    if labels.ndim == 2 and min(labels.shape) > 1 and labels.dtype.kind in "biuf":
        axis = int(np.argmin(labels.shape))
        if np.isin(labels, (0, 1)).all() and (labels.sum(axis) == 1).all():
            return np.asarray(labels.argmax(axis))
    return labels


def array_table(arrays: Arrays, notes: list[str], options: Reading) -> Table:
    arrays = _join_train_and_test(arrays)
    arrays |= {key: _class_numbers(arrays[key]) for key in filter(_is_label, arrays)}
    largest = max(arrays, key=lambda key: (arrays[key].ndim > 1, arrays[key].size))
    main = next((key for key in MATRIX_KEYS if key in arrays and arrays[key].ndim > 1), largest)
    matrix = arrays[main]
    if not matrix.size or not matrix.ndim:
        raise InputError("The file has no rows of data.")
    labels = [arrays[key].size for key in filter(_is_label, arrays)]
    is_labelled_across = matrix.shape[-1] in labels and len(matrix) not in labels
    if matrix.ndim == 2 and (options.is_turned if options.samples_in else is_labelled_across):
        matrix = arrays[main] = matrix.T
        notes.append("Took each column of the matrix as a sample.")
    if matrix.dtype.kind == "c":
        raise InputError(f"{main!r} holds complex numbers. Save their real parts or magnitudes.")
    limits.check_shape(len(matrix), matrix[0].size)
    is_one_of_many = matrix.ndim == 1 and not matrix.dtype.names and len(arrays) > 1
    named = [] if is_one_of_many else list(_features(arrays.pop(main), arrays))
    extras = _extras(arrays, len(matrix), notes)
    names, columns = zip(*named, *extras.items(), strict=True)
    table = typed_table(list(names), columns, notes, options)
    beside = [] if is_one_of_many else list(table.frame.columns[len(named) :])
    roles = {name: Role.label if _is_label(name) else Role.shown for name in beside}
    is_image = matrix.ndim == 3 or (matrix.ndim == 4 and matrix.shape[3] == 1)
    shape = matrix.shape[1:3] if is_image else None
    return replace(table, roles=roles, image_shape=shape, shared_scale=matrix.ndim > 2)


def _features(matrix: NDArray[Any], arrays: Arrays) -> Iterator[tuple[str, Any]]:
    if matrix.dtype.names:
        return ((name, _column(matrix[name])) for name in matrix.dtype.names)
    columns = np.ascontiguousarray(matrix.reshape(len(matrix), -1).T)
    names = [f"column {j + 1}" for j in range(len(columns))]
    if np.shape(arrays.get("feature_names", ())) == (len(columns),):
        names = arrays.pop("feature_names").astype(str).tolist()
    return zip(names, map(_column, columns), strict=True)


def _extras(arrays: Arrays, rows: int, notes: list[str]) -> dict[str, Any]:
    """The arrays with one value a row, with class numbers replaced by their names."""
    names_key = next((key for key in _CLASS_NAME_KEYS if key in arrays), "")
    class_names, extras, used = arrays.get(names_key), {}, set()
    for key, array in arrays.items():
        if array.shape not in ((rows,), (rows, 1)) or array.dtype.kind == "c" or key == names_key:
            continue
        values = array.ravel()
        is_coded = _is_label(key) and values.dtype.kind in "iu" and values.min() >= 0
        if is_coded and class_names is not None and values.max() < class_names.size:
            extras[key] = pd.Categorical(class_names.ravel().astype(str)[values])
            used.add(names_key)
        else:
            extras[key] = _column(values)
    if unused := [key for key in arrays if key not in extras and key not in used]:
        notes.append(f"Left out the arrays that lack one plain value a row: {listing(unused)}.")
    return extras


def _column(values: NDArray[Any]) -> Any:
    kind = values.dtype.kind
    if kind in "cV" or values.ndim > 1:
        raise InputError(f"An array holds {values.dtype} values, not plain numbers or text.")
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if kind == "f":
        return values.astype(np.float32 if values.itemsize <= 4 else np.float64, copy=False)
    if kind == "M" or (kind in "iu" and max(int(values.max()), -int(values.min())) < LARGEST_EXACT):
        return pd.Series(values)
    return pa.array(values.astype(str).tolist(), pa.large_string())
