"""A training step, beside the bare matrix products of the same batch, grid and heads."""

from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_digits

from benchmarks.speed.mnist import GRID, mnist
from benchmarks.speed.results import Result, timed
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import advance, start
from sta_core.model.grid import Grid
from sta_core.model.projection import Projection
from sta_core.model.rows import Rows

# A small step has less arithmetic to hide Python behind.
MAX_LARGE_RATIO, MAX_SMALL_RATIO = 1 / 0.6, 3
# A run alternates with its products this many times, so that both meet the same machine.
TURNS = 10


def large() -> Iterator[Result]:
    train, _ = mnist()
    rows = Projection.fit(train.pixels).project(train.pixels, train.digits, 10)
    for kappa in (1, 0.5):
        yield _step("MNIST", rows, Recipe(kappa, Grid(*GRID)), MAX_LARGE_RATIO)


def small() -> Iterator[Result]:
    pixels, digits = load_digits(return_X_y=True)
    rows = Rows.of(pixels / 16, digits, 10)
    yield _step("Digits", rows, Recipe(0.5, Grid(15, 15)), MAX_SMALL_RATIO)


def _step(name: str, rows: Rows, recipe: Recipe, max_ratio: float) -> Result:
    """Means over a whole run, since a step is slower while the neighbourhood is wide."""
    total, state = recipe.total_steps(len(rows)), start(rows, recipe)
    factors = [(_ones(left), _ones(right)) for left, right in _product_shapes(rows, recipe)]
    products = [(left, right, left @ right) for left, right in factors]
    step = bare = 0.0
    for _ in range(TURNS):
        seconds, state = timed(lambda s=state: advance(s, rows, recipe, total // TURNS))
        step += seconds / total
        bare += timed(lambda: [np.matmul(*each) for each in products], repeats=21)[0] / TURNS
    return Result(
        f"One step, {name}, κ={recipe.kappa}",
        f"{step * 1e3:.2f} ms",
        f"its dense products: {bare * 1e3:.2f} ms",
        step / bare,
        f"≤ {max_ratio:.2f}",
        step / bare <= max_ratio,
    )


def _product_shapes(rows: Rows, recipe: Recipe) -> Iterator[tuple[tuple[int, ...], ...]]:
    """The factors of every product in the reference step."""
    grid, n, k = recipe.grid, recipe.batch_size(len(rows)), rows.values.shape[1]
    units = grid.n_units
    yield (n, k), (k, units)  # distances
    for outputs, share in ((k, 1 - recipe.kappa), (rows.n_classes, recipe.kappa)):
        if share:
            yield (n, units), (units, outputs)  # a head's output
            yield (units, n), (n, outputs)  # its gradient
            yield (n, outputs), (outputs, units)  # its part of the hidden layer's delta
    yield (units, n), (n, k)  # the prototypes' gradient
    yield (grid.rows, grid.rows), (grid.rows, grid.columns * k)  # its blur, down
    yield (grid.columns, grid.columns), (grid.rows, grid.columns, k)  # and across
    yield (units, n), (n, k)  # the anchor


def _ones(shape: tuple[int, ...]) -> np.ndarray:
    return np.ones(shape, np.float32)
