"""Whether a label only follows a column such as the batch, by testing it within that column."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from sta_core.analysis.survey import (
    Survey,
    balanced_weights,
    credit,
    crossed,
    means_by,
    neighbours,
    ranks,
    shuffled_within,
)
from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time
from sta_core.model.numeric_label import bands_of

Outcome = Literal["holds", "confounded", "inseparable"]

LEVEL = 0.01
_SHUFFLES = 499
_MOST_ROWS, _MOST_CLASSES, _MOST_TESTED = 2_000, 8, 3
# Shares of the label's variety that a column accounts for. Beyond the second, or with so few rows
# that go against their level, finding nothing within the levels says nothing.
_CLOSE, _TIED, _LEAST_FREE_ROWS = 0.2, 0.9, 8
# That the label holds within a feature is worth a remark only if the others all but spell it out.
# The first share is enough if it accounts for `_BROAD` of most features, as a batch often does.
_PLAINLY_REVEALED, _WHOLLY_REVEALED, _BROAD = 0.6, 0.97, 0.125
# An amount is cut into a few bands to see what goes with it, and into thin slices to hold it still.
_BANDS, _ROWS_A_SLICE = 8, 12
# The share of an amount's variance that the features must give, if they are to stand in for it.
_REVEALED = 0.15
_HUB = 0.25
# A correlation from row to row, and the standard errors that no feature of thousands has by luck.
_DRIFT, _DRIFT_Z = 0.15, 4.5


@dataclass(frozen=True, eq=False)
class Nuisance:
    """Each row's level from 0, or -1 for none, and the feature that it is, if any.

    The levels of an amount, such as an age, are in order. A date is an amount too.
    """

    levels: Ints
    source: int | None = None
    kind: Literal["category", "amount", "date"] = "category"
    is_taken_out: bool = False

    @property
    def may_be_a_trait(self) -> bool:
        """Nobody has set it apart from the measurements, so it must show more to be named."""
        return self.source is not None and not self.is_taken_out


@dataclass(frozen=True)
class Confounder:
    """`p_value` is that of the label within the nuisance at `position`, and any `beside` it."""

    position: int
    outcome: Outcome
    p_value: float
    beside: int | None = None


_Test = Callable[[Survey, Ints, Nuisance, float], tuple[Outcome, float] | None]


def confounders(survey: Survey, groups: Ints, nuisances: Sequence[Nuisance]) -> list[Confounder]:
    """Those that go with the label and that the other features reveal, the closest first."""
    closeness = [_association(each, survey.labels, groups) for each in nuisances]
    order = [n for n, share in enumerate(closeness) if share > 0]
    order.sort(key=lambda n: (not nuisances[n].is_taken_out, -closeness[n]))
    categories: list[int] = []
    for n in (n for n in order if nuisances[n].kind == "category"):
        earlier = (nuisances[m].levels for m in categories)
        if len(categories) < _MOST_TESTED and not any(
            _are_twins(nuisances[n].levels, e) for e in earlier
        ):
            categories.append(n)
    amounts = [n for n in order if nuisances[n].kind != "category"][:_MOST_TESTED]

    def answers(positions: list[int], test: _Test) -> Iterator[Confounder]:
        for n in positions:
            others, levels = _evidence(survey, groups, nuisances[n])
            if others.values.size and (found := test(others, levels, nuisances[n], closeness[n])):
                yield Confounder(n, *found)

    found = list(answers(categories, _of_a_category))
    if any(each.outcome != "holds" for each in found):
        return found
    if len(pair := categories[:2]) == 2:
        p_value = _within_both(survey, groups, *(nuisances[n] for n in pair))
        if p_value > LEVEL:
            return [Confounder(n, "confounded", p_value, other) for n, other in (pair, pair[::-1])]
    # Amounts follow batches and each other, so one explanation is enough.
    return [*islice(answers(amounts, _of_an_amount), 1), *found]


def _within_both(survey: Survey, groups: Ints, first: Nuisance, second: Nuisance) -> float:
    """A label that follows a site and a machine holds within each, since the other varies there.

    The p-value is 0 unless the features reveal each of the two.
    """
    width = second.levels.max() + 2
    both = Nuisance((first.levels + 1) * width + second.levels + 1, first.source)
    others, levels = _evidence(survey.without(second.source), groups, both)
    if not others.values.size or _is_tied(others.labels, levels):
        return 0
    if (p_value := dependence(others, levels)) <= LEVEL:
        return 0
    one, other = np.divmod(levels, width)
    reveals = (
        dependence(replace(others, labels=own), crossed(held, others.labels))
        for own, held in ((one, other), (other, one))
    )
    return p_value if max(reveals) <= LEVEL else 0


def _of_a_category(
    others: Survey, levels: Ints, nuisance: Nuisance, closeness: float
) -> tuple[Outcome, float] | None:
    p_value, by_level = dependence(others, levels), replace(others, labels=levels)
    if p_value <= LEVEL:
        is_told = nuisance.is_taken_out or _is_like_a_batch(others, levels, nuisance.may_be_a_trait)
        return ("holds", p_value) if is_told else None
    if not _is_tied(others.labels, levels) and dependence(by_level, others.labels) <= LEVEL:
        return "confounded", p_value
    # The features follow one of the two, and too few rows go against the other to say which.
    is_revealed = closeness > _CLOSE and dependence(by_level, 0 * levels) <= LEVEL
    return ("inseparable", p_value) if is_revealed else None


def _of_an_amount(
    others: Survey, levels: Ints, nuisance: Nuisance, closeness: float
) -> tuple[Outcome, float] | None:
    """Most measurements go with the label and with each other, so that alone earns no remark."""
    labels, slices = others.labels, bands_of(levels, len(levels) // _ROWS_A_SLICE)
    if nuisance.kind == "date" and _is_tied(labels, slices):
        # A few spells of one label each say nothing if the features drift within them anyway.
        return ("inseparable", dependence(others, slices)) if _drifts(others, levels) else None
    # Within the classes, or any good marker would seem to be revealed by the others.
    both = np.hstack([ranks(1.0 * levels[:, None]), others.values])
    both -= means_by(labels, both)
    amount, values = both[:, 0], both[:, 1:]
    if np.var(amount - _left_out_estimate(values, amount)) >= (1 - _REVEALED) * amount.var():
        return None
    if (p_value := dependence(others, slices)) <= LEVEL:
        return ("holds", p_value) if nuisance.is_taken_out else None
    if _is_tied(labels, slices):  # The label was cut from such an amount.
        return None
    is_hub = _is_the_hub(values, amount, is_feature=nuisance.may_be_a_trait)
    return ("confounded", p_value) if is_hub and closeness > _CLOSE / 2 else None


def _drifts(survey: Survey, times: Ints) -> bool:
    """Whether some feature of a row is like that of the next in time, beyond their class."""
    values = (survey.values - means_by(survey.labels, survey.values))[np.argsort(times)]
    likeness = (values[1:] * values[:-1]).mean(axis=0) / (values.var(axis=0) + 1e-9)
    return bool(likeness.max() > max(_DRIFT, _DRIFT_Z / np.sqrt(len(times))))


def _is_tied(labels: Ints, levels: Ints) -> bool:
    least = max((1 - _TIED) * _free_rows(labels, 0 * levels), _LEAST_FREE_ROWS)
    return _free_rows(labels, levels) < least


def _are_twins(first: Ints, second: Ints) -> bool:
    pairs = (first + 1, second + 1), (second + 1, first + 1)
    return all(_free_rows(a, b) < (1 - _TIED) * _free_rows(a, 0 * b) for a, b in pairs)


def _is_the_hub(values: Floats, amount: Floats, *, is_feature: bool) -> bool:
    """Whether two halves of the features agree on the amount, but not on how they miss it.

    Were a feature one more measure of some common thing, both would miss it by its own error.
    """
    closest = np.argsort(-np.abs(amount @ values) / (values.std(axis=0) + 1e-9))
    if len(closest) < 2:
        return False
    halves = np.array([_left_out_estimate(values[:, closest[n::2]], amount) for n in (0, 1)])
    curves = np.vander(amount, 4)
    misses = halves - (curves @ np.linalg.lstsq(curves, halves.T)[0]).T
    agreement, in_missing = np.corrcoef(halves)[0, 1], abs(np.corrcoef(misses)[0, 1])
    return bool(agreement > _HUB / 2 and (in_missing < _HUB * agreement or not is_feature))


def _left_out_estimate(values: Floats, amount: Floats) -> Floats:
    """Each row's, by a ridge regression on all the other rows. Both are centred."""
    axes, lengths, _ = np.linalg.svd(values, full_matrices=False)
    kept = lengths**2 / (lengths**2 + len(lengths) / len(values) * np.mean(lengths**2) + 1e-9)
    own_share = np.square(axes) @ kept
    estimate: Floats = (axes @ (kept * (amount @ axes)) - own_share * amount) / (1 - own_share)
    return estimate


def _association(nuisance: Nuisance, labels: Ints, groups: Ints) -> float:
    """The share of the label's variety that the levels account for, or 0 if that may be luck."""
    with one_at_a_time:
        from scipy.special import chdtrc

    # A column that is mostly empty cannot account for the label of the other rows.
    known = nuisance.levels >= 0
    if known.mean() < 0.5:
        return 0
    levels = nuisance.levels[known]
    levels = levels if nuisance.kind == "category" else bands_of(levels, _BANDS)
    levels, labels = (np.unique(part, return_inverse=True)[1] for part in (levels, labels[known]))
    counts = np.zeros((levels.max() + 1, labels.max() + 1))
    np.add.at(counts, (levels, labels), 1)
    # A patient's rows of one level and class are one piece of evidence.
    counts *= (crossed(groups[known], crossed(levels, labels)).max() + 1) / len(labels)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    if not freedom or chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) > LEVEL:
        return 0
    # Each level accounts for a little by luck.
    luck = 2 * int(levels.max()) / len(labels)
    return 1 - (1 + luck) * _free_rows(labels, levels) / _free_rows(labels, 0 * levels)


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
    kinds = crossed(levels[first] * (nuisance.kind == "category"), survey.labels[first])
    turns = np.random.default_rng(0).random(len(first)) * np.bincount(kinds)[kinds]
    rows = first[np.argsort(turns)[:_MOST_ROWS]]
    values = means_by(cells, survey.values) if len(first) < len(cells) else survey.values
    return Survey(values[rows], survey.sources, survey.labels[rows]), levels[rows]


def _is_like_a_batch(survey: Survey, levels: Ints, is_feature: bool) -> bool:
    """It marks the features within each class, which a mere trait of the classes does not."""
    if not is_feature:
        return dependence(replace(survey, labels=levels), survey.labels) <= LEVEL
    if _free_rows(levels, survey.labels) < _free_rows(levels, 0 * levels) / 2:
        return False
    values = survey.values - means_by(survey.labels, survey.values)
    shares = means_by(levels, values).var(axis=0) / (values.var(axis=0) + 1e-9)
    if np.median(shares) < _BROAD / 4:
        return False
    least = _PLAINLY_REVEALED if np.median(shares) >= _BROAD else _WHOLLY_REVEALED
    # One other column may only repeat it, as the minutes of a plan repeat that there is one.
    near = neighbours(survey.without(survey.sources[shares.argmax()]).distances())
    score = balanced_weights(levels) @ credit(levels, near)
    chance = 1 / len(np.unique(levels))
    return bool(score - chance >= least * (1 - chance))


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
