"""How the neighbourhood narrows and the rates fall as `progress` goes from 0 to 1."""

import math
from dataclasses import dataclass

from sta_core.fitting.recipe import Recipe
from sta_core.fitting.tuning import SMALL, Tuning

PROTOTYPE_RATE = 0.0026
DECODER_RATE = 0.035
CLASSIFIER_RATE = 0.032
# The width of the blur on the prototypes' gradient, as a share of the neighbourhood's.
BLUR = 0.7
ANCHOR_AT_KAPPA_0 = 0.09
ANCHOR_AT_KAPPA_1 = 0.008
# At this topographic error the anchor has its usual strength. It goes with the error's cube.
USUAL_DISORDER = 0.14
LEAST_GRIP, MOST_GRIP = 0.25, 5.0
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
    pace: float


def width_at(progress: float, recipe: Recipe, tuning: Tuning = SMALL) -> float:
    """S(t) of Eq. 3, but on a logarithmic scale, which leaves longer for the fine detail."""
    narrowed = min(1.0, progress / tuning.narrowing)
    remaining = (1 + math.cos(math.pi * narrowed)) / 2
    return float(recipe.n_inf * (recipe.initial_width / recipe.n_inf) ** remaining)


def rates_at(
    progress: float,
    recipe: Recipe,
    kappa: float,
    n_classes: int,
    tuning: Tuning = SMALL,
    *,
    lens_strength: float = 0,
    disorder: float | None = None,
) -> Rates:
    """`disorder` is the batch's topographic error, if it has rows enough to measure one."""
    width = width_at(progress, recipe, tuning)
    pace = min(1.0, (1 - progress) / tuning.slowing)
    # On a coarse map each unit gets a steady gradient, which would drive it out of the data.
    fineness = min(recipe.grid.n_units / recipe.n_inf, MAX_FINENESS)
    # A wide neighbourhood sums many units, and at the full rate would saturate the outputs.
    output = float(tuning.output * recipe.output_rate * pace * recipe.n_inf / width)
    fade = (1 - kappa) ** tuning.anchor_fade
    least_anchor = ANCHOR_AT_KAPPA_1 * _grip(disorder)
    anchor = least_anchor + (ANCHOR_AT_KAPPA_0 - least_anchor) * fade
    # A class's output starts near a logit of -log(n_classes), and has that far to climb.
    climb = math.log(max(n_classes, 2)) * tuning.classifier
    haste = 1 + tuning.haste * lens_strength
    return Rates(
        prototypes=float(
            PROTOTYPE_RATE * recipe.prototype_rate * math.sqrt(fineness) * pace * haste
        ),
        decoder=DECODER_RATE * output,
        classifier=CLASSIFIER_RATE * output * climb,
        anchor=float(anchor * recipe.anchor * (1 + pace) / 2),
        blur_width=BLUR * width,
        pace=pace,
    )


def _grip(disorder: float | None) -> float:
    """The anchor costs accuracy, so it lets go of an ordered map and tightens on a tangled one."""
    if disorder is None:
        return 1.0
    return min(max((disorder / USUAL_DISORDER) ** 3, LEAST_GRIP), MOST_GRIP)
