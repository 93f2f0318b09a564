"""Fig. 2c: two distant blobs that share a label."""

import numpy as np
from matplotlib.figure import Figure

from benchmarks.reproduce.drawing import add_legend, draw_map, panels
from benchmarks.reproduce.study import Study
from sta_core.arrays import Ints
from sta_core.model.grid import Grid

SHARED, APART = "three-clusters", "four-clusters"
DISTANT_BLOBS = (2, 3)
# A merge can come and go with the seed, so it takes many.
SEEDS = range(100, 110)
MERGED_CONTACT, APART_CONTACT = 0.9, 0.1


def blobs(study: Study, seed: int) -> Ints:
    """Each training row's blob. The two cluster sets have the same rows and the same split."""
    return study.split(APART, seed).data.train.labels


def contact(grid: Grid, first: Ints, second: Ints) -> float:
    """The share of two groups' rows that are on or beside a unit with a row of the other group."""
    near = grid.adjacent(first[:, None], second) | (first[:, None] == second)
    return float(np.concatenate([near.any(axis=1), near.any(axis=0)]).mean())


def blobs_at(study: Study, name: str, **settings: float) -> tuple[float, float]:
    """The distant blobs' contact, and how many units they hold: means over `SEEDS`."""
    found = []
    for seed in SEEDS:
        run = study.run(name, seed=seed, **settings)
        units = [run.train_placement.unit[blobs(study, seed) == blob] for blob in DISTANT_BLOBS]
        found.append((contact(run.map.grid, *units), len(np.union1d(*units))))
    share, held = np.mean(found, axis=0)
    return float(share), float(held)


def merging_figure(study: Study) -> Figure:
    shown = {
        "κ=0": study.run(SHARED, kappa=0),
        "κ=1, one label": study.run(SHARED, kappa=1),
        "κ=1, two labels": study.run(APART, kappa=1),
        "κ=1, one label, no lens": study.run(SHARED, kappa=1, lens=0),
    }
    figure, (row,) = panels("Fig. 2c: blobs C and D in their own colours", 1, len(shown))
    for axes, (title, run) in zip(row, shown.items(), strict=True):
        draw_map(axes, run.map.grid, run.train_placement.position, blobs(study, 0))
        axes.set(title=title)
    add_legend(figure, study.split(APART).classes.names)
    return figure
