"""Measurements as a laboratory reports them: <0.05, n.d., 16.3 mm.

A cell's value never depends on other cells, so a saved map reads one new row as it read its own.
"""

import math
import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Lower case. These mean something only among numbers: ND is also North Dakota.
NOT_DETERMINED = frozenset(
    {"nd", "n.d.", "n.d", "n. d.", "n/d", "not detected", "not determined", "n.n.", "n.b.", "n.m."}
)
# The patterns are read by Python and by Arrow, so they keep to what both understand.
BELOW_UNSTATED_LIMIT = (
    r"(?i)^(< ?(l?lo[dq]|[mr]?dl|d\.l\.|rl)( ?\(.*\))?|b\.?d\.?l?\.?|bl[oq]q?|blod|lod|traces?"
    r"|n\.?q\.?|n\.?d\.? ?[(<][ <]*[\d.,]+\)?)$"
)
MEASUREMENT = (
    r"^(?P<bound>[<>≤≥]?)=? ?(?P<number>[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?)"
    r"(?P<space>[ "
    "\u00a0\u202f"
    r"]?)(?P<unit>(?:[A-Za-zµμ°‰Ω].{0,15}|%)?)\*?$"
)
BELOW = ("<", "≤")

_SIMPLE_UNIT = (
    r"[kcdmµμunp]?(m|g|[lL]|s|mol|M|Hz|Pa|V|W|J|S)|°[CF]?|‰|pp[mbt]|min|h|hrs?|sec|d|yrs?|in|ft"
    r"|lbs?|oz|ha|k?cal|mmHg|m?bar|bpm|rpm|mph|dB|I?U|[kKMG]B|px|deg[CF]?"
)
_UNIT = re.compile(rf"({_SIMPLE_UNIT})[23²³]?( ?/ ?\S+( \w+)?)?|%")
_MEASUREMENT, _BELOW_UNSTATED_LIMIT = re.compile(MEASUREMENT), re.compile(BELOW_UNSTATED_LIMIT)


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(text) is not None


def is_lab_mark(text: str) -> bool:
    """Whether the cell stands in for a number that could not be measured."""
    text = text.strip()
    if text.lower() in NOT_DETERMINED or _BELOW_UNSTATED_LIMIT.match(text):
        return True
    return bool((found := _MEASUREMENT.match(text)) and found["bound"])


def below(limit: ArrayLike) -> NDArray[np.float64]:
    """The usual stand-in for a value under a limit of detection: half of it."""
    return np.asarray(np.minimum(limit, np.divide(limit, 2)))


def lab_number(text: str) -> float:
    """The cell's number, or NaN if it has none or its comma could separate thousands."""
    if _BELOW_UNSTATED_LIMIT.match(text):
        return 0.0
    found = _MEASUREMENT.match(text.strip())
    if not found or not (found["bound"] or found["unit"]):
        return math.nan
    if found["unit"] and not (
        (found["space"] and found["unit"].isalpha()) or is_unit(found["unit"])
    ):
        return math.nan
    if re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", found["number"]):
        return math.nan
    try:
        number = float(found["number"].replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return float(below(number)) if found["bound"] in BELOW else number
