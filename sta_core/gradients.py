"""The gradient of the mixed loss over one batch (Eq. 5-11)."""

from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats
from sta_core.network import Network, head_output, squared_distances
from sta_core.rows import Rows


@dataclass(frozen=True, eq=False)
class Gradients:
    """Gradients of the batch's mean loss, with each row's winner held constant.

    `prototypes` is the gradient of the mixed loss. Each head has the gradient of its own term,
    without the factor kappa or 1 - kappa that Adam would cancel, or `None` if that factor is 0.
    """

    prototypes: Floats
    decoder: Floats | None
    classifier: Floats | None


@dataclass(frozen=True, eq=False)
class DenseGradients(Gradients):
    """With the winners' `neighbourhood` (n, n_units), which the anchor needs too."""

    neighbourhood: Floats


def gradients(network: Network, batch: Rows, kappa: float, class_weights: Floats) -> DenseGradients:
    distances = squared_distances(batch.values, network.prototypes)
    neighbourhood = network.grid.neighbourhood(distances.argmin(axis=1), network.width)
    hidden = network.hidden(distances, neighbourhood)

    decoder = classifier = None
    hidden_delta = np.zeros_like(hidden)
    if kappa < 1:
        delta = decoder_delta(network, batch, head_output(network.decoder, hidden))
        decoder = _head_gradient(hidden, delta)
        hidden_delta += ((1 - kappa) * network.sharpness * delta) @ network.decoder[:-1].T
    if kappa > 0:
        delta = classifier_delta(batch, head_output(network.classifier, hidden), class_weights)
        classifier = _head_gradient(hidden, delta)
        hidden_delta += (kappa * network.sharpness * delta) @ network.classifier[:-1].T

    hidden_delta *= hidden
    prototypes = weighted_offsets(hidden_delta, batch.values, network.prototypes)
    return DenseGradients(prototypes, decoder, classifier, neighbourhood)


def weighted_offsets(weights: Floats, values: Floats, prototypes: Floats) -> Floats:
    """For each unit j, the sum over rows i of `weights[i, j] * (x_i - W_j)`."""
    offsets = weights.T @ values
    offsets -= weights.sum(axis=0)[:, None] * prototypes
    return offsets


def decoder_delta(network: Network, batch: Rows, output: Floats) -> Floats:
    """Eq. 7. It divides by the original feature count, so a projection leaves kappa's meaning."""
    error = network.decoder_low + network.decoder_span * output - batch.values
    scale = network.decoder_span / (batch.n_features * len(batch))
    return error * output * (1 - output) * scale


def classifier_delta(batch: Rows, output: Floats, class_weights: Floats) -> Floats:
    """Eq. 9, weighted by class. A row without a label matches no class, and so weighs nothing."""
    target = (batch.labels[:, None] == np.arange(batch.n_classes)).astype(output.dtype)
    scale = target @ class_weights / (batch.n_classes * len(batch))
    delta: Floats = (output - target) * output * (1 - output) * scale[:, None]
    return delta


def _head_gradient(hidden: Floats, delta: Floats) -> Floats:
    """Eq. 6 and 8, with the bias in the last row."""
    gradient = np.empty((hidden.shape[1] + 1, delta.shape[1]), delta.dtype)
    np.matmul(hidden.T, delta, out=gradient[:-1])
    gradient[-1] = -delta.sum(axis=0)
    return gradient
