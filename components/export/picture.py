"""A map under the page's layers, for the figures that Matplotlib and Plotly draw in Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.regions import Region, regions
from sta_core.arrays import Floats, Ints
from sta_explorer.components.export.islands import islands, mean_colours
from sta_explorer.components.shared.layers import Layer, point_codes, unit_values
from sta_explorer.components.shared.palette import NEUTRAL, SHADES
from sta_explorer.service.results.headline import headline_of
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.training.training_data import drawn_rows

MOST_POINTS, DENSITY_PIXELS, RELIEF_PIXELS = 12_000, 360, 300
FADED, TINT = 0.14, 0.2
INK = "#1b1e24"
MARGIN = 0.4  # In cells. Shores reach beyond the outer rows.


@dataclass(frozen=True)
class Picture:
    """Rows are in the order of `drawn_rows`. Images have y downwards, and values from 0 to 1."""

    view: RunView
    points: Layer
    units: Layer
    prototypes: Layer | None = None
    selection: Sequence[int] | None = None
    zoom: Floats | None = None
    """The least and the greatest (x, y) in sight."""
    paths: Layer | None = None
    progress: str = ""
    """How far training had come, if the map is unfinished."""

    @cached_property
    def rows(self) -> Ints:
        return drawn_rows(len(self.view.labels))

    @cached_property
    def places(self) -> Floats:
        return self.view.placed().position[self.rows]

    @cached_property
    def codes(self) -> Ints:
        return point_codes(self.points, self.view)

    @cached_property
    def colours(self) -> Floats:
        return _group_colours(self.points, NEUTRAL)[self.codes]

    @property
    def whole(self) -> Floats:
        return np.add(self.view.map.grid.extent, [[-MARGIN], [MARGIN]])

    @property
    def box(self) -> Floats:
        return self.whole if self.zoom is None else self.zoom

    @cached_property
    def in_sight(self) -> NDArray[np.bool_]:
        return np.asarray(((self.places >= self.box[0]) & (self.places <= self.box[1])).all(axis=1))

    @property
    def shows_points(self) -> bool:
        return self.prototypes is None and int(self.in_sight.sum()) <= MOST_POINTS

    @property
    def named(self) -> Layer:
        """The layer whose groups are written on the map."""
        return self.units if self.units.get("isClusters") else self.points.get("named", self.points)

    def named_regions(self) -> list[Region]:
        if "ends" in self.named or self.prototypes is not None:
            return []
        codes = point_codes(self.named, self.view)
        return regions(self.places, codes, self.view.map.grid.extent)

    def name_colour(self, code: int) -> Floats:
        colours = channels([self.named["groups"][code]["colour"], INK])
        return np.asarray(np.average(colours, axis=0, weights=[0.55, 0.45]))

    def caption(self, *, briefly: bool = False) -> list[str]:
        """What a reader must know of this map: its κ and score, and whether it is finished."""
        kappa = f"κ = {self.view.settings.kappa:g}" if self.view.settings.label else ""
        score = "No held-out score" if kappa else ""
        if headline := headline_of(self.view):
            score = str(headline) if briefly else f"{headline} on {headline.scored}"
        if kappa and not briefly and self.points["title"] != self.view.settings.label:
            kappa = f"Label: {self.view.settings.label}, {kappa}"
        unfinished = self.progress and f"Unfinished map: {self.progress}"
        note = (self.paths or {}).get("note", "").rstrip(".")
        return [part for part in (unfinished, kappa, score, note) if part]

    @property
    def key_title(self) -> str:
        """What the rows' colours stand for, unless a colour bar says it."""
        has_key = "ends" not in self.points and self.prototypes is None
        return str(self.points["title"]) if has_key else ""

    def scales(self, *, with_units: bool = True) -> list[tuple[str, list[str], list[str]]]:
        """The title, colours and ends of each layer of amounts."""
        points, units, scales = self.points, self.units, []
        if "ends" in points and self.prototypes is None:
            colours = [group["colour"] for group in points["groups"]]
            scales.append((points["title"], colours, points["ends"]))
        if "shade" in units:
            values = unit_values(units, self.view)
            ends = [f"{end:.4g}" for end in (values.min(), values.max())]
            ends = ends if with_units else ["low", "high"]
            ends = ["alike", "a gap"] if units.get("isRelief") else ends
            scales.append((units["title"], ["white", SHADES[units["shade"]]], ends))
        return scales

    def ground(self) -> tuple[Floats, Floats] | None:
        """A smooth background, if it has one, as an image and the box that it fills."""
        grid = self.view.map.grid
        if self.units.get("isRelief") and self.units["source"]:
            blur = 0.55 * RELIEF_PIXELS / min(grid.shape)
            colours, box = self.unit_colours(), grid.extent
            return mean_colours(grid.positions, colours, box, RELIEF_PIXELS, blur)[0], box
        if self.units.get("isIslands") and not self.prototypes and len(self.rows) <= MOST_POINTS:
            return islands(self.places, self.colours, grid.extent, self.whole), self.whole
        return None

    def unit_colours(self) -> Floats:
        layer, values = self.units, unit_values(self.units, self.view)
        if "groups" in layer:
            return np.asarray(1 - TINT + TINT * _group_colours(layer, "#ffffff")[values]).clip(0, 1)
        values = values.astype(float)
        shares = ((values - values.min()) / (np.ptp(values) or 1)) ** (1 + layer.get("isRelief", 0))
        return np.asarray(1 + shares[:, None] * (channels([SHADES[layer["shade"]]]) - 1))

    def density(self, chosen: NDArray[np.bool_]) -> Floats:
        """An image of some rows, which fills `box`."""
        places, colours = self.places[chosen], self.colours[chosen]
        means, counts = mean_colours(places, colours, self.box, DENSITY_PIXELS)
        solidity = np.minimum(1, 0.25 + 0.75 * counts / (2 * counts[counts > 0].mean()))
        return np.dstack([means, solidity * (counts > 0)])


def channels(colours: Sequence[str]) -> Floats:
    """Shape (n, 3), from #rrggbb."""
    return np.asarray(np.divide([list(bytes.fromhex(colour[1:])) for colour in colours], 255))


def _group_colours(layer: Layer, of_none: str) -> Floats:
    return channels([*(group["colour"] for group in layer["groups"]), of_none])
