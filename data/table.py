"""A user's file as it was read, before any column has been given a role."""

from dataclasses import dataclass, field, fields
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from sta_explorer.data.dataset import Kind, Role
from sta_explorer.data.errors import InputError

_VERSION = 1
_ROWS_FILE, _FACTS_FILE = "table.parquet", "table.json"


@dataclass(frozen=True, eq=False, kw_only=True)
class TableFacts:
    """What the reader learnt about a file, beyond its cells."""

    # Only what the file itself settles; the rest is guessed from the values.
    kinds: dict[str, Kind] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # How the file writes a missing number, such as "NA".
    missing_spellings: tuple[str, ...] = ()
    # The column that marks the file's own test rows.
    test_column: str | None = None
    image_shape: tuple[int, int] | None = None
    shared_scale: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(TableFacts):
    """A column of `frame` is numeric only if that loses nothing.

    So 007, a 19-digit id, a word among numbers and an "NA" among words all stay as text. A
    categorical column holds values that the format declared, none of which means "missing".
    """

    frame: pd.DataFrame


@dataclass(frozen=True)
class _Saved:
    version: int
    facts: TableFacts


_SAVED = TypeAdapter(_Saved)


def save_table(table: Table, folder: Path) -> None:
    """Write the table as Parquet and JSON. The JSON comes last, and marks a finished save."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _FACTS_FILE).unlink(missing_ok=True)
    table.frame.to_parquet(folder / _ROWS_FILE, index=False, write_statistics=False)
    facts = TableFacts(**{fact.name: getattr(table, fact.name) for fact in fields(TableFacts)})
    draft = folder / f"{_FACTS_FILE}.part"
    draft.write_bytes(_SAVED.dump_json(_Saved(_VERSION, facts)))
    draft.replace(folder / _FACTS_FILE)


def load_table(folder: Path) -> Table:
    try:
        saved = _SAVED.validate_json((folder / _FACTS_FILE).read_bytes())
        if saved.version == _VERSION:
            return Table(frame=pd.read_parquet(folder / _ROWS_FILE), **vars(saved.facts))
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError("The stored table is missing or damaged. Add the file again.") from error
    raise InputError("The stored table is from another version. Add the file again.")
