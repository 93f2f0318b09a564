"""How the neighbourhood narrows and the rates fall as `progress` goes from 0 to 1.

A larger batch has a steadier gradient. It orders a map sooner and lets the heads learn faster,
and that is all that a table's size changes.
"""

import math
from dataclasses import dataclass

from sta_core.fitting.anchor import MOST_ANCHOR
from sta_core.fitting.recipe import LEAST_BATCH, Recipe
from sta_core.model.network import Network

PROTOTYPE_RATE, HEAD_RATE = 0.0026, 0.036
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


def width_at(progress: float, recipe: Recipe, batch_size: int = LEAST_BATCH) -> float:
    """S(t) of Eq. 3, but on a logarithmic scale, which leaves longer for the fine detail."""
    narrowed = min(progress * growth(batch_size), 1)
    # In hundredths, so that several steps share the work of one Gaussian.
    remaining = round((1 + math.cos(math.pi * narrowed)) / 2, 2)
    return float(recipe.n_inf * (recipe.initial_width / recipe.n_inf) ** remaining)


def rates_at(
    progress: float,
    recipe: Recipe,
    kappa: float,
    network: Network,
    batch_size: int,
    least_anchor: float,
) -> Rates:
    width = width_at(progress, recipe, batch_size)
    pace, steadiness = min(1.0, 2 * (1 - progress)), math.sqrt(growth(batch_size))
    # On a coarse map each unit gets a steady gradient, which would drive it out of the data.
    fineness = min(recipe.grid.n_units / recipe.n_inf, MAX_FINENESS)
    # A wide neighbourhood sums many units, and at the full rate would saturate the outputs.
    head = float(HEAD_RATE * recipe.output_rate * pace * steadiness * recipe.n_inf / width)
    # A lens keeps a map in order too, by dimming the directions that it would fold into.
    fade = (1 - kappa) ** (ANCHOR_FADE + min(recipe.lens, 1))
    anchor = least_anchor + (MOST_ANCHOR - least_anchor) * fade
    return Rates(
        prototypes=float(PROTOTYPE_RATE * recipe.prototype_rate * math.sqrt(fineness) * pace),
        decoder=head,
        # A class's output starts near a logit of -log(n_classes), and has that far to climb.
        classifier=head * math.log(max(network.n_classes, 2)),
        anchor=float(anchor * recipe.anchor * (1 + pace) / 2),
        pace=pace,
    )


def growth(batch_size: int) -> float:
    """How many of the least batches this is worth."""
    return max(batch_size / LEAST_BATCH, 1)
