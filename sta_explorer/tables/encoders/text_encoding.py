"""How a column of text becomes a binary vector (Ahmad and Vrusias, section 3.2)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from sta_explorer.tables.cells import counted
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding, Training
from sta_explorer.tables.encoders.words import terms_of, texts_of
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind

DEFAULT_TERMS = 100
MOST_TERMS_OF_A_CLASS = 2_000
_TERMS_DECODED = 5
# Decoding leaves out what is lit less than this share of the strongest place, or than the floor.
_WEAKEST_SHARE, _WEAKEST = 0.25, 0.02


class TextEncoding(ColumnEncoding):
    """One place for each set of terms, lit when the text has any of them."""

    reads = (Kind.text,)
    way = "words"
    uses_classes = True
    why_unfamiliar = "has none of the map's terms"

    kind: Literal["text"] = "text"
    # One term each, best first; or, when `partitioned`, each class's sets in turn.
    sets: tuple[tuple[str, ...], ...] = Field(min_length=1)
    partitioned: bool = False

    @classmethod
    def fit_all(cls, names: Sequence[str], training: Training) -> list[Self]:
        terms, classes = training.terms, training.classes
        if terms < 1:
            raise InputError(f"The number of terms must be at least 1, not {terms}.")
        if classes is None:
            return [cls.fit(training.values(name), terms) for name in names]
        if not (classes >= 0).any():
            raise InputError(
                "Logarithmic partitioning groups terms by category, so it needs a label."
            )
        return [cls.fit_partitioned(training.values(name), terms, classes) for name in names]

    @classmethod
    def cells_a_row(cls, dataset: Dataset, name: str, terms: int) -> int:
        return terms

    @classmethod
    def fit(cls, values: pd.Series, width: int) -> Self:
        """A place for each of the `width` terms with the most TF-IDF weight."""
        terms = top_terms(map(terms_of, texts_of(values)), width)
        return cls(name=str(values.name), sets=tuple((term,) for term in terms) or ((),))

    @classmethod
    def fit_partitioned(cls, values: pd.Series, width: int, classes: NDArray[np.integer]) -> Self:
        """Each class's terms, commonest first, cut into sets that grow exponentially."""
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for text, code in zip(texts_of(values), classes.tolist(), strict=True):
            if code >= 0:
                counts[code].update(set(terms_of(text)))
        sets: list[tuple[str, ...]] = []
        for position, (_, count) in enumerate(sorted(counts.items())):
            ranked = sorted(count, key=lambda term: (-count[term], term))[:MOST_TERMS_OF_A_CLASS]
            share = width // len(counts) + (position < width % len(counts))
            sets += _growing_sets(ranked, max(share, 1))
        return cls(name=str(values.name), sets=tuple(sets) or ((),), partitioned=True)

    @property
    def width(self) -> int:
        return len(self.sets)

    @property
    def terms(self) -> list[str]:
        """Every term that lights a place, with the leaders of the sets first."""
        leaders = [term for terms in self.sets for term in terms[:1]]
        return list(dict.fromkeys([*leaders, *(term for terms in self.sets for term in terms)]))

    def encode(self, values: pd.Series, out: NDArray[np.float32]) -> None:
        out[:] = 0
        for row, places in enumerate(self._lit(values)):
            out[places, row] = self.weight

    def decode(self, block: NDArray[np.floating]) -> pd.Series:
        """The strongest terms. A set is named by its commonest."""
        texts = []
        for strengths in block / self.weight:
            floor = max(_WEAKEST, _WEAKEST_SHARE * strengths.max())
            strongest = np.argsort(-strengths, kind="stable")[:_TERMS_DECODED]
            terms = (t for i in strongest if strengths[i] >= floor for t in self.sets[i][:1])
            texts.append(", ".join(dict.fromkeys(terms)))
        return pd.Series(texts, dtype="str")

    def empty(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.array([not places for places in self._lit(values)], dtype=bool)

    def missing(self, values: pd.Series) -> NDArray[np.bool_]:
        return values.isna().to_numpy(dtype=bool)

    def unfamiliar(self, values: pd.Series) -> NDArray[np.bool_]:
        return self.empty(values) & ~self.missing(values)

    def note(self, values: pd.Series) -> str:
        terms = counted(len(self.terms), "term")
        if self.partitioned:
            sets = counted(self.width, "set")
            scheme = f"{terms} in {sets}, chosen using the training rows' categories"
        else:
            scheme = f"the top {terms} of the training rows, by TF-IDF"
        if empty := int(self.empty(values).sum()):
            return f"{scheme}; {counted(empty, 'row')} with none of them, and so an empty vector"
        return scheme

    def _lit(self, values: pd.Series) -> list[list[int]]:
        places: dict[str, list[int]] = defaultdict(list)
        for place, terms in enumerate(self.sets):
            for term in terms:
                places[term].append(place)
        texts = texts_of(values)
        lit = {
            text: [place for term in terms_of(text) for place in places.get(term, ())]
            for text in set(texts)
        }
        return [lit[text] for text in texts]


def top_terms(documents: Iterable[Sequence[str]], most: int) -> list[str]:
    """By TF-IDF summed over the documents. A term that all of them have tells none apart."""
    uses: Counter[str] = Counter()
    holders: Counter[str] = Counter()
    total = 0
    for terms in documents:
        uses.update(terms)
        holders.update(set(terms))
        total += 1
    weights = {t: uses[t] * math.log(total / held) for t, held in holders.items() if held < total}
    return sorted(weights, key=lambda term: (-weights[term], term))[:most]


def _growing_sets(ranked: list[str], count: int) -> list[tuple[str, ...]]:
    """Up to `count` sets, whose ends are evenly spaced in the logarithm of the rank."""
    count, ends = min(count, len(ranked)), [0]
    for step in range(1, count + 1):
        wanted = round((len(ranked) + 1) ** (step / count)) - 1
        ends.append(max(wanted, ends[-1] + 1))
    return [tuple(ranked[start:end]) for start, end in pairwise(ends)]
