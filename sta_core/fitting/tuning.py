"""The constants of training that depend on the table's size or the label's kind.

benchmarks/supervised and benchmarks/map_quality.py check a change.
"""

from dataclasses import dataclass, replace

from sta_core.model.rows import Rows

MOST_SMALL_ROWS = 20_000


@dataclass(frozen=True)
class Tuning:
    """The defaults suit a small table with classes.

    Attributes:
        banded: whether batches are large enough to be worth sorting into bands.
        narrowing: the share of the run over which the neighbourhood narrows.
        slowing: the share of the run, at its end, over which the rates fall.
        output: multiplies both heads' rates, and `classifier` that head's alone.
        anchor_fade: the power of 1 - κ. A linear fade would leave most of the map's change to
            the last quarter of κ's range.
        lens_onset: the power of κ with which the lens comes in. A little does much for classes.
        lens_rate: of one update, in the lens's own root mean square.
        plain_share: the share of the resting lens that stays the plain distance.
        noise: multiplies the smoothing.
        widening, haste: what a lens at full strength adds to σ and to the prototypes' rate.
    """

    banded: bool = False
    narrowing: float = 1
    slowing: float = 0.5
    output: float = 1
    classifier: float = 1
    anchor_fade: float = 1.3
    lens_onset: float = 2
    lens_rate: float = 0.04
    plain_share: float = 0.3
    noise: float = 1
    widening: float = 0
    haste: float = 0


SMALL = Tuning()
# Large batches order a map sooner, which leaves more of the run for the labels to sharpen it.
LARGE = Tuning(
    banded=True,
    narrowing=0.25,
    slowing=0.7,
    output=2,
    anchor_fade=2.5,
    lens_rate=0.02,
    widening=0.2,
    haste=0.5,
)


def tuning_for(rows: Rows) -> Tuning:
    tuning = LARGE if is_large(len(rows)) else SMALL
    if rows.numbers is None:
        return tuning
    # A number must be met, where a class need only win: its head learns slower, on a freer map.
    return replace(
        tuning, classifier=0.6, anchor_fade=4, lens_onset=0.5, plain_share=0.05, noise=1.3
    )


def is_large(n_rows: int) -> bool:
    """Whether a table has rows enough for large batches, and the schedule that suits them."""
    return n_rows > MOST_SMALL_ROWS
