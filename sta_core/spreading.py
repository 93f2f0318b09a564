"""Guessing the missing labels from the known ones, along chains of near neighbours."""

from typing import Any

import numpy as np

from sta_core.analysis.sampling import group_folds, sample_index
from sta_core.arrays import Floats, Ints, chunks
from sta_core.imports import one_at_a_time
from sta_core.measures import balanced_accuracy
from sta_core.network import squared_distances
from sta_core.readout import winning_units
from sta_core.rows import UNLABELLED, Rows

# With a larger share of the rows labelled, or more rows, a map does better by those alone.
MOST_LABELLED_SHARE, MOST_LABELLED_ROWS = 0.5, 2_000
MOST_GRAPH_ROWS = 5_000
NEIGHBOURS = 10
RETENTION, ROUNDS = 0.96, 80
FOLDS = 5
# Assumed where no class has two labels to test it on.
UNTESTED_SKILL = 0.7


def spread_labels(rows: Rows, seed: int) -> Ints | None:
    """The labels, with guesses for as many missing ones as guessing is seen to deserve.

    None where too few are missing for that to pay.
    """
    labelled = np.flatnonzero(rows.labelled)
    most = min(MOST_LABELLED_SHARE * len(rows), MOST_LABELLED_ROWS)
    if rows.numbers is not None or len(labelled) > most or len(rows) <= NEIGHBOURS:
        return None
    others = np.flatnonzero(~rows.labelled)
    others = others[sample_index(len(others), MOST_GRAPH_ROWS - len(labelled), seed)]
    nodes = np.concatenate([labelled, others])
    values, known = rows.values[nodes], rows.take(labelled)
    graph = _graph(values)
    scores = _diffuse(graph, known.labels, rows.n_classes)
    guesses = _surest(scores, _skill(graph, known) ** 2)
    labels = guesses[winning_units(rows.values, values)].astype(np.int32)
    labels[labelled] = known.labels
    return labels


def class_scores(values: Floats, known: Ints, n_classes: int) -> Floats:
    """Each row's score for each class. The first rows are those whose labels are `known`."""
    return _diffuse(_graph(values), known, n_classes)


def _surest(scores: Floats, share: float) -> Ints:
    """Each node's best class, for the `share` of each class's nodes that are surest of it."""
    guesses: Ints = scores.argmax(axis=1)
    ranked = np.sort(scores, axis=1)
    margins = ranked[:, -1] - ranked[:, -2]
    for guess in np.unique(guesses):
        own = guesses == guess
        guesses[own & (margins <= np.quantile(margins[own], 1 - share))] = UNLABELLED
    return guesses


def _skill(graph: Any, known: Rows) -> float:
    """How well known labels are guessed from the others: 0 by chance, and 1 without a miss."""
    counts, folds = known.class_counts(), group_folds(known, FOLDS, seed=0)
    guesses = np.empty_like(known.labels)
    for fold in np.unique(folds):
        hidden = folds == fold
        scores = _diffuse(graph, np.where(hidden, UNLABELLED, known.labels), known.n_classes)
        guesses[hidden] = scores[: len(known)][hidden].argmax(axis=1)
    tested = counts[known.labels] > 1
    if (score := balanced_accuracy(known.labels[tested], guesses[tested])) is None:
        return UNTESTED_SKILL
    chance = 1 / np.count_nonzero(counts)
    return max(float(score - chance) / (1 - chance), 0)


def _graph(values: Floats) -> Any:
    """Sparse and symmetric, with each link divided by the roots of its ends' degrees."""
    with one_at_a_time:
        from scipy.sparse import csr_array, diags_array

    nearest = np.empty((len(values), NEIGHBOURS + 1), np.intp)
    weights = np.empty(nearest.shape)
    for part in chunks(len(values), len(values)):
        distances = squared_distances(values[part], values)
        nearest[part] = distances.argpartition(NEIGHBOURS, axis=1)[:, : NEIGHBOURS + 1]
        weights[part] = np.take_along_axis(distances, nearest[part], axis=1).clip(min=0)
    weights = np.exp(-4 * weights / weights.max(axis=1, keepdims=True).clip(min=1e-12))
    starts = np.arange(0, nearest.size + 1, NEIGHBOURS + 1)
    links = csr_array((weights.ravel(), nearest.ravel(), starts), shape=(len(values), len(values)))
    links = links + links.T
    links.setdiag(0)
    scale = diags_array(1 / np.sqrt(links.sum(axis=1)))
    return scale @ links @ scale


def _diffuse(graph: Any, known: Ints, n_classes: int) -> Floats:
    """Each node's score for each class. The first nodes are those whose labels are `known`."""
    sources, nodes = np.zeros((graph.shape[0], n_classes)), np.flatnonzero(known != UNLABELLED)
    sources[nodes, known[nodes]] = 1
    # Sources that sum to zero keep a class with more labels, or more central ones, from flooding.
    sources[nodes] -= sources.sum(axis=0) / max(len(nodes), 1)
    scores = sources
    for _ in range(ROUNDS):
        scores = RETENTION * (graph @ scores) + sources
    return scores
