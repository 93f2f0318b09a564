"""The score of a label: balanced accuracy for classes, and R² for a number."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from sta_core.analysis.significance import COVERAGE
from sta_core.model.trained_map import Placement

DECIMALS = 3
"""Of every printed score: a tenth of a point of accuracy."""
# An interval as wide as the way from nothing to a perfect score tells nothing.
WIDEST_INTERVAL = 1.0


@dataclass(frozen=True)
class Scoring:
    """`key` is the score's name among a map's measures, and `baseline` the model to beat.

    `headline` is its name where the predictions are read off the picture.
    """

    key: str
    name: str
    headline: str
    baseline: str
    is_share: bool

    def text(self, score: float) -> str:
        style = f"z.{DECIMALS - 2}%" if self.is_share else f"z.{DECIMALS}f"
        return format(round(score, DECIMALS), style).replace("-", "−")

    def headline_text(self, score: float) -> str:
        return f"{self.headline} {self.text(score)}"

    def change_text(self, change: float) -> str:
        """With its sign, and in points for a share."""
        return "+" * (round(change, DECIMALS) >= 0) + self.text(change).removesuffix("%")

    def interval_text(self, interval: tuple[float, float] | None) -> str:
        """In brackets after a space, or nothing for one that is a point or spans everything."""
        if interval is None or interval[1] - interval[0] >= WIDEST_INTERVAL:
            return ""
        low, high = map(self.text, interval)
        span = f"{low.removesuffix('%')}–{high}" if self.is_share else f"{low} to {high}"
        return f" ({COVERAGE:.0%} interval {span})" * (low != high)

    def chance_text(self, chance: float) -> str:
        return f"Chance is {self.text(chance)}" if self.is_share else "The mean scores 0"


BALANCED_ACCURACY = Scoring(
    "balanced_accuracy", "balanced accuracy", "Map accuracy", "Logistic regression", is_share=True
)
R_SQUARED = Scoring("r2", "R²", "Map R²", "Ridge regression", is_share=False)


def scoring(is_number: bool) -> Scoring:
    return R_SQUARED if is_number else BALANCED_ACCURACY


def prediction(placement: Placement) -> NDArray[Any]:
    """Each row's number for a numeric label, and otherwise its class."""
    return placement.predicted if placement.number is None else placement.number
