"""A run's latest weights beside its data: what overlays and row details are computed from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints
from sta_core.clustering import kmeans_units
from sta_core.trained_map import TrainedMap
from sta_explorer.data.dataset import Dataset
from sta_explorer.data.errors import InputError
from sta_explorer.service.pipeline import Pipeline
from sta_explorer.service.settings import RunSettings

MOST_CLUSTERS = 50
CLUSTERS_WITHOUT_CLASSES = 4


@dataclass(frozen=True)
class RowDetail:
    row: int
    is_held_out: bool
    label: str | None
    predicted: str | None
    confidence: float
    values: "pd.Series[Any]"
    reconstruction: "pd.Series[Any]"


@dataclass(frozen=True, kw_only=True)
class RunView:
    version: str
    """Changes whenever the weights do; a cache key for whatever is computed from them."""
    settings: RunSettings
    dataset: Dataset
    pipeline: Pipeline
    is_held_out: NDArray[np.bool_]
    labels: NDArray[np.int32]
    map: TrainedMap

    @cached_property
    def prototypes(self) -> pd.DataFrame:
        """One row a unit, in the table's own units."""
        return self.pipeline.original_units(self.map.prototypes)

    def clusters(self, k: int | None = None) -> Ints:
        """Each unit's k-means cluster. By default there are as many clusters as classes."""
        most = min(self.map.grid.n_units, MOST_CLUSTERS)
        if k is None:
            classes = len(self.pipeline.class_names)
            k = min(classes if classes > 1 else CLUSTERS_WITHOUT_CLASSES, most)
        if not 2 <= k <= most:
            raise InputError(f"k must be a whole number from 2 to {most}, not {k}.")
        return kmeans_units(self.map.prototypes, k)

    def activation(self, row: int) -> Floats:
        activation: Floats = self.map.activation(self.pipeline.rows(self._row(row)))[0]
        return activation

    def detail(self, row: int) -> RowDetail:
        table = self._row(row)
        rows = self.pipeline.rows(table)
        placement = self.map.place(rows)
        return RowDetail(
            row=row,
            is_held_out=bool(self.is_held_out[row]),
            label=self._class_name(self.labels[row]),
            predicted=self._class_name(placement.predicted[0]),
            confidence=float(placement.confidence[0]),
            values=table.astype(object).iloc[0],
            reconstruction=self.pipeline.original_units(self.map.reconstruct(rows)).iloc[0],
        )

    def _row(self, row: int) -> pd.DataFrame:
        count = len(self.dataset.table)
        if not 0 <= row < count:
            raise InputError(f"The row must be from 1 to {count:,}, not {row + 1}.")
        return self.dataset.table.iloc[[row]]

    def _class_name(self, code: int) -> str | None:
        return self.pipeline.class_names[code] if code >= 0 else None
