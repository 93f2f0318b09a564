"""How a column of text becomes a sentence encoder's vector, scaled to [0, 1]."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from sta_explorer.tables.cells import counted, shortened
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding, Training
from sta_explorer.tables.encoders.meaning.columns import embed_column, embedded, sentences
from sta_explorer.tables.encoders.meaning.encoder import (
    Encoder,
    ModelIdentity,
    Vectors,
    current_encoder,
)
from sta_explorer.tables.encoders.meaning.models import download_model
from sta_explorer.tables.encoders.text_encoding import top_terms
from sta_explorer.tables.encoders.words import terms_of, texts_of
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind

_VOCABULARY, _TERMS_DECODED = 200, 3
# Texts that a model cannot read gather in one place, which looks like a cluster.
MOST_ILLEGIBLE, TEXTS_JUDGED = 0.1, 2_000


class MeaningEncoding(ColumnEncoding):
    """All coordinates share one scale, which keeps the distances. No text is the mean text."""

    reads = (Kind.text,)
    way = "meaning"
    uses_model = True
    why_unfamiliar = "cannot be read by the model"

    kind: Literal["meaning"] = "meaning"
    model: ModelIdentity
    centre: tuple[float, ...] = Field(min_length=1)
    span: float = Field(gt=0)
    # The words that `decode` chooses from.
    vocabulary: tuple[str, ...]

    @classmethod
    def fit_all(cls, names: Sequence[str], training: Training) -> list[Self]:
        for name in names:
            cls.compute_ahead(training.dataset, name)
        return [cls.fit(training.values(name)) for name in names]

    @classmethod
    def cells_a_row(cls, dataset: Dataset, name: str, terms: int) -> int:
        return 2 * current_encoder().width  # The vectors themselves stay in memory too.

    @classmethod
    def model_checksum(cls) -> str:
        return current_encoder().identity.checksum

    @classmethod
    def download(cls) -> None:
        download_model()

    @classmethod
    def compute_ahead(cls, dataset: Dataset, name: str) -> None:
        _check_legible(dataset.table[name])
        embed_column(dataset, name)

    @classmethod
    def note_ahead(cls, values: pd.Series) -> str:
        return _note(current_encoder(), values)

    @classmethod
    def remarks(cls, encodings: Sequence[Self], table: pd.DataFrame) -> list[str]:
        return [f"{e.name}: {e.note(table[e.name])}." for e in encodings]

    @classmethod
    def fit(cls, values: pd.Series) -> Self:
        encoder = current_encoder()
        vectors = embedded(encoder, values)
        if not len(vectors := vectors[vectors.any(axis=1)]):
            raise InputError(f"No training row has any text in {values.name!r}.")
        centre = vectors.mean(axis=0, dtype=float)
        reach = np.maximum(vectors.max(axis=0) - centre, centre - vectors.min(axis=0)).max()
        return cls(
            name=str(values.name),
            model=encoder.identity,
            centre=tuple(centre.tolist()),
            span=2 * float(reach) or 1.0,
            vocabulary=tuple(top_terms(map(terms_of, texts_of(values)), _VOCABULARY)),
        )

    @property
    def width(self) -> int:
        return len(self.centre)

    def encoder(self) -> Encoder:
        current = current_encoder()
        for encoder in (current, current.in_version_2):
            if encoder.identity.checksum == self.model.checksum:
                return encoder
        raise InputError(
            f"This map reads text with the model {self.model}, and cannot use "
            f"{current.identity}. Choose its own with --text-model."
        )

    def recall(self, dataset: Dataset) -> None:
        self.encoder()  # Refuses another model before the slow part.
        embed_column(dataset, self.name)

    def encode(self, values: pd.Series, out: NDArray[np.float32]) -> None:
        vectors = embedded(self.encoder(), values)
        vectors[vectors.any(axis=1)] -= np.array(self.centre, np.float32)
        out[:] = (vectors.T / self.span + 0.5).clip(0, 1) * self.weight

    def decode(self, block: NDArray[np.floating]) -> pd.Series:
        """The words that lie most in each point's direction from the mean text."""
        if not self.vocabulary:
            return pd.Series([""] * len(block), dtype="str")
        scores = (block / self.weight - 0.5) @ _vectors_of(self.encoder(), self.vocabulary).T
        best = np.argsort(-scores, axis=1)[:, :_TERMS_DECODED]
        return pd.Series([", ".join(self.vocabulary[i] for i in row) for row in best], dtype="str")

    def similarities(self, values: pd.Series, text: str) -> NDArray[np.float32]:
        """The cosine between each row's text and this one, or 0 if the model cannot read it."""
        encoder = self.encoder()
        wanted = encoder.embed([text], is_search=True)[0] * encoder.can_read(text)
        cosines: NDArray[np.float32] = embedded(encoder, values) @ wanted
        return cosines

    def missing(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.array([not text.strip() for text in texts_of(values)], dtype=bool)

    def unfamiliar(self, values: pd.Series) -> NDArray[np.bool_]:
        return _illegible(self.encoder(), values)

    def note(self, values: pd.Series) -> str:
        return _note(self.encoder(), values)


@lru_cache(maxsize=8)
def _vectors_of(encoder: Encoder, words: tuple[str, ...]) -> Vectors:
    return encoder.embed(words)


def _illegible(encoder: Encoder, values: pd.Series) -> NDArray[np.bool_]:
    texts = sentences(values)
    unread = {text for text in set(texts) if not encoder.can_read(text)}
    return np.array([text in unread for text in texts], dtype=bool)


def _check_legible(values: pd.Series) -> None:
    """Refuses a column that the model would map by something other than its meaning."""
    encoder, texts = current_encoder(), values[[bool(text) for text in sentences(values)]]
    texts = texts.sample(min(len(texts), TEXTS_JUDGED), random_state=0)
    if (unread := _illegible(encoder, texts)).sum() > MOST_ILLEGIBLE * len(texts):
        example = shortened(sentences(texts[unread])[0], 30)
        raise InputError(
            f"The model {encoder.identity.name} cannot read {unread.mean():.0%} of the texts in "
            f"{values.name!r}, such as “{example}”. Map them by their words, or choose a model "
            "for their language with --text-model."
        )


def _note(encoder: Encoder, values: pd.Series) -> str:
    texts, parts = sentences(values), [f"by meaning, with {encoder.identity.name}"]
    if cut := encoder.count_cut(texts):
        parts.append(f"{counted(cut, 'text')} cut at the model's {encoder.usage.length} tokens")
    if unread := int(_illegible(encoder, values).sum()):
        parts.append(f"{counted(unread, 'text')} that the model cannot read")
    if gaps := texts.count(""):
        parts.append(f"{counted(gaps, 'row')} with no text, taken as the mean text")
    return "; ".join(parts)
