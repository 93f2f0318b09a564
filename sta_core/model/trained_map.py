"""A network in use: placing, classifying and reconstructing rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, nest, squared_norms, unnest
from sta_core.model.grid import Grid
from sta_core.model.network import Network, as_shares
from sta_core.model.numeric_label import range_of
from sta_core.model.readout import (
    Readout,
    lists_probabilities,
    read_out,
    unit_distances,
    winners,
    winning_units,
)
from sta_core.model.rows import UNLABELLED, Rows
from sta_core.model.strips import strip_output, strips
from sta_core.surfaces import u_matrix


@dataclass(frozen=True, eq=False)
class Placement:
    """Where each row lands and what the map says of it. Every field has n rows.

    Attributes:
        unit, second_unit: the nearest prototype and the next.
        position: (x, y), inside and between the cells.
        distance: to that nearest prototype, in the original scaled features.
        predicted: a class number, or `UNLABELLED` if no training row had a label. A rare class
            counts for more in the head's training, so it can win with the lesser probability.
        confidence: the predicted class's probability, or 0 without a prediction.
        reconstruction_error: mean squared, in the original scaled features.
        lens_distance: `distance` through the lens, if there is one.
        number: the prediction for a numeric label. `predicted` is then its band.
        probabilities: (n, n_classes), from a calibrated map of up to `MOST_LISTED_CLASSES`.
    """

    unit: Ints
    second_unit: Ints
    position: Floats
    distance: Floats
    predicted: Ints
    confidence: Floats
    reconstruction_error: Floats
    lens_distance: Floats | None = None
    number: Floats | None = None
    probabilities: Floats | None = None

    @property
    def prediction(self) -> NDArray[Any]:
        return self.predicted if self.number is None else self.number

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: array for name, array in vars(self).items() if array is not None}


@dataclass(frozen=True, eq=False)
class TrainedMap:
    """A network, with its training rows' class counts of shape (n_units, n_classes).

    An untrained head is never served: the unit vote stands in for the classifier, and the
    winning prototype for the decoder. For a numeric label, `band_edges` has where each band but the
    first starts, and the vote is `unit_numbers`: the label's mean around each unit.
    """

    network: Network
    class_counts: Ints
    band_edges: Floats | None = None
    unit_numbers: Floats | None = None

    @classmethod
    def of(cls, network: Network, train: Rows, units: Ints | None = None) -> Self:
        """Count the classes of `train`, whose winning `units` may be known already."""
        if units is None:
            units = winners(network, train.values)
        shape = network.grid.n_units, train.n_classes
        cells = (units * train.n_classes + train.labels)[train.labelled]
        counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        if network.number_range is None:
            return cls(network, counts)
        return cls(network, counts, *_number_summaries(network, train, units))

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
        network, number, lens_distance = self.network, None, None
        probabilities = readout.head_probabilities
        if self.unit_numbers is not None:
            is_trained = network.classifier_trained
            number = readout.head_number if is_trained else self.unit_numbers[readout.unit]
            predicted, confidence = self.bands(number), readout.head_confidence
        elif network.classifier_trained:
            predicted, confidence = readout.head_class, readout.head_confidence
        else:
            predicted, confidence = self.vote(rows, readout.unit)
            if lists_probabilities(network) and self.class_counts.any():
                shares = self.vote_shares(self._voters(rows, readout.unit))
                probabilities = network.as_probabilities(shares)
        if network.lens is not None:
            offsets = network.through_lens(rows.values) - network.lensed_prototypes[readout.unit]
            lens_distance = np.sqrt(squared_norms(offsets))
        decoded = network.decoder_trained
        return Placement(
            unit=readout.unit,
            second_unit=readout.second_unit,
            position=readout.position,
            distance=np.sqrt(readout.prototype_error * rows.n_features),
            predicted=predicted,
            confidence=confidence,
            reconstruction_error=readout.decoder_error if decoded else readout.prototype_error,
            lens_distance=lens_distance,
            number=number,
            probabilities=probabilities,
        )

    def bands(self, numbers: Floats) -> Ints:
        assert self.band_edges is not None
        return np.digitize(numbers, self.band_edges).astype(np.int32)

    def vote(self, rows: Rows, units: Ints) -> tuple[Ints, Floats]:
        """The majority class of each row's nearest occupied unit, and its probability."""
        if not self.class_counts.any():
            return np.full(len(rows), UNLABELLED, np.int32), np.zeros(len(rows), np.float32)
        units, voters = np.arange(self.grid.n_units), self._voters(rows, units)
        shares = self._unit_shares()
        best = shares.argmax(axis=1).astype(np.int32)
        return best[voters], self.network.as_probabilities(shares)[units, best][voters]

    def vote_shares(self, units: Ints, without: Ints | None = None) -> Floats:
        """The classes' shares on each of `units`, `without` one of its rows of the given class.

        The units around it have one vote between them, and the whole map has one among those.
        """
        counts = self.class_counts.astype(np.float32)
        own = 0 if without is None else np.eye(counts.shape[1], dtype=np.float32)[without]
        around = (self.grid.blur(counts, self.network.width)[units] - own).clip(min=0)
        return as_shares(counts[units] - own + as_shares(around + counts.sum(0) / counts.sum()))

    def class_shares(self) -> Floats:
        """Eq. 12, shape (n_units, n_classes). A unit with no labelled row has all zeros."""
        totals = np.maximum(self.class_counts.sum(axis=1, keepdims=True), 1)
        shares: Floats = (self.class_counts / totals).astype(np.float32)
        return shares

    def probabilities(self, rows: Rows) -> Floats:
        """Shape (n, n_classes). All zeros if no training row had a label."""
        shares = self.shares(rows)
        return self.network.as_probabilities(shares) if shares.any() else shares

    def shares(self, rows: Rows) -> Floats:
        """`probabilities` before calibration. The largest is the predicted class's."""
        network = self.network
        if network.classifier_trained:
            return as_shares(self._outputs(network.classifier, rows))
        if not self.class_counts.any():
            return np.zeros((len(rows), network.n_classes), np.float32)
        return self._unit_shares()[self._voters(rows, winners(self.network, rows.values))]

    def reconstruct(self, rows: Rows) -> Floats:
        """Shape (n, k), in the space of `rows.values`."""
        if self.network.decoder_trained:
            return self.network.as_values(self._outputs(self.network.decoder, rows))
        return self.prototypes[winners(self.network, rows.values)]

    def activation(self, rows: Rows) -> Floats:
        """H, shape (n, n_units)."""
        hidden = np.zeros((len(rows), self.grid.n_units), np.float32)
        for part, distances in unit_distances(self.network, rows.values):
            for strip in strips(self.network, distances, distances.argmin(axis=1)):
                hidden[part][strip.rows, strip.units] = strip.hidden
        return hidden

    def u_matrix(self) -> Floats:
        """Through the lens."""
        return u_matrix(self.network.lensed_prototypes, self.grid)

    def unit_classes(self) -> Ints:
        """The class predicted for each unit's prototype."""
        return self.place(Rows.of(self.prototypes)).predicted

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        own = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return nest("network", self.network.to_arrays()) | own

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        network, counts = Network.from_arrays(unnest("network", arrays)), arrays["class_counts"]
        return cls(network, counts, arrays.get("band_edges"), arrays.get("unit_numbers"))

    def _unit_shares(self) -> Floats:
        """One row on a unit would make it certain, which no calibration could mend."""
        if self.network.calibration is None or self.network.classifier_trained:
            return self.class_shares()
        return self.vote_shares(np.arange(self.grid.n_units))

    def _voters(self, rows: Rows, units: Ints) -> Ints:
        """Each row's nearest unit that holds a labelled training row."""
        occupied = self.occupied
        strays = ~occupied[units]
        if not strays.any():
            return units
        voters = units.copy()
        seen = self.network.through_lens(rows.values[strays])
        among_occupied = winning_units(seen, self.network.lensed_prototypes[occupied])
        voters[strays] = np.flatnonzero(occupied)[among_occupied]
        return voters

    def _outputs(self, head: Floats, rows: Rows) -> Floats:
        outputs = np.empty((len(rows), head.shape[1]), np.float32)
        for part, distances in unit_distances(self.network, rows.values):
            layer = list(strips(self.network, distances, distances.argmin(axis=1)))
            outputs[part] = strip_output(head, layer, len(distances))
        return outputs


def _number_summaries(network: Network, train: Rows, units: Ints) -> tuple[Floats, Floats]:
    """`band_edges` and `unit_numbers`. An empty band starts where the next one does."""
    assert train.numbers is not None
    known = train.labelled
    numbers, bands, units = train.numbers[known], train.labels[known], units[known]
    least = np.full(train.n_classes, np.inf)
    np.minimum.at(least, bands, numbers)
    numbers = numbers.clip(*np.cumsum(range_of(numbers)))
    grid, mean = network.grid, numbers.mean()
    sums = [np.bincount(units, terms, grid.n_units) for terms in (numbers - mean, None)]
    offsets, counts = grid.blur(np.column_stack(sums), network.width).T
    return np.minimum.accumulate(least[::-1])[::-1][1:], mean + offsets / (counts + 1)
