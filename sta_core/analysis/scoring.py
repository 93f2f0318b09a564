"""The score of a label: balanced accuracy for classes, and R² for a number."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from sta_core.measures.quality import balanced_accuracy, r_squared
from sta_core.model.rows import Rows
from sta_core.model.trained_map import Placement


@dataclass(frozen=True)
class Scoring:
    """`key` is the score's name among a map's measures, and `baseline` the model to beat."""

    key: str
    name: str
    baseline: str
    format: str

    def text(self, score: float) -> str:
        return format(score, self.format).replace("-", "−")


BALANCED_ACCURACY = Scoring("balanced_accuracy", "balanced accuracy", "Logistic regression", ".0%")
R_SQUARED = Scoring("r2", "R²", "Ridge regression", "z.2f")


def scoring(is_number: bool) -> Scoring:
    return R_SQUARED if is_number else BALANCED_ACCURACY


def prediction(placement: Placement) -> NDArray[Any]:
    """Each row's number for a numeric label, and otherwise its class."""
    return placement.predicted if placement.number is None else placement.number


def label_score(rows: Rows, predicted: NDArray[Any]) -> float | None:
    """Over the labelled rows. `predicted` has numbers where `rows.numbers` does."""
    known = rows.labelled
    if rows.numbers is None:
        return balanced_accuracy(rows.labels[known], predicted[known])
    return r_squared(rows.numbers[known], predicted[known])
