"""How sure a score on unseen rows is. Nothing here knows the model, or the kind of label."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sta_core.arrays import Floats, Ints, chunks
from sta_core.model.target import COVERAGE

PERMUTATIONS = 1999
_Z = NormalDist().inv_cdf((1 + COVERAGE) / 2)


@dataclass(frozen=True, eq=False)
class Tallies:
    """Each group's mean label and mean prediction, as vectors whose product is their agreement.

    A class is a weighted one-hot vector. A number is its centred rank, with d = 1.

    Attributes:
        truth, guess: (groups, d).
        agreement: (groups,): the mean of that product over the group's own rows.
    """

    truth: Floats
    guess: Floats
    agreement: Floats


def permutation_p_value(tallies: Tallies, folds: Ints) -> float:
    """The share of shuffles, counting the true order as one, that agree at least as well.

    A group's agreement has two parts. That of its means is shuffled by giving it the predictions
    of another group in its fold. The rest, from telling its own rows apart, gets a random sign.
    So a group is one piece of evidence, whether it has one label or many.
    """
    between = tallies.truth @ tallies.guess.T
    within = tallies.agreement - between.diagonal()
    # A tie counts against the map, even where rounding makes its sum a little smaller.
    to_reach = tallies.agreement.sum() - 1e-9
    rng, reached = np.random.default_rng(0), 1
    for part in chunks(PERMUTATIONS, len(within)):
        count = part.stop - part.start
        totals = rng.choice([-1.0, 1.0], (count, len(within))) @ within
        for fold in np.unique(folds):
            members = np.flatnonzero(folds == fold)
            partners = rng.permuted(np.tile(members, (count, 1)), axis=1)
            totals += between[members, partners].sum(axis=1)
        reached += int(np.count_nonzero(totals >= to_reach))
    return reached / (PERMUTATIONS + 1)


def share_interval(share: float, variance: float, weights: Floats) -> tuple[float, float]:
    """Wilson's interval for a weighted mean over groups, with its measured variance."""
    pull = _Z**2 * float(np.square(weights).sum())
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(_Z**2 * variance + pull**2 / 4) / (1 + pull)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def ratio_interval(ratio: float, log_variance: float) -> tuple[float, float]:
    """For a ratio of two sums of squares, whose logarithm is about normal."""
    factor = math.exp(_Z * math.sqrt(log_variance))
    return ratio / factor, ratio * factor
