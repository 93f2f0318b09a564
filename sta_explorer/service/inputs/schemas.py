"""Each data name's schema. It is suggested once, so later guesses never change a stored table."""

import sqlite3
import zlib
from contextlib import suppress

from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.state.database import Database
from sta_explorer.service.state.old_schemas import old_schema
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Schema
from sta_explorer.tables.table import Table


def stored_dataset(
    database: Database, upload: str, data: str, table: Table, layout: Layout, title: str
) -> Dataset:
    rows = database.execute("SELECT schema FROM schemas WHERE data = ?", data)
    if rows and (schema := _fitting(rows[0]["schema"], table)):
        return table.dataset(schema, title)
    if rows and table.version < 3:
        dataset = table.dataset(old_schema(table, layout.choices, table.version), title)
    else:
        dataset = layout.dataset(table, title)
    with suppress(sqlite3.OperationalError):  # A full disk must not keep a table from opening.
        database.execute(
            "INSERT OR REPLACE INTO schemas SELECT ?, id, ? FROM uploads WHERE id = ?",
            *(data, zlib.compress(dataset.to_json().encode()), upload),
        )
    return dataset


def _fitting(stored: bytes | None, table: Table) -> Schema | None:
    """A damaged table is read again from its file, which may then give other columns."""
    with suppress(InputError, zlib.error):
        schema = Schema.from_json(zlib.decompress(stored or b""))
        if [column.name for column in schema.columns] == list(table.frame.columns):
            return schema
    return None
