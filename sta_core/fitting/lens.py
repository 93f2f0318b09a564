"""The lens Ω: a metric that the labels teach, so that a distance is `|(x - W) Ω|²`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sta_core.arrays import Arrays, Floats, nest, unnest
from sta_core.fitting.adam import Moments, descend
from sta_core.fitting.discriminant import discriminant
from sta_core.fitting.tuning import is_large, tuning_for
from sta_core.model.bands import Band
from sta_core.model.network import Network
from sta_core.model.rows import Rows

# Its gradient costs as much as the rest of a step, and the lens changes slowly.
STEPS_PER_UPDATE = 4
# The decay may be stronger where no linear rule says what to decay toward.
MOST_DECAY, MOST_UNGUIDED_DECAY = 0.048, 0.15
# A linear rule that explains this much of unseen rows' labels is trusted in full.
TRUSTED_FIT = 0.05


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
    def start(cls, rows: Rows, covariance: Floats, guide: Floats | None, strength: float) -> Self:
        """`guide` is the rows' `guiding_lens`, and `strength` the recipe's `lens_strength`."""
        n_rows, width = int(rows.labelled.sum()), len(covariance)
        rest = np.eye(width, dtype=np.float32)
        if guide is not None:
            rest += min(strength, 1) * (guide - rest)
        return cls(
            moments=Moments.zeros(rest, shared=True),
            covariance=covariance.astype(np.float32),
            rest=rest,
            rate=tuning_for(rows).lens_rate * strength,
            # The fewer rows there are for each feature, the less the lens may stray.
            decay=min(width / n_rows, MOST_UNGUIDED_DECAY if guide is None else MOST_DECAY),
        )

    def update(
        self, lens: Floats, gradient: Floats, pace: float, count: int
    ) -> tuple[Floats, Self]:
        """The lens after update number `count`. It keeps the rows' variance: scale is σ's job."""
        rescaling = self.covariance @ lens
        along = np.vdot(gradient, rescaling) / np.vdot(rescaling, rescaling)
        rate = self.rate * pace * math.sqrt(np.vdot(lens, lens) / lens.size)
        lens, moments = descend(lens, gradient - along * rescaling, self.moments, rate, count)
        lens += self.decay * pace * (self.rest - lens)
        lens *= np.sqrt(np.trace(self.covariance) / np.vdot(lens, self.covariance @ lens))
        return lens, replace(self, moments=moments)

    def to_arrays(self) -> Arrays:
        arrays = {name: np.asarray(getattr(self, name)) for name in _ARRAYS}
        return arrays | nest("moments", self.moments.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        covariance, rest, rate, decay = (arrays[name] for name in _ARRAYS)
        moments = Moments.from_arrays(unnest("moments", arrays))
        return cls(moments, covariance, rest, float(rate), float(decay))


_ARRAYS = ("covariance", "rest", "rate", "decay")


def lens_gradient(network: Network, values: Floats, layer: Sequence[Band], delta: Floats) -> Floats:
    """Of the classifier's term, whose outputs have `delta`: `-Σ δ (x - W)ᵀ (x - W) Ω`."""
    # Measured from a point inside the data, the terms cancel with far less rounding.
    origin = network.prototypes[len(network.prototypes) // 2]
    values, prototypes = values - origin, network.prototypes - origin
    pulled, unit_sums = np.empty_like(values), np.zeros(len(prototypes), values.dtype)
    for band in layer:
        weights = delta[band.rows] @ network.classifier[band.units].T
        weights *= band.hidden
        pulled[band.rows] = weights.sum(axis=1)[:, None] / 2 * values[band.rows]
        pulled[band.rows] -= weights @ prototypes[band.units]
        unit_sums[band.units] += weights.sum(axis=0)
    half = values.T @ pulled
    scatter = half + half.T + (prototypes.T * unit_sums) @ prototypes
    return network.through_lens(scatter) * -network.sharpness


def guiding_lens(rows: Rows, covariance: Floats) -> Floats | None:
    """A lens between the plain distance and one that sees only the linear discriminants."""
    if is_large(int(rows.labelled.sum())):
        return None
    directions, fit, misleads = discriminant(rows)
    if fit <= 0 or misleads:
        return None
    share = (1 - tuning_for(rows).plain_share) * min(fit / TRUSTED_FIT, 1)
    metric = directions @ directions.T
    metric *= np.trace(covariance) / np.vdot(metric, covariance)
    squares, axes = np.linalg.eigh(share * metric + (1 - share) * np.eye(len(covariance)))
    root: Floats = (axes * np.sqrt(squares)) @ axes.T
    return root
