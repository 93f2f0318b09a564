"""How the neighbourhood narrows and the rates fall as `progress` goes from 0 to 1.

benchmarks/supervised and benchmarks/map_quality.py check a change.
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
# At this topographic error the anchor has its usual strength. It goes with the error's cube.
USUAL_DISORDER = 0.14
LEAST_GRIP, MOST_GRIP = 0.25, 5.0
# At the lens's full strength, a large table's prototypes move this much faster.
LENSED_HASTE = 0.5
# The prototypes' rate grows with n_units / n_inf, up to this value of it.
MAX_FINENESS = 250


@dataclass(frozen=True)
class Tuning:
    """The part of the schedule that depends on the table's size.

    Attributes:
        narrowing: the share of the run over which the neighbourhood narrows.
        slowing: the share of the run, at its end, over which the rates fall.
        output: multiplies the heads' rates.
        anchor_fade: the power of 1 - kappa. A linear fade would leave most of the map's change to
            the last quarter of kappa's range.
    """

    narrowing: float
    slowing: float
    output: float
    anchor_fade: float


SMALL = Tuning(narrowing=1, slowing=0.5, output=1, anchor_fade=1.3)
# Large batches order a map sooner, which leaves more of the run for the labels to sharpen it.
LARGE = Tuning(narrowing=0.25, slowing=0.7, output=2, anchor_fade=2.5)
# A number must be met, where a class need only win: its head learns slower, on a freer map.
NUMERIC_OUTPUT, NUMERIC_ANCHOR_FADE = 0.6, 4.0


@dataclass(frozen=True)
class Rates:
    """The strengths of one step. `prototypes` is in the features' standard deviations."""

    prototypes: float
    decoder: float
    classifier: float
    anchor: float
    blur_width: float
    pace: float


def width_at(progress: float, recipe: Recipe, *, large: bool = False) -> float:
    """S(t) of Eq. 3, but on a logarithmic scale, which leaves longer for the fine detail."""
    narrowed = min(1.0, progress / (LARGE if large else SMALL).narrowing)
    remaining = (1 + math.cos(math.pi * narrowed)) / 2
    return float(recipe.n_inf * (recipe.initial_width / recipe.n_inf) ** remaining)


def rates_at(
    progress: float,
    recipe: Recipe,
    kappa: float,
    n_classes: int,
    *,
    large: bool = False,
    numeric: bool = False,
    lens_strength: float = 0,
    disorder: float | None = None,
) -> Rates:
    """`disorder` is the batch's topographic error, if it has rows enough to measure one."""
    tuning, width = LARGE if large else SMALL, width_at(progress, recipe, large=large)
    pace = min(1.0, (1 - progress) / tuning.slowing)
    # On a coarse map each unit gets a steady gradient, which would drive it out of the data.
    fineness = min(recipe.grid.n_units / recipe.n_inf, MAX_FINENESS)
    # A wide neighbourhood sums many units, and at the full rate would saturate the outputs.
    output = float(tuning.output * recipe.output_rate * pace * recipe.n_inf / width)
    fade = (1 - kappa) ** (NUMERIC_ANCHOR_FADE if numeric else tuning.anchor_fade)
    least_anchor = ANCHOR_AT_KAPPA_1 * _grip(disorder)
    anchor = least_anchor + (ANCHOR_AT_KAPPA_0 - least_anchor) * fade
    # A class's output starts near a logit of -log(n_classes), and has that far to climb.
    climb = math.log(max(n_classes, 2)) * (NUMERIC_OUTPUT if numeric else 1)
    haste = 1 + LENSED_HASTE * lens_strength * large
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
