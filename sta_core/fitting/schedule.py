"""How the neighbourhood narrows and the rates fall as `progress` goes from 0 to 1."""

import math
from dataclasses import dataclass

from sta_core.fitting.anchor import MOST_ANCHOR
from sta_core.fitting.recipe import Recipe

# For batches of one row. The rates grow with the cube root of the size, as its noise falls.
PROTOTYPE_RATE, HEAD_RATE = 0.00065, 0.009
# Larger batches order a map sooner, which leaves more of the run for the labels to sharpen it.
NARROWING_BATCH = 128
# The width of the blur on the prototypes' gradient, as a share of the neighbourhood's.
BLUR = 0.7
# The power of 1 - κ. A linear fade would leave most of the map's change to the last of κ's range.
ANCHOR_FADE = 1.3
# The prototypes' rate grows with n_units / n_inf, up to this value of it.
MAX_FINENESS = 250


@dataclass(frozen=True)
class Rates:
    """The strengths of one step. `prototypes` is in the features' standard deviations."""

    prototypes: float
    decoder: float
    classifier: float
    anchor: float
    pace: float


def width_at(progress: float, recipe: Recipe, batch_size: int = 1) -> float:
    """S(t) of Eq. 3, but on a logarithmic scale, which leaves longer for the fine detail."""
    narrowed = min(progress * max(batch_size / NARROWING_BATCH, 1), 1)
    remaining = (1 + math.cos(math.pi * narrowed)) / 2
    return float(recipe.n_inf * (recipe.initial_width / recipe.n_inf) ** remaining)


def rates_at(
    progress: float,
    recipe: Recipe,
    kappa: float,
    n_classes: int,
    batch_size: int,
    least_anchor: float,
    lens_strength: float = 0,
) -> Rates:
    width = width_at(progress, recipe, batch_size)
    pace = min(1.0, 2 * (1 - progress))
    speed = pace * math.cbrt(batch_size)
    # On a coarse map each unit gets a steady gradient, which would drive it out of the data.
    fineness = min(recipe.grid.n_units / recipe.n_inf, MAX_FINENESS)
    # A wide neighbourhood sums many units, and at the full rate would saturate the outputs.
    output = float(recipe.output_rate * speed * recipe.n_inf / width)
    # A lens keeps a map in order too, by dimming the directions that it would fold into.
    fade = (1 - kappa) ** ANCHOR_FADE * (1 - lens_strength)
    anchor = least_anchor + (MOST_ANCHOR - least_anchor) * fade
    return Rates(
        prototypes=float(PROTOTYPE_RATE * recipe.prototype_rate * math.sqrt(fineness) * speed),
        decoder=HEAD_RATE * output,
        # A class's output starts near a logit of -log(n_classes), and has that far to climb.
        classifier=HEAD_RATE * output * math.log(max(n_classes, 2)),
        anchor=float(anchor * recipe.anchor * (1 + pace) / 2),
        pace=pace,
    )
