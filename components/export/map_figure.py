"""A figure for a paper: one map, or a strip of them at several κ, with a title and keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sta_explorer.components.export.map_axes import Picture, draw_map
from sta_explorer.components.export.paper import INK, printable
from sta_explorer.components.shared.layers import Layer, unit_values
from sta_explorer.components.shared.palette import NEUTRAL, SHADES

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
    figure, written = Figure(figsize=(width, height)), []
    for place, picture in enumerate(pictures):
        axes = figure.add_axes((place * (panel + GAP) / width, 0, panel / width, 1))
        written.append(draw_map(axes, picture))
        if picture.view.settings.label:
            axes.set_title(f"κ = {picture.view.settings.kappa:g}", size=10, pad=3, loc="left")
    room = round(LETTERS_AN_INCH * max(width, 3))
    above = 1 + (0.26 if first.view.settings.label else 0.05) / height
    figure.text(
        0, above, printable(title, round(0.8 * room), 3), size=11, weight="bold", va="bottom"
    )
    scales = _scales(first, with_units=count == 1)
    for place, scale in enumerate(scales):
        left = width / 2 - len(scales) * 1.1 + 2.2 * place + 0.25
        _colour_bar(figure, (left / width, -0.2 / height, 1.7 / width, 0.09 / height), *scale)
    if keys := _keys(first, set.intersection(*written)):
        longest = max(len(line) for key in keys for line in str(key.get_label()).split("\n"))
        figure.legend(
            handles=keys,
            loc="upper center",
            bbox_to_anchor=(0.5, -(0.6 if scales else 0) / height),
            ncols=max(1, room // (longest + 5)),
            frameon=False,
            fontsize=8,
            handletextpad=0,
            columnspacing=1,
        )
    return figure


def _scales(picture: Picture, *, with_units: bool) -> list[tuple[str, list[str], list[str]]]:
    """The title, colours and ends of each layer of amounts."""
    points, units, scales = picture.points, picture.units, []
    if "ends" in points and picture.prototypes is None:
        scales.append((points["title"], [g["colour"] for g in points["groups"]], points["ends"]))
    if "shade" in units:
        values = unit_values(units, picture.view)
        ends = [f"{end:.4g}" for end in (values.min(), values.max())]
        # In a strip each map has its own range.
        ends = (
            ["alike", "a gap"] if units.get("isRelief") else ends if with_units else ["low", "high"]
        )
        scales.append((units["title"], ["white", SHADES[units["shade"]]], ends))
    return scales


def _colour_bar(figure: Figure, box: Any, title: str, colours: list[str], ends: list[str]) -> None:
    shades = ScalarMappable(Normalize(0, 1), LinearSegmentedColormap.from_list("", colours))
    bar = figure.colorbar(shades, cax=figure.add_axes(box), orientation="horizontal")
    bar.set_ticks([0, 1], labels=ends, size=8)
    bar.set_label(printable(title, 34), size=8, labelpad=0)
    bar.ax.tick_params(length=0)
    bar.ax.spines["outline"].set(lw=0.3, ec=NEUTRAL)


def _keys(picture: Picture, written: set[str]) -> list[Line2D]:
    """For whatever the names on the map leave unexplained."""

    def entries(layer: Layer, marker: str, opacity: str = "") -> list[Line2D]:
        groups = [] if "ends" in layer else layer.get("groups", [])
        rest = [g for g in groups if layer is not picture.named or g["name"] not in written]
        keys = [_key(g["name"], g["colour"] + opacity, marker) for g in rest[:MOST_KEYS]]
        return keys + [_key(f"and {len(rest) - MOST_KEYS} more", "none")] * (len(rest) > MOST_KEYS)

    points, units, keys = picture.points, picture.units, []
    if picture.prototypes is None:
        keys += entries(points, "o")
        keys += [_key(points["missing"]["name"], NEUTRAL)] if (picture.codes < 0).any() else []
    if picture.shows_points and picture.view.is_held_out.any():
        keys += [_key("training", "white"), _key("held-out", "white", "D")]
    is_repeat = units.get("groups") == points["groups"] and picture.prototypes is None
    return keys + ([] if is_repeat else entries(units, "s", "4d"))


def _key(name: str, colour: str, marker: str = "o") -> Line2D:
    style: dict[str, Any] = {"mec": INK if colour == "white" else "none", "mew": 0.6}
    style["ms"] = 4 if marker == "D" else 5
    # Matplotlib leaves out a key whose name starts with an underscore.
    label = printable(name, 60, 2)
    label = f" {label}" if label.startswith("_") else label
    return Line2D([], [], ls="", marker=marker, mfc=colour, label=label, **style)
