"""The arrays that a worker trains on, and what a map makes of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import TrainingState
from sta_core.measures.quality import evaluate
from sta_core.model.rows import UNLABELLED, Rows
from sta_core.model.trained_map import Placement, TrainedMap

LIVE_ROWS = 3_000

Measures = dict[str, dict[str, float | None]]


def drawn_rows(row_count: int) -> NDArray[np.int64]:
    """One shuffled order for every run: no class is drawn over another, and any start is fair."""
    return np.random.default_rng(0).permutation(row_count)


@dataclass(frozen=True)
class Outcome:
    """A map, its `train` and `held_out` measures, and every row's place in table order."""

    map: TrainedMap
    measures: Measures
    placement: Placement


@dataclass(frozen=True)
class TrainingData:
    train: Rows
    held_out: Rows
    is_held_out: NDArray[np.bool_]
    drawn: NDArray[np.int64]
    """Every row, shuffled. Live frames show the first `LIVE_ROWS`."""
    focused: "TrainingData | None" = None
    """A wide table's rows with the directions that the training labels chose, for a lens."""

    @property
    def nbytes(self) -> int:
        own = self.train.values.nbytes + self.held_out.values.nbytes
        own += self.train.wide.features.nbytes if self.train.wide else 0
        return own + (self.focused.nbytes if self.focused else 0)

    def for_map(self, recipe: Recipe) -> "TrainingData":
        """The rows that a map trains on, and no more. Folds must not be cut from these."""
        if self.focused is None:
            return self
        if recipe.has_lens:
            return self.focused
        train, held_out = (replace(rows, wide=None) for rows in (self.train, self.held_out))
        return replace(self, train=train, held_out=held_out, focused=None)

    @cached_property
    def sample(self) -> "TrainingData":
        """The rows of live frames, in the order of `drawn`."""
        rows = self.drawn[:LIVE_ROWS]
        held = self.is_held_out[rows]
        held_before: NDArray[np.int64] = np.cumsum(self.is_held_out)[rows] - held
        return TrainingData(
            train=self.train.take((rows - held_before)[~held]),
            held_out=self.held_out.take(held_before[held]),
            is_held_out=held,
            drawn=np.arange(len(rows)),
        )

    def in_table_order(self, *parts: NDArray[Any]) -> NDArray[Any]:
        """From values for the training rows and then the held-out ones."""
        joined = np.concatenate(parts)
        ordered = np.empty_like(joined)
        ordered[np.argsort(self.is_held_out, kind="stable")] = joined
        return ordered

    def unlabelled_rows(self) -> Rows:
        """Every row, in table order."""
        return replace(
            self.train,
            values=self.in_table_order(self.train.values, self.held_out.values),
            residual=self.in_table_order(self.train.residual, self.held_out.residual),
            labels=np.full(len(self.is_held_out), UNLABELLED, np.int32),
            groups=None,
            numbers=None,
            wide=None,
            nuisance=None,
        )

    def outcome(self, state: TrainingState) -> Outcome:
        scored = evaluate(state.network, self.train, self.held_out)
        train, held_out = scored.train_placement.to_arrays(), scored.held_out_placement.to_arrays()
        placement = Placement(**{n: self.in_table_order(train[n], held_out[n]) for n in train})
        return Outcome(scored.map, {"train": scored.train, "held_out": scored.held_out}, placement)
