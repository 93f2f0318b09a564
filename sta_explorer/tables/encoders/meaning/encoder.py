"""Runs a sentence encoder: texts in, vectors of length 1 out."""

import hashlib
import os
import threading
import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import regex
from cachetools import LRUCache, cached
from loky import cpu_count
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from sta_core.imports import one_at_a_time
from sta_explorer.tables.encoders.meaning.models import (
    TOKENIZER,
    WEIGHT_DATA,
    WEIGHTS,
    locate_model,
)
from sta_explorer.tables.encoders.meaning.usage import Usage
from sta_explorer.tables.errors import InputError

Vectors = NDArray[np.float32]

TOKENS_A_BATCH = 512
LETTERS_JUDGED = 500
# An English model loses over half of Chinese and all of Thai. A model loses none of its own.
MOST_LOST = 0.25
# It spells Russian, Greek or Arabic out, at over 0.9. A language that it knows takes under 0.5.
MOST_TOKENS_A_LETTER = 0.75

_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")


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
    """Prompts, cuts and pools as the model's own files say. Most give the mean over the tokens."""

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
            tokenizer.padding, tokenizer.truncation = None, None
            self._tokenizer, self._cut_at = tokenizer.compile(), Truncation
            self._folder, self.usage = folder, Usage.declared(folder, name)
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.width: int = self.embed(["text"]).shape[1]
        except InputError:
            raise
        except Exception as error:  # Neither library has a kind of error of its own.
            raise InputError(
                f"The model {name} is damaged, lacks a file such as model.onnx_data, "
                "or is no sentence encoder."
            ) from error
        files = weights, folder / TOKENIZER, *sorted(weights.parent.glob(WEIGHT_DATA))
        self._digests = [_digest(path) for path in files]
        self.identity = ModelIdentity(name=name, revision=revision, checksum=self._checksum())

    @cached_property
    def in_version_2(self) -> "Encoder":
        """The model as maps of that version knew it. Their checksum is of two files."""
        earlier = copy(self)
        earlier.usage, earlier._digests = self.usage.in_version_2(self._folder), self._digests[:2]
        earlier.identity = self.identity.model_copy(update={"checksum": earlier._checksum()})
        return earlier

    def embed(self, texts: Sequence[str], *, is_search: bool = False) -> Vectors:
        """Of one text or more."""
        prompt = self.usage.search_prompt if is_search else self.usage.prompt
        prompted, cut = [prompt + text for text in texts], self._cut_at(self.usage.length)
        tokens = [each.ids for each in self._tokenizer.encode_batch(prompted, truncation=cut)]
        # Texts of one length need no padding, which is quicker, and none affects another.
        lengths, batches = np.array([len(ids) for ids in tokens]), []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            batches += np.array_split(rows, -(-len(rows) // max(1, TOKENS_A_BATCH // length)))
        arrays = [np.array([tokens[row] for row in rows], np.int64) for rows in batches]
        # A single batch, such as a search, does not queue behind other people's tables.
        pool = partial(self._pooled, start=self._first_pooled(prompt))
        pooled = (map if len(arrays) == 1 else _threads().map)(pool, arrays)
        vectors: Vectors = np.concatenate(list(pooled))[np.concatenate(batches).argsort()]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def count_cut(self, texts: Sequence[str]) -> int:
        """How many are longer than the model reads."""
        length, prompt = self.usage.length, self.usage.prompt
        encode = partial(self._tokenizer.encode, truncation=self._cut_at(length + 1))
        return sum(len(encode(prompt + text)) > length for text in texts)

    def can_read(self, text: str) -> bool:
        return _is_legible(self._tokenizer, text[:LETTERS_JUDGED])

    def _checksum(self) -> str:
        return hashlib.sha256(b"".join([str(self.usage).encode(), *self._digests])).hexdigest()

    def _first_pooled(self, prompt: str) -> int:
        if self.usage.pools_prompt or not prompt:
            return 0
        ids = self._tokenizer.encode(prompt).ids
        has_closing_token = not self._tokenizer.decode(ids[-1:], skip_special_tokens=True)
        return len(ids) - has_closing_token

    def _pooled(self, ids: NDArray[np.int64], start: int) -> Vectors:
        known = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        states: Vectors = self._session.run(None, inputs)[0].astype(np.float32, copy=False)
        if states.ndim == 2:
            return states
        return states[:, start:].mean(axis=1) if self.usage.pooling == "mean" else states[:, start]


_loaded = cached(LRUCache[object, Encoder](1), condition=threading.Condition())(Encoder)


def current_encoder() -> Encoder:
    return _loaded(*locate_model())


@cache
def _threads() -> ThreadPoolExecutor:
    """Shared, so tables take turns. A server sets the variable to 1, and keeps its other cores."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return ThreadPoolExecutor((allowed.isdigit() and int(allowed)) or cpu_count())


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _is_legible(tokenizer: Any, text: str) -> bool:
    """Not if its words become the unknown token, or fall apart into single letters or bytes."""
    found = _WORD.findall(unicodedata.normalize("NFKC", text))
    words = " ".join(found) or text
    ids = tokenizer.encode(words, add_special_tokens=False, truncation=None).ids
    letters, kept = _letters(words), _letters(tokenizer.decode(ids, skip_special_tokens=True))
    is_spelt_out = bool(found) and len(ids) > max(2, MOST_TOKENS_A_LETTER * letters)
    return kept >= (1 - MOST_LOST) * letters and not is_spelt_out


def _letters(words: str) -> int:
    """A character that writes a whole syllable counts as two."""
    words = unicodedata.normalize("NFKC", words)
    return len("".join(words.split())) + len(_SYLLABLE.findall(words))
