"""A rule for some rows, in the Search box's words: learnt on training rows, scored on the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sta_core.analysis.rules import Cut, agreement, find_rule
from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Ints
from sta_explorer.service.results.descriptions import MISSING, Describer, Levels, Mask, date_text
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.search import LONGEST_QUERY, quoted, search
from sta_explorer.tables.cells import cell_text, counted
from sta_explorer.tables.schema import Column, Kind, Role

LEAST_AGREEMENT = 0.5
# Fewer held-out rows than this cannot overrule the training rows.
FEWEST_TO_JUDGE = 3
NO_RULE = "No short rule fits these rows."
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 10_000, 1_000, 4_000_000
_TRIED_LEVELS = 12


@dataclass(frozen=True, repr=False)
class Rule:
    query: str
    """For the Search box. Where no rule `fits`, it is the nearest one, or empty."""
    precision: float | None
    """Of the held-out rows that it matches, the share that are among the given rows."""
    coverage: float | None
    """Of the given rows that are held out, the share that it matches."""
    fits: bool = False
    is_exact: bool = False
    """It matches the given rows, and no others."""
    matched: int = 0
    """Held-out rows."""
    usual_class: str | None = None
    """The class of most of the given training rows, if one has most."""
    class_share: float | None = None
    """That class's share of the labelled held-out rows that it matches."""

    def __repr__(self) -> str:
        if self.fits:
            return f"{self.query}. {self.evidence}"
        return NO_RULE + f" The nearest is {self.query}. {self.evidence}" * bool(self.query)

    @property
    def evidence(self) -> str:
        if self.coverage is None:
            return "It is untested: none of these rows is held out."
        if self.precision is None:
            return "It matches no held-out row."
        share = (
            "" if self.class_share is None else f" ({self.class_share:.0%} are {self.usual_class})"
        )
        return (
            f"It matches {counted(self.matched, 'held-out row')}{share}: "
            f"precision {self.precision:.0%}, coverage {self.coverage:.0%}."
        )


def rule_for(view: RunView, chosen: Mask, query: str | None = None) -> Rule:
    """The figures are those of the rows that the Search box finds for the query."""
    held, labels = view.is_held_out, view.labels
    if not (query := query or learnt_query(view.describer, chosen, ~held)):
        return Rule("", None, None)
    matches, usual = matching(view, query), commonest_class(view, chosen & ~held)
    scored = labels[matches & held & (labels >= 0)]
    is_class = usual >= 0 and not view.target.is_number
    is_class = is_class and (labels[chosen & ~held & (labels >= 0)] == usual).mean() > 0.5
    return Rule(
        query,
        precision=share_of(chosen[matches & held]),
        coverage=share_of(matches[chosen & held]),
        fits=stands_for(matches, chosen, held),
        is_exact=bool((matches == chosen).all()),
        matched=int(np.count_nonzero(matches & held)),
        usual_class=view.class_name(usual) if is_class else None,
        class_share=share_of(scored == usual) if is_class else None,
    )


def matching(view: RunView, query: str) -> Mask:
    matches = np.zeros(len(view.labels), bool)
    matches[search(view.dataset, query) if query else []] = True
    return matches


def stands_for(matches: Mask, chosen: Mask, held: Mask) -> bool:
    """Whether they are much the same rows, among both the training rows and the held-out ones."""
    counts = matches & chosen, matches & ~chosen, chosen, ~chosen
    judges = [~held, held] if (chosen & held).sum() >= FEWEST_TO_JUDGE else [~held]
    return all(
        agreement(*(float(np.count_nonzero(each & side)) for each in counts)) >= LEAST_AGREEMENT
        for side in judges
    )


def commonest_class(view: RunView, rows: Mask) -> int:
    """-1 if none of them has a label."""
    labels = view.labels[rows & (view.labels >= 0)]
    return int(np.bincount(labels).argmax()) if len(labels) else -1


def share_of(truths: Mask) -> float | None:
    return float(truths.mean()) if len(truths) else None


def learnt_query(
    describer: Describer, chosen: Mask, is_training: Mask, stray_cost: float = 1
) -> str:
    names = _rule_columns(describer)
    most = int(np.clip(_MOST_CELLS // max(len(names), 1), _FEWEST_ROWS, _MOST_ROWS))
    sides = [np.flatnonzero(is_training & side) for side in (chosen, ~chosen)]
    if not all(map(len, sides)):
        return ""
    # Each side has up to half of the sample, so that a small selection is kept whole.
    inside, outside = (
        rows[np.sort(sample_index(len(rows), max(most // 2, most - len(other)), seed=0))]
        for rows, other in (sides, sides[::-1])
    )
    weight = stray_cost * len(sides[1]) / len(outside) * len(inside) / len(sides[0])
    rows = np.concatenate([inside, outside])
    columns, numbers = describer.numbers
    places = [place for place, column in enumerate(columns) if column.name in names]
    columns, numbers = [columns[place] for place in places], numbers[rows][:, places]
    ticks: dict[str, Mask] = {}
    for name in filter(names.__contains__, describer.levels):
        ticks |= _level_ticks(describer.levels[name], inside, outside)
    gaps = np.isnan(numbers)
    for place in np.flatnonzero(gaps.any(axis=0)):
        ticks |= _gap_ticks(columns[place], gaps[:, place])
    tests = np.array([*ticks.values()], bool).reshape(-1, len(rows))
    found = find_rule(numbers, tests, np.arange(len(rows)) < len(inside), weight)
    texts = [*ticks]
    parts = [_cut_text(columns[c.column], c) if isinstance(c, Cut) else texts[c] for c in found]
    while len(query := " and ".join(parts)) > LONGEST_QUERY:
        parts.pop()
    return query


def has_readable_rules(describer: Describer) -> bool:
    return describer.unreadable.isdisjoint(_rule_columns(describer))


def _rule_columns(describer: Describer) -> set[str]:
    """The features and any dates. Pixels and coordinates serve only where there is nothing else."""
    usable = [
        column
        for column in describer.columns
        if column.role is Role.feature or (column.role is Role.shown and column.kind is Kind.date)
        if not column.is_bookkeeping and column.name != describer.dataset.group
    ]
    names = {column.name for column in usable}
    is_readable = any(c.role is Role.feature and c.name not in describer.unreadable for c in usable)
    return names - describer.unreadable if is_readable else names


def _level_ticks(levels: Levels, inside: Ints, outside: Ints) -> Iterator[tuple[str, Mask]]:
    """Having a level that the chosen rows have more of, or lacking one that they have less of."""
    rows, name = np.concatenate([inside, outside]), quoted(levels.column.name)
    effects, here, there = levels.contrast(inside, outside)
    (places, codes), is_known = levels.of_rows(rows), levels.is_known[rows]
    is_binary = len(levels.names) == 2 and levels.column.kind is not Kind.text
    for sign, gains in [("=", here - there), ("!=", there - here)][: 2 - is_binary]:
        for code in np.argsort(-gains, kind="stable")[:_TRIED_LEVELS]:
            level = levels.names[code]
            if effects[code] and level.isprintable() and level.strip():
                has = np.zeros(len(rows), bool)
                has[places[codes == code]] = True
                yield f"{name} {sign} {quoted(level)}", has if sign == "=" else is_known & ~has
    if not is_known.all() and MISSING not in levels.names:
        yield from _gap_ticks(levels.column, ~is_known).items()


def _gap_ticks(column: Column, gaps: Mask) -> dict[str, Mask]:
    name = quoted(column.name)
    return {f"{name} = {MISSING}": gaps, f"{name} != {MISSING}": ~gaps}


def _cut_text(column: Column, cut: Cut) -> str:
    threshold = (date_text if column.kind is Kind.date else cell_text)(cut.threshold)
    return f"{quoted(column.name)} {cut.sign} {threshold}"
