"""Paths as lines and arrows, as `assets/map/figure_paths.js` has them on the live map."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sta_core.arrays import Floats
from sta_explorer.components.export.picture import INK, Picture

PATH_INK = "#5c636e"
MOST_ARROWS = 600
SHORTEST_ARROWED = 0.04  # Of the map's width.
MOST_CROSSINGS = 1 / 3  # Of all steps. More would not stand out.


@dataclass(frozen=True)
class Stroke:
    name: str
    lines: list[Floats]
    colour: str
    opacity: float
    weight: float

    def arrows(self, box: Floats) -> tuple[Floats, Floats]:
        """The middle of each step that shows its direction, and the step. Crowds get one a path."""
        lines = self.lines
        if sum(map(len, lines)) > MOST_ARROWS:
            lines = [line[-2:] for line in lines]
        starts = np.concatenate([line[:-1] for line in lines])
        steps = np.concatenate([np.diff(line, axis=0) for line in lines])
        has_room = np.hypot(*steps.T) > SHORTEST_ARROWED * np.ptp(box[:, 0])
        return (starts + steps / 2)[has_room], steps[has_room]


def strokes(picture: Picture) -> list[Stroke]:
    """All paths and then, darker, their steps from one colour to another."""
    if not picture.paths or not picture.paths["rows"] or picture.prototypes is not None:
        return []
    paths, positions = picture.paths["rows"], picture.view.placed().position
    found = [Stroke(picture.paths["title"], [positions[rows] for rows in paths], PATH_INK, 0.45, 1)]
    codes = np.full(len(positions), -1)
    codes[picture.rows] = picture.codes
    steps = np.array([step for rows in paths for step in pairwise(rows)])
    ends = codes[steps]
    crossings = steps[(ends[:, 0] != ends[:, 1]) & (ends >= 0).all(axis=1)]
    if "ends" not in picture.points and 0 < len(crossings) <= MOST_CROSSINGS * len(steps):
        name = f"{picture.points['title']} changes"
        found.append(Stroke(name, list(positions[crossings]), INK, 0.8, 1.5))
    return found
