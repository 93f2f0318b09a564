"""Formats that a library reads in one call: JSON Lines, Stata, SPSS and MATLAB."""

import json
import math
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.arrays import Arrays, array_table
from sta_explorer.tables.formats.column_types import whole_numbers
from sta_explorer.tables.formats.frames import frame_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import open_text
from sta_explorer.tables.table import Table


def read_json_lines(path: Path, options: Reading) -> Table:
    notes: list[str] = []
    with open_text(path, options.encoding, notes) as text:
        records = [_record(n, line) for n, line in enumerate(text, start=1) if line.strip()]
    limits.check_shape(len(records), len({key for record in records for key in record}))
    # As objects, a long id beside a null stays exact.
    return frame_table(pd.DataFrame(records, dtype=object), notes, options)


def read_stata(path: Path, options: Reading) -> Table:
    notes = []
    with damage_of("Stata"):
        try:
            frame = _with_labels(partial(pd.read_stata, path))
        except ValueError:  # Stata lets two values share a label, and pandas does not.
            frame = pd.read_stata(path, convert_categoricals=False)
            notes.append("Some values share a label, so all values are read as their numbers.")
    return frame_table(frame, notes, options)


def read_spss(path: Path, options: Reading) -> Table:
    if find_spec("pyreadstat") is None:
        raise InputError("To read SPSS files, install sta-explorer[spss]. Or save it as CSV.")
    with damage_of("SPSS"):
        frame = _with_labels(partial(pd.read_spss, path))
    return frame_table(frame, [], options)


def read_matlab(path: Path, options: Reading) -> Table:
    with one_at_a_time:
        from scipy import io

    with damage_of("MATLAB"), path.open("rb") as stream:
        if io.matlab.matfile_version(stream)[0] == 2:
            raise InputError("Format 7.3 is not read. In MATLAB, use save('data.mat', '-v7').")
        for _, shape, _ in io.whosmat(stream):
            limits.check_shape(max(shape, default=0), math.prod(sorted(shape)[:-1]))
        arrays = _arrays(io.loadmat(stream, simplify_cells=True))
    if not arrays:
        raise InputError("The file holds no matrix. Save a table as CSV, with writetable.")
    return array_table(arrays, [], options)


def _with_labels(read: Callable[..., Any]) -> pd.DataFrame:
    """Values as their labels, but a scale that has labels only at its ends stays numbers."""
    frame: pd.DataFrame = read(convert_categoricals=True)
    coded = frame.select_dtypes("category")
    if partly := [n for n in coded.columns if coded[n].cat.categories.inferred_type != "string"]:
        frame[partly] = read(convert_categoricals=False)[partly]
    return frame


def _record(number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise InputError(f"Line {number:,} is not a JSON object. The file may have been cut short.")
    return dict(_flat(record))


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _arrays(variables: dict[str, Any]) -> Arrays:
    """A struct's fields count as variables, and a cell array of text as text."""
    arrays = {}
    for path, value in _flat(variables):
        array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
        if array.dtype.kind in "OU" and all(isinstance(item, str) for item in array.flat):
            array = np.char.strip(array.astype(str))
        elif array.dtype.kind == "f" and array.ndim == 1 and not np.isnan(array).any():
            array = whole_numbers(array)
        if array.ndim and array.size and array.dtype.kind in "biufU":
            name = path.rpartition(".")[2]
            arrays[path if name in arrays else name] = array
    return arrays
