"""Guessing the missing labels from the known ones."""

from typing import Any

import numpy as np

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, Ints, chunks, evening_scales
from sta_core.imports import one_at_a_time
from sta_core.model.network import squared_distances
from sta_core.model.readout import winning_units
from sta_core.model.rows import Rows

# With this many labels, or two for each row without one, a map does better by those alone.
ENOUGH_LABELS = 2_000
MOST_GRAPH_ROWS = 5_000
NEIGHBOURS = 10
RETENTION, ROUNDS = 0.96, 80
# The kernel falls by e at this multiple of the root of the rows' total variance.
KERNEL_WIDTH, RIDGE = 2.0, 0.01
# With this many labels a class, both opinions count alike. Diffusion's weight falls with more.
FEW_LABELS, LEAST_DIFFUSION = 8, 0.5


def propagate_labels(rows: Rows) -> Ints | None:
    """The labels, with guesses for missing ones. None if there is no guess to add."""
    labelled, others = np.flatnonzero(rows.labelled), np.flatnonzero(~rows.labelled)
    others = others[sample_index(len(others), len(others), seed=0)]
    # Every row gets a guess until the labels are half of enough, and then ever fewer do.
    enough = min(ENOUGH_LABELS, 2 * len(others) or 1)
    share = 2 * (1 - len(labelled) / enough)
    guessed = others[: max(round(share * len(others)), 0)]
    if rows.numbers is not None or not len(guessed) or len(rows) <= NEIGHBOURS:
        return None
    graph_rows = np.concatenate([labelled, others])[:MOST_GRAPH_ROWS]
    values, known = rows.values[graph_rows], rows.labels[labelled]
    guesses = np.unique(known)[class_scores(values, known).argmax(axis=1)]
    labels = rows.labels.copy()
    labels[guessed] = guesses[winning_units(rows.values[guessed], values)]
    return labels


def class_scores(values: Floats, known: Ints) -> Floats:
    """Each row's score for each class in `known`, which has the labels of the first rows.

    Diffusion follows chains of near neighbours, which is how a few labels reach far. Kernel
    regression puts a border between the labels on its two sides, however crowded either is.
    """
    targets = (known[:, None] == np.unique(known)).astype(np.float64)
    weight = max((FEW_LABELS * targets.shape[1] / len(known)) ** 2, LEAST_DIFFUSION)
    return weight * _scaled(_diffused(values, targets)) + _scaled(_regressed(values, targets))


def _diffused(values: Floats, targets: Floats) -> Floats:
    graph, sources = _graph(values), np.zeros((len(values), targets.shape[1]))
    # Sources that sum to zero keep a class with more labels, or more central ones, from flooding.
    sources[: len(targets)] = targets - targets.mean(axis=0)
    scores = sources
    for _ in range(ROUNDS):
        scores = RETENTION * (graph @ scores) + sources
    return scores


def _regressed(values: Floats, targets: Floats) -> Floats:
    count, values = len(targets), values / evening_scales(values.var(axis=0))
    squares = squared_distances(values, values[:count]) / (values.var(axis=0).sum() or 1)
    kernel = np.exp(-np.sqrt(squares.clip(min=0)) / KERNEL_WIDTH)
    scores: Floats = kernel @ np.linalg.solve(kernel[:count] + RIDGE * np.eye(count), targets)
    return scores


def _scaled(scores: Floats) -> Floats:
    centred: Floats = scores - scores.mean(axis=1, keepdims=True)
    return centred / (centred.std() or 1)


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
