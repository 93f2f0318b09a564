"""The one parser of numbers as people write them: 1,234.5, 1.234,5, (3), 12%, <0.05, 16.3 mm."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIGNS = frozenset("$€£¥₹%")
# What a cell can give in place of a measurement, each in the words that say how it is read.
BELOW, ABOVE = "such as <0.05 as half the limit", "such as >100 as the limit"
UNSTATED, UNDETERMINED = "such as <LOD as 0", "such as n.d. as missing"

# These mean something only among numbers: ND is also North Dakota.
_UNDETERMINED = re.compile(r"(?i)n[./]? ?d\.?|not det(ect|ermin)ed|n\.[nbm]\.")
_UNSTATED = re.compile(
    r"(?i)< ?[^\W\d][\w. ]{0,7}(\(.*\))?|b\.?d\.?l?\.?|bl[oq]q?|blod|lod|traces?"
    r"|n\.?q\.?|n\.?d\.? ?[(<][ <]*[\d.,]+\)?"
)
_CELL = re.compile(
    r"(?P<bound>[<>≤≥]=? ?)?(?P<open>\()?(?P<sign>[-+]?) ?(?P<currency>[$€£¥₹%]?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’]| (?=\d))*(?:[eE][-+]?\d+)?)(?P<after>-?)(?P<gap> ?)"
    r"(?P<unit>[$€£¥₹%]|[A-Za-zμ°‰Ω][^*]{0,15})?(?(open)\)|\*?)"
)
# The last way of grouping is India's: 12,34,567.
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+{more})([{mark}]\d*)?([eE].+)?")
    for mark, other, more in ((".", ",", r"|[1-9]\d?(,\d\d)+,\d{3}"), (",", ".", ""))
}
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_UNIT = re.compile(
    r"([kcdmµμunp]?(m|g|[lL]|s|mol|M|Hz|Pa|V|W|J|S)|°[CF]?|‰|pp[mbt]|min|h|hrs?|sec|d|yrs?|in|ft"
    r"|lbs?|oz|ha|k?cal|mmHg|m?bar|bpm|rpm|mph|dB|I?U|[kKMG]B|px|deg[CF]?)"
    r"[23²³]?( ?/ ?\S+( \w+)?)?|%"
)
_LONGEST = 400


class Number(NamedTuple):
    """A cell's value under each decimal mark, with NaN where that mark cannot read it."""

    with_point: float
    with_comma: float
    bound: str = ""
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that the cell shows, if only one can read it."""
        by_point, by_comma = not math.isnan(self.with_point), not math.isnan(self.with_comma)
        return None if by_point == by_comma else "." if by_point else ","

    @property
    def is_bare(self) -> bool:
        """With no unit but a sign such as %."""
        return self.unit in ("", *SIGNS)

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.with_point - self.with_comma) > 0

    def value(self, decimal: str) -> float:
        return self.with_point if (self.mark or decimal) == "." else self.with_comma


def read_number(cell: str) -> Number | None:
    """A value under a limit of detection is half of it, as usual, or 0 if no limit is stated."""
    text = (
        unicodedata.normalize("NFKC", cell[:_LONGEST]).strip().replace("−", "-").replace("–", "-")
    )
    if not (found := _CELL.fullmatch(text)):
        if math.isinf(plain := plain_number(text)):
            return Number(plain, plain)
        if _UNDETERMINED.fullmatch(text):
            return Number(math.nan, math.nan, UNDETERMINED)
        return Number(0, 0, UNSTATED) if _UNSTATED.fullmatch(text) else None
    unit = found["unit"] or found["currency"]
    if unit and not (unit in SIGNS or is_unit(unit) or (found["gap"] and unit.isalpha())):
        return None
    is_negative = found["open"] or "-" in found["sign"] + found["inner"] + found["after"]
    bound = "" if not found["bound"] else BELOW if found["bound"][0] in "<≤" else ABOVE

    def under(mark: str) -> float:
        if not _DIGITS[mark].fullmatch(found["digits"]):
            return math.nan
        value = float(found["digits"].translate(_PLAIN[mark])) * (-1 if is_negative else 1)
        return min(value, value / 2) if bound == BELOW else value

    number = Number(under("."), under(","), bound, unit.replace("μ", "µ"))
    return None if math.isnan(number.value(".")) else number


def plain_number(cell: str) -> float:
    """As a program writes one, or else NaN."""
    try:
        return math.nan if "_" in cell else float(cell)
    except ValueError:
        return math.nan


def parse_numbers(cells: Iterable[str]) -> NDArray[np.float64]:
    """Each cell on its own: NaN for a word, and for 1,234, whose comma could be either mark."""

    def parse(cell: str) -> float:
        if not math.isnan(plain := plain_number(cell)) or (number := read_number(cell)) is None:
            return plain
        return math.nan if number.is_ambiguous and "," in cell else number.value(".")

    return np.fromiter(map(parse, cells), float)


def looks_numeric(cell: str) -> bool:
    if not math.isnan(plain_number(cell)):
        return True
    number = read_number(cell)
    return number is not None and number.is_bare and not number.bound


def is_lab_mark(cell: str) -> bool:
    """Whether the cell stands in for a number that could not be measured."""
    return bool((number := read_number(cell)) and number.bound)


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(text) is not None


def read_numbers(cells: Iterable[str]) -> dict[str, Number]:
    """Those of a column that are numbers. Any word may be its only unit, as in "3 years"."""
    numbers = {cell: number for cell in cells if (number := read_number(cell))}
    is_one_unit = len(units_of(numbers.values())) <= 1
    return {c: n for c, n in numbers.items() if is_one_unit or n.is_bare or is_unit(n.unit)}


def units_of(numbers: Iterable[Number]) -> list[str]:
    found = [number.unit for number in numbers if number.unit]
    return list({unit.lower().removesuffix("s") or unit: unit for unit in found[::-1]}.values())


def are_levels(numbers: Iterable[Number]) -> bool:
    """Doses of "10 mg" and "20 mg", or incomes of "<50" and ">50", are categories."""
    read = [n for n in numbers if n.bound not in (UNSTATED, UNDETERMINED)]
    if len(read) > 5 or any(2 * n.value(".") % 1 for n in read if n.bound):
        return False
    is_open = any(n.bound == ABOVE for n in read) and not any(n.value(".") % 1 for n in read)
    return is_open or not any(n.is_bare and not n.bound for n in read)
