"""The lattice of units: everything that depends on its geometry."""

import math
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints

MIN_SIDE = 2
MAX_SIDE = 64
NO_UNIT = -1

_SIDES = ((-1, 0), (0, -1), (0, 1), (1, 0))
_CORNERS = ((-1, -1), (-1, 1), (1, -1), (1, 1))
# A Gaussian is cut to zero below this, since products of its tails are slow float32 denormals.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Grid:
    """A rectangle of square cells. A unit's index is `row * columns + column`."""

    rows: int
    columns: int

    def __post_init__(self) -> None:
        for name in ("rows", "columns"):
            side = getattr(self, name)
            if not isinstance(side, Integral) or not MIN_SIDE <= int(side) <= MAX_SIDE:
                raise ValueError(
                    f"A grid's {name} must be a whole number from {MIN_SIDE} to {MAX_SIDE}, "
                    f"not {side!r}."
                )
            object.__setattr__(self, name, int(side))

    @property
    def n_units(self) -> int:
        return self.rows * self.columns

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def coordinates(self) -> Ints:
        """Each unit's (row, column), shape (n_units, 2)."""
        return np.column_stack(np.divmod(np.arange(self.n_units), self.columns))

    def neighbours(self, *, diagonals: bool = True) -> Ints:
        """The units around each unit, shape (n_units, 8 or 4), with `NO_UNIT` past an edge."""
        offsets = np.array(_SIDES + _CORNERS if diagonals else _SIDES)
        cells = self.coordinates[:, None, :] + offsets
        inside = ((cells >= 0) & (cells < self.shape)).all(axis=2)
        return np.where(inside, cells[..., 0] * self.columns + cells[..., 1], NO_UNIT)

    def adjacent(self, first: Ints, second: Ints) -> NDArray[np.bool_]:
        """Whether each pair of units touches, along a side or at a corner."""
        cells = self.coordinates
        touching: NDArray[np.bool_] = np.abs(cells[first] - cells[second]).max(axis=-1) == 1
        return touching

    def neighbourhood(self, winners: Ints, width: float) -> Floats:
        """`exp(-grid distance² / width)` from each winner to every unit, shape (n, n_units)."""
        row, column = np.divmod(winners, self.columns)
        down = _gaussian(self.rows, width)[row]
        across = _gaussian(self.columns, width)[column]
        product: Floats = np.einsum("ir,ic->irc", down, across)
        return product.reshape(len(winners), self.n_units)

    def blur(self, field: Floats, width: float) -> Floats:
        """Sum a (n_units, k) field around each unit, weighted by `exp(-grid distance² / width)`."""
        down = _gaussian(self.rows, width) @ field.reshape(self.rows, -1)
        across = _gaussian(self.columns, width) @ down.reshape(self.rows, self.columns, -1)
        return across.reshape(field.shape)


def default_grid(n_rows: int, n_classes: int = 0) -> Grid:
    """A square of about `5 sqrt(rows)` units, with room for each class to have a region."""
    for_rows = min(max(round(math.sqrt(5 * math.sqrt(n_rows))), 8), 30)
    for_classes = math.ceil(6 * math.sqrt(n_classes))
    side = min(max(for_rows, for_classes), MAX_SIDE)
    return Grid(side, side)


@lru_cache(maxsize=8)
def _gaussian(side: int, width: float) -> Floats:
    """`exp(-(i - j)² / width)` along one axis; a neighbourhood is the product of two."""
    positions = np.arange(side)
    profile = np.exp(-(positions**2) / width).astype(np.float32)
    profile[profile < _NEGLIGIBLE] = 0
    kernel: Floats = profile[np.abs(positions[:, None] - positions)]
    kernel.flags.writeable = False
    return kernel
