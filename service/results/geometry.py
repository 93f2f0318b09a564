"""Where rows and cells are drawn, for the browser and for figures alike."""

import numpy as np

from sta_core.arrays import Floats, Ints
from sta_core.grid import Grid


def cell_offsets(grid: Grid, count: int) -> Floats:
    """Where in its cell each drawn row lies, as (x, y). It is the same in every frame."""
    shares = np.random.default_rng(1).random((count, 2), dtype=np.float32) - np.float32(0.5)
    return shares * np.float32(0.68 if grid.hexagonal else 0.8)


def drawn_places(grid: Grid, units: Ints) -> Floats:
    """For rows in the order of `drawn_rows`."""
    places: Floats = grid.positions[units] + cell_offsets(grid, len(units))
    return places


def extent(grid: Grid) -> Floats:
    """The least and the greatest (x, y) that a cell covers."""
    centres, outline = grid.positions, grid.cell_outline
    return np.array([centres.min(0) + outline.min(0), centres.max(0) + outline.max(0)])


def cells_header(grid: Grid) -> dict[str, object]:
    return {"grid": grid.shape, "hexagonal": grid.hexagonal, "extent": extent(grid).tolist()}


def cells_arrays(grid: Grid) -> dict[str, Floats]:
    return {"centres": grid.positions, "outline": grid.cell_outline.astype(np.float32)}
