"""A quick look at a table, with no model: its features as ranks, and each row's neighbours."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints, squared_norms

# The nearest row has half of the vote. The others steady the score.
_VOTES = 1 / np.arange(1, 5)
_MOST_STEPS = 1_200
# Rows are alike if their `spreads` are under this share of those of any two.
TIGHT = 0.8


@dataclass(frozen=True, eq=False)
class Survey:
    """Labelled rows in a random order, none of them a copy of another.

    Attributes:
        values: float32 (n, d): features, each of about the spread of a rank from 0 to 1.
        sources: (d,): the number of the table's column that each comes from.
        labels: (n,): classes, or a number's bands.
    """

    values: Floats
    sources: Ints
    labels: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return replace(self, values=self.values[rows], labels=self.labels[rows])

    def without(self, source: int | tuple[int, ...] | None) -> Self:
        kept = ~np.isin(self.sources, () if source is None else source)
        if kept.all():
            return self
        return replace(self, values=self.values[:, kept], sources=self.sources[kept])

    def distances(self) -> Floats:
        """Squared, less a constant for each row. A row is never its own neighbour."""
        random = np.random.default_rng(0)
        # Without a little noise, the first rows would win every tie.
        values = self.values + 1e-3 * random.standard_normal(self.values.shape, np.float32)
        distances: Floats = squared_norms(values) - 2 * (values @ values.T)
        np.fill_diagonal(distances, np.inf)
        return distances


def ranks(numbers: Floats) -> Floats:
    """Of each column, from -0.5 to 0.5. Equal values share a rank, and NaN gets the middle."""
    ranked = np.zeros(numbers.shape[::-1], np.float32)
    for column, out in zip(numbers.T, ranked, strict=True):
        known = ~np.isnan(column)
        _, index, counts = np.unique(column[known], return_inverse=True, return_counts=True)
        out[known] = (np.cumsum(counts) - counts / 2)[index] / len(index) - 0.5
    return ranked.T


def neighbours(distances: Floats, *groupings: Ints) -> Ints:
    """Each row's few nearest, outside its own group of each grouping."""
    distances, rows = distances.copy(), np.arange(len(distances))
    for groups in groupings:
        np.putmask(distances, groups[:, None] == groups, np.inf)
    near = np.empty((len(rows), len(_VOTES)), np.intp)
    for place in near.T:
        place[:] = distances.argmin(axis=1)
        distances[rows, place] = np.inf
    return near


def credit(labels: Ints, near: Ints) -> Floats:
    """The share of each row's neighbours' votes that go to its class. Classes weigh the same."""
    votes = _VOTES / np.bincount(labels)[labels[near]]
    shares: Floats = (votes * (labels[near] == labels[:, None])).sum(axis=1) / votes.sum(axis=1)
    return shares


def balanced_weights(labels: Ints) -> Floats:
    """They sum to 1, and equally over the classes."""
    counts = np.bincount(labels)
    weights: Floats = 1 / (counts[labels] * np.count_nonzero(counts))
    return weights


def means_by(keys: Ints, values: Floats) -> Floats:
    """For each row, the mean of the rows that share its key."""
    _, keys, counts = np.unique(keys, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(values[np.argsort(keys)], np.cumsum(counts) - counts)
    means: Floats = (sums / counts[:, None]).astype(values.dtype)[keys]
    return means


def crossed(first: Ints, second: Ints) -> Ints:
    """A number from 0 for each pairing that occurs."""
    return np.unique(first * (np.int64(second.max()) + 1) + second, return_inverse=True)[1]


def shuffled_within(strata: Ints, random: np.random.Generator) -> Ints:
    """For each row, another of its stratum, at random."""
    partners = np.empty(len(strata), np.intp)
    partners[np.argsort(strata, kind="stable")] = np.argsort(strata + random.random(len(strata)))
    return partners


def agree_beyond_chance(same: NDArray[np.bool_], labels: Ints) -> bool:
    chance = chance_of_agreeing(labels)
    return bool(same.sum() - chance * len(same) > 4 * np.sqrt(len(same) * chance * (1 - chance)))


def chance_of_agreeing(labels: Ints) -> float:
    return float(np.square(np.bincount(labels) / len(labels)).sum())


def recur(groups: Ints, labels: Ints) -> bool:
    """Whether most rows' classes could still be learnt without their group."""
    return bool(is_in_other_groups(groups, labels).mean() > 0.75)


def is_in_other_groups(groups: Ints, labels: Ints) -> NDArray[np.bool_]:
    """Whether each row's class also occurs outside its group."""
    cells = crossed(groups, labels)
    return np.asarray(np.bincount(cells)[cells] < np.bincount(labels)[labels])


def spreads(survey: Survey, keys: Ints) -> Floats:
    """Of each feature, the mean squared step from a row to the next that shares its key."""
    order = np.argsort(keys, kind="stable")
    pairs = np.flatnonzero(np.diff(keys[order]) == 0)
    pairs = pairs[:: len(pairs) // _MOST_STEPS + 1]
    steps = survey.values[order[pairs]] - survey.values[order[pairs + 1]]
    return np.square(steps).mean(axis=0) if len(pairs) else np.ones(len(survey.sources))
