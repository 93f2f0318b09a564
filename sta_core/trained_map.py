"""A network in use: placing, classifying and reconstructing rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, nest, unnest
from sta_core.bands import banded_output, bands
from sta_core.grid import Grid
from sta_core.network import Network, as_shares
from sta_core.readout import Readout, distances_in_chunks, read_out
from sta_core.rows import UNLABELLED, Rows


@dataclass(frozen=True, eq=False)
class Placement:
    """Where each row lands and what the map says of it. Every field has shape (n,).

    Attributes:
        unit, second_unit: the nearest prototype and the next.
        distance: to the nearest prototype, in the original scaled features.
        predicted: a class number, or `UNLABELLED` if no training row had a label.
        confidence: the predicted class's probability, or 0 without a prediction.
        reconstruction_error: mean squared, in the original scaled features.
    """

    unit: Ints
    second_unit: Ints
    distance: Floats
    predicted: Ints
    confidence: Floats
    reconstruction_error: Floats


@dataclass(frozen=True, eq=False)
class TrainedMap:
    """A network, with its training rows' class counts of shape (n_units, n_classes).

    An untrained head is never served: the unit vote stands in for the classifier, and the
    winning prototype for the decoder.
    """

    network: Network
    class_counts: Ints

    @classmethod
    def of(cls, network: Network, train: Rows, units: Ints | None = None) -> Self:
        """Count the classes of `train`, whose winning `units` may be known already."""
        if units is None:
            units = winning_units(train.values, network.prototypes)
        shape = network.grid.n_units, train.n_classes
        cells = (units * train.n_classes + train.labels)[train.labelled]
        return cls(network, np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))

    @property
    def grid(self) -> Grid:
        return self.network.grid

    @property
    def prototypes(self) -> Floats:
        return self.network.prototypes

    @property
    def occupied(self) -> NDArray[np.bool_]:
        """Whether each unit holds a labelled training row."""
        return np.asarray(self.class_counts.any(axis=1))

    def place(self, rows: Rows) -> Placement:
        return self.placement(rows, read_out(self.network, rows))

    def placement(self, rows: Rows, readout: Readout) -> Placement:
        """`place`, for rows that have been through the network already."""
        if self.network.classifier_trained:
            predicted, confidence = readout.head_class, readout.head_confidence
        else:
            predicted, confidence = self.vote(rows, readout.unit)
        decoded = self.network.decoder_trained
        return Placement(
            unit=readout.unit,
            second_unit=readout.second_unit,
            distance=np.sqrt(readout.prototype_error * rows.n_features),
            predicted=predicted,
            confidence=confidence,
            reconstruction_error=readout.decoder_error if decoded else readout.prototype_error,
        )

    def vote(self, rows: Rows, units: Ints) -> tuple[Ints, Floats]:
        """The majority class of each row's nearest occupied unit, and that class's share."""
        if not self.class_counts.any():
            return np.full(len(rows), UNLABELLED, np.int32), np.zeros(len(rows), np.float32)
        shares, voters = self.class_shares(), self._voters(rows, units)
        return shares.argmax(axis=1).astype(np.int32)[voters], shares.max(axis=1)[voters]

    def class_shares(self) -> Floats:
        """Eq. 12, shape (n_units, n_classes). A unit with no labelled row has all zeros."""
        totals = np.maximum(self.class_counts.sum(axis=1, keepdims=True), 1)
        shares: Floats = (self.class_counts / totals).astype(np.float32)
        return shares

    def probabilities(self, rows: Rows) -> Floats:
        """Shape (n, n_classes). All zeros if no training row had a label."""
        network = self.network
        if network.classifier_trained:
            return as_shares(self._outputs(network.classifier, rows))
        if not self.class_counts.any():
            return np.zeros((len(rows), network.n_classes), np.float32)
        return self.class_shares()[self._voters(rows, winning_units(rows.values, self.prototypes))]

    def reconstruct(self, rows: Rows) -> Floats:
        """Shape (n, k), in the space of `rows.values`."""
        if self.network.decoder_trained:
            return self.network.as_values(self._outputs(self.network.decoder, rows))
        return self.prototypes[winning_units(rows.values, self.prototypes)]

    def activation(self, rows: Rows) -> Floats:
        """H, shape (n, n_units)."""
        hidden = np.zeros((len(rows), self.grid.n_units), np.float32)
        for part, distances in distances_in_chunks(rows.values, self.prototypes):
            for band in bands(self.network, distances, distances.argmin(axis=1)):
                hidden[part][band.rows, band.units] = band.hidden
        return hidden

    def unit_classes(self) -> Ints:
        """The class predicted for each unit's prototype."""
        return self.place(Rows.of(self.prototypes)).predicted

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return nest("network", self.network.to_arrays()) | {"class_counts": self.class_counts}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Network.from_arrays(unnest("network", arrays)), arrays["class_counts"])

    def _voters(self, rows: Rows, units: Ints) -> Ints:
        """Each row's nearest unit that holds a labelled training row."""
        occupied = self.occupied
        strays = ~occupied[units]
        if not strays.any():
            return units
        voters = units.copy()
        among_occupied = winning_units(rows.values[strays], self.prototypes[occupied])
        voters[strays] = np.flatnonzero(occupied)[among_occupied]
        return voters

    def _outputs(self, head: Floats, rows: Rows) -> Floats:
        outputs = np.empty((len(rows), head.shape[1]), np.float32)
        for part, distances in distances_in_chunks(rows.values, self.prototypes):
            layer = list(bands(self.network, distances, distances.argmin(axis=1)))
            outputs[part] = banded_output(head, layer, len(distances))
        return outputs


def winning_units(values: Floats, prototypes: Floats) -> Ints:
    units = np.empty(len(values), np.int32)
    for part, distances in distances_in_chunks(values, prototypes):
        units[part] = distances.argmin(axis=1)
    return units
