"""Where rows gather, and where each group's name goes.

The browser finds the same for each frame, in `assets/map/names.js` and `paint_ground.js`.
`tests/test_regions.py` runs one table of cases through both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sta_core.arrays import Floats, Ints

NAMING_ROWS = 4000
KERNEL = np.array([1, 4, 6, 4, 1]) / 16
LEAST_PURITY, LEAST_DENSITY, LEAST_SHARE = 0.6, 0.45, 0.13
COARSEST_ISLANDS, FINEST_ISLANDS = 150, 3000
ISLAND_BLUR, SHORE, ISLAND_TINT = 0.8, (0.5, 0.62), 0.17


class Region(NamedTuple):
    rank: int
    """Among the regions of its group, from the largest."""
    code: int
    place: Floats
    size: int


def binned(places: Floats, box: Floats, side: int, weights: Floats | None = None) -> Floats:
    """Shape (side, side), with y down. `box` is the least and the greatest (x, y)."""
    limits = box.T[::-1].astype(float).tolist()
    return np.histogram2d(places[:, 1], places[:, 0], side, limits, weights=weights)[0]


def mean_colours(
    places: Floats, colours: Floats, box: Floats, side: int, blur: Floats | float = 0
) -> tuple[Floats, Floats]:
    """Each pixel's mean colour, and its count of rows."""
    *sums, counts = (
        ndimage.gaussian_filter(binned(places, box, side, weights), blur, mode="constant")
        for weights in (*colours.T[:3], None)
    )
    return np.clip(np.dstack(sums) / np.maximum(counts, 1e-12)[..., None], 0, 1), counts


def islands(
    places: Floats, colours: Floats, extent: Floats, box: Floats, side: int = 600
) -> Floats:
    """An RGBA image of `box` that is tinted where rows gather. `extent` is the map's own box."""
    pixels = (side * np.ptp(extent, axis=0) / np.ptp(box, axis=0))[::-1]
    blur = ISLAND_BLUR * pixels / np.clip(len(places), COARSEST_ISLANDS, FINEST_ISLANDS) ** 0.5
    tints, counts = mean_colours(places, colours, box, side, blur)
    densities = counts * pixels.prod() / max(len(places), COARSEST_ISLANDS)
    return np.dstack([tints, np.interp(densities, SHORE, (0, ISLAND_TINT))])


def regions(places: Floats, codes: Ints, box: Floats) -> list[Region]:
    """Those that a group has mostly to itself. Each group's largest comes before any second."""
    places, codes = places[:NAMING_ROWS].astype(float), codes[:NAMING_ROWS]
    side = round(float(np.clip(len(places) ** 0.5, 12, 44)))
    cells = np.floor((places - box[0]) / (box[1] - box[0]) * side).astype(int)[:, ::-1]
    kept = (codes >= 0) & ((cells >= 0) & (cells < side)).all(axis=1)
    places, codes, cells = places[kept], codes[kept], cells[kept]

    def density(among: Ints) -> Floats:
        counts = np.bincount(among[:, 0] * side + among[:, 1], minlength=side**2).astype(float)
        kernel = np.outer(KERNEL, KERNEL)
        return np.asarray(ndimage.convolve(counts.reshape(side, side), kernel, mode="constant"))

    least = np.maximum(LEAST_PURITY * density(cells), LEAST_DENSITY * len(places) / side**2)
    found = []
    for code in np.unique(codes).tolist():
        own = codes == code
        parts = ndimage.label(density(cells[own]) > least)[0]
        part_of_row = np.where(own, parts[*cells.T], 0)
        members = [np.flatnonzero(part_of_row == part) for part in range(1, parts.max() + 1)]
        large = [rows for rows in members if len(rows) >= LEAST_SHARE * own.sum()]
        for rank, rows in enumerate(sorted(large, key=lambda rows: (-len(rows), rows[0]))):
            middle = rows[_middle(cells[rows], parts == part_of_row[rows[0]])]
            found.append(Region(rank, code, places[middle], len(rows)))
    return sorted(found, key=lambda region: (region.rank, -region.size))


def _middle(cells: Ints, is_inside: NDArray[np.bool_]) -> int:
    """A row that is deep inside its region and near its mean, which a bent region may not hold."""
    around = ndimage.convolve(is_inside.astype(int), np.ones((5, 5), int), mode="constant")
    mean = np.unique(cells, axis=0).mean(axis=0)
    return int((around[*cells.T] - np.hypot(*(cells - mean).T) / 2).argmax())
