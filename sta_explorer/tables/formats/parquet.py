"""Parquet files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sta_explorer.tables import limits
from sta_explorer.tables.cells import cell_text
from sta_explorer.tables.dataset import Role
from sta_explorer.tables.errors import damage_of
from sta_explorer.tables.formats.column_types import LARGEST_EXACT, typed_table, whole_numbers
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.vectors import holds_vectors, is_list
from sta_explorer.tables.table import Table


def read_parquet(path: Path, options: Reading) -> Table:
    notes: list[str] = []
    with damage_of("Parquet"):
        declared, stored = _load(path)
        named = [
            pair
            for field, column in zip(declared, stored.columns, strict=True)
            for pair in _columns(field, column, notes)
        ]
    names, columns = [name for name, _ in named], [column for _, column in named]
    table = typed_table(names, columns, notes, options.decimal, usual_decimal=".")
    index = (declared.pandas_metadata or {}).get("index_columns", [])
    index = [_name(column) for column in index if isinstance(column, str)]
    shown = {name: Role.shown for name in index if name in table.frame}
    return replace(table, roles=table.roles | shown)


def _load(path: Path) -> tuple[pa.Schema, pa.Table]:
    """Check the sizes in the footer, then read text as dictionaries, which cannot balloon."""
    footer = pq.read_metadata(path)
    limits.check_shape(footer.num_rows, footer.num_columns)
    groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
    values = sum(g.column(j).num_values for g in groups for j in range(g.num_columns))
    limits.check_shape(footer.num_rows, values // max(footer.num_rows, 1))
    limits.check_expansion(path.stat().st_size, sum(group.total_byte_size for group in groups))
    declared = footer.schema.to_arrow_schema()
    with pq.ParquetFile(path, read_dictionary=list(range(footer.num_columns))) as file:
        stored = file.read()
    text_bytes = sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        for column in stored.columns
        if pa.types.is_dictionary(column.type) and _is_text(column.type.value_type)
        for chunk in column.chunks
    )
    limits.check_expansion(limits.MAX_FILE_BYTES, text_bytes)
    return declared, stored


def _columns(
    field: pa.Field, column: pa.ChunkedArray, notes: list[str]
) -> Iterator[tuple[str, Any]]:
    """The file's column in a form that can be typed, or nothing."""
    name = _name(field.name)
    kind = field.type
    if pa.types.is_dictionary(kind):
        yield name, column.to_pandas().cat.rename_categories(cell_text)
    elif pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale > 0):
        exact = column if kind == pa.float32() else column.cast(pa.float64())
        yield name, exact.to_numpy()
    elif pa.types.is_integer(kind) and _is_exact(floats := column.to_numpy().astype(float)):
        yield name, whole_numbers(floats)
    elif pa.types.is_timestamp(kind):
        yield name, column.to_pandas()
    elif is_list(kind) and holds_vectors(lists := column.combine_chunks()):
        yield name, lists
    elif pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or _is_bytes(kind):
        notes.append(f"Left out {name!r}, which holds {kind} values.")
    elif pa.types.is_boolean(kind):
        yield name, pd.Series(column.to_pandas(), dtype="str")
    else:
        yield name, column.cast(pa.large_string()).combine_chunks()


def _name(stored: str) -> str:
    return "index" if stored.startswith("__index_level_") else stored


def _is_exact(floats: np.ndarray[Any, Any]) -> bool:
    return not (np.abs(floats) >= LARGEST_EXACT).any()


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(kind)
