"""A run's latest weights beside its data: what overlays and row details are computed from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.analysis.one_step import OneStep, one_step
from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, Ints
from sta_core.clustering import kmeans_units, silhouettes, stable_numbers, watershed_units
from sta_core.contrast import nearest_rows
from sta_core.fitting.training import as_taught
from sta_core.measures.importance import feature_importances
from sta_core.model.readout import winners
from sta_core.model.rows import Rows
from sta_core.model.target import Target
from sta_core.model.trained_map import Placement, TrainedMap
from sta_core.surfaces import p_matrix
from sta_explorer.service.results.descriptions import Describer
from sta_explorer.service.setting_fields import Range
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.preparation import shown_labels
from sta_explorer.service.training.training_data import LIVE_ROWS, drawn_rows
from sta_explorer.tables.cells import readable
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError

MOST_CLUSTERS = 50
CLUSTER_COUNT = Range("k", 2, MOST_CLUSTERS, whole=True)
CLUSTERS_WITHOUT_CLASSES = 4
SILHOUETTE_KS = range(2, 16)
NEAREST_ROWS = 5
PREDICTED_DIGITS = 4
IMPORTANCE_ROWS = 20_000
SOURCES = ("assigned", "given", "predicted", None)


def usual_cluster_count(n_classes: int) -> int:
    return min(n_classes, MOST_CLUSTERS) if n_classes > 1 else CLUSTERS_WITHOUT_CLASSES


@dataclass(frozen=True)
class RowDetail:
    row: int
    is_held_out: bool
    label: str | None
    predicted: str | None
    confidence: float
    residual: float | None
    """For a numeric label, which has no confidence. NaN where the row has no label."""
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
    """As trained on and scored. `shown_labels` are the ones to draw."""
    numbers: NDArray[np.float64] | None = None
    """A label that is a number, with NaN for none. `labels` then has its bands."""
    map: TrainedMap
    space: Callable[[], Rows]
    """Gives every row as the map sees it, in table order. Runs of one pipeline share it."""

    @property
    def target(self) -> Target:
        return Target.of(self.numbers)

    @cached_property
    def prototypes(self) -> pd.DataFrame:
        """One row a unit, in the table's own units."""
        return self.pipeline.original_units(self.map.prototypes)

    @cached_property
    def shown_labels(self) -> NDArray[np.int32]:
        return shown_labels(self.dataset, self.settings, self.labels)

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.dataset, self.settings.label)

    def placed(self) -> Placement:
        return self.map.place(self.space())

    def label_values(self, labels: Ints) -> NDArray[Any]:
        """The names of these classes, one a row, or else the numbers whose bands they are."""
        return self.pipeline.named(labels) if self.numbers is None else self.numbers

    def predictions(self) -> pd.DataFrame:
        """Every row's `predicted`, with its `confidence` or, for a number, its `residual`."""
        return pd.DataFrame(self.pipeline.predictions(self.placed(), self.numbers))

    def label_sources(self) -> dict[str, Any]:
        """Columns for each row's label, and whether that was given, assigned or predicted."""
        label = self.settings.label
        if label is None or self.numbers is not None or self.settings.shuffled:
            return {}
        known, predicted = self.shown_labels, self.placed().predicted
        cases = [self.dataset.is_assigned(label), known >= 0, predicted >= 0]
        return {
            "final_label": self.pipeline.named(np.where(known >= 0, known, predicted)),
            "label_source": np.array(SOURCES, dtype=object)[np.select(cases, [0, 1, 2], 3)],
        }

    def learnt_label(self) -> dict[str, Any]:
        """A column for what the map was taught, where the table does not show that."""
        label = self.settings.label
        if label is None:
            return {}
        taught = self.label_values(self.labels)
        if self.settings.shuffled:
            return {"shuffled_label": taught}
        return {"band": taught} if self.numbers is None and self.dataset.label(label).edges else {}

    def clusters(self, k: int | None = None, method: str = "kmeans") -> Ints:
        """Each unit's cluster, by `kmeans` or `watershed`. By default k is the class count."""
        grid = self.map.grid
        if k is None:
            k = min(usual_cluster_count(len(self.pipeline.class_names)), grid.n_units)
        if not 2 <= k <= (most := min(grid.n_units, MOST_CLUSTERS)):
            raise InputError(f"k must be a whole number from 2 to {most}, not {k}.")
        if method == "kmeans":
            found = kmeans_units(self.map.network.lensed_prototypes, k)
        else:
            found = watershed_units(self.map.u_matrix(), grid, k)
        return stable_numbers(found, *self._sample, k)

    def silhouettes(self) -> dict[int, float]:
        ks = [k for k in SILHOUETTE_KS if k <= self.map.grid.n_units]
        network, (units, values) = self.map.network, self._sample
        return silhouettes(network.lensed_prototypes, units, network.through_lens(values), ks)

    def density(self) -> Floats:
        """The P-matrix."""
        network = self.map.network
        return p_matrix(network.lensed_prototypes, network.through_lens(self.space().values))

    def feature_shares(self) -> Floats:
        """Each encoded feature's share of the map's distances."""
        sample = np.flatnonzero(~self.is_held_out)
        sample = sample[sample_index(len(sample), IMPORTANCE_ROWS, seed=0)]
        values, projection = self.space().values[sample], self.pipeline.projection
        return feature_importances(self.map.network, projection, values)

    def importance(self) -> dict[str, float]:
        """Each source column's share of the map's distances, largest first."""
        by_column = self.pipeline.preprocessor.by_feature(np.sqrt(self.feature_shares()))
        return {c: by_column[c] ** 2 for c in sorted(by_column, key=lambda c: -by_column[c])}

    def typical_rows(self) -> dict[int, int]:
        """For each unit that holds rows, the one nearest to its prototype."""
        placement = self.placed()
        distance = (
            placement.distance if placement.lens_distance is None else placement.lens_distance
        )
        order = np.argsort(-distance, kind="stable")
        return dict(zip(placement.unit[order].tolist(), order.tolist(), strict=True))

    def nearest(self, row: int) -> list[int]:
        """The rows most like this one, wherever they lie on the map."""
        found = nearest_rows(self.space().values, self._known(row), NEAREST_ROWS)[0]
        return list(found.tolist())

    def activation(self, row: int) -> Floats:
        activation: Floats = self.map.activation(self.space().take([self._known(row)]))[0]
        return activation

    def one_step(self, row: int) -> OneStep:
        rows, weights = self._taught
        network = self.map.network
        kappa = self.settings.kappa if network.classifier_trained else 0
        return one_step(network, rows.take([self._known(row)]), kappa, weights)

    def taught_label(self, row: int) -> str | None:
        """What training gives the row: its own label, or a class propagated from other rows."""
        own = self._taught[0].labels[row]
        return self.label_text(row) if self.target.is_number else self.class_name(own)

    def detail(self, row: int) -> RowDetail:
        rows = self.space().take([self._known(row)])
        placement = self.map.place(rows)
        predicted, residual = self.class_name(placement.predicted[0]), None
        if self.numbers is not None and placement.number is not None:
            predicted = readable(placement.number[0], PREDICTED_DIGITS)
            residual = float(self.numbers[row] - placement.number[0])
        own = self.dataset.table.iloc[[row]]
        return RowDetail(
            row=row,
            is_held_out=bool(self.is_held_out[row]),
            label=self.label_text(row),
            predicted=predicted,
            residual=residual,
            confidence=float(placement.confidence[0]),
            values=own.astype(object).iloc[0],
            reconstruction=self.pipeline.original_units(self.map.reconstruct(rows), own).iloc[0],
        )

    def label_text(self, row: int) -> str | None:
        """The row's class or number."""
        if self.numbers is None or self.labels[row] < 0:
            return self.class_name(self.shown_labels[row])
        return readable(self.numbers[row])

    def class_name(self, code: int) -> str | None:
        return self.pipeline.class_names[code] if code >= 0 else None

    @cached_property
    def _sample(self) -> tuple[Ints, Floats]:
        """The units and the values of the same few thousand rows in every run."""
        values = self.space().values[drawn_rows(len(self.labels))[:LIVE_ROWS]]
        return winners(self.map.network, values), values

    @cached_property
    def _taught(self) -> tuple[Rows, Floats]:
        """The rows, labelled as `training.start` leaves them, and the class weights."""
        labels, side = self.labels.copy(), np.flatnonzero(~self.is_held_out)
        rows = replace(
            self.space(), labels=labels, numbers=self.numbers, groups=self.dataset.groups
        )
        taught, weights = as_taught(rows.take(side), has_lens=self.map.network.lens is not None)
        labels[side] = taught.labels
        return rows, weights

    def _known(self, row: int) -> int:
        if not 0 <= row < len(self.labels):
            raise InputError(f"The row must be from 1 to {len(self.labels):,}, not {row + 1}.")
        return row
