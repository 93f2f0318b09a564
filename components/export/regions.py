"""Where rows gather, and where each group's name goes: `assets/map/` by the same rules."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sta_core.arrays import Floats, Ints

NAMING_ROWS, FINEST_ISLANDS = 4000, 3000
LEAST_PURITY, LEAST_DENSITY, LEAST_SHARE = 0.6, 0.45, 0.13
ISLAND_BLUR, SHORE, ISLAND_TINT = 0.8, (0.53, 0.56), 0.17
ISLAND_PIXELS = 600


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
    places: Floats, colours: Floats, box: Floats, side: int, blur: float = 0
) -> tuple[Floats, Floats]:
    """Each pixel's mean colour, and its count of rows."""
    *sums, counts = (
        ndimage.gaussian_filter(binned(places, box, side, weights), blur, mode="constant")
        for weights in (*colours.T[:3], None)
    )
    return np.clip(np.dstack(sums) / np.maximum(counts, 1e-12)[..., None], 0, 1), counts


def islands(places: Floats, colours: Floats, box: Floats) -> Floats:
    """An RGBA image that is tinted where rows gather."""
    blur = ISLAND_BLUR * ISLAND_PIXELS / min(max(len(places), 150), FINEST_ISLANDS) ** 0.5
    tints, counts = mean_colours(places, colours, box, ISLAND_PIXELS, blur)
    densities = counts * ISLAND_PIXELS**2 / max(len(places), 150)
    return np.dstack([tints, np.interp(densities, SHORE, (0, ISLAND_TINT))])


def regions(places: Floats, codes: Ints, box: Floats) -> list[Region]:
    """Those that a group has mostly to itself. Each group's largest comes before any second."""
    places, codes = places[:NAMING_ROWS], codes[:NAMING_ROWS]
    side = round(float(np.clip(len(places) ** 0.5, 12, 44)))
    places, codes = places[codes >= 0], codes[codes >= 0]
    column, row = np.clip((places - box[0]) / (box[1] - box[0]) * side, 0, side - 1).astype(int).T

    def density(among: Floats) -> Floats:
        return np.asarray(ndimage.gaussian_filter(binned(among, box, side), 1, mode="constant"))

    least = np.maximum(LEAST_PURITY * density(places), LEAST_DENSITY * len(places) / side**2)
    found = []
    for code in np.unique(codes).tolist():
        own = codes == code
        parts = ndimage.label(density(places[own]) > least)[0]
        part_of_row = np.where(own, parts[row, column], 0)
        sizes = np.bincount(part_of_row)[1:]
        for rank, part in enumerate(np.argsort(-sizes) + 1):
            if sizes[part - 1] < LEAST_SHARE * own.sum():
                break
            rows = np.flatnonzero(part_of_row == part)
            cells = np.column_stack([row[rows], column[rows]])
            around = 25 * ndimage.uniform_filter(1.0 * (parts == part), 5, mode="constant")
            depth = around[*cells.T] - np.linalg.norm(cells - cells.mean(axis=0), axis=1) / 2
            found.append(Region(rank, code, places[rows[depth.argmax()]], len(rows)))
    return sorted(found, key=lambda region: (region.rank, -region.size))
