"""What differs between classes and a number as the label, apart from the formulas."""

from dataclasses import dataclass

from sta_core.arrays import Floats

DECIMALS = 3
"""Of every printed score: a tenth of a point of accuracy."""
COVERAGE = 0.95
# An interval as wide as the way from nothing to a perfect score tells nothing.
WIDEST_INTERVAL = 1.0


@dataclass(frozen=True)
class Target:
    """The defaults are those of classes."""

    is_number: bool = False
    title: str = "Class"
    verb: str = "name it"
    key: str = "balanced_accuracy"  # The score, among a map's measures.
    name: str = "balanced accuracy"
    headline: str = "Map accuracy"  # The score, where it is read off the picture.
    is_share: bool = True
    baseline: str = "Logistic regression"
    head_measure: str = "classification_error"
    measures: tuple[str, ...] = ()  # Those to list, if not all.
    unfit_colours: tuple[str, ...] = ("residual",)
    bands_note: str = ""
    csi_note: str = ""  # This and the next follow the label's name.
    why_unassignable: str = ""

    @staticmethod
    def of(numbers: Floats | None) -> "Target":
        return CLASSES if numbers is None else NUMBER

    def text(self, score: float) -> str:
        style = f"z.{DECIMALS - 2}%" if self.is_share else f"z.{DECIMALS}f"
        return format(round(score, DECIMALS), style).replace("-", "−")

    def headline_text(self, score: float) -> str:
        return f"{self.headline} {self.text(score)}"

    def change_text(self, change: float, unit: str = "") -> str:
        """With its sign. A share changes by points, so `unit` replaces its percent sign."""
        return "+" * (round(change, DECIMALS) >= 0) + self.text(change).replace("%", unit)

    def interval_text(self, interval: tuple[float, float] | None) -> str:
        """In brackets after a space, or nothing for one that is a point or spans everything."""
        if interval is None or interval[1] - interval[0] >= WIDEST_INTERVAL:
            return ""
        low, high = map(self.text, interval)
        span = f"{low.removesuffix('%')}–{high}" if self.is_share else f"{low} to {high}"
        return f" ({COVERAGE:.0%} interval {span})" * (low != high)

    def chance_text(self, chance: float) -> str:
        return f"Chance is {self.text(chance)}" if self.is_share else "The mean scores 0"

    def described(self, classes: int) -> str:
        return "a number" if self.is_number else f"with {classes} class{'es' * (classes != 1)}"


CLASSES = Target()
NUMBER = Target(
    is_number=True,
    title="Label",
    verb="predict",
    key="r2",
    name="R²",
    headline="Map R²",
    is_share=False,
    baseline="Ridge regression",
    head_measure="r2",
    measures=("r2", "csi", "reconstruction_error", "quantization_error", "topographic_error"),
    unfit_colours=("correct", "confidence"),
    bands_note="The label is a number, so its bands stand in for classes.",
    csi_note="is a number, and CSI is over its bands.",
    why_unassignable="is a number, so rows cannot be given a class of it.",
)
