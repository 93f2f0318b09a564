"""One map on Matplotlib axes, in the look of the live one."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import Bbox
from numpy.typing import NDArray
from PIL import Image

from sta_core.analysis.regions import NAMING_ROWS
from sta_core.arrays import Floats
from sta_explorer.components.export.paper import printable
from sta_explorer.components.export.picture import FADED, INK, MOST_POINTS, Picture
from sta_explorer.components.export.strokes import strokes
from sta_explorer.components.shared.layers import Layer

MOST_HIDDEN = 0.3  # Of its region's rows. A name that would hide more steps aside.
NUDGES = (0, 0), (0, 1), (0, -1), (-0.5, 0), (0.5, 0), (0, 1.6), (0, -1.6)


def draw_map(axes: Axes, picture: Picture) -> None:
    """The axes have the map's own coordinates, with y downwards."""
    (left, top), (right, bottom) = picture.box
    axes.set(xlim=(left, right), ylim=(bottom, top), autoscale_on=False)
    axes.set_axis_off()
    _background(axes, picture)
    if picture.prototypes is not None:
        _prototypes(axes, picture, picture.prototypes)
        return
    _paths(axes, picture)
    chosen = picture.in_sight
    if picture.selection is not None:
        is_selected = np.isin(picture.rows, picture.selection)
        _rows(axes, picture, chosen & ~is_selected, FADED)
        chosen = chosen & is_selected
    _rows(axes, picture, chosen, 1)
    _write_names(axes, picture)


def _inches(axes: Axes) -> float:
    return float(axes.bbox.width / axes.figure.dpi)


def _image(axes: Axes, pixels: Any, box: Floats, **style: Any) -> None:
    (left, top), (right, bottom) = box
    axes.imshow(pixels, extent=(left, right, bottom, top), aspect=axes.get_aspect(), **style)


def _background(axes: Axes, picture: Picture) -> None:
    if ground := picture.ground():
        _image(axes, *ground, interpolation="bilinear")
    elif picture.units["source"]:
        grid = picture.view.map.grid
        corners = list(grid.positions[:, None, :] + grid.cell_outline)
        # An edge in each cell's own colour closes the seams between them.
        cells = PolyCollection(corners, facecolors=picture.unit_colours(), ec="face", lw=0.3)
        axes.add_collection(cells).set_zorder(-1)


def _paths(axes: Axes, picture: Picture) -> None:
    for stroke in strokes(picture):
        style: dict[str, Any] = {"color": stroke.colour, "alpha": stroke.opacity, "zorder": 0.5}
        axes.add_collection(
            LineCollection(stroke.lines, lw=stroke.weight / 2, gid="paths", **style)
        )
        middles, steps = stroke.arrows(picture.box)
        length = 0.008 * stroke.weight * np.ptp(picture.box[:, 0])
        ahead = length * steps / np.hypot(*steps.T)[:, None]
        aside = 0.65 * ahead[:, ::-1] * [1, -1]
        heads = np.stack([ahead, aside - ahead, -aside - ahead], axis=1) + middles[:, None]
        axes.add_collection(PolyCollection(list(heads), lw=0, **style))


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
        pixels = picture.density(chosen) * [1, 1, 1, opacity]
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


def _write_names(axes: Axes, picture: Picture) -> None:
    layer, frame, is_small = picture.named, axes.bbox, _inches(axes) < 3
    found = picture.named_regions()
    # The more there is to write, the smaller.
    length = sum(min(len(layer["groups"][region.code]["name"]), 26) + 2 for region in found)
    usual = (8 if is_small else 11) * float(np.clip(9 / max(length, 1) ** 0.5, 0.7, 1.1))
    plate = {"boxstyle": "round,pad=0.2,rounding_size=0.45", "fc": "#ffffffe0", "ec": "none"}
    rows = axes.transData.transform(picture.places[:NAMING_ROWS])
    taken: list[Bbox] = []
    for rank, code, place, count, _ in found:
        group, middle = layer["groups"][code], axes.transData.transform(place)
        words = printable(group["name"], 14 if is_small else 22, 2)
        # Names hide rows, so a long one is smaller and stands once.
        if not frame.contains(*middle) or not words or (rank and "\n" in words):
            continue
        size = min(usual, 6 if is_small else 8) if "\n" in words else usual
        ink = picture.name_colour(code)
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
