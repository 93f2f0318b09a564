"""Finding the groups that would flatter a split of single rows: patients, wells, spells of time.

A grouping counts if the label was given group by group, or if a row's neighbours know its label
much less well once its own group is hidden.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.sampling import commonest_labels
from sta_core.analysis.survey import (
    TIGHT,
    Survey,
    agree_beyond_chance,
    balanced_weights,
    chance_of_agreeing,
    credit,
    crossed,
    is_in_other_groups,
    means_by,
    neighbours,
    recur,
    shuffled_within,
    spreads,
)
from sta_core.arrays import Floats, Ints, squared_norms

# Under the second count a column is a category more often than not, so it must show the most.
FEWEST_GROUPS, _SEVERAL_GROUPS = 3, 6
# Fewer groups than this, each with several classes, are batches: the label is tested within them.
_FEWEST_MIXED_GROUPS = 10
# Many codes that repeat are ids more often than not, so a slight drop is enough for them.
_MANY_GROUPS, _SMALL_GROUP = 15, 0.125
_SLIGHT_DROP, _CLEAR_DROP, _LEAST_Z = 0.05, 0.15, 3
_MOST_ROWS, _ROWS_A_GROUP = 1_200, 12
_MOST_MEASURED = 6
_PURE, _SMOOTH = 0.95, 0.25


@dataclass(frozen=True, eq=False)
class Candidate:
    """A way to group a survey's rows.

    Attributes:
        groups: each row's, from 0. Those of a number are counted in the number's order.
        source: the features that give the groups, which must not help to find neighbours.
    """

    groups: Ints
    source: int | tuple[int, ...] | None = None
    is_number: bool = False
    has_fractions: bool = False
    by: Literal["values", "stem", "letters", "stretches"] = "values"

    @property
    def is_stretches(self) -> bool:
        return self.by == "stretches"

    @property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.groups)))


@dataclass(frozen=True)
class _Drop:
    """Of the neighbours' balanced accuracy. `lead` is over chance, with nothing hidden."""

    size: float
    error: float
    lead: float
    leaves_a_lead: bool
    """Whether the score stays surely above chance, with each group counted once."""

    def reaches(self, least: float) -> bool:
        # A score under chance shows only that the rows around have another class.
        above_chance = min(self.size, self.lead)
        return above_chance >= max(least, _SLIGHT_DROP) and self.size > _LEAST_Z * self.error


def hidden_groups(survey: Survey, candidates: Sequence[Candidate]) -> int | None:
    """The position of the candidate to hold out by, if any. Of equal ones the first is taken."""
    usable = [c for c in candidates if _can_be_held_out(c, survey.labels)]
    # The last letters of serial ids share a label wherever the classes take turns.
    labelled = [
        c for c in usable if c.by in ("values", "stem") and _share_a_label(c, survey.labels)
    ]
    others = [c for c in usable if not c.is_stretches and c not in labelled]
    if len(others) > _MOST_MEASURED:
        others = sorted(others, key=lambda c: _looseness(c, survey))[:_MOST_MEASURED]
    measured = [*others, *(c for c in usable if c.is_stretches)]
    found = [c for c in usable if c in labelled or (c in measured and _flatters(c, survey))]
    if not found:
        return None
    # A column that holds whole stretches, as a subject holds recordings, hides all that they do.
    spells = [c.groups for c in found if c.is_stretches]
    found += [c for c in others if c not in found and any(_holds(c, each) for each in spells)]
    # Patients replace their samples only if they hide more. Stretches come last: they hide only
    # rows of a row's own class, which overstates their drop.
    best, *coarser = sorted(found, key=lambda c: (c.is_stretches, -c.count))
    for rival in coarser[:_MOST_MEASURED] + [c for c in coarser[_MOST_MEASURED:] if c.is_stretches]:
        if _drop(rival, survey, beyond=best).reaches(_CLEAR_DROP * rival.is_stretches):
            best = rival
    return candidates.index(best)


def _holds(candidate: Candidate, spells: Ints) -> bool:
    is_whole = candidate.groups == commonest_labels(candidate.groups, spells)[spells]
    return candidate.count >= _FEWEST_MIXED_GROUPS and bool(is_whole.mean() >= _PURE)


def _can_be_held_out(candidate: Candidate, labels: Ints) -> bool:
    """Not a flag, an id of single rows, or the label by another name."""
    sizes = np.bincount(candidate.groups)
    if candidate.count < FEWEST_GROUPS:
        return False
    # A few batches of one class each are left to the search for confounders.
    is_few = candidate.count < _SEVERAL_GROUPS and candidate.by == "values"
    if is_few and _is_pure(candidate.groups, labels):
        return False
    if sizes.max() > len(labels) / 2 or sizes[sizes > 1].sum() < len(labels) / 4:
        return False
    return recur(candidate.groups, labels)


def _agreements(groups: Ints, labels: Ints) -> NDArray[np.bool_]:
    """Whether each row has the label of the next in its group."""
    order = np.argsort(groups, kind="stable")
    return np.asarray((np.diff(labels[order]) == 0)[np.diff(groups[order]) == 0])


def _is_pure(groups: Ints, labels: Ints) -> bool:
    same, chance = _agreements(groups, labels), chance_of_agreeing(labels)
    return agree_beyond_chance(same, labels) and same.mean() >= chance + _PURE * (1 - chance)


def _share_a_label(candidate: Candidate, labels: Ints) -> bool:
    """As a patient's rows do. So do those of one dose, but then the next dose has it too."""
    if candidate.count < _SEVERAL_GROUPS or not _is_pure(candidate.groups, labels):
        return False
    in_order = commonest_labels(labels, np.unique(candidate.groups, return_inverse=True)[1])
    changes = int(np.count_nonzero(np.diff(in_order)))
    by_chance = (1 - chance_of_agreeing(in_order)) * len(in_order)
    return not candidate.is_number or changes > max(by_chance / 2, len(np.unique(in_order)))


def is_only_a_code(candidate: Candidate, survey: Survey, *, is_serial: bool) -> bool:
    """Whether the column that gives these groups surely measures nothing."""
    if not candidate.is_number:
        return True
    if is_a_measure(candidate, survey):
        return False
    if _is_pure(candidate.groups, survey.labels) or (is_serial and candidate.count >= _MANY_GROUPS):
        return True
    drop = _drop(candidate, survey)
    return drop.reaches(drop.lead / 2)


def _flatters(candidate: Candidate, survey: Survey) -> bool:
    """The less a column looks like an id, and the less is at stake, the more it must show."""
    drop = _drop(candidate, survey)
    if candidate.is_number and is_a_measure(candidate, survey):
        # A measurement's own effect on the label makes a drop too.
        return drop.reaches(max(_CLEAR_DROP, 0.75 * drop.lead))
    if candidate.count < _SEVERAL_GROUPS and not candidate.is_stretches:
        return drop.reaches(_CLEAR_DROP) and _looseness(candidate, survey) < TIGHT
    are_small = int(np.bincount(candidate.groups).max()) <= _SMALL_GROUP * len(survey)
    is_like_an_id = candidate.count >= _MANY_GROUPS and are_small and not candidate.is_stretches
    signs = sum([is_like_an_id, not candidate.is_number, not drop.leaves_a_lead])
    if drop.reaches(_SLIGHT_DROP if signs > 1 else _CLEAR_DROP):
        return True
    # Neighbours can miss what a model would use, so tight groups that lean to a class count too.
    leans = agree_beyond_chance(_agreements(candidate.groups, survey.labels), survey.labels)
    is_tight = leans and _looseness(candidate, survey) < TIGHT
    return is_like_an_id and is_tight and not drop.leaves_a_lead


def is_a_measure(candidate: Candidate, survey: Survey) -> bool:
    """Rows of near values are alike too, whereas patient 7 is no more like 8 than like 30."""
    if candidate.has_fractions:
        return True
    cells = crossed(survey.labels, candidate.groups)
    first = np.unique(cells, return_index=True)[1]
    centres = means_by(cells, survey.without(candidate.source).values)[first]
    sizes, labels = np.bincount(cells), survey.labels[first]
    centres -= means_by(labels, centres)
    # The correlation of each value's centre with the next one's, where both are well known.
    weights = np.minimum(sizes[1:], sizes[:-1]) * (labels[1:] == labels[:-1])
    products = weights @ (centres[1:] * centres[:-1]).sum(axis=1)
    squares = weights @ (squared_norms(centres[1:]) + squared_norms(centres[:-1])) / 2
    return bool(products > _SMOOTH * squares)


def _looseness(candidate: Candidate, survey: Survey) -> float:
    """How far apart rows of one group and class lie, against any two of one class."""
    others = survey.without(candidate.source)
    within = spreads(others, crossed(candidate.groups, survey.labels)).sum()
    return float(within / (spreads(others, survey.labels).sum() or 1))


def _drop(candidate: Candidate, survey: Survey, beyond: Candidate | None = None) -> _Drop:
    """From hiding groups that are dealt at random within each class, to hiding the true ones."""
    random = np.random.default_rng(0)
    rows = _whole_groups(candidate.groups, survey.labels, random)
    survey, groups = survey.take(rows).without(candidate.source), candidate.groups[rows]
    labels, hidden = survey.labels, []
    if beyond is not None:
        survey, hidden = survey.without(beyond.source), [beyond.groups[rows]]
    is_few = candidate.count < _FEWEST_MIXED_GROUPS and candidate.by == "values"
    if is_few and not _is_pure(groups, labels):
        survey = replace(survey, values=_less_shifts(survey.values, groups, labels))
    distances, dealt = survey.distances(), groups[shuffled_within(labels, random)]
    before, after = (credit(labels, neighbours(distances, g, *hidden)) for g in (dealt, groups))
    scored = is_in_other_groups(groups, labels)
    weights, drops = balanced_weights(labels[scored]), (before - after)[scored]
    chance = weights @ credit(labels, random.integers(len(labels), size=(len(labels), 4)))[scored]
    lead = float(weights @ credit(labels, neighbours(distances, *hidden))[scored] - chance)
    size = float(weights @ drops)
    pulls = np.bincount(groups[scored], weights * (after[scored] - weights @ after[scored]))
    leaves_a_lead = bool(weights @ after[scored] - chance > _LEAST_Z * np.linalg.norm(pulls))
    return _Drop(size, float(np.linalg.norm(weights * drops)), lead, leaves_a_lead)


def _whole_groups(groups: Ints, labels: Ints, random: np.random.Generator) -> Ints:
    """A sample of rows that keeps several of each group in it, and favours small classes."""
    if len(groups) <= _MOST_ROWS:
        return np.arange(len(groups))
    class_sizes, sizes = np.bincount(labels), np.bincount(groups)
    order = np.lexsort((random.random(len(groups)) * class_sizes[labels], groups))
    places = np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups[order]]
    turns = random.random(len(sizes)) * class_sizes[commonest_labels(labels, groups)]
    return order[np.lexsort((turns[groups[order]], places // _ROWS_A_GROUP))[:_MOST_ROWS]]


def _less_shifts(values: Floats, groups: Ints, labels: Ints) -> Floats:
    """Without what each group adds to all of its classes alike, by least squares."""
    classes = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    usual, centred = means_by(groups, classes), values - means_by(groups, values)
    shifted: Floats = centred + usual @ np.linalg.lstsq(classes - usual, centred, rcond=1e-4)[0]
    return shifted
