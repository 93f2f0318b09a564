"""Numbers as people write them: 1,234.5, 1.234,5, (3), −3, 12%."""

import re
import unicodedata
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

_UNIT = r"[$€£¥₹%]"


def _pattern(decimal: str, thousands: str) -> str:
    # The second form of grouping is India's: 12,34,567.
    grouped = (
        rf"[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+|[1-9]\d?({thousands}\d\d)+{thousands}\d{{3}}"
    )
    grouped = grouped if thousands == "," else grouped.partition("|")[0]
    digits = rf"(({grouped}|\d+)([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
    return rf"^[+-]?({digits}|(?i:inf|infinity))$"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_EITHER = re.compile("|".join(_PATTERNS.values()))
# Rewrites that leave a sign in front of the digits, and nothing else around them.
_REWRITES = (("[−–]", "-"), (rf"\s*{_UNIT}\s*", ""), (r"^\((.+)\)$", r"-\1"), (r"^(.+)-$", r"-\1"))
_COMPILED_REWRITES = [(re.compile(pattern), new) for pattern, new in _REWRITES]


def looks_numeric(cell: str) -> bool:
    if _EITHER.match(cell):
        return True
    cell = unicodedata.normalize("NFKC", cell).strip()
    for pattern, new in _COMPILED_REWRITES:
        cell = pattern.sub(new, cell)
    return _EITHER.match(cell) is not None


def fits(cells: pa.Array, decimal: str) -> pa.Array:
    return pc.match_substring_regex(cells, _PATTERNS[decimal])


@dataclass(frozen=True)
class WrittenNumbers:
    """A column's cells without their decoration, and which of them each decimal mark can read."""

    cells: pa.Array
    readable: dict[str, pa.Array]
    units: list[str]

    @classmethod
    def of(cls, cells: pa.Array) -> "WrittenNumbers":
        units = []
        if pc.any(pc.match_substring_regex(cells, r"[^0-9.,-]|-$")).as_py():
            found = pc.extract_regex(cells, f"(?P<unit>{_UNIT})").flatten()[0]
            units = found.drop_null().unique().to_pylist()
            cells = pc.utf8_normalize(cells, "NFKC")
            for pattern, new in _REWRITES:
                cells = pc.replace_substring_regex(cells, pattern, new)
        return cls(cells, {mark: fits(cells, mark) for mark in _PATTERNS}, units)

    def count(self, decimal: str) -> int:
        return int(self.readable[decimal].true_count)

    @property
    def decimal(self) -> str | None:
        """The mark that reads more of the cells, or None if both read as many."""
        return None if self.count(".") == self.count(",") else max(_PATTERNS, key=self.count)

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1.234, whose value depends on the decimal mark."""
        either = pc.or_(self.readable["."], self.readable[","])
        marked = self.cells.filter(pc.and_(either, pc.match_substring_regex(self.cells, "[.,]")))
        return marked[0].as_py() if len(marked) else None

    def plain(self, decimal: str) -> pa.Array:
        """The cells as a program writes numbers; null where a cell is not a number."""
        cells = pc.if_else(self.readable[decimal], self.cells, None)
        thousands = "," if decimal == "." else "."
        cells = pc.replace_substring_regex(cells, rf"^\+|[{thousands} '’]", "")
        return pc.replace_substring(cells, ",", ".")
