"""Adam, as a pure function from moments to moments."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats

BETA_1 = 0.9
BETA_2 = 0.99
EPSILON = 1e-8
_STEPS_PER_FLUSH = 64


@dataclass(frozen=True, eq=False)
class Moments:
    """Running means of a gradient and of its square.

    `square` has the weights' shape, or is one number that they all share. Sharing it keeps the
    gradient's direction, so a weight with a faint gradient moves little.
    """

    mean: Floats
    square: Floats

    @classmethod
    def zeros(cls, weights: Floats, *, shared: bool = False) -> Self:
        return cls(np.zeros_like(weights), np.zeros(() if shared else weights.shape, weights.dtype))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"mean": self.mean, "square": np.asarray(self.square)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["mean"], arrays["square"])


def descend(
    weights: Floats, gradient: Floats | None, moments: Moments, rate: float, step: int
) -> tuple[Floats, Moments]:
    """The weights and moments after step number `step`, counted from 1. No gradient, no step."""
    if gradient is None:
        return weights, moments
    is_shared = moments.square.ndim == 0
    square = np.vdot(gradient, gradient) / gradient.size if is_shared else np.square(gradient)
    # Adding epsilon here, not to the root, keeps an idle weight's moment clear of denormals.
    square += EPSILON**2
    square -= moments.square
    square *= 1 - BETA_2
    square += moments.square

    mean = gradient - moments.mean
    mean *= 1 - BETA_1
    mean += moments.mean
    if step % _STEPS_PER_FLUSH == 0:
        _flush_to_zero(mean)

    move = -rate * math.sqrt(1 - BETA_2**step) / (1 - BETA_1**step) / np.sqrt(square)
    move *= mean
    move += weights
    return move, Moments(mean, square)


def _flush_to_zero(array: Floats) -> None:
    """Round away what is far below epsilon, before it decays to a slow float32 denormal."""
    array += EPSILON
    array -= EPSILON
