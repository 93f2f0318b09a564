"""A second file that describes the rows: a sample sheet, or Embedding Projector's metadata."""

import csv
import re
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sta_explorer.tables.cells import count_unnamed, counted
from sta_explorer.tables.errors import InputError, naming
from sta_explorer.tables.formats.frames import as_vector, frame_table
from sta_explorer.tables.formats.options import Reading
from sta_explorer.tables.formats.source import file_beside, open_text
from sta_explorer.tables.suggest.orientation import asking_for_samples
from sta_explorer.tables.suggest.sample_sheet import joined, mismatch, names_columns
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import filled, padded

_VECTORS_WORD = re.compile(r"(?<![a-z])(vectors?|vecs|tensors?|embeddings?)(?![a-z])", re.I)
_LINES = re.compile(r"(?i).*\.(csv|tsv|tab|txt|data?)(\.gz)?")
_Read = Callable[[list[Path], Reading], Table]


def with_metadata(paths: list[Path], read: _Read, file: Path | None, options: Reading) -> Table:
    """Their table, joined to `file` by the samples' names, or else in the rows' order."""
    if (table := read(paths, options)).thumbnails is not None and file:
        raise InputError("Pictures take no metadata file. Put their table in with them.")
    is_open, name = not (options.samples_in or options.samples), paths[0].name
    if (are_vectors := _VECTORS_WORD.search(name)) and _is_bare(table):
        stem = Path(name.removesuffix(".gz")).stem
        stems = [*(_VECTORS_WORD.sub(w, stem) for w in ("metadata", "meta", "labels")), "metadata"]
        table, file = as_vector(table, "vector"), file or file_beside(paths[0], stems)
    if file is None:
        return asking_for_samples(table) if is_open else table
    is_lines, sheet = _LINES.fullmatch(file.name), None
    alike = options.model_dump(include={"encoding", "missing", "all_rows"})
    # The Projector's metadata is not quoted and need have no names, so it may be no sheet.
    with suppress(InputError) if is_lines else nullcontext():
        sheet = read([file], Reading(header=True, samples_in="rows", **alike))
    if sheet and is_open and names_columns(sheet, table):
        table = read(paths, options := options.model_copy(update={"samples_in": "columns"}))
    with naming(file):
        if _is_bare(table):
            table, sheet = as_vector(table, "vector"), None if is_lines else sheet
        elif sheet and (both := joined(table, sheet, file.name, is_turned=options.is_turned)):
            return both
        if sheet and len(sheet.frame) != len(table.frame):
            if sheet.frame.shape[1] > 1 or not is_lines:
                raise InputError(mismatch(table, sheet))
            sheet = None
        sheet = sheet or _line_by_line(file, len(table.frame), options)
    table = replace(table, shared_scale=table.shared_scale or bool(are_vectors))
    return table.after(sheet).telling(f"Took the rows' descriptions from {file.name}, in order.")


def _is_bare(table: Table) -> bool:
    return count_unnamed(table.frame.select_dtypes("number").columns) == table.frame.shape[1]


def _line_by_line(path: Path, vectors: int, options: Reading) -> Table:
    """One line a vector, below a line of names if there is one line more than that."""
    with open_text(path, options.encoding) as (text, notes):
        is_csv = ".csv" in path.name.lower()
        rows = list(csv.reader(text) if is_csv else (x.rstrip("\n").split("\t") for x in text))
    width = max(len(rows[0]) if rows else 0, 1)
    # A blank line in the middle is a vector with no description.
    while len(rows) > vectors + (width > 1) and not filled(rows[-1]):
        rows.pop()
    names = rows.pop(0) if width > 1 or len(rows) == vectors + 1 else ["metadata"]
    if len(rows) != vectors:
        raise InputError(
            f"The metadata has {counted(len(rows), 'row')}, but there are {vectors:,} vectors. "
            "A sample sheet needs a column with the samples' names, as the table spells them."
        )
    if uneven := [row for row in rows if filled(row) and (len(row) < width or filled(row[width:]))]:
        raise InputError(f"The line that starts {uneven[0][0][:40]!r} does not have {width} cells.")
    frame = pd.DataFrame([padded(row, width) for row in rows], columns=padded(names, width))
    return frame_table(frame, notes, options)
