"""Which rows a step sees: a function of the seed and the step, so no random state is kept."""

from functools import lru_cache

import numpy as np

from sta_core.arrays import Floats, Ints


def batch_index(n_rows: int, size: int, seed: int, step: int) -> Ints:
    """The next `size` rows of an endless run of shuffled epochs. `size` is at most `n_rows`."""
    epoch, first = divmod(step * size, n_rows)
    index = _epoch_order(n_rows, seed, epoch)[first : first + size]
    if len(index) == size:
        return index
    return np.concatenate([index, _epoch_order(n_rows, seed, epoch + 1)[: size - len(index)]])


def weighted_index(weights: Floats, size: int, seed: int, step: int) -> Ints:
    """`size` rows in proportion to their weights. There is one from each stretch of them."""
    random = np.random.default_rng([seed, step])
    ends = np.cumsum(weights)
    points = (np.arange(size) + random.random(size)) * (ends[-1] / size)
    index: Ints = np.searchsorted(ends[:-1], points, side="right")
    return index


@lru_cache(maxsize=8)
def _epoch_order(n_rows: int, seed: int, epoch: int) -> Ints:
    """Cached, since shuffling a million rows takes longer than a slice of training."""
    order = np.random.default_rng([seed, epoch]).permutation(n_rows)
    order.flags.writeable = False
    return order
