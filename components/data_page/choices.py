"""A table's choices as the page holds them, and as the server can use them."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from sta_explorer.tables.cells import find_column
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import EVERY_COLUMN
from sta_explorer.tables.suggest import Choices

_EDGES = re.compile(r"(?:.*\bat\b:?|(?=.*[,;]))(.*)", re.IGNORECASE)


def as_typed(choices: Choices) -> dict[str, Any]:
    """Bands are held as the text of their field."""
    bands = {
        name: str(cut) if isinstance(cut, int) else "at " + ", ".join(f"{e:.15g}" for e in cut)
        for name, cut in choices.bands.items()
    }
    return choices.model_dump() | {"bands": bands}


def surviving(typed: Mapping[str, Any], columns: Collection[str]) -> dict[str, Any]:
    """The choices whose columns the table has. The page keeps the rest for another reading."""
    known = dict.fromkeys([*columns, EVERY_COLUMN])
    kept = dict(typed)
    for field, chosen in typed.items():
        if isinstance(chosen, dict):
            kept[field] = {n: v for n, v in chosen.items() if find_column(n, known) is not None}
    if typed["labels"]:
        kept["labels"] = [n for n in typed["labels"] if find_column(n, known) is not None] or None
    kept["trusted"] = [n for n in typed.get("trusted", ()) if find_column(n, known) is not None]
    if typed["group"] and find_column(typed["group"], known) is None:
        kept["group"] = None
    return kept


def with_bands_read(typed: Mapping[str, Any]) -> dict[str, Any]:
    bands = {
        name: _bands(name, text.strip())
        for name, text in typed["bands"].items()
        if text.strip() and (typed["labels"] is None or name in typed["labels"])
    }
    return {**typed, "bands": bands}


def _bands(name: str, text: str) -> int | list[float]:
    edges = _EDGES.fullmatch(text)
    try:
        if edges is None:
            return int(text)
        return [float(edge) for edge in re.split(r"(?:[,;\s]|and)+", edges[1].strip(" ,;"))]
    except ValueError:
        raise InputError(
            f"Give the bands of {name!r} as a count, such as 3, or as edges, such as at 10, 15."
        ) from None
