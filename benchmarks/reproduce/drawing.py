"""Panels of rows, in the product's colours."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sta_core.arrays import Floats, Ints
from sta_core.model.grid import Grid
from sta_explorer.components.shared.palette import class_colour
from sta_explorer.service.training.training_data import drawn_rows

PANEL_INCHES = 2.4
MOST_POINTS = 10_000


def panels(title: str, rows: int, columns: int) -> tuple[Figure, Sequence[Sequence[Axes]]]:
    size = PANEL_INCHES * columns + 0.3, (PANEL_INCHES + 0.15) * rows + 0.85
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, fontweight="bold")
    return figure, figure.subplots(rows, columns, squeeze=False).tolist()


def draw_map(axes: Axes, grid: Grid, positions: Floats, labels: Ints) -> None:
    draw_scatter(axes, positions, labels)
    (left, top), (right, bottom) = grid.extent
    axes.set(xlim=(left, right), ylim=(bottom, top), box_aspect=(bottom - top) / (right - left))


def draw_scatter(axes: Axes, positions: Floats, labels: Ints) -> None:
    shown = drawn_rows(len(labels))
    shown = shown[np.isfinite(positions[shown, 0])][:MOST_POINTS]
    area = 180 / np.sqrt(len(shown))
    axes.scatter(*positions[shown].T, s=area, c=colours(labels[shown]).tolist(), linewidths=0)
    axes.set(xticks=[], yticks=[], box_aspect=1)


def colours(labels: Ints) -> np.typing.NDArray[np.str_]:
    return np.array([class_colour(code) for code in range(labels.max() + 1)])[labels]


def add_legend(figure: Figure, names: Sequence[str]) -> None:
    keys = [
        Line2D([], [], ls="", marker="o", color=class_colour(code), label=name)
        for code, name in enumerate(names)
    ]
    figure.legend(
        handles=keys,
        loc="outside lower center",
        ncols=len(keys),
        frameon=False,
        handletextpad=0,
        columnspacing=0.8,
    )
