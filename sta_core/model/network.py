"""The network's weights and its forward pass (Eq. 1-4)."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, nest, squared_norms, unnest, with_columns
from sta_core.model.calibration import Calibration
from sta_core.model.grid import Grid

# Exponents stop here: further out, float32 overflows or turns to slow denormals.
_MAX_EXPONENT = 30.0


@dataclass(frozen=True, eq=False)
class Network:
    """A grid of prototypes under two heads.

    Attributes:
        prototypes: W, shape (n_units, k).
        decoder, classifier: V, shape (n_units + 1, outputs). The last row weighs the input -1.
        decoder_low, decoder_span: the range (k,) that the decoder's sigmoid covers: [0, 1] for
            scaled features, and their own range for principal components.
        sigma: the radius of a unit's response.
        width: the neighbourhood's current width S.
        decoder_trained, classifier_trained: whether the head has had any training.
        lens: Ω, shape (k, k), which distances are measured through. None leaves them plain.
        lens_strength: the recipe's, up to 1.
        number_range: a numeric label's least value and its span. The classifier then has two
            outputs, with the targets 1 - t and t.
        calibration: of whichever predicts classes, the head or the unit vote. Only a finished
            map has one, and none from a release that did not calibrate.
    """

    grid: Grid
    prototypes: Floats
    decoder: Floats
    classifier: Floats
    decoder_low: Floats
    decoder_span: Floats
    sigma: float
    width: float
    decoder_trained: bool = False
    classifier_trained: bool = False
    lens: Floats | None = None
    lens_strength: float = 0.0
    number_range: Floats | None = None
    calibration: Calibration | None = None

    @property
    def n_classes(self) -> int:
        return int(self.classifier.shape[1])

    @cached_property
    def lensed_prototypes(self) -> Floats:
        return self.through_lens(self.prototypes)

    def through_lens(self, values: Floats) -> Floats:
        """Points as the map sees them: plain distances between these are the map's."""
        return values if self.lens is None else values @ self.lens

    def distances(self, values: Floats) -> Floats:
        """Squared, from each row to each prototype: shape (n, n_units)."""
        return squared_distances(self.through_lens(values), self.lensed_prototypes)

    @property
    def sharpness(self) -> float:
        """1 / σ², which is infinite rather than an error for a vanishing σ."""
        return 1 / self.sigma / self.sigma

    def hidden(self, distances: Floats, neighbourhood: Floats) -> Floats:
        """H of Eq. 2, from squared distances and the winners' neighbourhoods."""
        response = distances * (-0.5 * self.sharpness)
        response.clip(-_MAX_EXPONENT, 0, out=response)
        np.exp(response, out=response)
        response *= neighbourhood
        return response

    def activation(self, values: Floats) -> Floats:
        """H for rows of values, shape (n, n_units)."""
        distances = self.distances(values)
        winners = distances.argmin(axis=1)
        return self.hidden(distances, self.grid.neighbourhood(winners, self.width))

    def as_probabilities(self, shares: Floats) -> Floats:
        return self.calibration.probabilities(shares) if self.calibration else shares

    def as_values(self, outputs: Floats) -> Floats:
        """The decoder's outputs as a reconstruction, shape (n, k)."""
        return self.decoder_low + self.decoder_span * outputs

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        parts = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "grid"}
        calibration = parts.pop("calibration")
        arrays = {name: np.asarray(value) for name, value in parts.items() if value is not None}
        return arrays | {
            "grid": np.array(self.grid.shape),
            "hexagonal": np.array(self.grid.hexagonal),
            **nest("calibration", calibration.to_arrays() if calibration else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        rows, columns = arrays["grid"]
        calibration = unnest("calibration", arrays)
        return cls(
            grid=Grid(rows, columns, bool(arrays.get("hexagonal", False))),
            prototypes=arrays["prototypes"],
            decoder=arrays["decoder"],
            classifier=arrays["classifier"],
            decoder_low=arrays["decoder_low"],
            decoder_span=arrays["decoder_span"],
            sigma=float(arrays["sigma"]),
            width=float(arrays["width"]),
            decoder_trained=bool(arrays["decoder_trained"]),
            classifier_trained=bool(arrays["classifier_trained"]),
            lens=arrays.get("lens"),
            lens_strength=float(arrays.get("lens_strength", 0)),
            number_range=arrays.get("number_range"),
            calibration=Calibration.from_arrays(calibration) if calibration else None,
        )


def squared_distances(values: Floats, prototypes: Floats) -> Floats:
    """`|x - W|²` for every row and prototype, shape (n, n_units), by one matrix product."""
    # Measured from a point inside the data, the three terms cancel with far less rounding.
    origin = prototypes[len(prototypes) // 2]
    values, prototypes = values - origin, prototypes - origin
    distances: Floats = (-2 * values) @ prototypes.T
    distances += squared_norms(prototypes)
    distances += squared_norms(values)[:, None]
    return distances


class Distances:
    """`squared_distances` for many rows: the product adds the norms too, which saves two passes."""

    def __init__(self, prototypes: Floats) -> None:
        self._origin = prototypes[len(prototypes) // 2]
        centred = prototypes - self._origin
        self._terms = with_columns(centred, squared_norms(centred), 1)

    def of(self, values: Floats) -> Floats:
        centred = values - self._origin
        distances: Floats = with_columns(-2 * centred, 1, squared_norms(centred)) @ self._terms.T
        return distances


def nearest(values: Floats, prototypes: Floats) -> Ints:
    """Each row's winning prototype (Eq. 1)."""
    winners: Ints = squared_distances(values, prototypes).argmin(axis=1)
    return winners


def runners_up(distances: Floats, winners: Ints) -> Ints:
    """Each row's second nearest unit. This overwrites the winners' distances."""
    distances[np.arange(len(winners)), winners] = np.inf
    second: Ints = distances.argmin(axis=1)
    return second


def head_output(weights: Floats, hidden: Floats) -> Floats:
    """`sigmoid(Vᵀ [H, -1])` (Eq. 4)."""
    return sigmoid(hidden @ weights[:-1], weights[-1])


def as_shares(outputs: Floats) -> Floats:
    """The classifier's outputs as shares that sum to 1."""
    shares: Floats = outputs / outputs.sum(axis=1, keepdims=True)
    return shares


def sigmoid(inputs: Floats, threshold: Floats) -> Floats:
    """A head's outputs, from its weighted sums of H."""
    exponent = threshold - inputs
    exponent.clip(-_MAX_EXPONENT, _MAX_EXPONENT, out=exponent)
    output: Floats = 1 / (1 + np.exp(exponent))
    return output
