"""The parts of a map that a group of rows has mostly to itself.

The browser finds the same for each frame, in `assets/map/names.js`. `tests/test_regions.py` runs
one table of cases through both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time

NAMING_ROWS = 4000
KERNEL = np.array([1, 4, 6, 4, 1]) / 16
PURITIES, LEAST_DENSITY, LEAST_SHARE = (0.6, 0.95), 0.45, 0.13
# Of the way from a group's share of all rows to 1. The commonest leads even where all are mixed.
LEAST_LIFT = 0.4


class Region(NamedTuple):
    rank: int
    """Among the regions of its group, from the largest."""
    code: int
    place: Floats
    size: int
    cells: NDArray[np.bool_]
    """Those of a square raster over the map that it covers."""

    def holds(self, places: Floats, box: Floats) -> NDArray[np.bool_]:
        side = len(self.cells)
        return np.asarray(self.cells[*_cells(places, box, side).clip(0, side - 1).T])


def regions(
    places: Floats, codes: Ints, box: Floats, least_share: float = LEAST_SHARE
) -> list[Region]:
    """Each group's largest comes before any second. `box` is the least and the greatest (x, y)."""
    with one_at_a_time:
        from scipy import ndimage

    places, codes = places[:NAMING_ROWS].astype(float), codes[:NAMING_ROWS]
    side = round(float(np.clip(len(places) ** 0.5, 12, 44)))
    cells = _cells(places, box, side)
    kept = (codes >= 0) & ((cells >= 0) & (cells < side)).all(axis=1)
    places, codes, cells = places[kept], codes[kept], cells[kept]

    def density(among: Ints) -> Floats:
        counts = np.bincount(among[:, 0] * side + among[:, 1], minlength=side**2).astype(float)
        kernel = np.outer(KERNEL, KERNEL)
        return np.asarray(ndimage.convolve(counts.reshape(side, side), kernel, mode="constant"))

    def middle(rows: Ints, is_inside: NDArray[np.bool_]) -> Floats:
        """A row that is deep inside its region and near its mean, which a bent one may not hold."""
        around = ndimage.convolve(is_inside.astype(int), np.ones((5, 5), int), mode="constant")
        offsets = cells[rows] - np.unique(cells[rows], axis=0).mean(axis=0)
        return np.asarray(
            places[rows[(around[*cells[rows].T] - np.hypot(*offsets.T) / 2).argmax()]]
        )

    of_all, found = density(cells), []
    for code in np.unique(codes).tolist():
        own = codes == code
        purity = np.clip(own.mean() + LEAST_LIFT * (1 - own.mean()), *PURITIES)
        least = np.maximum(purity * of_all, LEAST_DENSITY * len(places) / side**2)
        parts = ndimage.label(density(cells[own]) > least)[0]
        part_of_row = np.where(own, parts[*cells.T], 0)
        members = [np.flatnonzero(part_of_row == part) for part in range(1, parts.max() + 1)]
        large = [rows for rows in members if len(rows) >= least_share * own.sum()]
        for rank, rows in enumerate(sorted(large, key=lambda rows: (-len(rows), rows[0]))):
            is_inside = parts == part_of_row[rows[0]]
            found.append(Region(rank, code, middle(rows, is_inside), len(rows), is_inside))
    return sorted(found, key=lambda region: (region.rank, -region.size))


def _cells(places: Floats, box: Floats, side: int) -> Ints:
    return np.asarray(np.floor((places - box[0]) / (box[1] - box[0]) * side), int)[:, ::-1]
