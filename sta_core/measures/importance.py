"""Which features a map listens to."""

import numpy as np

from sta_core.arrays import Floats
from sta_core.fitting.initialisation import mean_and_covariance
from sta_core.model.network import Network
from sta_core.model.projection import Projection


def feature_importances(network: Network, projection: Projection, values: Floats) -> Floats:
    """Each scaled feature's share of the rows' spread through the lens, `trace(C Ω Ωᵀ)`.

    A feature's term is its entry on that diagonal, so correlated features share the credit for what
    they have in common. Without a lens, the terms are the features' variances.
    """
    covariance = mean_and_covariance(values)[1]
    spread = covariance if network.lens is None else covariance @ network.lens @ network.lens.T
    axes = np.eye(len(spread)) if projection.is_identity else projection.components
    terms = np.einsum("kd,kd->d", axes, spread @ axes).clip(min=0)
    shares: Floats = terms / terms.sum() if terms.any() else np.full(len(terms), 1 / len(terms))
    return shares
