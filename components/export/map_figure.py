"""A figure for a paper: one map, or a strip of them at several κ, with a title and keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sta_explorer.components.export.map_axes import draw_map
from sta_explorer.components.export.paper import printable
from sta_explorer.components.export.picture import INK, Picture
from sta_explorer.components.export.strokes import strokes
from sta_explorer.components.shared.layers import Layer
from sta_explorer.components.shared.palette import NEUTRAL

# In inches: a map's longer side, and the width of a journal's page.
ONE_MAP, STRIP, GAP = 4.8, 7.2, 0.25
LETTERS_AN_INCH = 15
MOST_KEYS = 48


def map_figure(pictures: Sequence[Picture], title: str) -> Figure:
    """The maps fill the figure. All else hangs outside it, and the saved file grows to hold it."""
    first, count = pictures[0], len(pictures)
    across, down = np.ptp(first.box, axis=0)
    panel = ONE_MAP * min(1, across / down) if count == 1 else (STRIP + GAP) / count - GAP
    width, height = count * (panel + GAP) - GAP, panel * down / across
    figure, lines = Figure(figsize=(width, height)), 0
    for place, picture in enumerate(pictures):
        axes = figure.add_axes((place * (panel + GAP) / width, 0, panel / width, 1))
        draw_map(axes, picture)
        lines = max(lines, _caption(axes, picture, briefly=count > 1))
    room = round(LETTERS_AN_INCH * max(width, 3))
    above = 1 + (0.08 + 0.16 * lines) / height
    figure.text(
        0, above, printable(title, round(0.8 * room), 3), size=11, weight="bold", va="bottom"
    )
    # In a strip each map has its own range.
    scales = first.scales(with_units=count == 1)
    for place, scale in enumerate(scales):
        left = width / 2 - len(scales) * 1.1 + 2.2 * place + 0.25
        box = left / width, -0.2 / height, 1.7 / width, 0.09 / height
        _colour_bar(figure.add_axes(box), *scale)
    if keys := _keys(first):
        longest = max(len(line) for key in keys for line in str(key.get_label()).split("\n"))
        figure.legend(
            handles=keys,
            title=printable(first.key_title, room),
            title_fontsize=8,
            loc="upper center",
            bbox_to_anchor=(0.5, -(0.6 if scales else 0) / height),
            ncols=max(1, room // (longest + 5)),
            frameon=False,
            fontsize=8,
            handletextpad=0,
            columnspacing=1,
        )
    return figure


def plot_on(axes: Axes, picture: Picture) -> None:
    """One map among a person's own plots, with its key beside it and its scales beneath."""
    axes.set_aspect("equal")
    axes.set(xlim=picture.box[:, 0], ylim=picture.box[::-1, 1])
    axes.apply_aspect()  # Points and names are sized by the room that they have.
    draw_map(axes, picture)
    _caption(axes, picture, briefly=False)
    for place, scale in enumerate(picture.scales()):
        _colour_bar(axes.inset_axes((0.08 + 0.5 * place, -0.05, 0.34, 0.025)), *scale)
    if keys := _keys(picture):
        style: dict[str, Any] = {"frameon": False, "fontsize": 8, "ncols": 1 + len(keys) // 25}
        style |= {"title": printable(picture.key_title, 22, 2), "title_fontsize": 8}
        axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, **style)


def _caption(axes: Axes, picture: Picture, *, briefly: bool) -> int:
    """Gives how many lines it took."""
    room = round(1.1 * LETTERS_AN_INCH * axes.bbox.width / axes.figure.dpi)
    parts = picture.caption(briefly=briefly)
    text = " · ".join(parts)
    if briefly or len(text) > room:
        text = "\n".join(printable(part, room, 3) for part in parts)
    axes.set_title(text, size=9, pad=3, loc="left")
    return len(text.splitlines())


def _colour_bar(axes: Axes, title: str, colours: list[str], ends: list[str]) -> None:
    shades = ScalarMappable(Normalize(0, 1), LinearSegmentedColormap.from_list("", colours))
    bar = axes.figure.colorbar(shades, cax=axes, orientation="horizontal")
    bar.set_ticks([0, 1], labels=ends, size=8)
    bar.set_label(printable(title, 34), size=8, labelpad=0)
    bar.ax.tick_params(length=0)
    bar.ax.spines["outline"].set(lw=0.3, ec=NEUTRAL)


def _keys(picture: Picture) -> list[Line2D]:
    def entries(layer: Layer, marker: str, opacity: str = "") -> list[Line2D]:
        groups = [] if "ends" in layer else layer.get("groups", [])
        keys = [_key(g["name"], g["colour"] + opacity, marker) for g in groups[:MOST_KEYS]]
        more = len(groups) - MOST_KEYS
        return keys + [_key(f"and {more} more", "none")] * (more > 0)

    points, units, keys = picture.points, picture.units, []
    if picture.prototypes is None:
        keys += entries(points, "o")
        keys += [_key(points["missing"]["name"], NEUTRAL)] if (picture.codes < 0).any() else []
    if picture.shows_points and picture.view.is_held_out.any():
        keys += [_key("training", "white"), _key("held-out", "white", "D")]
    for stroke in strokes(picture):
        keys.append(_key(stroke.name, f"{stroke.colour}{round(255 * stroke.opacity):x}", ">"))
    is_repeat = units.get("groups") == points["groups"] and picture.prototypes is None
    return keys + ([] if is_repeat else entries(units, "s", "4d"))


def _key(name: str, colour: str, marker: str = "o") -> Line2D:
    style: dict[str, Any] = {"mec": INK if colour == "white" else "none", "mew": 0.6}
    style["ms"] = 4 if marker == "D" else 5
    # Matplotlib leaves out a key whose name starts with an underscore.
    label = printable(name, 60, 2)
    label = f" {label}" if label.startswith("_") else label
    return Line2D([], [], ls="", marker=marker, mfc=colour, label=label, **style)
