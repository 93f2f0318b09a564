"""Where rows and cells are drawn, for the browser and for figures alike."""

import numpy as np

from sta_core.arrays import Floats
from sta_core.grid import Grid


def extent(grid: Grid) -> Floats:
    """The least and the greatest (x, y) that a cell covers."""
    centres, outline = grid.positions, grid.cell_outline
    return np.array([centres.min(0) + outline.min(0), centres.max(0) + outline.max(0)])


def cells_header(grid: Grid) -> dict[str, object]:
    return {"grid": grid.shape, "hexagonal": grid.hexagonal, "extent": extent(grid).tolist()}


def cells_arrays(grid: Grid) -> dict[str, Floats]:
    return {"centres": grid.positions, "outline": grid.cell_outline.astype(np.float32)}
