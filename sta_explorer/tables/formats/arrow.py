"""Parquet and Feather files, and a Parquet table that is cut into a folder of files."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.feather
import pyarrow.parquet as pq

from sta_core.imports import one_at_a_time
from sta_explorer.tables import limits
from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError, damage_of
from sta_explorer.tables.formats.frames import frame_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.schema import Role
from sta_explorer.tables.table import Table

_PART = re.compile(r"=.*/|(^|/)(part[-._]|data_\d)")
_TEXT = (pa.string(), pa.large_string())
_OPAQUE = re.compile(r"binary|(struct|map|extension)<|list<.*_view")
# Beside a gap, a long id would become a float.
_EXACT = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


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
        if pa.types.is_dictionary(column.type) and column.type.value_type in _TEXT
        for chunk in column.chunks
    )
    limits.check_expansion(limits.MAX_FILE_BYTES, text_bytes)
    with damage_of("an Arrow table"):
        stored = stored.cast(declared).flatten()
        opaque = [field.name for field in stored.schema if _OPAQUE.search(str(field.type))]
        frame = stored.drop_columns(opaque).to_pandas(
            ignore_metadata=True, use_threads=False, types_mapper=_EXACT.get
        )
    notes = [f"Left out {listing(opaque)}: no plain values."] if opaque else []
    table = frame_table(frame.rename(columns=_name), notes, options)
    index = map(_name, map(str, (declared.pandas_metadata or {}).get("index_columns", [])))
    return table.declaring(dict.fromkeys(index, Role.shown))


def _name(stored: str) -> str:
    return "index" if stored.startswith("__index_level_") else stored
