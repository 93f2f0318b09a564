"""Some rows of a data set, to be mapped by themselves: the setting `only`."""

import base64
import hashlib
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.arrays import Floats
from sta_explorer.tables.dataset import Assigned, Classes, Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.genes import Genes, between

Mask = NDArray[np.bool_]

FEWEST_TRAINING_ROWS = 5
# The counts are for the eye. The rest is a bit for each row, then one for each taken row's side.
_TEXT = re.compile(r"(\d{1,9})of(\d{1,9})-([\w-]+)", re.ASCII)
_DAMAGED = "The list of rows to map is damaged. Copy the link or the command again."


@dataclass(frozen=True, eq=False, kw_only=True)
class Part(Dataset):
    """It keeps the whole's classes and groups, and `own_test_rows` are always those held out.

    The rows may have been picked on a map that knew the training rows' labels. Only those that
    were held out then can test anything, so no seed and no fold may deal them again.
    """

    whole: Dataset = field(repr=False)
    rows: NDArray[np.intp] = field(repr=False)

    def given_classes(self, label: str | None) -> Classes:
        return self.whole.given_classes(label).take(self.rows)

    def with_assigned(self, assigned: Assigned) -> Dataset:
        is_of_whole = len(assigned.codes) > len(self.rows)
        own = replace(assigned, codes=assigned.codes[self.rows]) if is_of_whole else assigned
        return super().with_assigned(own)

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        return np.unique(self.whole.groups[self.rows], return_inverse=True)[1]

    @cached_property
    def feature_choices(self) -> tuple[str, ...]:
        return self.whole.feature_choices

    @cached_property
    def fingerprint(self) -> str:
        both = self.whole.fingerprint + super().fingerprint
        return hashlib.sha256(both.encode()).hexdigest()[:32]


def whole_rows(dataset: Dataset) -> NDArray[np.intp]:
    """Each row's place in the whole table."""
    return dataset.rows if isinstance(dataset, Part) else np.arange(len(dataset.table))


def own_index(index: pd.Index | None, dataset: Dataset) -> pd.Index | None:
    """From the whole table's index, if it has one, that of these rows."""
    if not isinstance(dataset, Part):
        return index
    if index is None:
        return None if dataset.index_columns else pd.Index(dataset.rows)
    return index[dataset.rows]


def part_text(dataset: Dataset, chosen: Mask, is_held_out: Mask) -> str:
    """The value of `only` for some rows of a data set, which may be a part itself."""
    if (chosen & ~is_held_out).sum() < FEWEST_TRAINING_ROWS:
        raise InputError(f"A map needs at least {FEWEST_TRAINING_ROWS} rows that are not held out.")
    taken = np.zeros(len((dataset.whole if isinstance(dataset, Part) else dataset).table), bool)
    taken[whole_rows(dataset)[chosen]] = True
    packed = zlib.compress(np.packbits(np.append(taken, is_held_out[chosen])).tobytes(), 9)
    return f"{chosen.sum()}of{len(taken)}-{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def part_title(text: str) -> str:
    found = _TEXT.fullmatch(text)
    return f"{int(found[1]):,} of {int(found[2]):,} rows" if found else "some rows"


def part_of(whole: Dataset, text: str) -> Part:
    rows, is_held_out = _read(text, len(whole.table))
    own: dict[str, Any] = {
        "table": whole.table.iloc[rows].reset_index(drop=True),
        "written": {
            n: cells.iloc[rows].reset_index(drop=True) for n, cells in whole.written.items()
        },
        "thumbnails": whole.thumbnails and [whole.thumbnails[row] for row in rows.tolist()],
        "genes": whole.genes and _GenesOfPart(whole.genes, rows, len(whole.table)),
        "own_test_rows": is_held_out,
        "paper": None,
        "chosen_from": None,
    }
    shared = {each.name: getattr(whole, each.name) for each in fields(Dataset)}
    return Part(**shared | own, whole=whole, rows=rows)


def _read(text: str, total: int) -> tuple[NDArray[np.intp], Mask]:
    if not (found := _TEXT.fullmatch(text)):
        raise InputError(_DAMAGED)
    if int(found[2]) != total:
        raise InputError(
            f"The rows to map were picked in a table of {int(found[2]):,} rows, "
            f"and this one has {total:,}."
        )
    unpacker = zlib.decompressobj()
    try:
        packed = unpacker.decompress(base64.urlsafe_b64decode(found[3] + "=="), total // 4 + 2)
    except (ValueError, zlib.error):
        raise InputError(_DAMAGED) from None
    bits = np.unpackbits(np.frombuffer(packed, np.uint8)).astype(bool)
    rows = np.flatnonzero(bits[:total])
    is_held_out = bits[total : total + len(rows)]
    if not (unpacker.eof and 0 < len(rows) == len(is_held_out) == int(found[1])):
        raise InputError(_DAMAGED)
    return rows, is_held_out


@dataclass(frozen=True)
class _GenesOfPart:
    whole: Genes
    rows: NDArray[np.intp]
    total: int

    @property
    def names(self) -> Sequence[str]:
        return self.whole.names

    def values(self, name: str) -> Floats:
        return self.whole.values(name)[self.rows]

    def contrast(self, chosen: Mask) -> tuple[Floats, Floats, Floats]:
        sides = (np.isin(np.arange(self.total), self.rows[side]) for side in (chosen, ~chosen))
        return between(self.whole, *sides)
