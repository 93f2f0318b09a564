"""From a data set and settings to training arrays. Every κ of one seed shares the result."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.relevance import focused
from sta_core.model.projection import Projection
from sta_core.model.rows import Rows, Wide
from sta_explorer.service.settings import SETTINGS, RunSettings, digest
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.taking_out import TakenOut
from sta_explorer.service.training.training_data import TrainingData, drawn_rows
from sta_explorer.tables.columns.split import held_out_rows
from sta_explorer.tables.dataset import Assigned, Classes, Dataset
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError

# The folds of a larger table make do with its principal components, which spares its memory.
MOST_KEPT_CELLS = 25_000_000


@dataclass(frozen=True)
class Preparation:
    key: str
    pipeline: Pipeline
    classes: Classes
    """As trained on and scored: a held-out row has only the label that it was given."""
    data: TrainingData
    focus: Projection | None = None
    """The projection that gave `data.focused`."""

    def for_map(self, recipe: Recipe) -> "Preparation":
        """What one map trains on and stores. Without a lens, the labels have no part in it."""
        data = self.data.for_map(recipe)
        if not (self.focus and recipe.has_lens):
            return replace(self, data=data, focus=None)
        pipeline = replace(self.pipeline, projection=self.focus)
        return Preparation(digest(self.key, "focused"), pipeline, self.classes, data)


def preparation_key(dataset: Dataset, settings: RunSettings) -> str:
    shaping = {name for name, setting in SETTINGS.items() if setting.shapes_data}
    return digest(dataset.fingerprint, settings.model_dump(include=shaping))


def prepare(dataset: Dataset, settings: RunSettings) -> Preparation:
    """Split the rows, and fit the whole pipeline on the training ones alone."""
    held = held_out_rows(dataset.as_given, settings.held_out, settings.seed)
    classes = dataset.given_classes(settings.label)
    if settings.shuffled:
        classes = _shuffled(classes, dataset, held, settings.seed)
    if dataset.assigned is not None and dataset.assigned.label == settings.label:
        held, classes = _with_assigned(dataset.assigned, dataset.groups, held, classes, settings)
    if settings.partitioned and not classes.names:
        raise InputError("Partitioned terms are chosen class by class, so they need a label.")
    preprocessor = Preprocessor.fit(
        dataset,
        [name for name in dataset.features(settings.label) if name not in settings.regress_out],
        ~held,
        terms=settings.terms,
        classes=classes if settings.partitioned else None,
        text=settings.text,
    )
    scaled_train = preprocessor.transform(dataset.table, np.flatnonzero(~held))
    scaled_held = preprocessor.transform(dataset.table, np.flatnonzero(held))
    taken_out = None
    if settings.regress_out:
        taken_out = TakenOut.fit(dataset, settings.regress_out, ~held, scaled_train)
        scaled_train = taken_out.applied(scaled_train, preprocessor, dataset.table[~held])
        scaled_held = taken_out.applied(scaled_held, preprocessor, dataset.table[held])
    projection = Projection.fit(scaled_train)
    data = TrainingData(
        train=labelled(projection.project(scaled_train), dataset, classes, ~held),
        held_out=labelled(projection.project(scaled_held), dataset, classes, held),
        is_held_out=held,
        drawn=drawn_rows(len(held)),
    )
    if taken_out:
        nuisance = taken_out.nuisance(dataset.table)
        train = replace(data.train, nuisance=nuisance.take(~held))
        held_out = replace(data.held_out, nuisance=nuisance.take(held))
        data = replace(data, train=train, held_out=held_out)
    if focus := focused(projection, scaled_train, data.train):
        data = _with_focus(data, projection, focus, scaled_train, scaled_held)
    label = None if settings.label is None else dataset.label(settings.label)
    number_column = label.column if label and label.is_number else None
    pipeline = Pipeline(preprocessor, projection, classes.names, number_column, taken_out)
    return Preparation(preparation_key(dataset, settings), pipeline, classes, data, focus)


def _with_focus(
    data: TrainingData, plain: Projection, focus: Projection, train: Floats, held_out: Floats
) -> TrainingData:
    through_focus = replace(
        data,
        train=focus.project_again(train, data.train),
        held_out=focus.project_again(held_out, data.held_out),
    )
    if train.size + held_out.size > MOST_KEPT_CELLS:
        return replace(data, focused=through_focus)
    features = np.concatenate([train, held_out])
    first, second = np.split(np.arange(len(features)), [len(train)])
    return replace(
        data,
        train=replace(data.train, wide=Wide(features, first, plain)),
        held_out=replace(data.held_out, wide=Wide(features, second, plain)),
        focused=through_focus,
    )


def shown_labels(
    dataset: Dataset, settings: RunSettings, scored: NDArray[np.int32]
) -> NDArray[np.int32]:
    """For the eye alone: with what a person assigned to held-out rows too."""
    if settings.shuffled or not settings.edits:
        return scored
    return dataset.classes(settings.label).codes


def _with_assigned(
    assigned: Assigned,
    groups: NDArray[np.intp],
    held: NDArray[np.bool_],
    given: Classes,
    settings: RunSettings,
) -> tuple[NDArray[np.bool_], Classes]:
    """Assigned labels only ever train, and the rows that are scored stay exactly as they were.

    To drop or relabel a held-out row that the map gets wrong would flatter the score. So a
    held-out group moves to training only if it has no given label.
    """
    is_assigned = assigned.codes >= 0
    if settings.shuffled:
        codes = assigned.codes.copy()
        codes[is_assigned] = np.random.default_rng(settings.seed).permutation(codes[is_assigned])
        assigned = replace(assigned, codes=codes)
    is_scored = np.isin(groups, groups[held & (given.codes >= 0)])
    held = held & (is_scored | ~np.isin(groups, groups[is_assigned]))
    taught = assigned.over(given)
    return held, replace(taught, codes=np.where(held, given.codes, taught.codes))


def labelled(rows: Rows, dataset: Dataset, classes: Classes, side: NDArray[np.bool_]) -> Rows:
    """`rows`, which are the table's at `side`, with their labels and groups."""
    own = classes.take(side)
    return replace(
        rows,
        labels=own.codes,
        n_classes=len(own.names),
        numbers=own.numbers,
        groups=dataset.groups[side],
        in_time=dataset.is_in_time,
    )


def _shuffled(classes: Classes, dataset: Dataset, held: NDArray[np.bool_], seed: int) -> Classes:
    """Within each side of the split, and group by group: a patient keeps a single diagnosis."""
    # A stream of its own: the split and the batches draw from the bare seed.
    random, donors = np.random.default_rng([seed, 0x5AFF]), np.arange(len(held))
    groups = np.arange(len(held)) if dataset.plain_split else dataset.groups
    for side in (~held, held):
        donors[side] = donors[side][_another_groups_rows(groups[side], random)]
    return classes.take(donors)


def _another_groups_rows(groups: NDArray[np.intp], random: np.random.Generator) -> NDArray[np.intp]:
    """Groups swap places at random, and each draws its rows evenly from those of its partner."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    partner, starts = random.permutation(len(sizes))[groups], np.cumsum(sizes) - sizes
    if len(sizes) == len(groups):
        return partner
    # Ranks are random, or rows that come early in every group would keep their labels.
    ranks = np.lexsort((random.random(len(groups)), groups)).argsort() - starts[groups]
    by_group = np.lexsort((random.random(len(groups)), groups))
    return by_group[starts[partner] + ranks * sizes[partner] // sizes[groups]]


class StoredPreparation(NamedTuple):
    """A run goes on from this, whatever a release has changed."""

    pipeline: Pipeline
    is_held_out: NDArray[np.bool_]
    labels: NDArray[np.int32]
    numbers: NDArray[np.float64] | None = None

    def key(self, dataset: Dataset) -> str:
        parts = self.is_held_out, self.labels, self.numbers
        rows = [part.tobytes() for part in parts if part is not None]
        return digest(dataset.fingerprint, self.pipeline.fingerprint, *rows)

    def restore(self, dataset: Dataset) -> Preparation:
        pipeline, held, labels, numbers = self
        pipeline.preprocessor.recall(dataset)
        classes = Classes(pipeline.class_names, labels, numbers)

        def side(rows: NDArray[np.bool_]) -> Rows:
            return labelled(pipeline.rows(dataset.table[rows]), dataset, classes, rows)

        data = TrainingData(side(~held), side(held), held, drawn_rows(len(held)))
        return Preparation(self.key(dataset), pipeline, classes, data)
