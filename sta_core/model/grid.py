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
# The steps from an even row of hexagons, then from an odd one.
_HEXAGON_SIDES = ((*_SIDES, (-1, -1), (1, -1)), (*_SIDES, (-1, 1), (1, 1)))
_HEXAGON_ROW_HEIGHT = math.sqrt(3) / 2
# A Gaussian is cut to zero below this, since products of its tails are slow float32 denormals.
NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Grid:
    """A rectangle of squares or hexagons. A unit's index is `row * columns + column`.

    Odd rows of hexagons are shifted right by half a cell.
    """

    rows: int
    columns: int
    hexagonal: bool = False

    def __post_init__(self) -> None:
        for name in ("rows", "columns"):
            side = getattr(self, name)
            if not isinstance(side, Integral) or not MIN_SIDE <= int(side) <= MAX_SIDE:
                raise ValueError(
                    f"A grid's {name} must be a whole number from {MIN_SIDE} to {MAX_SIDE}, "
                    f"not {side!r}."
                )
            object.__setattr__(self, name, int(side))
        if self.hexagonal not in (False, True):
            raise ValueError(f"hexagonal must be True or False, not {self.hexagonal!r}.")
        object.__setattr__(self, "hexagonal", bool(self.hexagonal))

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

    @property
    def positions(self) -> Floats:
        """Each unit's centre as (x, y), float32 (n_units, 2). Neighbours lie at distance 1."""
        row, column = self.coordinates.T
        x = column + row % 2 / 2 if self.hexagonal else column
        return np.column_stack([x, row * self.row_height]).astype(np.float32)

    @property
    def cell_outline(self) -> Floats:
        """The corners of a cell around its centre, in order, as (x, y): shape (4 or 6, 2)."""
        n_corners = 6 if self.hexagonal else 4
        angles = np.pi * (2 * np.arange(n_corners) + 1) / n_corners
        corners: Floats = np.column_stack([np.cos(angles), np.sin(angles)])
        return (corners / (2 * math.cos(math.pi / n_corners))).round(7).astype(np.float32)

    def units_at(self, positions: Floats) -> Ints:
        """The unit whose centre is at each (x, y), or `NO_UNIT` past an edge."""
        row = np.rint(positions[..., 1] / self.row_height).astype(np.intp)
        column = np.rint(positions[..., 0] - self.hexagonal * (row % 2) / 2).astype(np.intp)
        inside = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(inside, row * self.columns + column, NO_UNIT)

    def neighbours(self, *, diagonals: bool = True) -> Ints:
        """The units around each unit, with `NO_UNIT` past an edge.

        The shape is (n_units, 8 or 4) for squares. Hexagons have 6 neighbours and no diagonals.
        """
        return _neighbours(self, diagonals)

    def side_pairs(self) -> tuple[Ints, Ints]:
        """Every pair of units that share a side, once, with the lower index first."""
        neighbours = self.neighbours(diagonals=False)
        first, side = np.nonzero(neighbours > np.arange(self.n_units)[:, None])
        return first, neighbours[first, side]

    @property
    def extent(self) -> Floats:
        """The least and the greatest (x, y) that a cell covers."""
        centres, outline = self.positions, self.cell_outline
        return np.array([centres.min(0) + outline.min(0), centres.max(0) + outline.max(0)])

    def borders(self, clusters: Ints) -> Floats:
        """The cell sides between units of different clusters, as (x, y) ends: shape (n, 2, 2)."""
        first, second = self.side_pairs()
        differ = clusters[first] != clusters[second]
        start, end = self.positions[first[differ]], self.positions[second[differ]]
        half_side = math.tan(math.pi / len(self.cell_outline)) / 2
        along = (end - start)[:, ::-1] * np.array([-half_side, half_side], np.float32)
        middle = (start + end) / 2
        return np.stack([middle - along, middle + along], axis=1)

    def adjacent(self, first: Ints, second: Ints) -> NDArray[np.bool_]:
        """Whether each pair of units touches, along a side or at a corner."""
        return np.asarray((self.neighbours()[first] == np.asarray(second)[..., None]).any(axis=-1))

    def neighbourhood(self, winners: Ints, width: float, rows: slice = slice(None)) -> Floats:
        """`exp(-grid distance² / width)` from each winner to the units of `rows`: (n, units)."""
        row, column = np.divmod(winners, self.columns)
        first, last, _ = rows.indices(self.rows)
        units = slice(first * self.columns, last * self.columns)
        down, across = _factors(self, width)
        product: Floats = down[row, units]
        product *= across[column + row % 2 * self.columns if self.hexagonal else column, units]
        return product

    def rows_reached(self, width: float, faint: float) -> int:
        """How many rows above and below a winner its neighbourhood is still `faint` or more."""
        return int(min(math.sqrt(-math.log(faint) * width) / self.row_height, self.rows))

    def blur(self, field: Floats, width: float) -> Floats:
        """Sum a (n_units, k) field around each unit, weighted by `exp(-grid distance² / width)`."""
        if self.hexagonal:
            return self._blur_hexagons(field, width)
        down = _gaussian(self.rows, width, 1.0) @ field.reshape(self.rows, -1)
        across = _gaussian(self.columns, width, 1.0) @ down.reshape(self.rows, self.columns, -1)
        return across.reshape(field.shape)

    @property
    def row_height(self) -> float:
        return _HEXAGON_ROW_HEIGHT if self.hexagonal else 1.0

    def _blur_hexagons(self, field: Floats, width: float) -> Floats:
        """The even rows and the odd rows are two rectangular lattices, so each is separable."""
        down = _gaussian(self.rows, width, self.row_height)
        lines = field.reshape(self.rows, -1)
        # For each row, the even rows' sums and then the odd rows', side by side.
        sums = np.empty((self.rows, 2, lines.shape[1]), np.result_type(down, field))
        for parity in (0, 1):
            np.matmul(down[:, parity::2].copy(), lines[parity::2], out=sums[:, parity])
        sums = sums.reshape(self.rows, 2 * self.columns, -1)
        blurred = np.empty((self.rows, self.columns, sums.shape[2]), sums.dtype)
        for parity, across in enumerate(_staggered(self.columns, width)):
            np.matmul(across.reshape(self.columns, -1), sums[parity::2], out=blurred[parity::2])
        return blurred.reshape(field.shape)


def default_grid(n_rows: int, n_classes: int = 0) -> Grid:
    """A square of about `5 sqrt(rows)` units, with room for each class to have a region."""
    for_rows = min(max(round(math.sqrt(5 * math.sqrt(n_rows))), 8), 30)
    for_classes = math.ceil(6 * math.sqrt(n_classes))
    side = min(max(for_rows, for_classes), MAX_SIDE)
    return Grid(side, side)


@lru_cache(maxsize=8)
def _neighbours(grid: Grid, diagonals: bool) -> Ints:
    if grid.hexagonal:
        offsets = np.array(_HEXAGON_SIDES)[grid.coordinates[:, 0] % 2]
    else:
        offsets = np.array(_SIDES + _CORNERS if diagonals else _SIDES)
    cells = grid.coordinates[:, None, :] + offsets
    inside = ((cells >= 0) & (cells < grid.shape)).all(axis=2)
    units = np.where(inside, cells[..., 0] * grid.columns + cells[..., 1], NO_UNIT)
    units.flags.writeable = False
    return units


@lru_cache(maxsize=8)
def _factors(grid: Grid, width: float) -> tuple[Floats, Floats]:
    """A neighbourhood's two factors over all units: from each grid row, and from each column.

    Hexagons have the columns of even rows, and then those of odd ones.
    """
    down = np.repeat(_gaussian(grid.rows, width, grid.row_height), grid.columns, axis=1)
    if not grid.hexagonal:
        return down, np.tile(_gaussian(grid.columns, width, 1.0), grid.rows)
    across = _staggered(grid.columns, width)[:, :, np.arange(grid.rows) % 2]
    return down, across.reshape(2 * grid.columns, grid.n_units)


@lru_cache(maxsize=8)
def _steps_apart(side: int) -> Ints:
    steps = np.arange(side)
    apart: Ints = np.abs(steps[:, None] - steps)
    return apart


@lru_cache(maxsize=8)
def _gaussian(side: int, width: float, spacing: float) -> Floats:
    """`exp(-distance² / width)` along one axis; a neighbourhood is the product of two."""
    kernel: Floats = _bell(np.arange(side) * spacing, width).take(_steps_apart(side))
    kernel.flags.writeable = False
    return kernel


@lru_cache(maxsize=8)
def _staggered(columns: int, width: float) -> Floats:
    """The Gaussian across hexagons, indexed by (row parity, column) of one cell, then another's."""
    half_cells = 2 * np.arange(columns) + np.arange(2)[:, None]
    apart = np.abs(half_cells[:, :, None, None] - half_cells)
    kernel: Floats = _bell(np.arange(2 * columns) / 2, width)[apart]
    kernel.flags.writeable = False
    return kernel


def _bell(distances: Floats, width: float) -> Floats:
    profile: Floats = np.exp(-(distances**2) / width).astype(np.float32)
    profile[profile < NEGLIGIBLE] = 0
    return profile
