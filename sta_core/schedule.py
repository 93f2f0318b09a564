"""How the neighbourhood narrows and the rates fall as `progress` goes from 0 to 1.

docs/method.md gives the reason for each rule, and benchmarks/map_quality.py checks a change.
"""

import math
from dataclasses import dataclass

from sta_core.recipe import Recipe

PROTOTYPE_RATE = 0.0026
DECODER_RATE = 0.035
CLASSIFIER_RATE = 0.032
# The width of the blur on the prototypes' gradient, as a share of the neighbourhood's.
BLUR = 0.7
ANCHOR_AT_KAPPA_0 = 0.09
ANCHOR_AT_KAPPA_1 = 0.008
# A linear fade would leave most of the map's change to the last quarter of kappa's range.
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
    blur_width: float


def width_at(progress: float, recipe: Recipe) -> float:
    """S(t) of Eq. 3, but on a logarithmic scale, which leaves longer for the fine detail."""
    remaining = (1 + math.cos(math.pi * progress)) / 2
    return float(recipe.n_inf * (recipe.initial_width / recipe.n_inf) ** remaining)


def rates_at(progress: float, recipe: Recipe, kappa: float, n_classes: int) -> Rates:
    width = width_at(progress, recipe)
    pace = min(1.0, 2 * (1 - progress))
    # On a coarse map each unit gets a steady gradient, which would drive it out of the data.
    fineness = min(recipe.grid.n_units / recipe.n_inf, MAX_FINENESS)
    # A wide neighbourhood sums many units, and at the full rate would saturate the outputs.
    output = float(recipe.output_rate * pace * recipe.n_inf / width)
    fade = (1 - kappa) ** ANCHOR_FADE
    anchor = ANCHOR_AT_KAPPA_1 + (ANCHOR_AT_KAPPA_0 - ANCHOR_AT_KAPPA_1) * fade
    return Rates(
        prototypes=float(PROTOTYPE_RATE * recipe.prototype_rate * math.sqrt(fineness) * pace),
        decoder=DECODER_RATE * output,
        # A class's output starts near a logit of -log(n_classes), and has that far to climb.
        classifier=CLASSIFIER_RATE * output * math.log(max(n_classes, 2)),
        anchor=float(anchor * recipe.anchor * (1 + pace) / 2),
        blur_width=BLUR * width,
    )
