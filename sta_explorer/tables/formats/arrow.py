"""Parquet and Feather files, and a Parquet table that is cut into a folder of files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.feather
import pyarrow.parquet as pq

from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.cells import LARGEST_EXACT, whole_numbers
from sta_explorer.tables.dataset import Role
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.frames import plain_categories
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.vectors import holds_vectors, is_list
from sta_explorer.tables.table import Table

_PART = re.compile(r"=.*/|(^|/)(part[-._]|data_\d)")


def read_parquet(path: Path, options: Reading) -> Table:
    with damage_of("Parquet"):
        declared, width = _checked([path])
        with pq.ParquetFile(path, read_dictionary=list(range(width))) as file:
            stored = file.read(use_threads=False)  # Threads take four times the memory.
    return _table(declared, stored, options)


def is_partitioned(folder: Path, files: Sequence[Path]) -> bool:
    """Whether a program cut one table into these files, whose names then mean nothing."""
    places = [file.relative_to(folder).as_posix().lower() for file in files]
    return all(
        place.endswith(".parquet") and (folder.suffix == ".parquet" or _PART.search(place))
        for place in places
    )


def read_partitions(files: Sequence[Path], folder: Path, options: Reading) -> Table:
    """A subfolder such as year=2024 gives a column."""
    with one_at_a_time:
        from pyarrow import dataset

    with damage_of("Parquet"):
        declared, _ = _checked(files)
        form = dataset.ParquetFileFormat(dictionary_columns=declared.names)
        stored = dataset.dataset(
            [file.as_posix() for file in files],
            format=form,
            partitioning="hive",
            partition_base_dir=folder.as_posix(),
        ).to_table(use_threads=False)
    for field in list(stored.schema)[len(declared) :]:
        declared = declared.append(field)
    return _table(declared, stored, options)


def read_feather(path: Path, options: Reading) -> Table:
    with damage_of("Feather"), path.open("rb") as stream:
        if stream.read(4) == b"FEA1":  # The first version is never compressed.
            stored = pa.feather.read_table(path)
        else:
            file, parts, rows, size = pa.ipc.open_file(stream), [], 0, 0
            for i in range(file.num_record_batches):
                parts.append(part := file.get_batch(i))
                limits.check_shape(rows := rows + part.num_rows, part.num_columns)
                limits.check_expansion(path.stat().st_size, size := size + part.nbytes)
            stored = pa.Table.from_batches(parts, file.schema)
    limits.check_shape(*stored.shape)
    return _table(stored.schema, stored, options)


def _checked(files: Sequence[Path]) -> tuple[pa.Schema, int]:
    """Check the sizes in the footers. Give the first one's schema, and its count of leaves."""
    footers = [pq.read_metadata(file) for file in files]
    rows, first = sum(footer.num_rows for footer in footers), footers[0]
    limits.check_shape(rows, first.num_columns)
    groups = [footer.row_group(i) for footer in footers for i in range(footer.num_row_groups)]
    values = sum(g.column(j).num_values for g in groups for j in range(g.num_columns))
    limits.check_shape(rows, values // max(rows, 1))
    packed = sum(file.stat().st_size for file in files)
    limits.check_expansion(packed, sum(group.total_byte_size for group in groups))
    declared = first.schema.to_arrow_schema()
    if any(set(f.schema.to_arrow_schema().names) != set(declared.names) for f in footers[1:]):
        raise InputError("Its Parquet files do not all have the same columns.")
    return declared, first.num_columns


def _table(declared: pa.Schema, stored: pa.Table, options: Reading) -> Table:
    """Text was read as dictionaries, so that it is measured before it can balloon."""
    text_bytes = sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        for column in stored.columns
        if pa.types.is_dictionary(column.type) and _is_text(column.type.value_type)
        for chunk in column.chunks
    )
    limits.check_expansion(limits.MAX_FILE_BYTES, text_bytes)
    notes: list[str] = []
    with damage_of("an Arrow table"):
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


def _columns(
    field: pa.Field, column: pa.ChunkedArray, notes: list[str]
) -> Iterator[tuple[str, Any]]:
    """The file's column in a form that can be typed, or nothing."""
    name = _name(field.name)
    kind = field.type
    if pa.types.is_dictionary(kind):
        yield name, plain_categories(column.to_pandas())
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
