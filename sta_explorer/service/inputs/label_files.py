"""Assigned labels as a CSV file, which `--assigned` and `assigned=` take.

A line has a `row` from 1, the `label`, its `class` and the `row_key`, by which a row is found in a
table that has since been sorted or added to. A file written by hand needs only `row` and `class`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sta_explorer.service.state.label_states import LabelState, TableId
from sta_explorer.service.state.row_keys import Keys, Positions, RowKeys, descriptions_of, paired
from sta_explorer.tables.cells import counted, restored
from sta_explorer.tables.dataset import Assigned
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.limits import check_file_size
from sta_explorer.tables.table import Table

COLUMNS = ["row", "label", "class", "row_key"]
MOST_NEW_CLASSES = 200
FROM_A_FILE = "file"
"""The setting `edits` of a run whose labels came from such a file."""
_KEY_PREFIX = "r1-"  # The version, which also keeps a spreadsheet from seeing a number.
_KEY = re.compile(_KEY_PREFIX + "[0-9a-f]{16}")


def label_file_name(edits: str) -> str:
    return "labels.csv" if edits == FROM_A_FILE else f"labels-{edits[:6]}.csv"


def label_lines(
    state: LabelState, label: str, keys_of: Callable[[TableId], RowKeys]
) -> pd.DataFrame:
    """Class by class, since the order of the classes is part of what makes a map."""
    lines: list[tuple[int, int, int]] = []
    for table, codes in state.codes.items():
        rows = np.flatnonzero(codes >= 0)
        keys = keys_of(table).portable[rows]
        lines += zip(codes[rows].tolist(), rows.tolist(), keys.tolist(), strict=True)
    listed = [(r + 1, label, state.names[c], f"{_KEY_PREFIX}{k:016x}") for c, r, k in sorted(lines)]
    return pd.DataFrame(listed, columns=COLUMNS)


@dataclass(frozen=True, eq=False)
class LabelFile:
    name: str
    label: str | None
    rows: Positions
    classes: list[str]
    keys: Keys | None

    @classmethod
    def read(cls, path: str | Path) -> Self:
        path = Path(path)
        try:
            check_file_size(path.stat().st_size)
            lines = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{path.name} cannot be read as labels: {reason}.") from None
        if not {"row", "class"} <= set(lines):
            raise InputError(f"{path.name} needs the columns row and class, with commas between.")
        lines = lines[lines["class"] != ""].map(restored)
        if not lines["row"].str.fullmatch(r"[1-9][0-9]{0,9}").all():
            raise InputError(f"{path.name}: each row must be a whole number from 1.")
        labels = set(lines.get("label", ()))
        if len(labels) > 1:
            raise InputError(f"{path.name} holds several labels. Keep the lines of one.")
        keys = None
        if "row_key" in lines:
            if not all(map(_KEY.fullmatch, lines["row_key"])):
                raise InputError(f"{path.name}: a row_key is damaged, or from a newer release.")
            keys = np.array([int(k[len(_KEY_PREFIX) :], 16) for k in lines["row_key"]], np.uint64)
        rows = lines["row"].to_numpy().astype(np.intp) - 1
        return cls(path.name, next(iter(labels), "") or None, rows, lines["class"].tolist(), keys)

    def assigned(self, label: str, table: Table) -> tuple[Assigned, list[str]]:
        """On the table's rows, with a note if some found none."""
        frame = table.frame
        found = np.where(self.rows < len(frame), self.rows, -1)
        if self.keys is not None:
            keys = RowKeys.of(frame, descriptions_of(table)).portable
            found = paired(self.keys, keys, np.where(keys[found] == self.keys, found, -1))
        is_found = found >= 0
        if len(found) and not is_found.any():
            advice = " To go by row numbers, remove its row_key." * (self.keys is not None)
            raise InputError(f"No label of {self.name} found its row in this table.{advice}")
        codes = np.full(len(frame), -1, np.int32)
        codes[found[is_found]], names = pd.factorize(np.array(self.classes, object)[is_found])
        if len(names) > MOST_NEW_CLASSES:
            raise InputError(f"At most {MOST_NEW_CLASSES} classes can be assigned.")
        lost = int(np.count_nonzero(~is_found))
        notes = [f"{counted(lost, 'label')} of {self.name} found no row."] if lost else []
        return Assigned(label, tuple(names), codes), notes
