"""The rows that every method is fitted and scored on, and the score that it gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import joined, sample_index
from sta_core.arrays import Ints
from sta_core.model.rows import Rows
from sta_core.pair_scores import SCORE_NAMES, pair_scores

HELD_OUT_ROWS = "held-out rows"
ALL_ROWS = "all rows"
# With fewer labelled held-out rows than this, their pairs say next to nothing.
MIN_HELD_OUT = 10
MOST_SCORED_ROWS = 10_000

# The raw counts of the training rows and of the held-out ones.
Counts = tuple[NDArray[Any], NDArray[Any]]


@dataclass(frozen=True)
class Score:
    """One line of the comparison: means over the repeats, or None where no fair score exists.

    Attributes:
        grid: such as "15x15", or None for a method without a map.
        f1_spread: the standard deviation of F1 over the repeats.
        scored_on: `HELD_OUT_ROWS` or `ALL_ROWS`.
        note: a sentence on what was sampled, shortened or left unscored, or "".
    """

    name: str
    grid: str | None
    precision: float | None
    recall: float | None
    f1: float | None
    jaccard: float | None
    fowlkes_mallows: float | None
    f1_spread: float | None
    saw_labels: bool
    scored_on: str
    note: str


@dataclass(frozen=True, eq=False)
class Trial:
    """The same for every family, so that their scores compare.

    Attributes:
        rows: the training rows, then the held-out ones.
        n_fitted: methods learn from this many of the first `rows`.
        scored: the positions in `rows` of the labelled rows that are scored.
        sampled: whether there were too many of those to score them all.
    """

    rows: Rows
    n_fitted: int
    scored: Ints
    sampled: bool

    @classmethod
    def of(cls, train: Rows, held_out: Rows, seed: int) -> Self:
        rows = joined(train, held_out)
        fair = held_out.labelled.sum() >= MIN_HELD_OUT
        first = len(train) if fair else 0
        labelled = first + np.flatnonzero(rows.labelled[first:])
        scored = labelled[np.sort(sample_index(len(labelled), MOST_SCORED_ROWS, seed))]
        return cls(rows, len(train) if fair else len(rows), scored, len(scored) < len(labelled))

    @property
    def holds_out(self) -> bool:
        return self.n_fitted < len(self.rows)

    def obstacle(self, *, saw_labels: bool = False) -> str:
        """Why a method cannot be scored, or ""."""
        if len(self.scored) < 2:
            return "not scored, since fewer than two rows have a label"
        if saw_labels and not self.holds_out:
            return (
                "not scored, since a map that sees the labels needs "
                f"at least {MIN_HELD_OUT} labelled held-out rows"
            )
        return ""

    def score(
        self,
        name: str,
        repeats: Sequence[Ints],
        remark: str,
        grid: str | None = None,
        *,
        saw_labels: bool = False,
    ) -> Score:
        """Sum up each repeat's clusters of the scored rows. With no repeats, there is no score."""
        scores = [pair_scores(self.rows.labels[self.scored], clusters) for clusters in repeats]
        figures: dict[str, float | None] = dict.fromkeys((*SCORE_NAMES, "f1_spread"))
        if scores:
            figures = {key: float(np.mean([each[key] for each in scores])) for key in SCORE_NAMES}
            figures["f1_spread"] = float(np.std([each["f1"] for each in scores]))
        sampling = f"scored on a sample of {len(self.scored):,} rows" if self.sampled else ""
        note = ", and ".join(filter(None, [remark, sampling if scores else ""]))
        return Score(
            name=name,
            grid=grid,
            **figures,
            saw_labels=saw_labels,
            scored_on=HELD_OUT_ROWS if self.holds_out or saw_labels else ALL_ROWS,
            note=f"{note[0].upper()}{note[1:]}." if note else "",
        )
