"""Calibrating a finished map on its training rows, seen as unseen rows would be."""

from dataclasses import replace

import numpy as np

from sta_core.analysis.sampling import group_numbers, sample_index
from sta_core.arrays import Floats
from sta_core.fitting.initialisation import LEAST_VARIANCE
from sta_core.fitting.noise import Noise
from sta_core.model.calibration import Calibration
from sta_core.model.network import Network, squared_distances
from sta_core.model.readout import winners
from sta_core.model.rows import Rows
from sta_core.model.trained_map import TrainedMap

CALIBRATING_ROWS = 2_000
# A multiple of training's noise, for rows that are all far apart.
STRANGENESS = 5.0


def calibrated(network: Network, rows: Rows, class_weights: Floats) -> Network:
    """The head is tried on rows moved by noise, and the unit vote on rows that it leaves out."""
    if network.number_range is not None or not rows.tells_classes_apart:
        return network
    known = np.flatnonzero(rows.labelled)
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    counts = np.bincount(rows.labels[known], weights[known], rows.n_classes)
    index = known[sample_index(len(known), CALIBRATING_ROWS, seed=0)]
    if not network.classifier_trained:
        units, labels = winners(network, rows.values[index]), rows.labels[index]
        shares = TrainedMap.of(network, rows).vote_shares(units, without=labels)
        return replace(
            network, calibration=Calibration.of(counts).fitted(shares, labels, weights[index])
        )
    # Few rows are each moved in many ways.
    draws, strength = CALIBRATING_ROWS // len(index), STRANGENESS * _sparseness(rows.take(index))
    index = np.random.default_rng(0).permutation(np.repeat(index, draws))
    moved = Noise.start(rows, strength).of(rows.take(index))
    shares = TrainedMap(network, np.zeros((0, 0), int)).shares(moved)
    calibration = Calibration.of(counts, class_weights)
    return replace(
        network, calibration=calibration.fitted(shares, moved.labels, weights[index] / draws)
    )


def _sparseness(rows: Rows) -> float:
    """From 0 where each row has a twin in another group, as a new row then will, up to 1."""
    squares, groups = squared_distances(rows.values, rows.values), group_numbers(rows)
    usual = max(squares.mean(), LEAST_VARIANCE)
    squares[groups[:, None] == groups] = usual
    return float(np.sqrt(max(squares.min(axis=1).mean(), 0) / usual))
