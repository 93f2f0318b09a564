"""A million rows beside a hundred thousand: time, and memory."""

import tracemalloc
from collections.abc import Iterator

import numpy as np

from benchmarks.speed.results import Result, timed
from sta_core import STA
from sta_core.arrays import Floats, Ints

MANY, FEW, FEATURES, CLASSES = 1_000_000, 100_000, 50, 10
MAX_TIME_RATIO = 10
MAX_MEMORY_RATIO = 3


def million() -> Iterator[Result]:
    features, labels = _blobs()
    few, _ = timed(lambda: STA().fit(features[:FEW], labels[:FEW]))
    many, _ = timed(lambda: STA().fit(features, labels))
    work = f"{MANY:,} × {FEATURES}"
    yield Result(
        f"{work}, time",
        f"{many:.1f} s",
        f"{FEW:,} rows: {few:.1f} s",
        many / few,
        f"≤ {MAX_TIME_RATIO}",
        many / few <= MAX_TIME_RATIO,
    )

    # A fit of its own, since tracing slows it.
    tracemalloc.start()
    STA().fit(features, labels)
    peak = features.nbytes + tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Result(
        f"{work}, memory",
        f"{peak / 1e6:.0f} MB at the peak, with the data",
        f"the data: {features.nbytes / 1e6:.0f} MB",
        peak / features.nbytes,
        f"≤ {MAX_MEMORY_RATIO}",
        peak / features.nbytes <= MAX_MEMORY_RATIO,
    )


def _blobs() -> tuple[Floats, Ints]:
    rng = np.random.default_rng(0)
    labels = rng.integers(CLASSES, size=MANY)
    features = rng.standard_normal((MANY, FEATURES), np.float32)
    features += rng.standard_normal((CLASSES, FEATURES), np.float32)[labels]
    return features, labels
