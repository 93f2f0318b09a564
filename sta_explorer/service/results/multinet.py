"""A map of pictures and a map of their keywords, linked so that each recalls the other."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sta_core.arrays import Floats, Ints
from sta_core.model.multinet import (
    RECALL_SHARPNESS,
    Links,
    best,
    firing,
    neighbour_weights,
    precision_at,
)
from sta_explorer.service.results.result import Result
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.cells import listing
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.pictures import describe_picture
from sta_explorer.tables.encoders.text_encoding import top_terms
from sta_explorer.tables.encoders.words import keywords_of, terms_of, texts_of
from sta_explorer.tables.errors import InputError

SCORED_ANSWERS = 5
KEYWORDS_RECALLED = 8
PICTURES_RECALLED = 12
MOST_KEYWORDS = 3_000
MOST_SCORED_PICTURES = 1_000
MOST_SCORED_TERMS = 100
SIDE_LIMITS, FINAL_WIDTH, TERMS = (4, 48), 0.3, 2_000


def paired_settings(dataset: Dataset, settings: RunSettings) -> list[RunSettings]:
    """For the picture map and the keyword map, which are finer than a map made to be looked at.

    A unit that blends several pictures blurs their keywords. So there is about one for each, the
    neighbourhood ends narrow enough to let them differ, and rare terms count.
    """
    side = int(np.clip(math.isqrt(len(dataset.table)), *SIDE_LIMITS))
    fine = {"grid": (side, side), "n0": None, "n_inf": FINAL_WIDTH}
    look = "vectors" if "vectors" in dataset.feature_choices else "look"
    terms = settings.terms if settings.partitioned else TERMS
    return [
        settings.model_copy(update=fine | {"features": look}),
        settings.model_copy(update=fine | {"features": "keywords", "terms": terms}),
    ]


@dataclass(frozen=True, eq=False)
class Recall:
    """Both maps' activations, with a peak of 1, and what they bring to mind, best first.

    From a picture: its likely keywords, each with a rough chance of being right, and the pictures
    that fire the same units. From words: those that were known, and the pictures for them.
    """

    look_activation: Floats
    words_activation: Floats
    keywords: list[tuple[str, float]]
    pictures: list[int]
    thumbnail: bytes | None = None
    unknown_words: tuple[str, ...] = ()


class MultiNet:
    """Everything is learnt from the training rows. A picture is recalled by its look alone."""

    def __init__(self, look: Result, words: Result) -> None:
        self.look, self.words = look, words
        column = _keywords_column(look, words)
        texts = words.dataset.table[column]
        self._train = np.flatnonzero(~look.is_held_out)
        terms = [terms_of(text) for text in texts_of(texts)]
        self.terms = top_terms((terms[row] for row in self._train), MOST_KEYWORDS)
        """The words that `illustrate` knows, best first."""
        self._keywords_of = keywords_of(texts)
        self._counts = Counter(k for row in self._train for k in self._keywords_of[row])
        self._keywords = [keyword for keyword, _ in self._counts.most_common(MOST_KEYWORDS)]
        self._has_keyword = _indicator(self._keywords_of, self._keywords)
        self._has_term = _indicator(terms, self.terms)

        # Empty vectors all fire the same units, and would link them to pictures of every kind.
        worded = ~words.pipeline.preprocessor.empty_texts(words.dataset.table)
        worded &= self._has_term.sum(axis=1) > 0
        taught = self._train[worded[self._train]]
        if not len(taught):
            raise InputError("No training picture has keywords that tell it from the others.")
        self._look_firing = firing(look.map.network, look.space().values, RECALL_SHARPNESS)
        look_firing = firing(look.map.network, look.space().values[taught])
        words_firing = firing(words.map.network, words.space().values[taught])
        self._to_words = Links.learn(look_firing, words_firing).strengths
        self._to_keywords = Links.learn(words_firing, self._has_keyword[taught]).strengths
        self._taught, self._words_firing = taught, words_firing

    def annotate(self, row: int) -> Recall:
        """Keywords for a picture of the data set."""
        if not 0 <= row < (count := len(self._look_firing)):
            raise InputError(f"The row must be from 1 to {count:,}, not {row + 1}.")
        recall = self._annotation(self._look_firing[row], but=row)
        thumbnails = self.look.dataset.thumbnails
        return replace(recall, thumbnail=thumbnails[row] if thumbnails else None)

    def annotate_picture(self, content: bytes) -> Recall:
        """Keywords for a PNG, JPEG or WebP file."""
        features, thumbnail = describe_picture(content)
        values = self.look.pipeline.rows(features).values
        fired = firing(self.look.map.network, values, RECALL_SHARPNESS)[0]
        return replace(self._annotation(fired), thumbnail=thumbnail)

    def illustrate(self, text: str) -> Recall:
        """Pictures for some words."""
        places = {term: place for place, term in enumerate(self.terms)}
        asked = dict.fromkeys(terms_of(text))
        known = [term for term in asked if term in places]
        if not known:
            raise InputError(f"The map knows none of these words. Try {listing(self.terms[:5])}.")
        fired = self._woken_by([places[term] for term in known]).sum(axis=0)
        look_activation = self._to_words @ fired
        pictures = best(self._look_firing @ look_activation, PICTURES_RECALLED).tolist()
        keywords = [(term, 1.0) for term in known]
        unknown = tuple(term for term in asked if term not in places)
        return Recall(_peaked(look_activation), _peaked(fired), keywords, pictures, None, unknown)

    def scores(self, *, through_lens: bool = False) -> dict[str, dict[str, float]]:
        """Precision at 5 on the held-out pictures, by task and then by method.

        `through_lens` gives the nearest neighbours the picture map's learnt distance too.
        """
        held = np.array([r for r in np.flatnonzero(self.look.is_held_out) if self._keywords_of[r]])
        if len(held) < SCORED_ANSWERS:
            raise InputError(
                f"Scoring needs at least {SCORED_ANSWERS} held-out pictures with keywords, "
                f"and there are {len(held)}. Hold out a larger share."
            )
        held = np.random.default_rng(0).permutation(held)[:MOST_SCORED_PICTURES]
        votes = self._neighbour_votes(held, through_lens)
        return {
            "annotation": self._annotation_scores(held, votes),
            "illustration": self._illustration_scores(held, votes),
        }

    def _annotation_scores(self, held: Ints, votes: Any) -> dict[str, float]:
        """A keyword is right if the picture has it."""
        right = self._has_keyword[held].toarray()
        counts = np.array([self._counts[keyword] for keyword in self._keywords])
        answers = {
            "multi-net": self._look_firing[held] @ self._to_words @ self._to_keywords,
            "commonest": np.broadcast_to(counts, right.shape),
            "nearest neighbours": (votes @ self._has_keyword).toarray(),
        }
        return {name: precision_at(SCORED_ANSWERS, a, right) for name, a in answers.items()}

    def _illustration_scores(self, held: Ints, votes: Any) -> dict[str, float]:
        """Each common term is a query, and a held-out picture is right if it has the term."""
        has_term = self._has_term
        commonest = best(has_term[self._train].sum(axis=0), MOST_SCORED_TERMS)
        asked = commonest[has_term[held].sum(axis=0)[commonest] > 0]
        if not len(asked):
            raise InputError("Scoring needs a held-out picture with a word that the map knows.")
        right = has_term[held][:, asked].toarray().T
        fired = self._woken_by(asked.tolist())
        popularity = [sum(self._counts[k] for k in self._keywords_of[row]) for row in held]
        answers = {
            "multi-net": fired @ self._to_words.T @ self._look_firing[held].T,
            "commonest": np.broadcast_to(popularity, right.shape),
            "nearest neighbours": (votes @ has_term[:, asked]).toarray().T,
        }
        return {name: precision_at(SCORED_ANSWERS, a, right) for name, a in answers.items()}

    def _neighbour_votes(self, held: Ints, through_lens: bool) -> Any:
        """Sparse (held, rows): the weights of each picture's nearest training pictures."""
        values = self.look.space().values
        values = self.look.map.network.through_lens(values) if through_lens else values
        nearest, weights = neighbour_weights(values[held], values[self._train])
        cells = np.repeat(np.arange(len(held)), len(weights)), self._train[nearest].ravel()
        return csr_array((np.tile(weights, len(held)), cells), shape=(len(held), len(values)))

    def _annotation(self, fired: Floats, but: int | None = None) -> Recall:
        words_activation = fired @ self._to_words
        chances = words_activation @ self._to_keywords
        keywords = [
            (self._keywords[k], float(chances[k])) for k in best(chances, KEYWORDS_RECALLED)
        ]
        alike = best(np.sqrt(self._look_firing) @ np.sqrt(fired), PICTURES_RECALLED + 1).tolist()
        pictures = [row for row in alike if row != but][:PICTURES_RECALLED]
        return Recall(_peaked(fired), _peaked(words_activation), keywords, pictures)

    def _woken_by(self, terms: list[int]) -> Floats:
        """The keyword map's activation for each term, shape (terms, units).

        A term wakes the units that fired with it. Its own vector would not do: with one place lit,
        it is nearest to the units of the empty vectors, whatever the term.
        """
        lit = self._has_term[self._taught][:, terms]
        return np.array([_peaked(u) for u in Links.learn(self._words_firing, lit).strengths.T])


def _keywords_column(look: Result, words: Result) -> str:
    column = words.dataset.keywords_column
    if column is None or "keywords" not in words.dataset.feature_choices:
        raise InputError("A multi-net needs pictures with a table of their keywords.")
    if words.pipeline.preprocessor.features != [column]:
        raise InputError(f"The keyword map of a multi-net needs {column!r} as its only feature.")
    if column in look.pipeline.preprocessor.features:
        raise InputError("The picture map of a multi-net must not have the keywords as a feature.")
    if not np.array_equal(look.is_held_out, words.is_held_out):
        raise InputError("The two maps of a multi-net must hold out the same pictures.")
    return column


def _indicator(lists: Sequence[Sequence[str]], names: Sequence[str]) -> Any:
    """Sparse (lists, names): 1 where a list has the name."""
    places = {name: place for place, name in enumerate(names)}
    cells = {(row, places[n]) for row, some in enumerate(lists) for n in some if n in places}
    rows, columns = np.array(sorted(cells), dtype=np.intp).reshape(-1, 2).T
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, columns)), shape=(len(lists), len(names)))


def _peaked(activation: Floats) -> Floats:
    peaked: Floats = activation / (activation.max() or 1)
    return peaked
