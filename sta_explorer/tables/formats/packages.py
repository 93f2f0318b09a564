"""Formats that a library reads in one call: JSON Lines, Stata and SPSS."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError, damage_of, require_extra
from sta_explorer.tables.formats.frames import frame_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import open_text
from sta_explorer.tables.table import Table


def read_json_lines(path: Path, options: Reading) -> Table:
    records, widths = [], dict[str, int]()
    with open_text(path, options.encoding) as (text, notes):
        limits.check_shape(rows := sum(not line.isspace() for line in text), 1)
        text.seek(0)
        for number, line in enumerate(text, start=1):
            if not line.isspace():
                records.append(record := _record(number, line))
                for key in record.keys() - widths.keys():
                    is_vector = isinstance(record[key], list) and float in map(type, record[key])
                    widths[key] = len(record[key]) if is_vector else 1
                    limits.check_shape(rows, len(widths))
                if len(records) == 1:
                    limits.check_shape(rows, sum(widths.values()))
    # As objects, a long id beside a null stays exact.
    return frame_table(pd.DataFrame(records, dtype=object), notes, options)


def read_stata(path: Path, options: Reading) -> Table:
    notes = []
    with damage_of("Stata"):
        with pd.read_stata(path, iterator=True) as header:
            width = len(header.variable_labels())
            limits.check_shape(vars(header)["_nobs"], width)
        try:
            frame = _with_labels(partial(pd.read_stata, path))
        except ValueError:  # Stata lets two values share a label, and pandas does not.
            frame = pd.read_stata(path, convert_categoricals=False)
            notes.append("Some values share a label, so all values are read as their numbers.")
    return frame_table(frame, notes, options)


def read_spss(path: Path, options: Reading) -> Table:
    require_extra("spss", "pyreadstat", "Reading SPSS files")
    from pyreadstat import read_sav

    with damage_of("SPSS"):
        _, header = read_sav(path, metadataonly=True)
        limits.check_shape(header.number_rows or 0, header.number_columns or 0)
        frame = _with_labels(partial(pd.read_spss, path))
    return frame_table(frame, [], options)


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
    return dict(flattened(record))


def flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
