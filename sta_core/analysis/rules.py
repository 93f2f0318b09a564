"""A few conditions that together pick out some rows.

Each possible condition is a string of bits, one for each row, so trying them all after some
others takes one AND and one count. A rule is judged by Cohen's kappa between the rows that it
matches and those that were chosen: 1 if they are the same, and 0 for a guess of any size.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats

Mask = NDArray[np.bool_]
Bits = NDArray[np.uint64]

MOST_CONDITIONS = 4
# What a condition must add to the agreement, to be worth reading.
LEAST_GAIN = 0.015
# A rounder threshold may cost as much, up to this share of what the rule still gets wrong.
ROUNDING_LOSS = 0.25
_CUTS, _STARTS = 12, 4


@dataclass(frozen=True)
class Cut:
    """A column of `numbers` against a threshold. A missing value is on neither side."""

    column: int
    sign: str
    threshold: float

    def holds(self, numbers: NDArray[Any]) -> Mask:
        return np.asarray(_SIGNS[self.sign](numbers[:, self.column], np.float64(self.threshold)))


_SIGNS = {">=": np.greater_equal, ">": np.greater, "<=": np.less_equal, "<": np.less}


def agreement(hits: Any, strays: Any, chosen: float, others: float) -> Any:
    """Cohen's kappa, for a rule that matches `hits` of the chosen and `strays` of the others."""
    matched = hits + strays
    by_chance = matched * others + chosen * (chosen + others - matched)
    return 2 * (hits * others - strays * chosen) / np.maximum(by_chance, 1e-9)


def find_rule(
    numbers: NDArray[Any], ticks: Mask, chosen: Mask, other_weight: float = 1
) -> list[Cut | int]:
    """Cuts on `numbers` (rows, columns), and places among the yes-or-no `ticks` (tests, rows).

    In a sample, each row that is not chosen may stand for `other_weight` of them.
    """
    if chosen.all() or not chosen.any() or not (numbers.size or ticks.size):
        return []
    # The best cut always lies at a chosen row's value.
    ranked = np.sort(numbers[chosen], axis=0)
    last = np.maximum((ranked == ranked).sum(axis=0) - 1, 0)
    ranks = np.linspace(0, last, min(_CUTS, len(ranked))).round().astype(int)
    edges = np.take_along_axis(ranked, ranks, axis=0)
    inside, outside = (_tested(numbers[side], edges, ticks[:, side]) for side in (chosen, ~chosen))
    search = _Search(
        inside, outside, int(chosen.sum()), (~chosen).sum() * other_weight, other_weight
    )
    # Tests of one column and direction are one start.
    families = np.tile(np.arange(2 * edges.shape[1]), len(edges))
    families = np.concatenate([-1 - np.arange(len(ticks)), families])
    rule: list[Cut | int] = []
    for test in search.best(families):
        if test < len(ticks):
            rule.append(test)
        else:
            rank, is_below, column = np.unravel_index(
                test - len(ticks), (len(edges), 2, edges.shape[1])
            )
            rule.append(Cut(int(column), "<=" if is_below else ">=", float(edges[rank, column])))
    for place, condition in enumerate(rule):
        if isinstance(condition, Cut):
            rest = [c.holds(numbers) if isinstance(c, Cut) else ticks[c] for c in rule]
            rest[place] = np.isfinite(numbers[:, condition.column])
            rule[place] = _rounded(condition, numbers, np.all(rest, axis=0), chosen, search)
    return rule


def _tested(numbers: NDArray[Any], edges: NDArray[Any], ticks: Mask) -> Bits:
    """Shape (words, tests): the ticks, then for each rank of edges all of ≥ and all of ≤."""
    columns, padded = np.ascontiguousarray(numbers.T), -(-len(numbers) // 64) * 64

    def packed(holds: Mask) -> Bits:
        whole = np.zeros((len(holds), padded), bool)
        whole[:, : len(numbers)] = holds
        return np.packbits(whole.ravel()).view(np.uint64).reshape(-1, padded // 64).T

    cuts = (_SIGNS[sign](columns, edge[:, None]) for edge in edges for sign in (">=", "<="))
    return np.ascontiguousarray(np.hstack([packed(ticks), *map(packed, cuts)]))


@dataclass(frozen=True)
class _Search:
    inside: Bits
    outside: Bits
    chosen: int
    others: float
    other_weight: float

    def score(self, hits: Any, strays: Any) -> Any:
        return agreement(hits, strays * self.other_weight, self.chosen, self.others)

    def scores_after(self, tests: list[int]) -> Floats:
        """Of these tests with each one more."""

        def counts(bits: Bits) -> Any:
            matched = np.bitwise_and.reduce(bits[:, tests], axis=1, keepdims=True)
            return np.bitwise_count(bits & matched).sum(axis=0, dtype=np.int32).astype(np.float32)

        return np.asarray(self.score(counts(self.inside), counts(self.outside)))

    def best(self, families: NDArray[np.intp]) -> list[int]:
        scores, grown = self.scores_after([]), []
        for _ in range(_STARTS):
            if scores[first := int(scores.argmax())] > 0:
                grown.append(self._grown(first, float(scores[first])))
                scores[families == families[first]] = 0
        return max(grown, key=lambda r: r[0] - self.least_gain * len(r[1]), default=(0, []))[1]

    @property
    def least_gain(self) -> float:
        """Among few rows, some column always sheds a stray one by luck."""
        return max(LEAST_GAIN, 0.5 / min(self.chosen, self.others))

    def _grown(self, first: int, score: float) -> tuple[float, list[int]]:
        """After each new test the earlier ones are chosen again: they can now be looser."""
        tests = [first]
        while len(tests) < MOST_CONDITIONS and score < 1:
            longer = [*tests, int(self.scores_after(tests).argmax())]
            for place in range(len(tests)):
                scores = self.scores_after(longer[:place] + longer[place + 1 :])
                longer[place] = int(scores.argmax())
            if (reached := float(scores.max())) < score + self.least_gain:
                break
            tests, score = longer, reached
        return score, tests


def _rounded(cut: Cut, numbers: NDArray[Any], among: Mask, chosen: Mask, search: _Search) -> Cut:
    """The roundest threshold that does nearly as well as the best, on the rows `among`."""
    column, direction = numbers[:, cut.column].astype(float), 1 if cut.sign == ">=" else -1
    inside, outside = (np.sort(direction * column[among & side]) for side in (chosen, ~chosen))
    if not len(inside):
        return cut

    def score(threshold: Any, side: Any = "left") -> Any:
        return search.score(*(len(v) - v.searchsorted(threshold, side) for v in (inside, outside)))

    scores = score(inside)
    best, lowest = scores.max(), inside[scores.argmax()]
    below = np.concatenate([inside[inside < lowest], outside[outside < lowest]])
    middle = (lowest + below.max()) / 2 if len(below) else lowest
    known = column[np.isfinite(column)]
    is_whole = bool((known == np.rint(known)).all())
    for step in _steps(max(float(known.std()), is_whole)):
        near = (float(f"{f(middle / step) * step:.14g}") for f in (math.floor, math.ceil))
        options = [
            (score(threshold, side), side == "left", -abs(threshold - middle), threshold)
            for threshold in near
            for side in ("left", "right")
        ]
        reached, is_inclusive, _, threshold = max(options)
        if reached >= best - min(search.least_gain, ROUNDING_LOSS * (1 - best)):
            return Cut(cut.column, cut.sign[: 1 + is_inclusive], direction * threshold + 0.0)
    return replace(cut, threshold=direction * float(lowest))


def _steps(spread: float) -> Iterator[float]:
    """50, 10, 5, 1 and so on, from the first that is no more than the spread."""
    top = math.floor(math.log10(spread)) if 0 < spread < math.inf else 0
    steps = (digit * 10.0**power for power in range(top, top - 9, -1) for digit in (5, 1))
    return (step for step in steps if 0 < step <= spread)
