"""The lens Ω: a metric that the labels teach, so that a distance is `|(x - W) Ω|²`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sta_core.analysis.sampling import group_numbers
from sta_core.arrays import Arrays, Floats, nest, unnest
from sta_core.fitting.adam import Moments, descend
from sta_core.fitting.discriminant import discriminant
from sta_core.fitting.relevance import relevance, studied
from sta_core.model.network import Network
from sta_core.model.rows import Rows
from sta_core.model.strips import Strip

# Its gradient costs as much as the rest of a step, and the lens changes slowly.
STEPS_PER_UPDATE = 4
# Of one update, in the lens's own root mean square.
LENS_RATE = 0.03
MOST_DECAY = 0.15
# A linear rule that explains this much of unseen rows' labels has this share of the guide.
TRUSTED_FIT, MOST_DISCRIMINANT_SHARE = 0.75, 0.95
# A lens gathers the variance in few directions, and σ grows by this share to cover them.
WIDENING = 0.2


@dataclass(frozen=True, eq=False)
class LensState:
    """What the lens's training needs beside the lens itself.

    Attributes:
        covariance: the rows', shape (k, k).
        rest: the lens that it decays toward, shape (k, k).
        rate, decay: of one update, at full pace.
    """

    moments: Moments
    covariance: Floats
    rest: Floats
    rate: float
    decay: float

    @classmethod
    def start(
        cls, rows: Rows, covariance: Floats, guide: Floats, strength: float, growth: float
    ) -> Self:
        """`guide` is the rows' `guiding_lens`, `strength` the recipe's, `growth` the batch's."""
        identity = np.eye(len(covariance))
        rest = _keeping_variance(identity + min(strength, 1) * (guide - identity), covariance)
        return cls(
            moments=Moments.zeros(rest, shared=True),
            covariance=covariance.astype(np.float32),
            rest=rest,
            # Adam makes more of a steady gradient, and a strong lens must not outrun the map.
            rate=LENS_RATE * strength / growth ** (min(strength, 1) / 2),
            # The fewer rows there are for each feature, the less the lens may stray.
            decay=min(len(covariance) / int(rows.labelled.sum()), MOST_DECAY) / growth,
        )

    def update(
        self, lens: Floats, gradient: Floats, pace: float, count: int
    ) -> tuple[Floats, Self]:
        """The lens after update number `count`."""
        rescaling = self.covariance @ lens
        along = np.vdot(gradient, rescaling) / np.vdot(rescaling, rescaling)
        rate = self.rate * pace * math.sqrt(np.vdot(lens, lens) / lens.size)
        lens, moments = descend(lens, gradient - along * rescaling, self.moments, rate, count)
        lens += self.decay * pace * (self.rest - lens)
        return _keeping_variance(lens, self.covariance), replace(self, moments=moments)

    def to_arrays(self) -> Arrays:
        arrays = {name: np.asarray(getattr(self, name)) for name in _ARRAYS}
        return arrays | nest("moments", self.moments.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        covariance, rest, rate, decay = (arrays[name] for name in _ARRAYS)
        moments = Moments.from_arrays(unnest("moments", arrays))
        return cls(moments, covariance, rest, float(rate), float(decay))


_ARRAYS = ("covariance", "rest", "rate", "decay")


def lens_gradient(
    network: Network, values: Floats, layer: Sequence[Strip], delta: Floats
) -> Floats:
    """Of the classifier's term, whose outputs have `delta`: `-Σ δ (x - W)ᵀ (x - W) Ω`."""
    # Measured from a point inside the data, the terms cancel with far less rounding.
    origin = network.prototypes[len(network.prototypes) // 2]
    values, prototypes = values - origin, network.prototypes - origin
    pulled, unit_sums = np.empty_like(values), np.zeros(len(prototypes), values.dtype)
    for strip in layer:
        weights = delta[strip.rows] @ network.classifier[strip.units].T
        weights *= strip.hidden
        pulled[strip.rows] = weights.sum(axis=1)[:, None] / 2 * values[strip.rows]
        pulled[strip.rows] -= weights @ prototypes[strip.units]
        unit_sums[strip.units] += weights.sum(axis=0)
    half = values.T @ pulled
    scatter = half + half.T + (prototypes.T * unit_sums) @ prototypes
    return network.through_lens(scatter) * -network.sharpness


def guiding_lens(rows: Rows, covariance: Floats) -> Floats:
    """A lens that weighs each feature by its relevance, and stretches the linear discriminants."""
    index, targets = studied(rows)
    values, metric = rows.values[index], rows.relevance
    if metric is None:
        metric = np.diag(relevance(values, targets))
    weighing = _keeping_variance(_root(metric), covariance)
    directions, fit = discriminant(values @ weighing, targets, group_numbers(rows)[index])
    plain = np.eye(len(covariance))
    if fit <= 0:
        return plain
    # A weak linear rule must not hide the features that matter only together. Relevance is
    # trusted twice as soon, and so is a number's rule, or the map would follow its noise.
    trust = min(2 * fit / TRUSTED_FIT, 1)
    share = min(fit / TRUSTED_FIT if rows.numbers is None else trust, MOST_DISCRIMINANT_SHARE)
    along = _keeping_variance(weighing @ directions, covariance)
    rest = trust * weighing @ weighing + (1 - trust) * plain
    return _root(share * along @ along.T + (1 - share) * rest)


def _keeping_variance(lens: Floats, covariance: Floats) -> Floats:
    """Scaled so that the rows vary as much through it as without: scale is σ's job."""
    scaled: Floats = lens * np.sqrt(np.trace(covariance) / np.vdot(lens, covariance @ lens))
    return scaled.astype(np.float32)


def _root(metric: Floats) -> Floats:
    squares, axes = np.linalg.eigh(metric)
    root: Floats = (axes * np.sqrt(squares.clip(min=0))) @ axes.T
    return root
