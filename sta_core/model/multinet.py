"""Ahmad and Vrusias's multi-net: Hebbian links between the units of two maps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sta_core.arrays import Floats, Ints, chunks
from sta_core.model.network import Network, squared_distances

# A unit fires at (the winner's squared distance / its own) to this power. As a ratio, it lets a
# row that fits one unit well fire that one alone, and a row unlike any fire many.
# Recall is broader than learning, so that a question hears from several pictures like it.
SHARPNESS, RECALL_SHARPNESS = 10, 4
# Each unit counts as having seen this many more rows, with no link. One row is then weak evidence.
PRIOR_ROWS = 0.5
NEIGHBOURS = 10
_LEAST_DISTANCE = 1e-6
# Below this, the power gives float32's slow denormals.
_LEAST_RATIO = 0.05


def firing(network: Network, values: Floats, sharpness: int = SHARPNESS) -> Floats:
    """Each row's activation, shared out over the units to sum to 1: shape (n, n_units)."""
    fired = np.empty((len(values), network.grid.n_units), np.float32)
    for part in chunks(len(values), network.grid.n_units):
        distances = network.distances(values[part]).clip(min=_LEAST_DISTANCE)
        ratios = distances.min(axis=1, keepdims=True) / distances
        fired[part] = ratios.clip(min=_LEAST_RATIO) ** sharpness
    fired /= fired.sum(axis=1, keepdims=True)
    return fired


@dataclass(frozen=True, eq=False)
class Links:
    """How much each unit of one layer fired together with each unit of another.

    Attributes:
        weights: Hebb's rule, the sum over the rows of `source × target`: shape (sources, targets).
        exposure: how much each source unit fired at all, shape (sources,).
    """

    weights: Floats
    exposure: Floats

    @classmethod
    def learn(cls, source: Floats, target: Any) -> Self:
        """From the same rows' activity on each layer. `target` may be a sparse matrix."""
        return cls(np.asarray(source.T @ target), source.sum(axis=0))

    @property
    def strengths(self) -> Floats:
        """The target's mean activity when each source unit fires, so busy units do not win."""
        return self.weights / (self.exposure + PRIOR_ROWS)[:, None]


def neighbour_weights(values: Floats, known: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest `known` rows, and weights that fall with rank and sum to 1."""
    count = min(NEIGHBOURS, len(known))
    nearest = np.empty((len(values), count), np.intp)
    for part in chunks(len(values), len(known)):
        nearest[part] = best(-squared_distances(values[part], known), count)
    weights = 1 / np.arange(1, count + 1)
    return nearest, weights / weights.sum()


def best(scores: Floats, count: int) -> Ints:
    """The places of the highest scores along the last axis, best first."""
    return np.argsort(-scores, axis=-1, kind="stable")[..., :count]


def precision_at(count: int, scores: Floats, relevant: Any) -> float:
    """The share of each query's `count` best answers that are right: (queries, answers)."""
    return float(np.take_along_axis(relevant, best(scores, count), axis=1).mean())
