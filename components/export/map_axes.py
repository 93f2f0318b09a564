"""One map on Matplotlib axes, as `assets/map/view.js` draws it on the page."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize, to_rgba, to_rgba_array
from matplotlib.transforms import Bbox
from numpy.typing import NDArray
from PIL import Image

from sta_core.arrays import Floats, Ints
from sta_explorer.components.export import regions
from sta_explorer.components.export.paper import INK, printable
from sta_explorer.components.shared.layers import Layer, point_codes, unit_values
from sta_explorer.components.shared.palette import NEUTRAL, SHADES
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.training.training_data import drawn_rows

MOST_POINTS, DENSITY_PIXELS, RELIEF_PIXELS = 12_000, 360, 300
FADED, TINT = 0.14, 0.2
MARGIN = 0.4  # In cells. Shores reach beyond the outer rows.
MOST_HIDDEN = 0.3  # Of its region's rows. A name that would hide more steps aside.
NUDGES = (0, 0), (0, 1), (0, -1), (-0.5, 0), (0.5, 0), (0, 1.6), (0, -1.6)


@dataclass(frozen=True)
class Picture:
    """A map under the page's layers. Rows are in the order of `drawn_rows`."""

    view: RunView
    points: Layer
    units: Layer
    prototypes: Layer | None = None
    selection: Sequence[int] | None = None
    zoom: Floats | None = None
    """The least and the greatest (x, y) in sight."""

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
        return _colours(self.points, NEUTRAL)[self.codes]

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


def draw_map(axes: Axes, picture: Picture) -> set[str]:
    """Gives the names that stand on the map in full, and so need no legend."""
    (left, top), (right, bottom) = picture.box
    axes.set(xlim=(left, right), ylim=(bottom, top), autoscale_on=False)
    axes.set_axis_off()
    _background(axes, picture)
    if picture.prototypes is not None:
        _prototypes(axes, picture, picture.prototypes)
        return set()
    chosen = picture.in_sight
    if picture.selection is not None:
        is_selected = np.isin(picture.rows, picture.selection)
        _rows(axes, picture, chosen & ~is_selected, FADED)
        chosen = chosen & is_selected
    _rows(axes, picture, chosen, 1)
    return set() if "ends" in picture.named else _write_names(axes, picture)


def _colours(layer: Layer, of_none: str) -> Floats:
    return np.asarray(to_rgba_array([*(group["colour"] for group in layer["groups"]), of_none]))


def _inches(axes: Axes) -> float:
    return float(axes.bbox.width / axes.figure.dpi)


def _image(axes: Axes, pixels: Any, box: Floats, **style: Any) -> None:
    (left, top), (right, bottom) = box
    axes.imshow(pixels, extent=(left, right, bottom, top), aspect="auto", **style)


def _background(axes: Axes, picture: Picture) -> None:
    layer, grid, whole = picture.units, picture.view.map.grid, picture.whole
    if layer.get("isIslands") and picture.prototypes is None and len(picture.rows) <= MOST_POINTS:
        tints = regions.islands(picture.places, picture.colours, whole)
        _image(axes, tints, whole, interpolation="bilinear")
    if layer["source"] is None:
        return
    values = unit_values(layer, picture.view)
    if "groups" in layer:
        colours = 1 - TINT + TINT * _colours(layer, "white")[values]
    else:
        shares = np.asarray(Normalize()(values.astype(float))) ** (1 + layer.get("isRelief", 0))
        colours = 1 + shares[:, None] * (np.array(to_rgba(SHADES[layer["shade"]])) - 1)
    if layer.get("isRelief"):
        blur = 0.55 * RELIEF_PIXELS / min(grid.shape)
        relief = regions.mean_colours(grid.positions, colours, grid.extent, RELIEF_PIXELS, blur)[0]
        _image(axes, relief, grid.extent, interpolation="bilinear")
        return
    corners = list(grid.positions[:, None, :] + grid.cell_outline)
    # An edge in each cell's own colour closes the seams between them.
    cells = PolyCollection(corners, facecolors=colours.clip(0, 1), edgecolors="face", lw=0.3)
    axes.add_collection(cells).set_zorder(-1)


def _prototypes(axes: Axes, picture: Picture, layer: Layer) -> None:
    grid = picture.view.map.grid
    png = base64.b64decode(layer["sheet"].partition(",")[2])
    sheet = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
    tiles = sheet.reshape(grid.rows, -1, grid.columns, sheet.shape[1] // grid.columns, 4)
    gap = max(1, tiles.shape[1] // 16)
    tiles = np.pad(tiles, [(0, 0), (gap, gap), (0, 0), (gap, gap), (0, 0)])
    # A strip a row of units, because every other row of hexagons is shifted.
    centres = grid.positions.reshape(*grid.shape, 2)
    reach = np.array([0.5, 0.43 if grid.hexagonal else 0.5])
    for strip, row in zip(tiles.reshape(*tiles.shape[:2], -1, 4), centres, strict=True):
        _image(axes, strip, np.array([row[0] - reach, row[-1] + reach]), interpolation="none")


def _rows(axes: Axes, picture: Picture, chosen: NDArray[np.bool_], opacity: float) -> None:
    places, colours = picture.places[chosen], picture.colours[chosen]
    if not picture.shows_points and len(places) > MOST_POINTS // 6:
        means, counts = regions.mean_colours(places, colours, picture.box, DENSITY_PIXELS)
        solidity = np.minimum(1, 0.25 + 0.75 * counts / (2 * counts[counts > 0].mean()))
        pixels = np.dstack([means, opacity * solidity * (counts > 0)])
        _image(axes, pixels, picture.box, interpolation="none", zorder=1)
        return
    room = 72 * _inches(axes) / max(int(picture.in_sight.sum()), 1) ** 0.5
    across = float(np.clip(0.8 * room**0.72, 1.2, 6.5))
    is_held_out = picture.view.is_held_out[picture.rows][chosen]
    for held, marker, edge in ((False, "o", "white"), (True, "D", INK)):
        axes.scatter(
            places[is_held_out == held, 0],
            places[is_held_out == held, 1],
            s=across**2 * (0.7 if held else 1),
            c=colours[is_held_out == held],
            marker=marker,
            edgecolors=edge,
            linewidths=0.06 * across if across > 2.2 else 0,
            alpha=opacity,
        )


def _write_names(axes: Axes, picture: Picture) -> set[str]:
    layer, frame, is_small = picture.named, axes.bbox, _inches(axes) < 3
    codes = point_codes(layer, picture.view)
    found = regions.regions(picture.places, codes, picture.view.map.grid.extent)
    # The more there is to write, the smaller.
    length = sum(min(len(layer["groups"][region.code]["name"]), 26) + 2 for region in found)
    usual = (8 if is_small else 11) * float(np.clip(9 / max(length, 1) ** 0.5, 0.7, 1.1))
    plate = {"boxstyle": "round,pad=0.2,rounding_size=0.45", "fc": "#ffffffe0", "ec": "none"}
    rows = axes.transData.transform(picture.places[: regions.NAMING_ROWS])
    taken: list[Bbox] = []
    whole_names = set()
    for rank, code, place, count in found:
        group, middle = layer["groups"][code], axes.transData.transform(place)
        words = printable(group["name"], 14 if is_small else 22, 2)
        # Names hide rows, so a long one is smaller and stands once.
        if not frame.contains(*middle) or not words or (rank and "\n" in words):
            continue
        size = min(usual, 6 if is_small else 8) if "\n" in words else usual
        ink = np.average(to_rgba_array([group["colour"], INK]), axis=0, weights=[0.55, 0.45])
        text = axes.text(0, 0, words, size=size, color=ink.clip(0, 1), bbox=plate, zorder=5)
        text.set(ha="center", va="center", weight="bold")
        half = np.divide(text.get_window_extent().size, 2) + 0.25 * size * axes.figure.dpi / 72
        spots = np.clip(middle + 2 * half * NUDGES, frame.min + half, frame.max - half)
        free = [
            box for at in spots if not (box := Bbox([at - half, at + half])).count_overlaps(taken)
        ]
        if not free:
            text.remove()
            continue
        taken.append(min(free, key=lambda box: max(box.count_contains(rows), MOST_HIDDEN * count)))
        text.set_position(tuple(axes.transData.inverted().transform(taken[-1].min + half)))
        whole_names |= {group["name"]} if not words.endswith("…") else set()
    return whole_names
