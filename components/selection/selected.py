"""What the panel's callbacks are about.

A page sets the store `selection` to row numbers, and `inspected` to a run's id.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from dash import State

from sta_core.arrays import Ints
from sta_explorer.components.shared.context import current_runs
from sta_explorer.service.results.comparison import rows_like
from sta_explorer.service.results.descriptions import Mask
from sta_explorer.service.results.run_view import RunView

STATES = [
    State("selection", "data"),
    State("inspected", "data"),
    State("held-rows", "data"),
    State("pinned", "data", allow_optional=True),
]
"""The arguments of `Selected.of`."""


@dataclass(frozen=True)
class Selected:
    view: RunView
    rows: Ints
    held: Ints | None
    """A, if other rows are held to compare these with."""
    pinned: int | None

    @classmethod
    def of(cls, rows: Any, run: str | None, held: Any, pinned: int | None) -> "Selected | None":
        view = current_runs().view(run) if run and rows else None
        if view is None or (own := rows_in(view, rows)) is None:
            return None
        other = rows_in(view, held)
        return cls(view, own, None if np.array_equal(own, other) else other, pinned)  # type: ignore[arg-type]

    @cached_property
    def mask(self) -> Mask:
        mask = np.zeros(len(self.view.labels), bool)
        mask[self.rows] = True
        return mask

    @cached_property
    def distances(self) -> dict[int, float]:
        """From the pinned row, nearest first, if these are that row and those most like it."""
        if self.pinned is None or self.pinned not in self.rows or len(self.rows) < 2:
            return {}
        alike = rows_like(self.view, self.pinned, len(self.rows) - 1)
        return {self.pinned: 0.0} | alike if self.mask[[*alike]].all() else {}


def rows_in(view: RunView, rows: list[int] | None) -> Ints | None:
    """A selection outlives its data set by a moment when a person switches to another."""
    return np.unique(rows) if rows and 0 <= min(rows) <= max(rows) < len(view.labels) else None
