"""From a data set and settings to training arrays. Every κ of one seed shares the result."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sta_core.projection import Projection
from sta_explorer.data.columns.split import held_out_rows
from sta_explorer.data.dataset import Classes, Dataset
from sta_explorer.data.errors import InputError
from sta_explorer.data.features.preprocess import Preprocessor
from sta_explorer.service.settings import SETTINGS, RunSettings, digest
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.training_data import TrainingData, drawn_rows


@dataclass(frozen=True)
class Prepared:
    key: str
    pipeline: Pipeline
    classes: Classes
    data: TrainingData


def preparation_key(dataset: Dataset, settings: RunSettings) -> str:
    shaping = {name for name, setting in SETTINGS.items() if setting.shapes_data}
    return digest(dataset.fingerprint, settings.model_dump(include=shaping))


def prepare(dataset: Dataset, settings: RunSettings) -> Prepared:
    """Split the rows, and fit the whole pipeline on the training ones alone."""
    held = held_out_rows(dataset, settings.held_out, settings.seed)
    classes = dataset.classes(settings.label)
    if settings.partitioned and not classes.names:
        raise InputError("Partitioned terms are chosen class by class, so they need a label.")
    if settings.shuffled:
        classes = _shuffled(classes, held, settings.seed)
    preprocessor = Preprocessor.fit(
        dataset,
        dataset.features(settings.label),
        ~held,
        terms=settings.terms,
        classes=classes if settings.partitioned else None,
    )
    scaled_train = preprocessor.transform(dataset.table[~held])
    scaled_held = preprocessor.transform(dataset.table[held])
    projection = Projection.fit(scaled_train)
    n_classes = len(classes.names)
    data = TrainingData(
        train=projection.project(scaled_train, classes.codes[~held], n_classes),
        held_out=projection.project(scaled_held, classes.codes[held], n_classes),
        is_held_out=held,
        drawn=drawn_rows(len(held)),
    )
    pipeline = Pipeline(preprocessor, projection, classes.names)
    return Prepared(preparation_key(dataset, settings), pipeline, classes, data)


def _shuffled(classes: Classes, held: NDArray[np.bool_], seed: int) -> Classes:
    """Within each side of the split, which keeps the split's class counts."""
    # A stream of its own: the split and the batches draw from the bare seed.
    random, codes = np.random.default_rng([seed, 0x5AFF]), classes.codes.copy()
    for side in (~held, held):
        codes[side] = random.permutation(codes[side])
    return Classes(classes.names, codes)
