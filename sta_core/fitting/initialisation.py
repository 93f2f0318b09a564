"""The network before training: the same for every kappa and seed, so that maps line up."""

import numpy as np

from sta_core.arrays import Floats, chunks, with_fixed_signs
from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import Grid
from sta_core.model.network import Network
from sta_core.model.numeric_label import number_targets, range_of
from sta_core.model.rows import Rows

# Sigma, as a share of the root of the rows' total variance.
SIGMA = 0.56
# How far the prototypes reach along each principal axis, in standard deviations.
PLANE_REACH = 1.5
# No class weighs more than this many times the commonest one.
MAX_CLASS_WEIGHT = 5.0
# Stands in for the variance of identical rows.
LEAST_VARIANCE = 1e-12


def initial_network(rows: Rows, recipe: Recipe) -> tuple[Network, Floats]:
    """The untrained network, and the rows' covariance."""
    mean, covariance = mean_and_covariance(rows.values)
    variance = max(float(np.trace(covariance)), LEAST_VARIANCE)
    low, span = _decoder_range(rows)
    targets, number_range = _mean_targets(rows)
    network = Network(
        grid=recipe.grid,
        prototypes=_principal_plane(mean, covariance, recipe.grid),
        decoder=_constant_head((mean - low) / span, recipe.grid),
        classifier=_constant_head(targets, recipe.grid),
        decoder_low=low,
        decoder_span=span,
        sigma=float(SIGMA * recipe.sigma * variance**0.5),
        width=float(recipe.initial_width),
        number_range=number_range,
    )
    return network, covariance


def feature_spread(covariance: Floats) -> float:
    """The features' typical standard deviation."""
    return float(np.sqrt(max(float(np.trace(covariance)), LEAST_VARIANCE) / len(covariance)))


def class_weights(rows: Rows) -> Floats:
    """Weights that favour rare classes and average 1 over the labelled rows.

    A number's errors are smaller than a class's, so its bands share a weight that makes its loss
    start where that of two even classes does. κ then means the same for both.
    """
    counts = rows.class_counts()
    if not counts.any():
        return np.ones(rows.n_classes, np.float32)
    if rows.numbers is not None:
        numbers = rows.numbers[rows.labelled]
        targets = number_targets(numbers, range_of(numbers))
        return np.full(rows.n_classes, 0.25 / max(targets[:, 0].var(), 1e-3), np.float32)
    if rows.weights is not None:  # A class that is already drawn more often is less rare.
        counts = np.bincount(rows.labels[rows.labelled], rows.weights[rows.labelled], len(counts))
    weights = np.minimum(np.sqrt(counts.max() / np.maximum(counts, 1)), MAX_CLASS_WEIGHT)
    normalised: Floats = weights / np.average(weights, weights=counts)
    return normalised.astype(np.float32)


def mean_and_covariance(values: Floats) -> tuple[Floats, Floats]:
    mean = values.mean(axis=0, dtype=np.float64)
    if not np.isfinite(mean).all():
        raise ValueError("The rows hold NaN or infinite values: fill or drop them first.")
    scatter = np.zeros((len(mean), len(mean)))
    for part in chunks(*values.shape):
        centred = values[part] - mean
        scatter += centred.T @ centred
    return mean, scatter / len(values)


def _mean_targets(rows: Rows) -> tuple[Floats, Floats | None]:
    """What the classifier should say of an unknown row, and a numeric label's range."""
    if rows.numbers is None or not rows.labelled.any():
        weighted_counts = rows.class_counts() * class_weights(rows)
        return weighted_counts / max(weighted_counts.sum(), 1), None
    numbers = rows.numbers[rows.labelled]
    return number_targets(numbers, range_of(numbers)).mean(axis=0), range_of(numbers)


def _principal_plane(mean: Floats, covariance: Floats, grid: Grid) -> Floats:
    """Prototypes spread over the first two principal axes, the first along the longer side."""
    variances, vectors = np.linalg.eigh(covariance)
    deviations = np.sqrt(variances[::-1][:2].clip(min=0))
    axes = with_fixed_signs(vectors.T[::-1][:2]) * deviations[:, None]
    centres = grid.positions.astype(np.float64)
    width, height = centres.max(axis=0)
    positions = PLANE_REACH * (2 * centres / (width, height) - 1)
    if height > width:
        positions = positions[:, ::-1]
    plane: Floats = mean + positions[:, : len(axes)] @ axes
    return plane.astype(np.float32)


def _decoder_range(rows: Rows) -> tuple[Floats, Floats]:
    """The low end and the span of what the decoder must be able to output."""
    if not rows.projected:
        return np.zeros(rows.n_features, np.float32), np.ones(rows.n_features, np.float32)
    low = rows.values.min(axis=0)
    return low, np.maximum(rows.values.max(axis=0) - low, LEAST_VARIANCE**0.5)


def _constant_head(outputs: Floats, grid: Grid) -> Floats:
    """Weights that give `outputs` whatever the row."""
    outputs = outputs.clip(1e-3, 1 - 1e-3)
    weights = np.zeros((grid.n_units + 1, len(outputs)), np.float32)
    weights[-1] = np.log((1 - outputs) / outputs)
    return weights
