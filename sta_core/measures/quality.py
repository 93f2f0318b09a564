"""How good a map is, on its training rows and on held-out ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints, chunks
from sta_core.model.grid import NO_UNIT
from sta_core.model.network import Network
from sta_core.model.readout import Readout, read_out, squared_error
from sta_core.model.rows import Rows
from sta_core.model.trained_map import Placement, TrainedMap

# A measure is None where it is undefined: with no rows, or no labels.
Measures = dict[str, float | None]


@dataclass(frozen=True, eq=False)
class Evaluation:
    map: TrainedMap
    train_placement: Placement
    held_out_placement: Placement
    train: Measures
    held_out: Measures


def evaluate(network: Network, train: Rows, held_out: Rows) -> Evaluation:
    """Place and measure both sets of rows, in one pass over each.

    `reconstruction_error` and `classification_error` are the paper's figures, from the heads even
    where untrained. `prediction_error` and `balanced_accuracy` score what the map predicts.
    """
    readout = read_out(network, train)
    trained = TrainedMap.of(network, train, readout.unit)
    train_placement, train_measures = _measure(trained, train, readout)
    held_placement, held_measures = _measure(trained, held_out, read_out(network, held_out))
    return Evaluation(trained, train_placement, held_placement, train_measures, held_measures)


def chance(train: Rows, held_out: Rows) -> Measures:
    """What a map that knows only the training priors and mean row would score.

    It is scored on the held-out rows, or on the training rows if there are none.
    """
    rows = held_out if len(held_out) else train
    mean_row = train.values.mean(axis=0, dtype=np.float64)
    errors = [squared_error(rows.take(part), mean_row) for part in chunks(*rows.values.shape)]
    counts, labels = train.class_counts(), rows.labels[rows.labelled]
    return {
        "csi": _mean(counts[labels] / counts.sum()) if counts.any() else None,
        "reconstruction_error": _mean(np.concatenate(errors)),
        "classification_error": _mean(labels != counts.argmax()) if counts.any() else None,
    }


def class_similarity(trained: TrainedMap, units: Ints, labels: Ints) -> Floats:
    """Each labelled row's term of the CSI (Eq. 13).

    That is its class's mean share of the training rows, over its unit and those at distance 1,
    leaving out empty units. Where all are empty it is the class's prior.
    """
    shape = trained.class_counts.shape
    if len(units) <= trained.class_counts.size:
        return _similarity(trained, units, labels)
    # With more rows than pairs of a unit and a class, score each pair once.
    pairs = np.indices(shape).reshape(2, -1)
    return _similarity(trained, *pairs).reshape(shape)[units, labels]


def _similarity(trained: TrainedMap, units: Ints, labels: Ints) -> Floats:
    grid, counts = trained.grid, trained.class_counts
    around = np.column_stack([np.arange(grid.n_units), grid.neighbours(diagonals=False)])[units]
    counted = (around != NO_UNIT) & trained.occupied[around]
    shares = trained.class_shares()[around, labels[:, None]]
    n_counted = counted.sum(axis=1)
    priors = counts.sum(axis=0) / counts.sum()
    mean_shares = shares.sum(axis=1, where=counted) / np.maximum(n_counted, 1)
    similarity: Floats = np.where(n_counted > 0, mean_shares, priors[labels])
    return similarity


def balanced_accuracy(labels: Ints, predicted: Ints) -> float | None:
    """The mean recall of the classes that occur in `labels`."""
    totals = np.bincount(labels)
    hits = np.bincount(labels[labels == predicted], minlength=len(totals))
    return _mean(hits[totals > 0] / totals[totals > 0])


def r_squared(numbers: Floats, predicted: Floats) -> float | None:
    """The share of the numbers' variance that the predictions explain, if they have any."""
    if not len(numbers) or not np.ptp(numbers):
        return None
    return 1 - float(np.mean((numbers - predicted) ** 2) / numbers.var())


def _measure(trained: TrainedMap, rows: Rows, readout: Readout) -> tuple[Placement, Measures]:
    placement = trained.placement(rows, readout)
    # A map that saw no labels can be scored on none.
    scored = rows.labelled & trained.class_counts.any()
    labels, predicted = rows.labels[scored], placement.predicted[scored]
    is_numeric = placement.number is not None
    head_classes = trained.bands(readout.head_number) if is_numeric else readout.head_class
    voted, _ = trained.vote(rows, readout.unit)
    similarity = class_similarity(trained, readout.unit[scored], labels) if len(labels) else labels
    measures = {
        "csi": _mean(similarity),
        "reconstruction_error": _mean(readout.decoder_error),
        "classification_error": _mean(head_classes[scored] != labels),
        "prototype_error": _mean(readout.prototype_error),
        "quantization_error": _mean(placement.distance),
        "topographic_error": _mean(~trained.grid.adjacent(readout.unit, readout.second_unit)),
        "unit_vote_error": _mean(voted[scored] != labels),
        "prediction_error": _mean(predicted != labels),
        "balanced_accuracy": balanced_accuracy(labels, predicted),
    }
    if rows.numbers is not None and placement.number is not None:
        measures["r2"] = r_squared(rows.numbers[scored], placement.number[scored])
    return placement, measures


def _mean(terms: NDArray[Any]) -> float | None:
    return float(terms.mean(dtype=np.float64)) if len(terms) else None
