"""Where rows gather, as an image.

The browser paints the same, in `assets/map/paint_ground.js`. `tests/test_regions.py` runs one table
of cases through both.
"""

import numpy as np
from scipy import ndimage

from sta_core.arrays import Floats

COARSEST_ISLANDS, FINEST_ISLANDS = 150, 3000
ISLAND_BLUR, SHORE, ISLAND_TINT = 0.8, (0.5, 0.62), 0.17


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
