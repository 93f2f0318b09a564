"""The vectors of a table's text column: made once, with progress, and kept."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.drafts import replacing
from sta_explorer.tables.encoders.meaning.encoder import Encoder, Vectors, current_encoder
from sta_explorer.tables.encoders.words import LIST_SEPARATOR, texts_of
from sta_explorer.tables.progress import report

TASK = "Embedding texts"
TEXTS_A_STEP = 256
MOST_KEPT_BYTES = 1_000_000_000
_VERSION = 1


class Meanings:
    """Distinct texts and their vectors. Any thread may take the next step, and none is lost."""

    def __init__(self, encoder: Encoder, texts: Sequence[str], folder: Path | None = None) -> None:
        self._encoder, self.checksum = encoder, encoder.identity.checksum
        ordered = sorted(set(texts) - {""}, key=lambda text: (len(text), text))
        self.texts = pd.Index(ordered, dtype=object)
        self.vectors = np.zeros((len(ordered), encoder.width), np.float32)
        key = json.dumps([_VERSION, self.checksum, ordered]).encode()
        self._file = folder and folder / f"meanings-{hashlib.sha256(key).hexdigest()[:32]}.npz"
        self._done, self._lock = 0, threading.Lock()

    def complete(self) -> "Meanings":
        total = len(self.texts)
        while self._done < total:
            report(TASK, self._done, total)
            with self._lock:
                if self._done < total and not (self._done == 0 and self._load()):
                    self._step()
            if self._done == total:
                report(TASK, total, total)
        return self

    def places(self, texts: Sequence[str]) -> NDArray[np.intp] | None:
        """Each text's place, or -1 for an empty one. None unless it has all their vectors."""
        if self._done < len(self.texts):
            return None
        wanted = pd.Index(list(texts), dtype=object)
        places = self.texts.get_indexer(wanted)
        return places if ((places >= 0) | (wanted == "")).all() else None

    def _step(self) -> None:
        part = slice(self._done, min(self._done + TEXTS_A_STEP, len(self.texts)))
        self.vectors[part] = self._encoder.embed(list(self.texts[part]))
        if self._file and part.stop == len(self.texts):
            with suppress(OSError), replacing(self._file) as file:
                np.savez(file, vectors=self.vectors)
            _drop_least_used(self._file)
        self._done = part.stop

    def _load(self) -> bool:
        if self._file:
            with (
                suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
                np.load(self._file) as kept,
            ):
                self.vectors[:] = kept["vectors"]
                self._done = len(self.texts)
                self._file.touch()
        return self._done > 0


def _drop_least_used(newest: Path) -> None:
    with suppress(OSError):
        room = MOST_KEPT_BYTES - newest.stat().st_size
        others = set(newest.parent.glob("meanings-*.npz")) - {newest}
        for file in sorted(others, key=lambda file: -file.stat().st_mtime):
            if (room := room - file.stat().st_size) < 0:
                file.unlink()


_of_tables = WeakKeyDictionary[Dataset, dict[tuple[str, str], Meanings]]()
_lock = threading.Lock()


def embed_column(dataset: Dataset, name: str) -> None:
    """From now on, and while the data set lives, `embedded` knows these texts."""
    encoder = current_encoder()
    key = name, encoder.identity.checksum
    with _lock:
        own = _of_tables.setdefault(dataset, {})
    if key not in own:
        own.setdefault(key, Meanings(encoder, sentences(dataset.table[name]), dataset.cache_dir))
    own[key].complete()


def embedded(encoder: Encoder, values: pd.Series) -> Vectors:
    """Each row's vector, which is 0 where it has no text."""
    texts = sentences(values)
    with _lock:
        known = [meanings for own in _of_tables.values() for meanings in list(own.values())]
    for meanings in known:
        is_same = meanings.checksum == encoder.identity.checksum
        if is_same and (places := meanings.places(texts)) is not None:
            break
    else:
        meanings = Meanings(encoder, texts).complete()
        places = meanings.texts.get_indexer(pd.Index(texts, dtype=object))
    vectors = np.zeros((len(texts), encoder.width), np.float32)
    vectors[places >= 0] = meanings.vectors[places[places >= 0]]
    return vectors


def sentences(values: pd.Series) -> list[str]:
    return [text.replace(LIST_SEPARATOR, ", ").strip() for text in texts_of(values)]
