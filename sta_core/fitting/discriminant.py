"""The directions along which a linear rule tells the labels apart."""

from typing import NamedTuple

import numpy as np

from sta_core.analysis.sampling import group_numbers, sample_index
from sta_core.arrays import Floats, evening_scales
from sta_core.fitting.tuning import SMALL
from sta_core.model.network import squared_distances
from sta_core.model.numeric_label import number_targets, range_of
from sta_core.model.rows import Rows

MOST_ROWS = 10_000
PENALTIES = 10.0 ** np.arange(-3, 2.1, 0.5)
# The discriminants are tried on a vote among the neighbours of this many rows.
MOST_VOTERS = 800
_VOTES = np.array([5, 4, 3, 2, 1]) / 15
_CLEARLY_LESS = 0.9


class Discriminant(NamedTuple):
    """The `directions` (k, outputs), and their R² on rows that they have not seen.

    It `misleads` if a row's neighbours tell its label clearly better without it.
    """

    directions: Floats
    fit: float
    misleads: bool = False


def discriminant(rows: Rows) -> Discriminant:
    """By ridge regression, with the penalty that has the least leave-one-out error.

    The targets are whitened, which makes the weights Fisher's discriminants.
    """
    labelled = np.flatnonzero(rows.labelled)
    rows = rows.take(labelled[sample_index(len(labelled), MOST_ROWS, 0)])
    values = rows.values - rows.values.mean(axis=0, dtype=np.float64)
    plain_targets = _targets(rows)
    targets, variances = _whitened(plain_targets), values.var(axis=0)
    if not (targets.size and variances.any()):
        return Discriminant(np.zeros((values.shape[1], 0)), 0.0)
    scale = evening_scales(variances)
    values /= scale
    spectrum, axes = np.linalg.eigh(values.T @ values)
    turned = values @ axes
    moments, squares = turned.T @ targets, turned**2
    # A group's rows stand or fall together, so each has the leverage of them all.
    groups = group_numbers(rows)
    copies = np.bincount(groups)[groups]

    def fit(penalty: float) -> tuple[float, Floats, Floats]:
        shrinkage = 1 / (spectrum + penalty * len(rows))
        weights = moments * shrinkage[:, None]
        leverage = np.minimum((squares @ shrinkage + 1 / len(rows)) * copies, 0.999)
        errors = (targets - turned @ weights) / (1 - leverage)[:, None]
        return 1 - float(np.mean(errors**2)), weights, targets - errors

    score, weights, unseen = max(map(fit, PENALTIES), key=lambda found: found[0])
    found = Discriminant(axes @ weights / scale[:, None], score)
    if score <= 0 or len(rows) <= len(_VOTES):
        return found
    few = slice(MOST_VOTERS)
    spread = (values[few] * scale).astype(np.float32)
    plain = squared_distances(spread, spread) / variances.sum(dtype=np.float32)
    plain[groups[few, None] == groups[few]] = np.inf
    misleads = _misleads(plain, turned[few] @ weights, unseen[few], plain_targets[few])
    return found._replace(misleads=misleads)


def _misleads(plain: Floats, seen: Floats, unseen: Floats, targets: Floats) -> bool:
    """From the rows' `plain` distances, and their discriminants' values in and out of the fit."""
    along = squared_distances(unseen, seen) / seen.var(axis=0).sum()
    guided = (1 - SMALL.plain_share) * along + SMALL.plain_share * plain
    return _vote_error(plain, targets) < _CLEARLY_LESS * _vote_error(guided, targets)


def _vote_error(distances: Floats, targets: Floats) -> float:
    """The squared error of a vote among each row's nearest, padded so that tiny ones are equal."""
    votes = np.zeros_like(targets)
    for weight in _VOTES:
        nearest = distances.argmin(axis=1)
        votes += weight * targets[nearest]
        distances[np.arange(len(nearest)), nearest] = np.inf
    return float(np.mean((votes - targets) ** 2) + 0.05 * targets.var(axis=0).mean())


def _targets(rows: Rows) -> Floats:
    if rows.numbers is None:
        return np.eye(rows.n_classes)[rows.labels]
    return number_targets(rows.numbers, range_of(rows.numbers))[:, 1:]


def _whitened(targets: Floats) -> Floats:
    targets = targets - targets.mean(axis=0)
    variances, axes = np.linalg.eigh(targets.T @ targets / len(targets))
    kept = variances > 1e-9 * variances.max()
    whitened: Floats = targets @ (axes[:, kept] / np.sqrt(variances[kept]))
    return whitened
