"""A vector in each cell: a list of numbers, or one printed by Python, NumPy or a database."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sta_explorer.tables import limits
from sta_explorer.tables.cells import MISSING_SPELLINGS, spells_missing
from sta_explorer.tables.written_numbers import plain_number

_PROBE = 30
# Python's wrappers, as in array([np.float32(0.1)], dtype=float32), and then brackets.
_WRAPPING = r"(np\.\w+|array|tensor)\(|,\s*(dtype|device)=[^,)]+|[][(){}]"
_GAP = r"[\s,;]+"
_BRACKETED = re.compile(r"(?s)\[.*\]|\{.*\}|(array|tensor)?\(.*\)")
# Without brackets, a shorter run may be a date or a telephone number.
_FEWEST_BARE = 8


class NotVectorsError(Exception):
    """The cells look like vectors, but make no matrix."""


def holds_vectors(cells: pa.Array) -> bool:
    probe = [c.strip() for c in cells[:_PROBE].to_pylist() if c and not spells_missing(c)]
    if not (probe := [cell for cell in probe if cell != "[]"]) or not all(map(_length, probe)):
        return False
    # A pair that repeats, such as [10, 20], is a range.
    return max(map(_length, probe)) > (1 if len(set(probe)) > _PROBE / 2 else 2)


def as_matrix(cells: pa.Array) -> NDArray[np.float64]:
    """Shape (rows, places), with NaN throughout the row of an empty cell."""
    lists = cells if pa.types.is_list(cells.type) else _parsed(cells)
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    present = lengths > 0
    if not present.any():
        raise NotVectorsError("its cells are empty")
    shortest, longest = lengths[present].min(), lengths.max()
    if shortest != longest:
        raise NotVectorsError(f"its cells hold from {shortest:,} to {longest:,} numbers")
    limits.check_shape(len(lists), longest)
    matrix = np.full((len(lists), longest), np.nan, order="F")
    matrix[present] = lists.flatten().to_numpy(zero_copy_only=False).reshape(-1, longest)
    return matrix


def _length(cell: str) -> int:
    """How many numbers the cell lists, or 0 if it is not such a list."""
    if len(cell) < 2 * _FEWEST_BARE - 1 and cell[-1:] not in "])}":
        return 0
    items = re.sub(_GAP, " ", re.sub(_WRAPPING, "", cell)).split()
    is_listed = len(items) >= _FEWEST_BARE or _BRACKETED.fullmatch(cell)
    are_numbers = all(item in ("nan", "...") or plain_number(item) < np.inf for item in items)
    return len(items) if is_listed and are_numbers else 0


def _parsed(cells: pa.Array) -> pa.Array:
    if pc.match_substring(cells, "...").true_count:
        raise NotVectorsError("they were cut short with '...' when saved. Save them as lists")
    bare = pc.replace_substring_regex(cells, _WRAPPING, "")
    bare = pc.ascii_trim(pc.replace_substring_regex(bare, _GAP, " "), " ")
    is_empty = pc.is_in(pc.ascii_lower(bare), pa.array(MISSING_SPELLINGS, bare.type))
    try:
        return pc.split_pattern(pc.if_else(is_empty, None, bare), " ").cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid as error:
        raise NotVectorsError("some cells hold more than numbers") from error
