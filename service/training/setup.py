"""What a run stores of its preparation. It goes on from that, whatever a release has changed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sta_core.rows import Rows
from sta_explorer.data.dataset import Classes, Dataset
from sta_explorer.service.settings import digest
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.preparation import Prepared
from sta_explorer.service.training.training_data import TrainingData, drawn_rows


class Setup(NamedTuple):
    pipeline: Pipeline
    is_held_out: NDArray[np.bool_]
    labels: NDArray[np.int32]

    def key(self, dataset: Dataset) -> str:
        rows = self.is_held_out.tobytes(), self.labels.tobytes()
        return digest(dataset.fingerprint, self.pipeline.fingerprint, *rows)

    def restore(self, dataset: Dataset) -> Prepared:
        pipeline, held, labels = self

        def side(rows: NDArray[np.bool_]) -> Rows:
            scaled = pipeline.preprocessor.transform(dataset.table[rows])
            projected = pipeline.projection.project(scaled, labels[rows], len(pipeline.class_names))
            return replace(projected, groups=dataset.groups[rows])

        data = TrainingData(side(~held), side(held), held, drawn_rows(len(held)))
        return Prepared(self.key(dataset), pipeline, Classes(pipeline.class_names, labels), data)
