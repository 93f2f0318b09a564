"""Runs a sentence encoder: texts in, vectors of length 1 out."""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from loky import cpu_count
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from sta_core.imports import one_at_a_time
from sta_explorer.tables.encoders.meaning.models import (
    LENGTH,
    POOLING,
    TOKENIZER,
    WEIGHTS,
    locate_model,
)
from sta_explorer.tables.errors import InputError

Vectors = NDArray[np.float32]

TOKENS_A_BATCH = 512
# For a model that gives none. It is MiniLM's documented length, which its ONNX copy leaves out.
USUAL_LENGTH = 256
_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "first"}


class ModelIdentity(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    revision: str | None
    """Its commit on Hugging Face. A folder has none."""
    checksum: str
    """Of all that decides the vectors, so a copy in a folder is the same model."""

    def __str__(self) -> str:
        if self.revision:
            return f"{self.name}@{self.revision}"
        return f"{self.name} (checksum {self.checksum[:8]})"


class Encoder:
    """Pools and cuts as the model's own files say. Most give the mean over the tokens."""

    def __init__(self, folder: Path, name: str, revision: str | None) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It reports to its maker otherwise.
        with one_at_a_time:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

        weights = next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise InputError(f"The model {name} needs the files {TOKENIZER} and {WEIGHTS[0]}.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Batches run side by side instead, with one arithmetic.
        try:
            tokenizer = Tokenizer.from_file(folder / TOKENIZER)
            self.length = int(_settings(folder / LENGTH).get("max_seq_length", USUAL_LENGTH))
            tokenizer.padding, tokenizer.truncation = None, Truncation(self.length)
            self._tokenizer, self._longer = tokenizer.compile(), Truncation(self.length + 1)
            self._pooling = _pooling(_settings(folder / POOLING), name)
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.width: int = self.embed(["text"]).shape[1]
        except InputError:
            raise
        except Exception as error:  # Neither library has a kind of error of its own.
            raise InputError(f"The model {name} is damaged, or is no sentence encoder.") from error
        checksum = hashlib.sha256(f"{self.length} {self._pooling}".encode())
        for path in (weights, folder / TOKENIZER):
            with path.open("rb") as file:
                checksum.update(hashlib.file_digest(file, "sha256").digest())
        self.identity = ModelIdentity(name=name, revision=revision, checksum=checksum.hexdigest())

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Of one text or more."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
        # Texts of one length need no padding, which is quicker, and none affects another.
        lengths, batches = np.array([len(ids) for ids in tokens]), []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            batches += np.array_split(rows, -(-len(rows) // max(1, TOKENS_A_BATCH // length)))
        arrays = [np.array([tokens[row] for row in rows], np.int64) for rows in batches]
        # A single batch, such as a search, does not queue behind other people's tables.
        pooled = (map if len(arrays) == 1 else _threads().map)(self._pooled, arrays)
        vectors: Vectors = np.concatenate(list(pooled))[np.concatenate(batches).argsort()]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def count_cut(self, texts: Sequence[str]) -> int:
        """How many are longer than the model reads."""
        encode = partial(self._tokenizer.encode, truncation=self._longer)
        return sum(len(encode(text)) > self.length for text in texts)

    def _pooled(self, ids: NDArray[np.int64]) -> Vectors:
        known = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        states: Vectors = self._session.run(None, inputs)[0].astype(np.float32, copy=False)
        if states.ndim == 2:
            return states
        return states.mean(axis=1) if self._pooling == "mean" else states[:, 0]


_loaded = cached(LRUCache[object, Encoder](1), condition=threading.Condition())(Encoder)


def current_encoder() -> Encoder:
    return _loaded(*locate_model())


@cache
def _threads() -> ThreadPoolExecutor:
    """Shared, so tables take turns. A server sets the variable to 1, and keeps its other cores."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return ThreadPoolExecutor((allowed.isdigit() and int(allowed)) or cpu_count())


def _settings(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _pooling(settings: dict[str, Any], name: str) -> str:
    modes = [key for key, is_on in settings.items() if key.startswith("pooling_mode") and is_on]
    if len(modes) > 1 or not set(modes) <= set(_POOLINGS):
        raise InputError(f"The model {name} pools by neither the mean nor the first token.")
    return _POOLINGS[modes[0]] if modes else "mean"
