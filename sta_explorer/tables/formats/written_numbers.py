"""A column of text that is numbers, though not as a program writes them."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sta_explorer.tables.numbers import (
    ABOVE,
    BELOW,
    NOT_DETERMINED,
    SIGNS,
    UNSTATED,
    Number,
    is_unit,
    read_number,
)

# Doses of "10 mg" and "20 mg", or incomes of "<50" and ">50", are categories.
_MOST_LEVELS = 5
_HOW = {
    BELOW: "such as <0.05 as half the limit",
    ABOVE: "such as >100 as the limit",
    UNSTATED: "such as <LOD as 0",
}


@dataclass(frozen=True)
class WrittenNumbers:
    """Each distinct text is parsed once. `codes` gives each row's, or -1 for an empty cell."""

    codes: NDArray[np.int32]
    texts: list[str]
    numbers: list[Number | None]
    counts: list[int]

    @classmethod
    def of(cls, cells: pa.Array) -> Self:
        encoded = cells.dictionary_encode()
        codes, texts = encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist()
        numbers = list(map(read_number, texts))
        # Any word may be the unit if it is the only one, as in "3 years".
        if len({n.unit.removesuffix("s") for n in numbers if n and n.unit}) > 1:
            numbers = [
                n if n and (n.unit in {"", *SIGNS} or is_unit(n.unit)) else None for n in numbers
            ]
        return cls(codes, texts, numbers, np.bincount(codes[codes >= 0]).tolist())

    @property
    def units(self) -> list[str]:
        found = (n.unit for n in reversed(self.numbers) if n and n.unit)
        return list({unit.lower().removesuffix("s") or unit: unit for unit in found}.values())

    @property
    def words(self) -> dict[str, int]:
        cells = zip(self.texts, self.numbers, self.counts, strict=True)
        return {t: count for t, n, count in cells if n is None and t.lower() not in NOT_DETERMINED}

    @property
    def decimal(self) -> str | None:
        """The mark that more of the cells show."""
        shown = self._tally([n and n.mark for n in self.numbers])
        return None if shown["."] == shown[","] else max(".,", key=shown.__getitem__)

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1.234, whose value depends on the decimal mark."""
        cells = zip(self.texts, self.numbers, strict=True)
        return next((text for text, number in cells if number and number.is_ambiguous), None)

    def are_levels(self) -> bool:
        """A few whole numbers with limits or units."""
        read = [n for n in self.numbers if n and n.bound != UNSTATED]
        bare = [n for n in read if not n.bound and n.unit in {"", *SIGNS}]
        limits = (2 * n.value(".") for n in read if n.bound == BELOW)
        has_fraction = any(value % 1 for value in (*limits, *(n.value(".") for n in bare)))
        return not read or (len(bare) < len(read) <= _MOST_LEVELS and not has_fraction)

    def values(self, decimal: str) -> NDArray[np.float64]:
        found = [np.nan if number is None else number.value(decimal) for number in self.numbers]
        return np.array([*found, np.nan])[self.codes]

    def stand_ins(self) -> Counter[object]:
        """How many cells stand in for a number, by the words that say how they are read."""
        undetermined = "such as n.d. as missing"
        return self._tally(
            [
                _HOW.get(number.bound)
                if number
                else text.lower() in NOT_DETERMINED and undetermined
                for text, number in zip(self.texts, self.numbers, strict=True)
            ]
        )

    def _tally(self, keys: list[object]) -> Counter[object]:
        tally: Counter[object] = Counter()
        for key, count in zip(keys, self.counts, strict=True):
            if key:
                tally[key] += count
        return tally
