"""The gradient for a large batch. `gradients` is the plain reference."""

from collections.abc import Sequence

import numpy as np

from sta_core.arrays import Floats, with_columns
from sta_core.fitting.gradients import Gradients, classifier_delta, decoder_delta
from sta_core.fitting.lens import lens_gradient
from sta_core.model.network import Distances, Network
from sta_core.model.rows import Rows
from sta_core.model.strips import Strip, strip_output, strips

# Far below a batch's sampling noise, so a unit this faint has nothing to add to a gradient.
FAINT = 1e-3
# Below this, sorting a batch into strips costs more than it saves. The step is the same.
LEAST_STRIP_BATCH = 200


def strip_gradients(
    network: Network, batch: Rows, kappa: float, class_weights: Floats, *, with_lens: bool = False
) -> Gradients:
    """As `gradients`, but without the neighbourhood's faint tails."""
    distances = Distances(network.lensed_prototypes).of(network.through_lens(batch.values))
    winners = distances.argmin(axis=1)
    layer = list(strips(network, distances, winners, FAINT))

    # Side by side, the heads that are in training share their products.
    n_decoded = network.decoder.shape[1] if kappa < 1 else 0
    n_classified = network.n_classes if kappa > 0 else 0
    heads = np.hstack([network.decoder[:, :n_decoded], network.classifier[:, :n_classified]])
    outputs = strip_output(heads, layer, len(batch))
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
    return Gradients(
        prototypes=sums[:, :-1] - sums[:, -1:] * network.prototypes,
        decoder=head_gradient[:, :n_decoded] if n_decoded else None,
        classifier=head_gradient[:, n_decoded:] if n_classified else None,
        lens=lens_gradient(network, batch.values, layer, delta[:, n_decoded:])
        if with_lens
        else None,
        winners=winners,
        distances=distances,
    )


def _backward(
    layer: Sequence[Strip], delta: Floats, heads: Floats, values: Floats
) -> tuple[Floats, Floats]:
    """The heads' gradient, and for each unit the sum of `values` weighted by `δ H` (Eq. 10-11)."""
    head_gradient = np.zeros_like(heads)
    head_gradient[-1] = -delta.sum(axis=0)
    sums = np.zeros((len(heads) - 1, values.shape[1]), values.dtype)
    for strip in layer:
        strip_delta = delta[strip.rows]
        head_gradient[strip.units] += strip.hidden.T @ strip_delta
        hidden_delta = strip_delta @ heads[strip.units].T
        hidden_delta *= strip.hidden
        sums[strip.units] += hidden_delta.T @ values[strip.rows]
    return head_gradient, sums
