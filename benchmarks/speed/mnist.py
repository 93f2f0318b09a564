"""MNIST, and the STA's default fits of it, which several rows share."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks.speed.results import timed
from sta_core import STA
from sta_core.arrays import Floats, Ints
from sta_core.measures.quality import Measures, evaluate
from sta_core.model.rows import Rows
from sta_explorer.tables.bundled.catalog import load_dataset

GRID = (30, 30)
SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Images:
    """Float32 pixels from 0 to 1, which every contender is given, and their digits."""

    pixels: Floats
    digits: Ints

    def rows(self, model: STA) -> Rows:
        return replace(model.to_rows(self.pixels), labels=self.digits, n_classes=10)


@dataclass(frozen=True)
class Fits:
    """The median time and the mean test measures over `SEEDS`, and the last seed's model."""

    seconds: float
    test: dict[str, float]
    model: STA


@cache
def mnist() -> tuple[Images, Images]:
    """The 60,000 training images and the 10,000 test images."""
    dataset = load_dataset("mnist")
    pixels = dataset.table[dataset.features("digit")].to_numpy(np.float32) / 255
    digits, is_test = dataset.classes("digit").codes, dataset.own_test_rows
    assert is_test is not None
    return Images(pixels[~is_test], digits[~is_test]), Images(pixels[is_test], digits[is_test])


@cache
def fits(kappa: float) -> Fits:
    models = [STA(kappa, GRID, random_state=seed) for seed in SEEDS]
    seconds, measures = zip(*map(_fit, models), strict=True)
    means = {name: float(np.mean([each[name] for each in measures])) for name in measures[0]}
    return Fits(float(np.median(seconds)), means, models[-1])


def _fit(model: STA) -> tuple[float, Measures]:
    train, test = mnist()
    seconds, _ = timed(lambda: model.fit(train.pixels, train.digits))
    return seconds, evaluate(model.map_.network, train.rows(model), test.rows(model)).held_out
