"""The data that a server can open, each loaded and prepared once."""

import threading
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import pandas as pd
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from sta_core.model.rows import Rows
from sta_explorer.service.inputs.label_matching import Cells, LabelMatching
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.sources import open_bundled
from sta_explorer.service.inputs.uploads import (
    MAP_SUFFIX,
    QUICK_BYTES,
    Upload,
    Uploads,
    is_upload,
    upload_of,
)
from sta_explorer.service.jobs import Job
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.folders import downloads_in
from sta_explorer.service.state.label_store import LabelStore
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.preparation import (
    Preparation,
    StoredPreparation,
    preparation_key,
    prepare,
)
from sta_explorer.service.training.slices import CACHE_BYTES
from sta_explorer.service.training.training_data import TrainingData
from sta_explorer.tables.bundled.activity import download_activity
from sta_explorer.tables.bundled.catalog import CATALOG
from sta_explorer.tables.dataset import OWN_LABEL, Assigned, Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import SUFFIXES, Reading, Table
from sta_explorer.tables.formats.members import is_data_folder

TABLE_CACHE_BYTES = 2**30
MOST_LISTED_FILES = 2_000
QUICK_CELLS = 250_000
CACHED_LABEL_STATES = 64

Value = TypeVar("Value")


class Datasets:
    def __init__(
        self, uploads: Uploads, labels: LabelStore, data_dir: Path | None, state_dir: Path
    ) -> None:
        self.uploads = uploads
        self.labels = LabelMatching(labels)
        self._assigned = _once(self._place_labels, CACHED_LABEL_STATES, lambda _: 1)
        self._data_dir = data_dir.resolve() if data_dir else None
        self._state_dir = state_dir
        self._dataset = _once(self._load, TABLE_CACHE_BYTES, lambda d: _size(d.table))
        self._table = _once(uploads.table, TABLE_CACHE_BYTES, lambda t: _size(t.frame), _table_key)
        self._prepared = _once(self._prepare, CACHE_BYTES, lambda p: p.data.nbytes, _prepared_key)
        self._space = _once(self._rows, CACHE_BYTES, lambda rows: rows.values.nbytes, _space_key)
        self._projected = WeakValueDictionary[tuple[str, str], TrainingData]()

    def dataset(self, data: str) -> Dataset:
        if is_upload(data):
            self.uploads.find(data)  # A deleted upload must not live on in the cache.
        return self._dataset(data)

    def is_slow_to_open(self, data: str) -> bool:
        if not is_upload(data):
            return False
        upload, layout = self.uploads.find(data)
        is_kept = _table_key(upload, layout.reading) in self._table.cache  # type: ignore[attr-defined]
        return upload.size > QUICK_BYTES and not is_kept

    def dataset_of(self, settings: RunSettings) -> Dataset:
        dataset = settings.chosen_from(self.dataset(settings.data))
        if not (settings.edits and settings.label):
            return dataset.offering(settings.label)
        return dataset.with_assigned(self._assigned(settings.data, settings.edits, settings.label))

    def is_current(self, run: str, job: Job) -> bool:
        """Whether doing the job today would give this very run. A release may change that."""
        return run == job.id(self.dataset_of(job.settings))

    def table(self, data: str) -> Table:
        """An upload as it was read, before any role was given."""
        upload, layout = self.uploads.find(data)
        return self._table(upload, layout.reading)

    def cells(self, data: str) -> Cells:
        if not is_upload(data):
            return Cells.of_bundled(self.dataset(data))
        upload, layout = self.uploads.find(data)
        return Cells.of_upload(upload, layout.reading, self.table(data))

    def forget(self, upload: str) -> None:
        """Free the memory that a deleted upload takes."""
        evict(self._dataset, lambda key: upload_of(key[0]) == upload)
        evict(self._table, lambda key: key[0] == upload)
        evict(self._prepared, lambda key: key[0] == upload)
        for nameless in (self._space, self.labels.keys):  # These are soon made again.
            evict(nameless, lambda _: True)

    def prepared(
        self, settings: RunSettings, stored: StoredPreparation | None = None
    ) -> Preparation:
        """On the `stored` split and pipeline, if given."""
        return self._prepared(self.dataset_of(settings), settings, stored)

    def is_slow_to_prepare(
        self, settings: RunSettings, stored: StoredPreparation | None = None
    ) -> bool:
        dataset = self.dataset_of(settings)
        is_kept = _prepared_key(dataset, settings, stored) in self._prepared.cache  # type: ignore[attr-defined]
        return not is_kept and (
            settings.text_encoder.uses_model or dataset.table.size > QUICK_CELLS
        )

    def compute_ahead(self, settings: RunSettings) -> None:
        """The slow part of preparing with a model. A listener may stop it, and lose nothing."""
        if settings.text_encoder.uses_model:
            dataset = self.dataset_of(settings)
            for name in dataset.text_features(settings.label):
                settings.text_encoder.compute_ahead(dataset, name)
            if is_upload(settings.data):
                self.uploads.measure(self.uploads.find(settings.data)[0])

    def space(self, dataset: Dataset, pipeline: Pipeline) -> Rows:
        """Every row of a table, as a map with this pipeline sees it."""
        return self._space(dataset, pipeline)

    def locate(self, data: str, label: str | None = None) -> str:
        """The lasting name for a data set, an upload or a file of the data folder.

        In a person's own table any column can be the label.
        """
        if not is_upload(data):
            if data in CATALOG or (path := self._file(data)) is None:
                return data
            data = self.uploads.adopt(path).id
        if label is None or (label == OWN_LABEL and self.dataset(data).is_own(label)):
            return data
        upload, layout = self.uploads.find(data)
        return self.uploads.name(upload, layout.with_label(label, self.dataset(data)))

    def as_listed(self, person: str, data: str) -> str:
        """`locate`, with the layout that this person last gave the file."""
        located = self.locate(data)
        held = (h.data for h in self.uploads.listed_for(person) if h.upload.id == located)
        return next(held, located)

    def relayout(self, data: str, layout: Layout) -> str:
        return self.uploads.name(self.uploads.find(data)[0], layout)

    def files(self) -> list[str]:
        """The data folder's tables, saved maps and folders of data, by their paths inside it."""
        folder = self._data_dir
        if folder is None:
            return []
        names = (
            path.relative_to(folder).as_posix()
            for path in folder.rglob("*")
            if path.is_file() or path.parent == folder
        )
        return sorted(islice(filter(self._file, names), MOST_LISTED_FILES))

    def download_activity(self) -> None:
        download_activity(downloads_in(self._state_dir))

    def _place_labels(self, data: str, edits: str, label: str) -> Assigned:
        return self.labels.placed(self.labels.store.state(edits), self.cells(data)).assigned(label)

    def _prepare(
        self, dataset: Dataset, settings: RunSettings, stored: StoredPreparation | None
    ) -> Preparation:
        prepared = stored.restore(dataset) if stored else prepare(dataset, settings)
        self._projected[_space_key(dataset, prepared.pipeline)] = prepared.data
        if prepared.focus and prepared.data.focused:
            pipeline = replace(prepared.pipeline, projection=prepared.focus)
            self._projected[_space_key(dataset, pipeline)] = prepared.data.focused
        return prepared

    def _rows(self, dataset: Dataset, pipeline: Pipeline) -> Rows:
        """Projecting a large table takes seconds, so the rows that a run trained on are reused."""
        if (data := self._projected.get(_space_key(dataset, pipeline))) is not None:
            return data.unlabelled_rows()
        pipeline.preprocessor.recall(dataset)
        return pipeline.rows(dataset.table)

    def _file(self, name: str) -> Path | None:
        """A name never leads out of the data folder, by `..` or by a link, nor to a hidden file."""
        is_hidden = any(part.startswith(".") for part in Path(name).parts)
        if self._data_dir is None or is_hidden:
            return None
        try:
            path = (self._data_dir / name).resolve(strict=True)
        except (OSError, ValueError, RuntimeError):
            return None
        if self._data_dir not in path.parents:
            return None
        is_known_file = path.is_file() and name.lower().endswith((*SUFFIXES, MAP_SUFFIX))
        return path if is_known_file or is_data_folder(path) else None

    def _load(self, data: str) -> Dataset:
        if not is_upload(data):
            return open_bundled(data, self._data_dir, self._state_dir)
        upload, _ = self.uploads.find(data)
        if upload.is_map:
            raise InputError(f"{upload.file_name} is a saved map. Apply it on the Data page.")
        dataset = self.uploads.dataset(data, self.table(data))
        return replace(dataset, cache_dir=self.uploads.tables_folder(upload))


def _once(
    compute: Callable[..., Value],
    room: int,
    size: Callable[[Value], int],
    key: Callable[..., Any] = hashkey,
) -> Callable[..., Value]:
    """Keep recent results. Thirty people who ask at once wait for one computation."""
    results = LRUCache[object, Value](room, getsizeof=lambda value: min(size(value), room))
    return cached(results, key, condition=threading.Condition())(compute)


def evict(remembering: Any, is_stale: Callable[[Any], bool]) -> None:
    """From a function of `cachetools.cached`, by key."""
    with remembering.cache_lock:
        for key in list(filter(is_stale, remembering.cache)):
            del remembering.cache[key]


def _table_key(upload: Upload, reading: Reading) -> tuple[str, Reading]:
    return upload.id, reading


def _prepared_key(
    dataset: Dataset, settings: RunSettings, stored: StoredPreparation | None
) -> object:
    key = stored.key(dataset) if stored else preparation_key(dataset, settings)
    return upload_of(settings.data), key


def _space_key(dataset: Dataset, pipeline: Pipeline) -> tuple[str, str]:
    return dataset.fingerprint, pipeline.fingerprint


def _size(frame: pd.DataFrame) -> int:
    return 8 * frame.size
