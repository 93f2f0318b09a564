"""The settings of one training run."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from sta_core.model.grid import Grid

# Raise this with any change that gives a different map for the same rows and recipe.
METHOD_VERSION = 12

DEFAULT_N0 = 20.0

STEPS = 1000
# A longer table has more to teach, so its batches grow to give it this many passes.
USUAL_EPOCHS = 25
LEAST_BATCH, MOST_BATCH = 64, 512


@dataclass(frozen=True)
class Recipe:
    """How to train a map.

    Attributes:
        kappa: 0 trains an autoencoder, 1 a classifier.
        n0, n_inf: the neighbourhood's width S at the start and the end. `n0=None` is 20.
        epochs: passes over the rows, possibly fractional. `None` picks a budget of steps.
        sigma, prototype_rate, output_rate, anchor: multiples of the defaults.
        lens: a multiple of the lens's strength. 0 is the paper's network, with its fixed distance.
        seed: decides the order of the rows, which is all that is random.
    """

    kappa: float
    grid: Grid
    n0: float | None = None
    n_inf: float = 2.0
    epochs: float | None = None
    sigma: float = 1.0
    prototype_rate: float = 1.0
    output_rate: float = 1.0
    anchor: float = 1.0
    seed: int = 0
    lens: float = 1.0

    def __post_init__(self) -> None:
        if not (_is_finite(self.kappa) and 0 <= self.kappa <= 1):
            raise ValueError(f"kappa must be from 0 to 1, not {self.kappa!r}.")
        optional = [name for name in ("n0", "epochs") if getattr(self, name) is not None]
        for name in ("n_inf", "sigma", *optional):
            value = getattr(self, name)
            if not (_is_finite(value) and value > 0):
                raise ValueError(f"{name} must be a number above 0, not {value!r}.")
        for name in ("prototype_rate", "output_rate", "anchor", "lens"):
            value = getattr(self, name)
            if not (_is_finite(value) and value >= 0):
                raise ValueError(f"{name} must be a number of 0 or more, not {value!r}.")
        if self.n0 is not None and self.n0 < self.n_inf:
            raise ValueError(f"n0 ({self.n0}) must be at least n_inf ({self.n_inf}).")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(f"seed must be a whole number of 0 or more, not {self.seed!r}.")

    @property
    def initial_width(self) -> float:
        """N₀, with its default filled in."""
        return max(DEFAULT_N0, self.n_inf) if self.n0 is None else self.n0

    @property
    def has_lens(self) -> bool:
        return bool(self.kappa and self.lens)

    def lens_strength(self, *, is_number: bool) -> float:
        """A little lens does much for classes, which need only win. A number must be met."""
        return float(self.lens * self.kappa ** (0.5 if is_number else 2))

    def batch_size(self, n_rows: int) -> int:
        """A short run gives up rows in each step before it gives up steps."""
        size = min(self.epochs or USUAL_EPOCHS, USUAL_EPOCHS) * n_rows / STEPS
        return min(max(round(size), LEAST_BATCH), MOST_BATCH, n_rows)

    def total_steps(self, n_rows: int) -> int:
        if self.epochs is None:
            return STEPS
        return max(1, round(self.epochs * n_rows / self.batch_size(n_rows)))

    def rows_seen(self, n_rows: int) -> int:
        """The run's length in rows, counting repeats."""
        return self.total_steps(n_rows) * self.batch_size(n_rows)


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
