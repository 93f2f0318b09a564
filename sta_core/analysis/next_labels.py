"""Which unlabelled rows would teach a map most."""

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import even_sample, sample_index
from sta_core.arrays import Floats, Ints
from sta_core.fitting.propagation import class_scores
from sta_core.model.network import squared_distances
from sta_core.model.rows import UNLABELLED

MOST_CANDIDATES, MOST_KNOWN, MOST_LANDMARKS = 3_000, 1_000, 500
# Until there are so many labels, whole classes may be unseen, and doubt cannot point at those.
FEWEST_FOR_DOUBT = 20
# One label serves about this many rows around it.
NEIGHBOURS = 15


def next_to_label(values: Floats, labels: Ints, is_open: NDArray[np.bool_], count: int) -> Ints:
    """Up to `count` of the open rows: those most in doubt between two classes, and no two alike.

    The last one, or all while labels are few, is typical of a crowd that lies far from any label.
    """
    candidates, known = np.flatnonzero(is_open), np.flatnonzero(labels != UNLABELLED)
    candidates = candidates[sample_index(len(candidates), MOST_CANDIDATES, seed=len(known))]
    known = known[even_sample(labels[known], MOST_KNOWN, seed=0)]
    pool, count = values[candidates], min(count, len(candidates))
    if not count:
        return candidates
    chosen: list[int] = []
    if len(known) >= FEWEST_FOR_DOUBT and np.ptp(labels[known]):
        chosen += _apart(pool, _certainty(values[known], labels[known], pool), count - 1)
    while len(chosen) < count:
        chosen.append(_remote(pool, values[known], chosen))
    return candidates[chosen]


def _certainty(known: Floats, labels: Ints, pool: Floats) -> Floats:
    """From 0 to 1: how clearly one class leads among the guesses that a map would be taught.

    Unlike the map's own doubt, this needs no wait for training after each label.
    """
    ranked = np.sort(class_scores(np.concatenate([known, pool]), labels)[len(known) :], axis=1)
    certainty: Floats = (ranked[:, -1] - ranked[:, -2]).argsort().argsort() / len(pool)
    return certainty


def _apart(pool: Floats, certainty: Floats, count: int) -> list[int]:
    """The least certain rows. Each sends its neighbours to the back."""
    chosen, order = [], certainty.copy()
    for _ in range(count):
        chosen.append(row := int(order.argmin()))
        order[squared_distances(pool[[row]], pool)[0].argsort()[: NEIGHBOURS + 1]] += 1
        order[row] = np.inf
    return chosen


def _remote(pool: Floats, known: Floats, taken: list[int]) -> int:
    """The row whose label would bring the others nearest to one. `pool` is in a random order."""
    free = np.setdiff1d(np.arange(len(pool)), taken)[:MOST_LANDMARKS]
    between = squared_distances(pool[free], pool[free])
    gaps = np.full(len(free), between.max())
    if len(served := np.concatenate([known, pool[taken]])):
        gaps = squared_distances(pool[free], served).min(axis=1)
    return int(free[(gaps - between).clip(min=0).sum(axis=1).argmax()])
