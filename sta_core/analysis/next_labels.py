"""Which unlabelled rows would teach a map most."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, Ints
from sta_core.network import squared_distances
from sta_core.readout import winners
from sta_core.rows import UNLABELLED, Rows
from sta_core.trained_map import TrainedMap

MOST_CANDIDATES = 10_000
# Until there are so many labels, whole classes may be unseen, and doubt cannot point at those.
FEWEST_FOR_DOUBT = 20
# One label serves about this many rows around it.
NEIGHBOURS = 15


def next_to_label(
    trained: TrainedMap, rows: Rows, labels: Ints, is_open: NDArray[np.bool_], count: int
) -> Ints:
    """Up to `count` of the open rows: those that the map is torn about, and no two of them alike.

    The last one, or all while labels are few, is typical of a crowd that lies far from any label.
    """
    candidates = np.flatnonzero(is_open)
    if not len(candidates):
        return candidates
    candidates = candidates[sample_index(len(candidates), MOST_CANDIDATES, seed=0)]
    pool, known = rows.take(candidates), np.flatnonzero(labels != UNLABELLED)
    chosen: list[int] = []
    if len(known) >= FEWEST_FOR_DOUBT and np.count_nonzero(trained.class_counts.any(axis=0)) > 1:
        chosen += _doubtful(trained, pool, min(count - 1, len(pool)))
    served = rows.values[known[sample_index(len(known), MOST_CANDIDATES, seed=0)]]
    chosen += _remote(trained, pool.values, served, chosen, min(count, len(pool)) - len(chosen))
    return candidates[chosen]


def _doubtful(trained: TrainedMap, pool: Rows, count: int) -> Iterator[int]:
    """By the margin between the two likeliest classes."""
    second, first = np.sort(trained.probabilities(pool), axis=1)[:, -2:].T
    order = (first - second).astype(np.float64)
    for _ in range(count):
        yield (row := int(order.argmin()))
        distances = squared_distances(pool.values[[row]], pool.values)[0]
        order[distances.argsort(kind="stable")[: NEIGHBOURS + 1]] += 1
        order[row] = np.inf


def _remote(
    trained: TrainedMap, values: Floats, served: Floats, taken: list[int], count: int
) -> list[int]:
    """Each is the row nearest to the prototype that would bring the most rows nearer to a label."""
    prototypes, chosen = trained.prototypes, list(taken)
    hits = np.bincount(winners(trained.network, values), minlength=len(prototypes))
    between = squared_distances(prototypes, prototypes)
    gaps = np.full(len(prototypes), between.max())
    if len(served := np.concatenate([served, values[taken]])):
        gaps = squared_distances(prototypes, served).min(axis=1)
    for _ in range(count):
        unit = ((gaps - between).clip(min=0) @ hits).argmax()
        distances = squared_distances(prototypes[[unit]], values)[0]
        distances[chosen] = np.inf
        chosen.append(int(distances.argmin()))
        gaps = np.minimum(gaps, between[unit])
    return chosen[len(taken) :]
