"""A finished run, and what can be taken away from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sta_core.arrays import Floats, Ints
from sta_core.measures.reliability import Reliability
from sta_core.model.trained_map import Placement
from sta_explorer.service.results.drift import Summary, summaries_of
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.saved_map import SavedMap, with_columns
from sta_explorer.service.training.training_data import LIVE_ROWS, Measures, drawn_rows
from sta_explorer.tables.cells import count_unnamed
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.parts import part_title
from sta_explorer.tables.schema import Schema

# Beyond nearly every known row, with a margin. A few outliers among them do not stretch it.
FAMILIAR_QUANTILE, FAMILIAR_MARGIN = 0.99, 1.15


@dataclass(frozen=True, kw_only=True)
class Result(RunView):
    placement: Placement
    measures: Measures
    cluster_names: Mapping[int, str] = field(default_factory=dict)
    """Those that a person gave, each by a row that its cluster holds."""

    def placed(self) -> Placement:
        return self.placement

    def saved_map(self, k: int | None = None) -> SavedMap:
        return replace(self._bare_map(k), summaries=self._summaries, landmarks=self._landmarks())

    def _bare_map(self, k: int | None) -> SavedMap:
        lensed = self.placement.lens_distance
        labels = (self.dataset.label(self.settings.label),) if self.settings.label else ()
        used = {*self.pipeline.columns, *(label.column for label in labels)}
        columns = tuple(column for column in self.dataset.columns if column.name in used)
        as_text = tuple(name for name in self.dataset.as_text if name in used)
        only = self.settings.only
        remarks = only and part_title(only), "shuffled labels" * self.settings.shuffled
        return SavedMap(
            title=self.dataset.title + "".join(f" ({remark})" for remark in remarks if remark),
            # An upload's name is the key to its rows, and the file may be passed on.
            settings=self.settings.model_dump(mode="json", exclude={"data", "edits", "only"}),
            measures=self.measures,
            familiar_distance=self._familiar(self.placement.distance),
            familiar_lens_distance=None if lensed is None else self._familiar(lensed),
            schema=Schema(columns=columns, labels=labels, as_text=as_text, reading=self._reading()),
            pipeline=self.pipeline,
            map=self.map,
            unit_clusters=self.clusters(k),
            matrix=self.dataset.matrix,
            unnamed_columns=count_unnamed(self.dataset.table.columns),
        )

    def _reading(self) -> dict[str, Any]:
        """Without the samples that are named one by one: a saved map holds no rows."""
        reading, names = self.dataset.reading, self.dataset.table.iloc[:, 0]
        if "samples" not in reading:
            return reading
        patterns = [each for each in reading["samples"] if not (names == each).any()]
        return reading | {"samples": patterns, "samples_in": "columns"}

    def save(self, path: str | Path, k: int | None = None) -> None:
        """Write a `.sta` file."""
        self.saved_map(k).save(path)

    def rows(self, k: int | None = None, selection: Sequence[int] | None = None) -> pd.DataFrame:
        """The table, or the rows at `selection`, with what the map makes of each."""
        placed = self._bare_map(k).columns(self.placement, self.numbers)
        columns: dict[str, Any] = {}
        for name, values in placed.items():
            columns |= (self.learnt_label() if name == "predicted" else {}) | {name: values}
            if name == "cluster":
                # Never blank, or `dropna()` would drop every row.
                names = {n: f"cluster {n}" for n in np.unique(values)} | self.names_of(values)
                columns["cluster_name"] = pd.Series(values).map(names).to_numpy(object)
        columns |= {"held_out": self.is_held_out} | self.label_sources()
        rows = with_columns(self.dataset.as_written(), columns)
        if selection is None:
            return rows
        if not all(0 <= row < len(rows) for row in selection):
            raise InputError("The selection holds rows that are not in the table.")
        return rows.iloc[sorted(set(selection))]

    def names_of(self, row_clusters: Ints) -> dict[int, str]:
        """The names by cluster. Of two that fall in one cluster, the later counts."""
        named = self.cluster_names.items()
        return {int(row_clusters[row]): name for row, name in named if 0 <= row < len(row_clusters)}

    def confusion(self, *, held_out: bool) -> Ints:
        """Rows counted by their class (down) and their prediction (across)."""
        count, predicted = len(self.pipeline.class_names), self.placement.predicted
        scored = (self.is_held_out == held_out) & (self.labels >= 0) & (predicted >= 0)
        cells = self.labels[scored] * count + predicted[scored]
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    def reliability(self) -> Reliability | None:
        """Of the probabilities of held-out rows, if any of those has a class."""
        predicted, confidence = self.placement.predicted, self.placement.confidence
        scored = self.is_held_out & (self.labels >= 0) & (predicted >= 0)
        if self.target.is_number or not scored.any():
            return None
        n_classes = len(self.pipeline.class_names)
        return Reliability.of(self.labels[scored], predicted[scored], confidence[scored], n_classes)

    @cached_property
    def _summaries(self) -> tuple[Summary, ...]:
        """Of the held-out rows too: without some whole groups, the rest are no fair sample."""
        return summaries_of(self.dataset.table, map(self.dataset.column, self.pipeline.columns))

    def _landmarks(self) -> Floats:
        """From left to right, so that none can be traced to its row."""
        rows, places = drawn_rows(len(self.labels))[:LIVE_ROWS], self.placement.position
        rows = rows[np.argsort(places[rows, 0])]
        return np.column_stack([places[rows], self.labels[rows]]).astype(np.float32)

    def _familiar(self, distances: Floats) -> float:
        # Held-out rows lie further out than training rows, as new rows will.
        parts = [distances[self.is_held_out == held] for held in (False, True)]
        usual = max(np.quantile(part, FAMILIAR_QUANTILE) for part in parts if len(part))
        return FAMILIAR_MARGIN * float(usual)
