"""An unsupervised map of MNIST, beside the time that other SOMs need to vote as well."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.speed.mnist import GRID, fits, mnist
from benchmarks.speed.results import Result, timed
from sta_core.arrays import Floats
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import start
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows
from sta_core.model.trained_map import TrainedMap

# A peer's runs double in length until one matches our error, or takes this many times our time.
PATIENCE = 2

# The peers get our neighbourhood. They write it as exp(-d² / 2σ²), and we as exp(-d² / S).
_RECIPE = Recipe(0, Grid(*GRID))
FIRST_SIGMA, LAST_SIGMA = math.sqrt(_RECIPE.initial_width / 2), math.sqrt(_RECIPE.n_inf / 2)


def minisom() -> Iterator[Result]:
    from minisom import MiniSom

    def train(pixels: Floats, steps: int) -> Floats:
        som = MiniSom(
            *GRID,
            pixels.shape[1],
            sigma=FIRST_SIGMA,
            sigma_decay_function="linear_decay_to_one",
            random_seed=0,
        )
        som.random_weights_init(pixels)
        som.train(pixels, steps, random_order=True)
        return som.get_weights().reshape(-1, pixels.shape[1]).astype(np.float32)

    yield _race("MiniSom", train, 500, "steps")


def fastersom() -> Iterator[Result]:
    from fastersom import SOM

    def train(pixels: Floats, epochs: int) -> Floats:
        som = SOM(
            n_rows=GRID[0],
            n_cols=GRID[1],
            n_epochs=epochs,
            sigma_initial=FIRST_SIGMA,
            sigma_final=LAST_SIGMA,
            device="cpu",
            random_state=0,
        )
        return np.asarray(som.fit(pixels).weights_)

    yield _race("fastersom", train, 2, "epochs")


def _race(name: str, train: Callable[[Floats, int], Floats], length: int, unit: str) -> Result:
    ours, pixels = fits(0), mnist()[0].pixels
    goal = ours.test["unit_vote_error"]
    train(pixels[:1000], 1)
    while True:
        seconds, prototypes = timed(partial(train, pixels, length))
        error = _vote_error(prototypes)
        if error <= goal or seconds > PATIENCE * ours.seconds:
            break
        length *= 2
    outcome = f"{error:.2%}" if error <= goal else f"still {error:.2%}"
    return Result(
        "MNIST, κ=0",
        f"{ours.seconds:.1f} s, {goal:.2%} unit-vote error",
        f"{name}, {length:,} {unit}: {seconds:.1f} s, {outcome}",
        ours.seconds / seconds,
        "< 1",
        ours.seconds < seconds,
    )


def _vote_error(prototypes: Floats) -> float:
    """The test error of a peer's prototypes, by the same vote as ours."""
    train, test = (Rows.of(images.pixels, images.digits, 10) for images in mnist())
    network = replace(start(train.take(slice(10)), _RECIPE).network, prototypes=prototypes)
    return float(np.mean(TrainedMap.of(network, train).place(test).predicted != test.labels))
