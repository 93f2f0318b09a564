"""What a saved map makes of a new table as a whole: its score, and the columns that shifted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sta_core.measures.quality import balanced_accuracy, r_squared
from sta_core.model.target import Target
from sta_explorer.service.results.drift import Shift
from sta_explorer.tables.cells import counted, find_column, listing
from sta_explorer.tables.dataset import Classes

SHIFTS_NAMED = 5


@dataclass(frozen=True)
class NewRows:
    rows: pd.DataFrame
    drift: list[Shift] | None
    """Largest first. None for a map that was saved without its columns' distributions."""
    scores: dict[str, Any] | None
    """If any row has a label. `held_out` is the same score on the map's own held-out rows."""
    target: Target
    notes: tuple[str, ...]
    """What was skipped or assumed in reading them."""

    @property
    def drift_lines(self) -> list[str]:
        """A heading, and a line for each of the largest shifts."""
        if self.drift is None:
            return ["This map is too old to tell whether columns have shifted. Save it again."]
        if not self.drift:
            return ["No column has shifted by more than chance would explain."]
        count, named = len(self.drift), self.drift[:SHIFTS_NAMED]
        heading = f"{counted(count, 'column')} {'has' if count == 1 else 'have'} shifted"
        return [
            heading + (f". The {len(named)} largest:" if count > len(named) else ":"),
            *(f"{shift.column}: {shift.text}" for shift in named),
        ]

    @property
    def score_sentence(self) -> str:
        if (scores := self.scores) is None:
            return ""
        target, rows = self.target, counted(scores["rows"], "labelled row")
        if (score := scores[target.key]) is None:
            return f"The {rows} cannot be scored: the label never varies."
        before = scores["held_out"]
        beside = "" if before is None else f", against {target.text(before)} on its held-out rows"
        text = f"The map's predictions have {target.name} {target.text(score)} on {rows}{beside}."
        if unknown := scores.get("unknown_classes"):
            text += f" The map has no class {listing(unknown, 3)}, so those rows count as wrong."
        return text


def class_scores(truth: Classes, names: tuple[str, ...], predicted: Any) -> dict[str, Any] | None:
    """`predicted` are places among `names`. A class that the map lacks counts as wrong."""
    found = [find_column(name, names) for name in truth.names]
    places = [len(names) + i if name is None else names.index(name) for i, name in enumerate(found)]
    if not names or not (known := truth.codes >= 0).any():
        return None
    labels, predicted = np.take(places, truth.codes[known]), predicted[known]
    return {
        "rows": len(labels),
        "balanced_accuracy": balanced_accuracy(labels, predicted),
        "accuracy": float(np.mean(labels == predicted)),
        "unknown_classes": [own for own, name in zip(truth.names, found, strict=True) if not name],
    }


def number_scores(truth: Any, predicted: Any) -> dict[str, Any] | None:
    if not (known := np.isfinite(truth)).any():
        return None
    return {
        "rows": int(known.sum()),
        "r2": r_squared(truth[known], predicted[known]),
        "mean_absolute_error": float(np.abs(truth - predicted)[known].mean()),
    }
