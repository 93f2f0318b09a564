"""What a run stores of its preparation. It goes on from that, whatever a release has changed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sta_core.model.rows import Rows
from sta_explorer.service.settings import digest
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.preparation import Prepared, labelled
from sta_explorer.service.training.training_data import TrainingData, drawn_rows
from sta_explorer.tables.dataset import Classes, Dataset


class Setup(NamedTuple):
    pipeline: Pipeline
    is_held_out: NDArray[np.bool_]
    labels: NDArray[np.int32]
    numbers: NDArray[np.float64] | None = None

    def key(self, dataset: Dataset) -> str:
        parts = self.is_held_out, self.labels, self.numbers
        rows = [part.tobytes() for part in parts if part is not None]
        return digest(dataset.fingerprint, self.pipeline.fingerprint, *rows)

    def restore(self, dataset: Dataset) -> Prepared:
        pipeline, held, labels, numbers = self
        pipeline.preprocessor.recall(dataset)
        classes = Classes(pipeline.class_names, labels, numbers)

        def side(rows: NDArray[np.bool_]) -> Rows:
            return labelled(pipeline.rows(dataset.table[rows]), dataset, classes, rows)

        data = TrainingData(side(~held), side(held), held, drawn_rows(len(held)))
        return Prepared(self.key(dataset), pipeline, classes, data)
