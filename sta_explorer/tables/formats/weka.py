"""Weka's ARFF files."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pandas as pd

from sta_explorer.tables import limits
from sta_explorer.tables.cells import whole_numbers
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import open_text
from sta_explorer.tables.schema import Role
from sta_explorer.tables.table import Table

_TYPE = re.compile(r"""(?i)^\s*(@attribute)\s+('.*?'|".*?"|\S+)\s+(date|integer)\b.*""")
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_WEIGHTED = re.compile(r"(.*[^\s,])[\s,]+\{\s*[\d.eE+-]+\s*\}")
_NO_WEIGHTS = "Left out the rows' weights: every row counts once."
_BATCH_CELLS = 1_000_000


def read_arff(path: Path, options: Reading) -> Table:
    with open_text(path, options.encoding) as (text, notes):
        try:
            content = arff.load(
                (_readable(line, notes) for line in text), return_type=arff.DENSE_GEN
            )
            names, types = zip(*content["attributes"], strict=True)
            rows, batches = iter(content["data"]), list[list[Any]]()
            # Packed as they come: a sparse file can stand for far more cells than it holds.
            height = max(1, _BATCH_CELLS // len(types))
            while batch := list(islice(rows, height)):
                limits.check_shape(len(batches) * height + len(batch), len(types))
                batches.append(list(map(_packed, zip(*batch, strict=True), types)))
        except arff.ArffException as error:
            cause = re.sub(r",? (at|in) line -1", "", str(error))  # It counts only header lines.
            raise InputError(f"The file is cut short or is not valid ARFF. {cause}") from error
    if not batches:
        raise InputError("The file has no rows of data.")
    columns = map(_column, map(np.concatenate, zip(*batches, strict=True)), types)
    table = typed_table(list(names), columns, notes, options)
    # Weka's convention is that the class comes last, unless one is called so.
    nominal = [
        name for name, kind in zip(table.frame, types, strict=True) if isinstance(kind, list)
    ]
    called = [name for name in nominal if str(name).lower() == "class"]
    last = nominal[-1:] if isinstance(types[-1], list) else []
    return table.declaring({str(name): Role.label for name in called or last})


def _readable(line: str, notes: list[str]) -> str:
    """Rewrite what Weka allows and the parser does not."""
    line = line.strip()
    if "%" in line:
        line = _outside_quotes(r"(^|\s)%.*", "", line).rstrip()
    if found := _TYPE.match(line):  # It has no dates, and cuts the fraction off an "integer".
        return f"{found[1]} {found[2]} {'string' if found[3].lower() == 'date' else 'numeric'}"
    if line.startswith("@"):
        return _outside_quotes(r"\t|(?<=\S)(?=\{)", " ", line)
    if line.endswith("}") and (weighted := _WEIGHTED.fullmatch(line)):
        line = weighted[1]
        if _NO_WEIGHTS not in notes:
            notes.append(_NO_WEIGHTS)
    if line.startswith("{") or ("," in line and "\t" not in line):
        return line
    return _outside_quotes(r"\s*,\s*|\s+", ",", line)


def _outside_quotes(pattern: str, new: str, line: str) -> str:
    return re.sub(rf"(?P<quoted>{_QUOTED})|{pattern}", lambda found: found["quoted"] or new, line)


def _packed(values: tuple[Any, ...], kind: str | list[str]) -> np.ndarray[Any, Any]:
    return np.array(values, dtype=float if kind in ("NUMERIC", "REAL") else object)


def _column(values: np.ndarray[Any, Any], kind: str | list[str]) -> Any:
    if isinstance(kind, list):
        return pd.Categorical(values, categories=[v for v in dict.fromkeys(kind) if v is not None])
    return pd.Series(values, dtype="str") if kind == "STRING" else whole_numbers(values)
