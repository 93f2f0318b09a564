"""Fitting MNIST with its labels, and placing new rows, beside supervised UMAP."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from sklearn.neighbors import KNeighborsClassifier

from benchmarks.speed.mnist import fits, mnist
from benchmarks.speed.results import Result, timed

MAX_TOPOGRAPHIC_ERROR = 0.15
MAX_PLACING_RATIO = 0.05
# Above 4,096 rows, so that the warm-up compiles the approximate search that the real fit uses.
WARM_UP_ROWS = 5000
WARM_UP_EPOCHS = 12


@dataclass(frozen=True)
class Umap:
    fit_seconds: float
    transform_seconds: float
    test_error: float


def supervised() -> Iterator[Result]:
    yield _fitting(kappa=1, max_ratio=0.1, max_error=_umap().test_error)


def mixed() -> Iterator[Result]:
    yield _fitting(kappa=0.5, max_ratio=0.25, max_error=0.07)


def placing() -> Iterator[Result]:
    peer, model, (_, test) = _umap(), fits(1).model, mnist()
    seconds, _ = timed(lambda: model.transform(test.pixels), repeats=5)
    ratio = seconds / peer.transform_seconds
    yield Result(
        f"Placing {len(test.pixels):,} new rows",
        f"{seconds:.3f} s",
        f"UMAP: {peer.transform_seconds:.2f} s",
        ratio,
        f"≤ {MAX_PLACING_RATIO}",
        ratio <= MAX_PLACING_RATIO,
    )


def _fitting(kappa: float, max_ratio: float, max_error: float) -> Result:
    peer, ours = _umap(), fits(kappa)
    error, disorder = ours.test["prediction_error"], ours.test["topographic_error"]
    ratio = ours.seconds / peer.fit_seconds
    return Result(
        f"MNIST, κ={kappa}",
        f"{ours.seconds:.1f} s, {error:.2%} error, TE {disorder:.3f}",
        f"supervised UMAP: {peer.fit_seconds:.1f} s, {peer.test_error:.2%} error",
        ratio,
        f"≤ {max_ratio}, error ≤ {max_error:.1%}, TE ≤ {MAX_TOPOGRAPHIC_ERROR}",
        ratio <= max_ratio and error <= max_error and disorder <= MAX_TOPOGRAPHIC_ERROR,
    )


@cache
def _umap() -> Umap:
    """With its defaults. It gets no seed, since a seed would hold it to one thread."""
    from umap import UMAP

    train, test = mnist()
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        few = slice(WARM_UP_ROWS)
        brief = UMAP(n_epochs=WARM_UP_EPOCHS).fit(train.pixels[few], train.digits[few])
        brief.transform(test.pixels[:100])
        fit_seconds, model = timed(lambda: UMAP().fit(train.pixels, train.digits))
        # The first call builds and compiles a search index, which is not the cost of placing rows.
        model.transform(test.pixels[:100])
        transform_seconds, placed = timed(lambda: model.transform(test.pixels))
    voters = KNeighborsClassifier(15).fit(model.embedding_, train.digits)
    return Umap(fit_seconds, transform_seconds, 1 - voters.score(placed, test.digits))
