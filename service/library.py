"""The data sets that a server can open, each loaded and prepared once."""

import threading
from pathlib import Path

from cachetools import LRUCache, cached

from sta_explorer.data.catalog import download_activity, load_dataset
from sta_explorer.data.dataset import Dataset
from sta_explorer.service.preparation import Prepared, preparation_key, prepare
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.slices import CACHE_BYTES, data_size

DATASET_CACHE_BYTES = 2**30


class Library:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        # A condition makes thirty people who ask at once wait for one computation.
        self.dataset = cached(
            LRUCache[object, Dataset](DATASET_CACHE_BYTES, getsizeof=_dataset_size),
            condition=threading.Condition(),
        )(self._load)
        self._prepared = cached(
            LRUCache[object, Prepared](CACHE_BYTES, getsizeof=lambda p: data_size(p.data)),
            key=preparation_key,
            condition=threading.Condition(),
        )(prepare)

    def prepared(self, settings: RunSettings) -> Prepared:
        return self._prepared(self.dataset(settings.data), settings)

    def download_activity(self) -> None:
        download_activity(self._data_dir)

    def _load(self, name: str) -> Dataset:
        return load_dataset(name, self._data_dir)


def _dataset_size(dataset: Dataset) -> int:
    return min(int(dataset.table.memory_usage().sum()), DATASET_CACHE_BYTES)
