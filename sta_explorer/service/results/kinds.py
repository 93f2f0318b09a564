"""The kinds within a class: its separate regions of the map, each with its rule.

A flat map cannot give every kind a region, so rules are then sought for the rows that are left.
Training rows find a kind. Held-out rows say how pure it is, and can only strike it off.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sta_core.analysis.regions import NAMING_ROWS, regions
from sta_core.analysis.sampling import sample_index
from sta_explorer.service.results.descriptions import Mask
from sta_explorer.service.results.rules import (
    FEWEST_TO_JUDGE,
    learnt_query,
    matching,
    share_of,
    stands_for,
)
from sta_explorer.service.results.run_view import RunView

MOST_KINDS = 6
LEAST_SHARE, FEWEST_ROWS = 0.06, 8
LEAST_PURITY = 0.6
# A kind's rule should rather miss some rows of its class than take in those of another.
_STRAY_COST = 4
_MOST_SHARED = 1 / 3


@dataclass(frozen=True)
class ClassKind:
    rows: Mask
    """Of any class: those that the query matches or, without one, those in the region."""
    query: str | None
    is_region: bool
    held_out: int
    """How many of its rows are held out, and have a label."""
    purity: float | None
    """The class's share of those."""
    coverage: float | None
    """Their share of the class's held-out rows."""


def kinds_of(view: RunView, code: int) -> list[ClassKind]:
    """From the largest. Two kinds may share rows."""
    is_taught, is_scored = ((view.labels >= 0) & (view.is_held_out == held) for held in (0, 1))
    own = view.labels == code
    least, left = max(LEAST_SHARE * (own & is_taught).sum(), FEWEST_ROWS), own.copy()
    found: list[ClassKind] = []
    unruled = []

    def kind(rows: Mask, query: str | None, is_region: bool) -> ClassKind:
        shares = share_of(own[rows & is_scored]), share_of(rows[own & is_scored])
        return ClassKind(rows, query, is_region, int((rows & is_scored).sum()), *shares)

    areas = [*_regions(view, code, is_taught)]
    for region in areas:
        if (region & left & is_taught).sum() < least:
            continue
        rivals = [other & own & is_taught for other in areas if other is not region]
        if query := _query_of(view, region & own, own, rivals):
            found.append(kind(matching(view, query), query, True))
            left &= ~found[-1].rows
        else:
            unruled.append(region)
    while len(found) < 2 * MOST_KINDS and (left & is_taught).sum() >= least:
        query = learnt_query(view.describer, left, is_taught & (left | ~own), _STRAY_COST)
        rows = matching(view, query)
        new, rest = rows & (left | ~own), kind(rows, query, False)
        if (new & own & is_taught).sum() < least or own[new & is_taught].mean() < LEAST_PURITY:
            break
        # Among many columns, some rule fits any few rows. The held-out ones must bear it out.
        if rest.held_out >= FEWEST_TO_JUDGE and (rest.purity or 0) >= LEAST_PURITY:
            found.append(rest)
        left &= ~rows
    found = _distinct(found, own & is_taught, ~own & is_taught)
    covered = np.any([~own, *(each.rows for each in found)], axis=0)
    for region in unruled:
        is_main = region[own & is_taught].mean() > 0.5
        if is_main or covered[region & own & is_taught].mean() < 0.5:
            found.append(kind(region, None, True))
    return sorted(found, key=lambda each: -(each.rows & own & is_taught).sum())[:MOST_KINDS]


def _distinct(kinds: list[ClassKind], own: Mask, others: Mask) -> list[ClassKind]:
    """Without those that are a variant of a better one."""
    worth = own - _STRAY_COST * others.astype(int)
    kept: list[ClassKind] = []
    for kind in sorted(kinds, key=lambda kind: -worth[kind.rows].sum()):
        if all(better.rows[kind.rows & own].mean() < _MOST_SHARED for better in kept):
            kept.append(kind)
    return kept


def _query_of(view: RunView, members: Mask, own: Mask, rivals: list[Mask]) -> str | None:
    """What tells a region from other classes or, if that takes in `rivals`, from all rows."""
    held, is_known = view.is_held_out, view.labels >= 0
    size = (members & ~held).sum()
    for among in (is_known & (members | ~own), is_known):
        query = learnt_query(view.describer, members, among & ~held, _STRAY_COST)
        rows = matching(view, query)
        merges = any(2 * other.sum() > size and rows[other].mean() > 0.5 for other in rivals)
        if not merges and stands_for(rows[among], members[among], held[among]):
            return query
    return None


def _regions(view: RunView, code: int, is_taught: Mask) -> Iterator[Mask]:
    places, box, taught = view.placed().position, view.map.grid.extent, np.flatnonzero(is_taught)
    sample = taught[sample_index(len(taught), NAMING_ROWS, seed=0)]
    for region in regions(places[sample], view.labels[sample] == code, box, LEAST_SHARE):
        if region.code:
            yield region.holds(places, box)
