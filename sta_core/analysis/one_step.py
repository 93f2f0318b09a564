"""What one row asks of a network: the gradient of its own loss, read unit by unit."""

from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Floats, squared_norms
from sta_core.fitting.gradients import gradients
from sta_core.model.network import Network
from sta_core.model.rows import Rows


@dataclass(frozen=True, eq=False)
class OneStep:
    """Both arrays have shape (n_units,).

    `pull` is how fast the loss falls as a unit's prototype moves straight toward the row: positive
    where the row attracts it, and negative where it repels. A step moves it along that line alone.
    """

    winner: int
    neighbourhood: Floats
    pull: Floats


def one_step(network: Network, row: Rows, kappa: float, class_weights: Floats) -> OneStep:
    found = gradients(network, row, kappa, class_weights)
    toward = row.values[0] - network.prototypes
    lengths = np.maximum(np.sqrt(squared_norms(toward)), np.finfo(toward.dtype).tiny)
    slopes = network.through_lens(found.prototypes) * network.through_lens(toward)
    pull = -slopes.sum(axis=1) / lengths
    return OneStep(int(found.neighbourhood[0].argmax()), found.neighbourhood[0], pull)
