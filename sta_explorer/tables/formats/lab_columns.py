"""Finding the columns whose numbers come with limits or units."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sta_explorer.tables.cells import counted, listing
from sta_explorer.tables.lab_values import (
    BELOW,
    BELOW_UNSTATED_LIMIT,
    MEASUREMENT,
    NOT_DETERMINED,
    below,
    is_lab_mark,
    is_unit,
)

_PROBE = 30
# Doses of "10 mg" and "20 mg", or incomes of "<50" and ">50", are categories.
_MOST_LEVELS = 5


@dataclass(frozen=True)
class LabColumn:
    """`numbers` are the `cells` without their limits' signs and their units, still as text."""

    cells: pa.Array
    numbers: pa.Array
    units: list[str]
    is_below: NDArray[np.bool_]
    counts: dict[str, int]
    """How many cells were read in each way, by the words that say so."""

    def lowered(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(self.is_below, below(numbers), numbers)


def lab_column(cells: pa.Array, present: pa.Array) -> LabColumn | None:
    """None unless the column is measurements, and some are not plain numbers."""
    probe = present.drop_null()[:_PROBE].to_pylist()
    if 2 * sum(bool(re.match(MEASUREMENT, cell)) or is_lab_mark(cell) for cell in probe) <= len(
        probe
    ):
        return None
    undetermined = pc.is_in(pc.ascii_lower(present), pa.array(NOT_DETERMINED, present.type))
    unstated = pc.match_substring_regex(present, BELOW_UNSTATED_LIMIT).fill_null(False)
    stated = pc.if_else(pc.or_(undetermined, unstated), None, present)
    bound, number, space, unit = pc.extract_regex(stated, MEASUREMENT).flatten()
    units = _units(unit, space)
    if units is None:  # such as "3rd": those cells stay as they are
        number, units = pc.if_else(pc.equal(unit, ""), number, None), []
    is_below = pc.is_in(bound, pa.array(BELOW, bound.type))
    counts = {
        "such as <0.05 as half the limit": is_below.true_count,
        "such as >100 as the limit": pc.not_equal(bound, "").true_count - is_below.true_count,
        "such as <LOD as 0": unstated.true_count,
        "such as n.d. as missing": undetermined.true_count,
    }
    is_plain = units in ([], ["%"]) and not any(counts.values())
    if is_plain or not _are_measured(stated, number, bound, unit):
        return None
    numbers = pc.if_else(unstated, pa.scalar("0", stated.type), pc.coalesce(number, stated))
    return LabColumn(cells, numbers, units, is_below.to_numpy(zero_copy_only=False), counts)


def lab_notes(columns: dict[str, LabColumn]) -> list[str]:
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for name, column in columns.items():
        for how in filter(column.counts.get, column.counts):
            counts[how][name] = column.counts[how]
    notes = [
        f"Read {counted(sum(by_name.values()), 'cell')} {how}, in {listing(list(by_name), 5)}."
        for how, by_name in counts.items()
    ]
    if units := [f"{name} ({column.units[0]})" for name, column in columns.items() if column.units]:
        notes.append(f"Read the numbers without their units in {listing(units, 5)}.")
    return notes


def _units(unit: pa.Array, space: pa.Array) -> list[str] | None:
    """The known units, or the one word that follows every number; None for other endings."""
    found = [text for text in unit.drop_null().unique().to_pylist() if text]
    if all(map(is_unit, found)):
        return list({text.lower(): text for text in found}.values())
    is_one_word = len({text.removesuffix("s") for text in found}) == 1 and found[0].isalpha()
    return found[:1] if is_one_word and not pc.equal(space, "").true_count else None


def _are_measured(stated: pa.Array, number: pa.Array, bound: pa.Array, unit: pa.Array) -> bool:
    """Nearly all are numbers, and they vary, or some are bare numbers that cannot be levels."""
    written, read = pc.count(stated).as_py(), pc.count(number).as_py()
    if not read or written - read > max(1, read / 10):
        return False
    bare = number.filter(pc.and_(pc.equal(bound, ""), pc.equal(unit, "")))
    has_fraction = pc.match_substring_regex(bare, "[.,]").true_count > 0
    return bool(
        len(bare) == written or has_fraction or len(number.drop_null().unique()) > _MOST_LEVELS
    )
