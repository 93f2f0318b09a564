"""One chunked pass of rows through a network."""

from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats, Ints, chunks, squared_norms
from sta_core.network import Network, squared_distances
from sta_core.rows import UNLABELLED, Rows


@dataclass(frozen=True, eq=False)
class Readout:
    """For each row, its two nearest units and what the heads say, whether trained or not.

    Both errors are mean squared errors over the original scaled features.
    """

    unit: Ints
    second_unit: Ints
    prototype_error: Floats
    decoder_error: Floats
    head_class: Ints
    head_confidence: Floats


def read_out(network: Network, rows: Rows) -> Readout:
    n_rows = len(rows)
    out = Readout(
        unit=np.empty(n_rows, np.int32),
        second_unit=np.empty(n_rows, np.int32),
        prototype_error=np.empty(n_rows, np.float32),
        decoder_error=np.empty(n_rows, np.float32),
        head_class=np.full(n_rows, UNLABELLED, np.int32),
        head_confidence=np.zeros(n_rows, np.float32),
    )
    for part in chunks(n_rows, network.grid.n_units):
        chunk = rows.take(part)
        distances = squared_distances(chunk.values, network.prototypes)
        units = distances.argmin(axis=1)
        hidden = network.hidden(distances, network.grid.neighbourhood(units, network.width))
        distances[np.arange(len(chunk)), units] = np.inf

        out.unit[part] = units
        out.second_unit[part] = distances.argmin(axis=1)
        out.prototype_error[part] = squared_error(chunk, network.prototypes[units])
        out.decoder_error[part] = squared_error(chunk, network.decode(hidden))
        if network.n_classes:
            shares = network.classify(hidden)
            out.head_class[part] = shares.argmax(axis=1)
            out.head_confidence[part] = shares.max(axis=1)
    return out


def squared_error(rows: Rows, estimates: Floats) -> Floats:
    """Each row's mean squared error in the original scaled features (Eq. 14)."""
    return (squared_norms(rows.values - estimates) + rows.residual) / rows.n_features
