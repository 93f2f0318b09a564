"""One chunked pass of rows through a network."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats, Ints, chunks, squared_norms
from sta_core.model.network import Distances, Network, as_shares, runners_up
from sta_core.model.numeric_label import in_label_units
from sta_core.model.positions import Positions
from sta_core.model.rows import UNLABELLED, Rows
from sta_core.model.strips import strip_output, strips

# With more classes than this, only the predicted one's probability is kept for each row.
MOST_LISTED_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Readout:
    """For each row, its two nearest units and what the heads say, whether trained or not.

    Both errors are mean squared errors over the original scaled features. A numeric label has a
    `head_number`, and no `head_class`. Only a calibrated head has `head_probabilities`.
    """

    unit: Ints
    second_unit: Ints
    position: Floats
    prototype_error: Floats
    decoder_error: Floats
    head_class: Ints
    head_confidence: Floats
    head_number: Floats
    head_probabilities: Floats | None = None


def lists_probabilities(network: Network) -> bool:
    return network.calibration is not None and network.n_classes <= MOST_LISTED_CLASSES


def read_out(network: Network, rows: Rows) -> Readout:
    n_rows, is_listed = len(rows), lists_probabilities(network) and network.classifier_trained
    out = Readout(
        unit=np.empty(n_rows, np.int32),
        second_unit=np.empty(n_rows, np.int32),
        position=np.empty((n_rows, 2), np.float32),
        prototype_error=np.empty(n_rows, np.float32),
        decoder_error=np.empty(n_rows, np.float32),
        head_class=np.full(n_rows, UNLABELLED, np.int32),
        head_confidence=np.zeros(n_rows, np.float32),
        head_number=np.full(n_rows, np.nan),
        head_probabilities=np.empty((n_rows, network.n_classes), np.float32) if is_listed else None,
    )
    decodes, classifies = network.decoder[:-1].any(), network.classifier[:-1].any()
    positions = Positions(network)
    for part, distances in unit_distances(network, rows.values):
        chunk, units = rows.take(part), distances.argmin(axis=1)
        # A head whose weights are all zero gives every row its threshold's output, whatever H is.
        layer = list(strips(network, distances, units)) if decodes or classifies else []
        out.unit[part] = units
        out.prototype_error[part] = squared_error(chunk, network.prototypes[units])
        outputs = strip_output(network.decoder, layer if decodes else [], len(chunk))
        out.decoder_error[part] = squared_error(chunk, network.as_values(outputs))
        shares = None
        if network.n_classes:
            outputs = strip_output(network.classifier, layer if classifies else [], len(chunk))
            if network.number_range is None:
                shares = as_shares(outputs)
                out.head_class[part] = best = shares.argmax(axis=1)
                probabilities = network.as_probabilities(shares)
                out.head_confidence[part] = probabilities[np.arange(len(chunk)), best]
                if out.head_probabilities is not None:
                    out.head_probabilities[part] = probabilities
            else:
                out.head_number[part] = in_label_units(outputs, network.number_range)
        out.position[part] = positions.of(distances, units, shares)
        out.second_unit[part] = runners_up(distances, units)
    return out


def winning_units(values: Floats, prototypes: Floats) -> Ints:
    """By the plain distance. For a network's, pass both through its lens."""
    units = np.empty(len(values), np.int32)
    for part, distances in _distances_in_chunks(values, prototypes):
        units[part] = distances.argmin(axis=1)
    return units


def winners(network: Network, values: Floats) -> Ints:
    return winning_units(network.through_lens(values), network.lensed_prototypes)


def unit_distances(network: Network, values: Floats) -> Iterator[tuple[slice, Floats]]:
    """Runs of rows, with their squared distances to every unit."""
    return _distances_in_chunks(network.through_lens(values), network.lensed_prototypes)


def _distances_in_chunks(values: Floats, prototypes: Floats) -> Iterator[tuple[slice, Floats]]:
    distances = Distances(prototypes)
    # Twice the usual chunk, since the rest of the work is done on small strips of it.
    for part in chunks(len(values), max(prototypes.shape) // 2):
        yield part, distances.of(values[part])


def squared_error(rows: Rows, estimates: Floats) -> Floats:
    """Each row's mean squared error in the original scaled features (Eq. 14)."""
    return (squared_norms(rows.values - estimates) + rows.residual) / rows.n_features
