"""Embedding Projector's pair of files: vectors, and metadata that describes each of them."""

import re
from dataclasses import replace
from pathlib import Path

from sta_explorer.tables.cells import count_unnamed, counted
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.column_types import typed_table
from sta_explorer.tables.formats.frames import as_vector, beside
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import file_beside, open_text
from sta_explorer.tables.formats.text_rows import TextRows
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import TextTable, is_blank, padded

_VECTORS_WORD = re.compile(r"(?<![a-z])(vectors?|vecs|tensors?|embeddings?)(?![a-z])", re.I)
_METADATA_WORDS = ("metadata", "meta", "labels")


def find_metadata(path: Path, table: Table) -> Path | None:
    """For vectors in x_vectors.tsv, the file x_metadata.tsv or metadata.tsv beside them."""
    if not _are_vectors(path, table):
        return None
    stem = Path(path.name.removesuffix(".gz")).stem
    return file_beside(path, [*(_VECTORS_WORD.sub(w, stem) for w in _METADATA_WORDS), "metadata"])


def read_metadata(path: Path, vectors: int, options: Reading) -> Table:
    """One line a vector, below a line of names if there is one line more than that."""
    notes: list[str] = []
    is_csv = path.name.lower().endswith((".csv", ".csv.gz"))
    with open_text(path, options.encoding, notes) as text:
        rows = list(TextRows(text, "," if is_csv else "\t", quoted=is_csv))
    width = len(rows[0][1]) if rows else 0
    # A blank line in the middle is a vector with no description.
    while len(rows) > vectors + (width > 1) and is_blank(rows[-1][1]):
        rows.pop()
    if len(rows) == vectors + 1:
        names = rows.pop(0)[1]
    elif len(rows) == vectors and width <= 1:
        names = ["metadata"]
    else:
        described = counted(max(0, len(rows) - (width > 1)), "row")
        raise InputError(
            f"The metadata has {described}, but there are {vectors:,} vectors. "
            "A sample sheet needs a column with the samples' names, as the table spells them."
        )
    cells = TextTable.of(names, ((n, padded(r, len(names)) if is_blank(r) else r) for n, r in rows))
    return typed_table(cells.names, cells.columns(), notes, options.decimal, usual_decimal=".")


def as_vectors(path: Path, table: Table, metadata: Table | None) -> Table:
    """Put vectors on one scale, with their metadata beside them; leave other tables alone."""
    if _are_vectors(path, table) or (metadata is not None and is_bare_matrix(table)):
        table = as_vector(table, "vector")
    if metadata is None:
        return table
    is_one_space = table.shared_scale or _VECTORS_WORD.search(path.name) is not None
    return replace(beside(metadata, table), shared_scale=is_one_space)


def _are_vectors(path: Path, table: Table) -> bool:
    """A bare matrix, in a file named as the Projector's users name them."""
    return _VECTORS_WORD.search(path.name) is not None and is_bare_matrix(table)


def is_bare_matrix(table: Table) -> bool:
    return count_unnamed(table.frame.select_dtypes("number").columns) == table.frame.shape[1]
