"""The gradient for a large batch. `gradients` is the plain reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats, Ints, with_columns
from sta_core.fitting.gradients import Gradients, classifier_delta, decoder_delta
from sta_core.fitting.lens import lens_gradient
from sta_core.model.bands import Band, banded_output, bands
from sta_core.model.network import Distances, Network, runners_up
from sta_core.model.rows import Rows

# Far below a batch's sampling noise, so a unit this faint has nothing to add to a gradient.
FAINT = 1e-3


@dataclass(frozen=True, eq=False)
class BandedGradients(Gradients):
    """With what the anchor needs: the `winners`, and `disorder`, the batch's topographic error."""

    winners: Ints
    disorder: float


def banded_gradients(
    network: Network, batch: Rows, kappa: float, class_weights: Floats, *, with_lens: bool = False
) -> BandedGradients:
    """As `gradients`, but without the neighbourhood's faint tails."""
    distances = Distances(network.lensed_prototypes).of(network.through_lens(batch.values))
    winners = distances.argmin(axis=1)
    layer = list(bands(network, distances, winners, FAINT))

    # Side by side, the heads that are in training share their products.
    n_decoded = network.decoder.shape[1] if kappa < 1 else 0
    n_classified = network.n_classes if kappa > 0 else 0
    heads = np.hstack([network.decoder[:, :n_decoded], network.classifier[:, :n_classified]])
    outputs = banded_output(heads, layer, len(batch))
    delta = np.empty_like(outputs)
    if n_decoded:
        delta[:, :n_decoded] = decoder_delta(network, batch, outputs[:, :n_decoded])
    if n_classified:
        delta[:, n_decoded:] = classifier_delta(
            network, batch, outputs[:, n_decoded:], class_weights
        )

    shares = np.repeat([1 - kappa, kappa], [n_decoded, n_classified]) * network.sharpness
    heads *= shares.astype(heads.dtype)
    head_gradient, sums = _backward(layer, delta, heads, with_columns(batch.values, 1))
    in_order = network.grid.adjacent(winners, runners_up(distances, winners))
    return BandedGradients(
        prototypes=sums[:, :-1] - sums[:, -1:] * network.prototypes,
        decoder=head_gradient[:, :n_decoded] if n_decoded else None,
        classifier=head_gradient[:, n_decoded:] if n_classified else None,
        lens=lens_gradient(network, batch.values, layer, delta[:, n_decoded:])
        if with_lens
        else None,
        winners=winners,
        disorder=1 - float(in_order.mean()),
    )


def _backward(
    layer: Sequence[Band], delta: Floats, heads: Floats, values: Floats
) -> tuple[Floats, Floats]:
    """The heads' gradient, and for each unit the sum of `values` weighted by `δ H` (Eq. 10-11)."""
    head_gradient = np.zeros_like(heads)
    head_gradient[-1] = -delta.sum(axis=0)
    sums = np.zeros((len(heads) - 1, values.shape[1]), values.dtype)
    for band in layer:
        band_delta = delta[band.rows]
        head_gradient[band.units] += band.hidden.T @ band_delta
        hidden_delta = band_delta @ heads[band.units].T
        hidden_delta *= band.hidden
        sums[band.units] += hidden_delta.T @ values[band.rows]
    return head_gradient, sums
