"""Taking nuisances, such as a batch, out of scaled features. It never sees the label.

Each level's shift and each number's curve are fitted together by least squares, and subtracted.
A feature is then narrowed in the levels where it spreads far more than in another, because
variation that only some levels have would still tell them apart.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, chunks
from sta_core.imports import one_at_a_time

LEAST_TRAINING_ROWS = 2
LEAST_OWN_ROWS = 10
"""A level that training did not have is corrected from its own rows, if it has this many."""
# Another mix of classes alone can double a spread, and narrowing that away would cost the label.
_TOLERATED_SPREAD = 2


@dataclass(frozen=True, eq=False)
class Nuisance:
    """For each row: its level in each category (n, a), and the numbers' basis functions (n, m)."""

    levels: Ints
    curves: Floats

    def take(self, index: Any) -> Self:
        return type(self)(self.levels[index], self.curves[index])

    def followed_by(self, other: Self) -> Self:
        levels, curves = (self.levels, other.levels), (self.curves, other.curves)
        return type(self)(np.concatenate(levels), np.concatenate(curves))


@dataclass(frozen=True, eq=False)
class Correction:
    """The levels of all categories are numbered in one sequence, with `starts` between them.

    Attributes:
        centre: (d,) where every level ends up.
        is_known: (levels,) whether training had enough rows of it.
        shifts, variances: (levels, d).
        pooled, ceiling: (a, d) each category's usual variance within a level, and the most left.
        curve_means, slopes: (m,) and (m, d).
    """

    centre: Floats
    starts: Ints
    is_known: NDArray[np.bool_]
    shifts: Floats
    variances: Floats
    pooled: Floats
    ceiling: Floats
    curve_means: Floats
    slopes: Floats

    @classmethod
    def fit(cls, values: Floats, nuisance: Nuisance) -> Self:
        starts = np.cumsum([0, *(nuisance.levels.max(axis=0) + 1)])
        members = [_members(codes, codes.max() + 1) for codes in nuisance.levels.T]
        counts = np.concatenate([np.zeros(0), *(each.sum(axis=1) for each in members)])
        is_known = counts >= LEAST_TRAINING_ROWS
        centre = values.mean(axis=0, dtype=np.float64).astype(np.float32)
        residual, curve_means = values - centre, nuisance.curves.mean(axis=0)
        curves = nuisance.curves - curve_means
        shifts, slopes = _effects(residual, members, is_known, curves)
        residual -= curves.astype(np.float32) @ slopes
        for start, codes in zip(starts, nuisance.levels.T, strict=False):
            residual -= shifts[start + codes]

        variances = np.empty_like(shifts)
        pooled, ceiling = np.empty((2, len(members), values.shape[1]), np.float32)
        for index, codes in enumerate(nuisance.levels.T):
            own = slice(*starts[index : index + 2])
            squares = members[index] @ residual**2
            freedom = max(len(values) - is_known[own].sum(), 1)
            pooled[index] = squares.sum(axis=0) / freedom + np.finfo(np.float32).eps ** 2
            variances[own] = _variance(squares, counts[own, None], pooled[index])
            variances[own][~is_known[own]] = pooled[index]
            ceiling[index] = _TOLERATED_SPREAD**2 * variances[own].min(axis=0)
            residual *= _narrowing(ceiling[index], variances[own])[codes]
        return cls(
            centre, starts, is_known, shifts, variances, pooled, ceiling, curve_means, slopes
        )

    def apply(self, values: Floats, nuisance: Nuisance) -> Floats:
        residual = np.empty(values.shape, np.float32)
        for part in chunks(*values.shape):
            residual[part] = values[part] - self._expected(nuisance.take(part))
        for index, codes in enumerate(nuisance.levels.T):
            order = np.argsort(codes, kind="stable")
            for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)[: len(codes)]:
                own, variance = residual[rows], self._variances(index, codes[rows[:1]])
                if len(rows) >= LEAST_OWN_ROWS and not self.knows(index, codes[rows[:1]])[0]:
                    own -= own.mean(axis=0)
                    variance = _variance((own**2).sum(axis=0), len(rows), self.pooled[index])
                residual[rows] = own * _narrowing(self.ceiling[index], variance)
        residual += self.centre
        return residual

    def undo(self, values: Floats, nuisance: Nuisance | None = None) -> Floats:
        """As the points would be with this nuisance or, without one, in an average level."""
        residual = values - self.centre
        for index, ceiling in enumerate(self.ceiling):
            codes = np.full(1, -1) if nuisance is None else nuisance.levels[:, index]
            residual = residual / _narrowing(ceiling, self._variances(index, codes))
        return residual + (self.centre if nuisance is None else self._expected(nuisance))

    def knows(self, index: int, codes: Ints) -> NDArray[np.bool_]:
        """Whether these levels of the category at `index` were fitted."""
        is_numbered = codes == self._within(index, codes)
        return np.asarray(self.is_known[self._places(index, codes)] & is_numbered)

    def goes_by_own_rows(self, nuisance: Nuisance) -> NDArray[np.bool_]:
        """The rows of levels that are new, and large enough."""
        found = np.zeros(len(nuisance.levels), bool)
        for index, codes in enumerate(nuisance.levels.T):
            found |= ~self.knows(index, codes) & (np.bincount(codes)[codes] >= LEAST_OWN_ROWS)
        return found

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def _expected(self, nuisance: Nuisance) -> Floats:
        expected: Floats = self.centre + (nuisance.curves - self.curve_means) @ self.slopes
        for index, codes in enumerate(nuisance.levels.T):
            expected += self.shifts[self._places(index, codes)] * self.knows(index, codes)[:, None]
        return expected

    def _variances(self, index: int, codes: Ints) -> Floats:
        own = self.variances[self._places(index, codes)]
        return np.where(self.knows(index, codes)[:, None], own, self.pooled[index])

    def _within(self, index: int, codes: Ints) -> Ints:
        return codes.clip(0, self.starts[index + 1] - self.starts[index] - 1)

    def _places(self, index: int, codes: Ints) -> Ints:
        return np.asarray(self.starts[index] + self._within(index, codes))


def _variance(squares: Floats, count: Any, pooled: Floats) -> Floats:
    """One row of the pooled variance is added, so that a small level's is never 0."""
    return np.asarray((squares + pooled) / np.maximum(count, 1))


def _narrowing(ceiling: Floats, variances: Floats) -> Floats:
    return np.asarray(np.sqrt(ceiling / np.maximum(variances, ceiling)))


def _members(codes: Ints, count: int) -> Any:
    """A sparse (levels, rows) matrix, which sums rows by level."""
    with one_at_a_time:
        from scipy.sparse import csr_array

    ones = np.ones(len(codes), np.float32)
    return csr_array((ones, (codes, np.arange(len(codes)))), (count, len(codes)))


def _effects(
    centred: Floats, members: list[Any], is_known: NDArray[np.bool_], curves: Floats
) -> tuple[Floats, Floats]:
    """The levels' shifts, which average 0 over each category's rows, and the curves' slopes."""
    with one_at_a_time:
        from scipy.sparse import csr_array, vstack

    design = vstack([*members, csr_array(curves.T)], "csr", np.float64)
    design = design.multiply(np.append(is_known, np.ones(curves.shape[1]))[:, None]).tocsr()
    sums = design.sum(axis=1)
    products = (design @ design.T).toarray() - np.outer(sums, sums) / len(centred)
    crossed = design.astype(np.float32) @ centred
    effects = np.linalg.pinv(products, rcond=1e-9, hermitian=True) @ crossed
    start = 0
    for each in members:
        own = slice(start, start := start + each.shape[0])
        effects[own] -= sums[own] @ effects[own] / max(sums[own].sum(), 1)
        effects[own] *= is_known[own, None]
    return effects[:start].astype(np.float32), effects[start:].astype(np.float32)
