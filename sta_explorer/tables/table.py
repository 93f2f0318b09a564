"""A user's file as it was read, before any column has been given a role."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from sta_core.model.scaling import Transform
from sta_explorer.tables.cells import counted, new_names, with_replaced
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.pictures import PIXEL_NAMES, pixels_of
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.genes import Genes, load_genes, save_genes
from sta_explorer.tables.schema import Kind, Notes, Role, Schema, Traits, Versioned, read_columns

FILE_COLUMN = "file"
"""Names each row's file, where there are several."""
_VERSION = 3
_COLUMNS_A_READ = 2_000
_ROWS_FILE, _FACTS_FILE = "table.parquet", "table.json"
_THUMBNAILS_FILE, _WRITTEN_FILE = "thumbnails.parquet", "written.parquet"


@dataclass(frozen=True, eq=False, kw_only=True)
class TableFacts(Traits):
    """What the reader learnt about a file, beyond its cells."""

    # Only what the file itself settles; the rest is guessed from the values.
    kinds: dict[str, Kind] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    transforms: dict[str, Transform] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # Of AnnData: those that can give the features.
    matrices: tuple[str, ...] = ()
    # Of genes that go by their symbols: the ids, which a saved map may know them by.
    gene_ids: dict[str, str] = field(default_factory=dict)
    # How the file writes a missing number, such as "NA".
    missing_spellings: tuple[str, ...] = ()
    # Of a table stored by version 1 or 2: the column that marks its test rows.
    test_column: str | None = None
    # By column, what the user says stands for "missing", such as "-9999", and what does not.
    missing_codes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    real_values: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(TableFacts):
    """A column of `frame` is numeric only if that loses nothing.

    So 007, a 19-digit id, a word among numbers and an "NA" among words all stay as text. A
    categorical column holds values that the format declared, none of which means "missing".
    """

    frame: pd.DataFrame
    # Of the format that it was first stored in.
    version: int = _VERSION
    # The text of the columns whose numbers say less than it does, such as "<0.05" and "16 mm".
    written: dict[str, pd.Series] = field(default_factory=dict, repr=False)
    # Of pictures: a small PNG for each row.
    thumbnails: tuple[bytes, ...] | None = field(default=None, repr=False)
    genes: Genes | None = field(default=None, repr=False)

    def take(self, rows: NDArray[np.intp]) -> Self:
        """The rows at these positions. At -1 there is an empty one."""
        written = {
            n: cells.reindex(rows).reset_index(drop=True) for n, cells in self.written.items()
        }
        return replace(self, frame=self.frame.reindex(rows).reset_index(drop=True), written=written)

    def without(self, *names: str) -> Self:
        return replace(
            self,
            frame=self.frame.drop(columns=list(names), errors="ignore"),
            written={name: cells for name, cells in self.written.items() if name not in names},
            kinds={name: kind for name, kind in self.kinds.items() if name not in names},
        )

    def telling(self, *notes: str) -> Self:
        return self.noting(dict.fromkeys(notes))

    def noting(self, notes: Notes) -> Self:
        """A caller's notes come first, since they are about the file as a whole."""
        undos = self.undos | {note: undo for note, undo in notes.items() if undo}
        return replace(self, notes=(*notes, *self.notes), undos=undos)

    def declaring(self, roles: Mapping[str, Role], kinds: Mapping[str, Kind] | None = None) -> Self:
        """Of those columns that it has."""
        roles = {name: role for name, role in roles.items() if name in self.frame}
        kinds = {name: kind for name, kind in (kinds or {}).items() if name in self.frame}
        return replace(self, roles=self.roles | roles, kinds=self.kinds | kinds)

    def after(self, described: "Table") -> Self:
        """With columns in front that describe its rows, and so are no features."""
        renamed = new_names(list(described.frame.columns), self.frame.columns)
        return replace(
            self,
            frame=pd.concat([described.frame.rename(columns=renamed), self.frame], axis=1),
            written=self.written | {renamed[n]: cells for n, cells in described.written.items()},
            kinds=self.kinds | {renamed[name]: kind for name, kind in described.kinds.items()},
            roles=self.roles | dict.fromkeys(renamed.values(), Role.shown),
            notes=self.notes + described.notes,
            missing_spellings=self.missing_spellings + described.missing_spellings,
            index_columns=(*self.index_columns, *(renamed[n] for n in described.index_columns)),
        )

    def with_text(self, names: Sequence[str]) -> Self:
        texts = {name: self.written[name] for name in names if name in self.written}
        return replace(self, frame=with_replaced(self.frame, texts))

    def dataset(self, schema: Schema, title: str) -> Dataset:
        frame = self.with_text(schema.as_text).frame
        altered = {
            column.name: frame[column.name]
            for column in schema.columns
            if any([column.missing_codes, column.missing_words, column.respelt, column.blank])
            or column.empty_where
        }
        return Dataset(
            **schema.decisions(),
            title=title,
            description=f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}.",
            table=read_columns(frame, schema.columns),
            written=altered | self.written,
            own_test_rows=schema.split.test_rows(frame) if schema.split else None,
            genes=self.genes,
            thumbnails=self.thumbnails,
        )

    def frame_for(self, features: Sequence[str]) -> pd.DataFrame:
        """The rows for a map with these features. Pictures get pixel columns if it needs them."""
        if not set(self.gene_ids.values()).isdisjoint(features):
            return self.frame.rename(columns=self.gene_ids)
        if self.thumbnails is None or PIXEL_NAMES[0] not in features:
            return self.frame
        return pd.concat([self.frame, pixels_of(self.thumbnails)], axis=1)


class _Saved(Versioned):
    facts: TableFacts
    has_thumbnails: bool
    has_genes: bool = False
    has_written: bool = False


def save_table(table: Table, folder: Path) -> None:
    """Write the table as Parquet and JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    _write(table.frame, folder / _ROWS_FILE)
    if table.thumbnails is not None:
        _write(pd.DataFrame({"png": table.thumbnails}), folder / _THUMBNAILS_FILE)
    if table.written:
        _write(pd.DataFrame(table.written), folder / _WRITTEN_FILE)
    if table.genes is not None:
        save_genes(table.genes, folder)
    facts = TableFacts(**{fact.name: getattr(table, fact.name) for fact in fields(TableFacts)})
    saved = _Saved(
        version=_VERSION,
        facts=facts,
        has_thumbnails=table.thumbnails is not None,
        has_genes=table.genes is not None,
        has_written=bool(table.written),
    )
    (folder / _FACTS_FILE).write_text(saved.model_dump_json(), encoding="utf-8")


def load_table(folder: Path) -> Table:
    try:
        stored = (folder / _FACTS_FILE).read_bytes()
        if Versioned.model_validate_json(stored).version <= _VERSION:
            saved = _Saved.model_validate_json(stored)
            written = _read(folder / _WRITTEN_FILE).items() if saved.has_written else ()
            thumbnails = _read(folder / _THUMBNAILS_FILE)["png"] if saved.has_thumbnails else None
            return Table(
                frame=_read(folder / _ROWS_FILE),
                version=json.loads(stored)["facts"].get("rules", saved.version),
                written={str(name): cells for name, cells in written},
                thumbnails=None if thumbnails is None else tuple(thumbnails),
                genes=load_genes(folder) if saved.has_genes else None,
                **vars(saved.facts),
            )
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError("The stored table is missing or damaged.") from error
    raise InputError("The stored table is from another version.")


def _write(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, index=False, write_statistics=False, write_page_checksum=True)


def _read(path: Path) -> pd.DataFrame:
    # Each column that is being read holds a buffer, so all at once take ten times the table.
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        names = (schema := file.schema_arrow).names
        batches = (names[j : j + _COLUMNS_A_READ] for j in range(0, len(names), _COLUMNS_A_READ))
        columns = [c for some in batches for c in file.read(some, use_threads=False).columns]
    frame: pd.DataFrame = pa.Table.from_arrays(columns, schema=schema).to_pandas(use_threads=False)
    return frame
