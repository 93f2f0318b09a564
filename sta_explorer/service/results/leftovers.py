"""How much of each column that was taken out can still be read from the map."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sta_core.analysis.gain import mark_map
from sta_core.analysis.sampling import sample_index
from sta_core.model.projection import Projection
from sta_core.model.rows import UNLABELLED
from sta_core.model.target import Target
from sta_explorer.service.results.run_view import RunView

MOST_ROWS = 2_000


@dataclass(frozen=True)
class Leftover:
    """Both are the headline's score, of this column in place of the label."""

    column: str
    before: float
    """In the features, before the correction."""
    after: float
    """In the picture."""
    chance: float
    target: Target

    @property
    def sentence(self) -> str:
        text, name = self.target.text, f"{self.target.name} " * (not self.target.is_share)
        return (
            f"{self.column} can be read: {name}{text(self.before)} from the features → "
            f"{text(self.after)} from this map, where chance is {text(self.chance)}."
        )

    def as_json(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("column", "before", "after", "chance")}
        return facts | {"is_number": self.target.is_number, "text": self.sentence}


def leftovers(view: RunView) -> list[Leftover]:
    if (taken_out := view.pipeline.taken_out) is None:
        return []
    rows = sample_index(len(view.labels), MOST_ROWS, seed=0).astype(np.intp)
    table = view.dataset.table
    scaled = view.pipeline.preprocessor.transform(table, rows)
    spaces = Projection.fit(scaled).project(scaled).values, view.placed().position[rows]
    found = []
    for column in taken_out.columns:
        numbers = column.numbers(table)[rows] if column.knots else None
        if numbers is None:
            levels = column.codes(table)[0][rows] - 1
        else:
            levels = np.where(np.isnan(numbers), UNLABELLED, 0)
        is_held_out, groups = view.is_held_out[rows], view.dataset.groups[rows]
        # Where whole levels are held out, or no rows, any quarter of the rows has to serve.
        if not np.array_equal(np.unique(levels[is_held_out]), np.unique(levels[~is_held_out])):
            is_held_out, groups = np.arange(len(rows)) % 4 == 0, np.arange(len(rows))
        before, after = (mark_map(space, levels, numbers, groups, is_held_out) for space in spaces)
        if before and after:
            chance, target = after.predictions.chance(), Target.of(numbers)
            found.append(Leftover(column.name, before.score, after.score, chance, target))
    return found
