"""The gradient of the mixed loss over one batch (Eq. 5-11)."""

from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats, Ints, column_sums
from sta_core.fitting.lens import lens_gradient
from sta_core.model.network import Network, head_output
from sta_core.model.numeric_label import number_targets
from sta_core.model.rows import Rows
from sta_core.model.strips import Strip


@dataclass(frozen=True, eq=False)
class Gradients:
    """Gradients of the batch's mean loss, with each row's winner held constant.

    `prototypes` is the gradient of the mixed loss. Each head has the gradient of its own term,
    without the factor kappa or 1 - kappa that Adam would cancel, or `None` if that factor is 0.
    `lens` has the gradient of the classifier's term, if it was asked for. The batch's squared
    `distances` and `winners` come with them, for the anchor.

    Under a lens, `prototypes` leaves out the factor `Ω Ωᵀ`, so that a prototype moves straight
    toward a row or away from it, also in directions that the lens has dimmed.
    """

    prototypes: Floats
    decoder: Floats | None
    classifier: Floats | None
    lens: Floats | None
    distances: Floats
    winners: Ints


@dataclass(frozen=True, eq=False)
class DenseGradients(Gradients):
    """With the winners' `neighbourhood` (n, n_units), which the anchor needs too."""

    neighbourhood: Floats


def gradients(
    network: Network, batch: Rows, kappa: float, class_weights: Floats, *, with_lens: bool = False
) -> DenseGradients:
    distances = network.distances(batch.values)
    winners = distances.argmin(axis=1)
    neighbourhood = network.grid.neighbourhood(winners, network.width)
    hidden = network.hidden(distances, neighbourhood)

    decoder = classifier = lens = None
    terms = []
    if kappa < 1:
        delta = decoder_delta(network, batch, head_output(network.decoder, hidden))
        decoder = _head_gradient(hidden, delta)
        terms.append(((1 - kappa) * network.sharpness * delta) @ network.decoder[:-1].T)
    if kappa > 0:
        delta = classifier_delta(
            network, batch, head_output(network.classifier, hidden), class_weights
        )
        classifier = _head_gradient(hidden, delta)
        terms.append((kappa * network.sharpness * delta) @ network.classifier[:-1].T)
        if with_lens:
            whole = Strip(slice(None), slice(network.grid.n_units), hidden)
            lens = lens_gradient(network, batch.values, [whole], delta)

    hidden_delta = sum(terms[1:], terms[0])
    hidden_delta *= hidden
    prototypes = weighted_offsets(hidden_delta, batch.values, network.prototypes)
    return DenseGradients(prototypes, decoder, classifier, lens, distances, winners, neighbourhood)


def weighted_offsets(weights: Floats, values: Floats, prototypes: Floats) -> Floats:
    """For each unit j, the sum over rows i of `weights[i, j] * (x_i - W_j)`."""
    offsets = weights.T @ values
    offsets -= column_sums(weights)[:, None] * prototypes
    return offsets


def decoder_delta(network: Network, batch: Rows, output: Floats) -> Floats:
    """Eq. 7. It divides by the original feature count, so a projection leaves kappa's meaning."""
    error = network.decoder_low + network.decoder_span * output - batch.values
    scale = network.decoder_span / (batch.n_features * len(batch))
    return error * output * (1 - output) * scale


def classifier_delta(
    network: Network, batch: Rows, output: Floats, class_weights: Floats
) -> Floats:
    """Eq. 9, weighted by class. A row without a label matches no class, and so weighs nothing."""
    target = (batch.labels[:, None] == np.arange(batch.n_classes)).astype(output.dtype)
    scale = target @ class_weights / (output.shape[1] * len(batch))
    if network.number_range is not None and batch.numbers is not None:
        target = np.nan_to_num(number_targets(batch.numbers, network.number_range))
        target = target.astype(output.dtype)
    delta: Floats = (output - target) * output * (1 - output) * scale[:, None]
    return delta


def _head_gradient(hidden: Floats, delta: Floats) -> Floats:
    """Eq. 6 and 8, with the bias in the last row."""
    gradient = np.empty((hidden.shape[1] + 1, delta.shape[1]), delta.dtype)
    np.matmul(hidden.T, delta, out=gradient[:-1])
    gradient[-1] = -column_sums(delta)
    return gradient
