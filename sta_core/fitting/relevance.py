"""How much each feature, taken alone, tells of the label."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, Ints, evening_scales, is_sparse
from sta_core.model.numeric_label import number_targets, range_of
from sta_core.model.projection import N_COMPONENTS, Projection
from sta_core.model.rows import Rows

# The labels are studied on a sample of this many rows, here and for the discriminants.
MOST_STUDIED_ROWS = 5_000
_SHUFFLES = 8
# The plain distance keeps this share, for features that matter only together.
PLAIN_SHARE = 0.2
_MOST_FOCUSED_FEATURES = 1_000
# A direction joins the components if they miss more than this share of it.
_LEAST_MISSED = 0.25


def studied(rows: Rows) -> tuple[Ints, Floats]:
    """A sample of the labelled rows' positions, and their targets, centred and whitened."""
    index = np.flatnonzero(rows.labelled)
    index = index[sample_index(len(index), MOST_STUDIED_ROWS, 0)]
    if rows.numbers is None:
        targets: Floats = np.eye(rows.n_classes)[rows.labels[index]]
    else:
        targets = number_targets(rows.numbers[index], range_of(rows.numbers[index]))
    targets = targets - targets.mean(axis=0)
    variances, axes = np.linalg.eigh(targets.T @ targets / len(targets))
    kept = variances > 1e-9
    return index, targets @ (axes[:, kept] / np.sqrt(variances[kept]))


def relevance(features: Any, targets: Floats) -> Floats:
    """A weight for each feature's squared differences. They keep the rows' total variance.

    A feature counts by the share of its variance that the label explains, times the chance that
    this is no fluke. Shuffled labels show what flukes are like, and unless a feature beats
    them all, the weights are 1.
    """
    if is_sparse(features):
        squares, means = (np.ravel(m.mean(axis=0)) for m in (features.power(2), features))
        variances = (squares - means**2).clip(min=0)
    else:
        features = features - features.mean(axis=0)
        variances = np.einsum("ij,ij->j", features, features) / len(features)
    random, targets = np.random.default_rng(0), (targets / len(targets)).astype(np.float32)
    versions = np.hstack([targets, *(random.permutation(targets) for _ in range(_SHUFFLES))])
    moments = (features.T @ versions).reshape(len(variances), _SHUFFLES + 1, targets.shape[1])
    explained = np.square(moments).sum(axis=2) / (variances[:, None] + 1e-12)
    found, flukes = explained[:, 0], np.sort(explained[:, 1:], axis=None)

    as_many_flukes = (len(flukes) + 1 - flukes.searchsorted(found)) / _SHUFFLES
    sureness = (1 - as_many_flukes / (len(found) - np.sort(found).searchsorted(found))).clip(min=0)
    weights = (found - flukes.mean()).clip(min=0) * sureness / evening_scales(variances) ** 2
    if found.max() <= flukes[-1] or not (total := weights @ variances):
        return np.ones(len(variances), np.float32)
    share = (1 - PLAIN_SHARE) * (1 - (flukes[-1] / found.max()) ** 2)
    mixed: Floats = share * weights * variances.sum() / total + 1 - share
    return mixed.astype(np.float32)


def focused(projection: Projection, features: Any, rows: Rows) -> Projection | None:
    """The projection for a map under a lens, or None where the labels have nothing to choose.

    Principal components lose a signal that lies in a few of many `features`. So this adds the
    main directions of the relevant features, where the components miss them. The labels of
    `rows` have chosen those, so through this projection they can never serve as unseen rows.
    """
    if projection.is_identity or not rows.tells_classes_apart:
        return None
    index, targets = studied(rows)
    weights = relevance(features[index], targets)
    if not np.ptp(weights):
        return replace(projection, relevance=weights)
    chosen = np.argsort(-weights, kind="stable")[:_MOST_FOCUSED_FEATURES]
    roots = np.sqrt(weights[chosen] - weights.min())
    sample = features[index[:_MOST_FOCUSED_FEATURES]][:, chosen]
    sample = sample.multiply(roots).tocsr() if is_sparse(sample) else sample * roots
    axes = Projection.fit(sample).components[: N_COMPONENTS // 2]
    directions = np.zeros((len(weights), len(axes)))
    directions[chosen] = (axes * roots).T
    components = projection.components
    basis, sizes, _ = np.linalg.svd(directions, full_matrices=False)
    basis = basis[:, sizes > 1e-4 * sizes[0]]
    added, missed, _ = np.linalg.svd(
        basis - components.T @ (components @ basis), full_matrices=False
    )
    added = added[:, missed**2 > _LEAST_MISSED].T.astype(np.float32)
    return replace(projection, components=np.vstack([components, added]), relevance=weights)


def focus_of(train: Rows) -> Callable[[Rows], Rows]:
    """How a map under a lens sees rows of the same table, if it learns from `train` alone."""
    wide = train.wide
    focus = wide and focused(wide.projection, wide.own_features(), train)

    def seen(rows: Rows) -> Rows:
        if not (focus and rows.wide):
            return rows
        return focus.project_again(rows.wide.own_features(), rows)

    return seen
