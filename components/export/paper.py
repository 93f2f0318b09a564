"""Figures for print, drawn with Matplotlib."""

import io
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sta_core.arrays import Floats
from sta_core.grid import Grid
from sta_explorer.components.shared.layers import Layer, point_codes
from sta_explorer.components.shared.palette import NEUTRAL, SHADES
from sta_explorer.data.cells import shortened
from sta_explorer.service.results.geometry import extent
from sta_explorer.service.results.result import Result
from sta_explorer.service.training.training_data import drawn_rows

# A name with two dollar signs is not a formula, and an SVG's text stays editable.
mpl.rcParams.update({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9})
warnings.filterwarnings("ignore", "Glyph .* missing from")

DOTS_PER_INCH = 300
MOST_VECTOR_POINTS = 10_000
LEGEND_ROWS, MOST_LEGEND_ENTRIES = 24, 48
INK = "#1b1e24"


@dataclass(frozen=True)
class Points:
    """Rows on a grid, in the order of `drawn_rows`."""

    grid: Grid
    positions: Floats
    is_held_out: np.typing.NDArray[np.bool_]
    colours: np.typing.NDArray[np.str_]

    def draw(self, axes: Axes, scale: float = 1.0) -> None:
        places = self.positions
        area = scale * float(np.clip(420 / np.sqrt(len(places)), 1, 30))
        for held, marker, edge in ((False, "o", "white"), (True, "D", INK)):
            chosen = self.is_held_out == held
            axes.scatter(
                places[chosen, 0],
                places[chosen, 1],
                s=area * (0.75 if held else 1),
                c=self.colours[chosen].tolist(),
                marker=marker,
                edgecolors=edge,
                linewidths=0.09 * np.sqrt(area) if area > 3 else 0,
                rasterized=len(places) > MOST_VECTOR_POINTS,
            )
        (left, top), (right, bottom) = extent(self.grid)
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set(xticks=[], yticks=[])


def map_figure(result: Result, points: Layer, units: Layer) -> Figure:
    """The finished map under the page's colour and background layers."""
    rows = drawn_rows(len(result.labels))
    codes = point_codes(points, result)
    groups = [*points["groups"], points.get("missing", {"name": "", "colour": NEUTRAL})]
    colours = np.array([group["colour"] for group in groups])
    figure = Figure(figsize=(6.8, 5.4), layout="compressed")
    axes = figure.subplots()
    patches = _shade(axes, units, result)
    held = result.is_held_out[rows]
    Points(result.map.grid, result.placement.position[rows], held, colours[codes]).draw(axes)

    keys = []
    if "ends" in points:
        _colour_bar(axes, ListedColormap(colours[:-1]), points["title"], points["ends"])
    else:
        keys = [_key(group["name"], group["colour"]) for group in points["groups"]]
    if len(keys) > MOST_LEGEND_ENTRIES:
        keys[MOST_LEGEND_ENTRIES:] = [_key(f"and {len(keys) - MOST_LEGEND_ENTRIES} more", "none")]
    keys += [_key(groups[-1]["name"], NEUTRAL)] if (codes < 0).any() else []
    keys += [_key("training", NEUTRAL), _key("held-out", NEUTRAL, "D")] if held.any() else []
    keys += patches if units.get("groups") != points["groups"] else []
    if keys:
        axes.legend(
            handles=keys,
            title=None if "ends" in points else points["title"],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            alignment="left",
            ncols=1 + (len(keys) - 1) // LEGEND_ROWS,
        )
    sampled = f", {len(rows):,} of {len(result.labels):,} rows" * (len(rows) < len(result.labels))
    axes.set_title(f"{result.dataset.title}, κ = {result.settings.kappa:g}{sampled}", loc="left")
    return figure


def image_bytes(figure: Figure, kind: str) -> bytes:
    """`kind` is `png` or `svg`."""
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=DOTS_PER_INCH, bbox_inches="tight", facecolor="white")
    return file.getvalue()


def _unit_values(layer: Layer, result: Result) -> Any:
    trained = result.map
    match layer["source"]:
        case "u_matrix":
            return trained.u_matrix()
        case "hits":
            return np.bincount(result.placement.unit, minlength=trained.grid.n_units)
        case "unit_classes":
            return trained.unit_classes()
    return np.array(layer["values"])


def _shade(axes: Axes, layer: Layer, result: Result) -> list[Line2D]:
    """Draw the background, and give the legend entries that it needs."""
    if layer["source"] is None:
        return []
    values = _unit_values(layer, result)
    if "groups" not in layer:
        shades = LinearSegmentedColormap.from_list("", ["white", SHADES[layer["shade"]]])
        _fill_cells(axes, result.map.grid, shades(Normalize()(values.astype(float))))
        _colour_bar(
            axes, shades, layer["title"], [f"{end:.4g}" for end in (values.min(), values.max())]
        )
        return []
    groups = layer["groups"]
    tints = 0.7 + 0.3 * to_rgba_array([*(group["colour"] for group in groups), "white"])
    _fill_cells(axes, result.map.grid, tints[values])
    return [_key(g["name"], g["colour"] + "4d", "s") for g in groups[:MOST_LEGEND_ENTRIES]]


def _fill_cells(axes: Axes, grid: Grid, colours: Any) -> None:
    """An edge in each cell's own colour closes the seams between them."""
    corners = list(grid.positions[:, None, :] + grid.cell_outline)
    axes.add_collection(PolyCollection(corners, facecolors=colours, edgecolors="face", lw=0.3))


def _colour_bar(axes: Axes, colours: Any, title: str, ends: list[str]) -> None:
    bar = axes.figure.colorbar(
        ScalarMappable(Normalize(0, 1), colours), ax=axes, location="bottom", shrink=0.5, pad=0.02
    )
    bar.set_ticks([0, 1], labels=ends)
    bar.set_label(title, labelpad=-8)


def _key(name: str, colour: str, marker: str = "o") -> Line2D:
    edge = INK if marker == "D" else "none"
    return Line2D([], [], ls="", marker=marker, mfc=colour, mec=edge, label=shortened(name, 44))
