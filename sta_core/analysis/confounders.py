"""Whether a label only follows a column such as the batch, by testing it within that column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sta_core.analysis.survey import (
    Survey,
    balanced_weights,
    credit,
    crossed,
    means_by,
    neighbours,
    shuffled_within,
)
from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time

Outcome = Literal["holds", "confounded", "inseparable"]

LEVEL = 0.01
_SHUFFLES = 499
_MOST_ROWS, _MOST_CLASSES, _MOST_TESTED = 2_000, 8, 3
# Shares of the label's variety that a column accounts for. Beyond the second, or with so few rows
# that go against their level, finding nothing within the levels says nothing.
_CLOSE, _TIED, _LEAST_FREE_ROWS = 0.2, 0.9, 8
# That the label holds within a feature is worth a remark only if the others all but spell it out.
_PLAINLY_REVEALED = 0.6


@dataclass(frozen=True, eq=False)
class Nuisance:
    """Each row's level from 0, or -1 for none, and the feature that it is, if any."""

    levels: Ints
    source: int | None = None


@dataclass(frozen=True)
class Confounder:
    """`p_value` is that of the label within the levels of the nuisance at `position`."""

    position: int
    outcome: Outcome
    p_value: float


def confounders(survey: Survey, groups: Ints, nuisances: Sequence[Nuisance]) -> list[Confounder]:
    """Those that go with the label and that the other features reveal, the closest first."""
    closeness = [_association(nuisance.levels, survey.labels) for nuisance in nuisances]
    order = [int(n) for n in np.argsort(closeness, kind="stable")[::-1] if closeness[n] > 0]
    found = []
    for position in order[:_MOST_TESTED]:
        others, levels = _evidence(survey, groups, nuisances[position])
        if not others.values.shape[1]:
            continue
        is_feature = nuisances[position].source is not None
        p_value = dependence(others, levels)
        if p_value > LEVEL and (outcome := _explanation(others, levels, closeness[position])):
            found.append(Confounder(position, outcome, p_value))
        elif p_value <= LEVEL and _is_like_a_batch(others, levels, is_feature=is_feature):
            found.append(Confounder(position, "holds", p_value))
    return found


def _association(levels: Ints, labels: Ints) -> float:
    """The share of the label's variety that the levels account for, or 0 if that may be luck."""
    with one_at_a_time:
        from scipy.special import chdtrc

    # A column that is mostly empty cannot account for the label of the other rows.
    known = levels >= 0
    if known.mean() < 0.75:
        return 0
    levels, labels = (np.unique(part[known], return_inverse=True)[1] for part in (levels, labels))
    counts = np.zeros((levels.max() + 1, labels.max() + 1))
    np.add.at(counts, (levels, labels), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(labels)
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    if not freedom or chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) > LEVEL:
        return 0
    return 1 - _free_rows(labels, levels) / _free_rows(labels, 0 * levels)


def _free_rows(labels: Ints, levels: Ints) -> float:
    """How many rows would get another label if labels were drawn afresh within each level."""
    cells = crossed(levels, labels)
    return float((1 - np.bincount(cells)[cells] / np.bincount(levels)[levels]).sum())


def _evidence(survey: Survey, groups: Ints, nuisance: Nuisance) -> tuple[Survey, Ints]:
    """The other features and the levels, with a group's rows of one level and class as one."""
    known = nuisance.levels >= 0
    survey, levels = survey.without(nuisance.source).take(known), nuisance.levels[known]
    cells = crossed(groups[known], crossed(levels, survey.labels))
    first = np.sort(np.unique(cells, return_index=True)[1])
    # Rows that go against their level are the scarce evidence, so the largest cells are thinned.
    kinds = crossed(levels[first], survey.labels[first])
    turns = np.random.default_rng(0).random(len(first)) * np.bincount(kinds)[kinds]
    rows = first[np.argsort(turns)[:_MOST_ROWS]]
    values = means_by(cells, survey.values) if len(first) < len(cells) else survey.values
    return Survey(values[rows], survey.sources, survey.labels[rows]), levels[rows]


def _explanation(survey: Survey, levels: Ints, closeness: float) -> Outcome | None:
    """Why the label may show nothing within the levels. None if they are mere bystanders."""
    by_level = replace(survey, labels=levels)
    is_tied = closeness > _TIED or _free_rows(survey.labels, levels) < _LEAST_FREE_ROWS
    if not is_tied and dependence(by_level, survey.labels) <= LEVEL:
        return "confounded"
    # The features follow one of the two, and too few rows go against the other to say which.
    is_revealed = closeness > _CLOSE and dependence(by_level, 0 * levels) <= LEVEL
    return "inseparable" if is_revealed else None


def _is_like_a_batch(survey: Survey, levels: Ints, *, is_feature: bool) -> bool:
    """It marks the features within each class, which a mere trait of the classes does not."""
    if not is_feature:
        return dependence(replace(survey, labels=levels), survey.labels) <= LEVEL
    if _free_rows(levels, survey.labels) < _free_rows(levels, 0 * levels) / 2:
        return False
    # One other column may only repeat it, as the minutes of a plan repeat that there is one.
    shares = means_by(levels, survey.values).var(axis=0) / (survey.values.var(axis=0) + 1e-9)
    near = neighbours(survey.without(survey.sources[shares.argmax()]).distances())
    score = balanced_weights(levels) @ credit(levels, near)
    chance = 1 / len(np.unique(levels))
    return bool(score - chance >= _PLAINLY_REVEALED * (1 - chance))


def dependence(survey: Survey, strata: Ints) -> float:
    """The p-value of a link between features and labels, from shuffling labels within strata.

    Three signs are looked for at once: a shift in many features, a shift in one, and neighbours
    that share a label. The strongest is ranked among the strongest of each shuffle.
    """
    values = survey.values - means_by(strata, survey.values)
    values /= np.maximum(values.std(axis=0), 1e-6)
    near = neighbours(replace(survey, values=values).distances())
    commonest = np.argsort(-np.bincount(survey.labels), kind="stable")[:_MOST_CLASSES]
    random = np.random.default_rng(0)
    shuffles = np.array(
        [np.arange(len(survey)), *(shuffled_within(strata, random) for _ in range(_SHUFFLES))]
    ).T
    many, one, alike = np.zeros((3, _SHUFFLES + 1))
    for label in commonest[: 1 if len(commonest) == 2 else None]:
        members = (survey.labels == label).astype(np.float32)[:, None]
        surprise = (members - means_by(strata, members))[:, 0]
        dealt = (surprise / (np.linalg.norm(surprise) or 1))[shuffles]
        shifts = np.square(values.T @ dealt)
        many += shifts.sum(axis=0)
        one = np.maximum(one, shifts.max(axis=0))
        alike += sum((dealt * dealt[place]).sum(axis=0) for place in near.T)
    strongest = np.max([_standard(np.cbrt(many)), _standard(np.cbrt(one)), _standard(alike)], 0)
    return float(np.mean(strongest >= strongest[0] - 1e-4))


def _standard(signs: Floats) -> Floats:
    spread = signs.std()
    return (signs - signs.mean()) / spread if spread > 1e-4 else 0 * signs
