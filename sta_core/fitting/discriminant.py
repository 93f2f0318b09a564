"""The directions along which a linear rule tells the labels apart."""

import numpy as np

from sta_core.arrays import Floats, Ints

PENALTIES = 10.0 ** np.arange(-3, 2.1, 0.5)


def discriminant(values: Floats, targets: Floats, groups: Ints) -> tuple[Floats, float]:
    """The directions (k, outputs), and their R² on rows that they have not seen.

    They are a ridge regression's weights, at the penalty with the least leave-one-out error.
    Whitened `targets` make them Fisher's discriminants.
    """
    values = values - values.mean(axis=0, dtype=np.float64)
    spectrum, axes = np.linalg.eigh(values.T @ values)
    if not (targets.size and spectrum.any()):
        return np.zeros((values.shape[1], 0)), 0.0
    turned = values @ axes
    moments, squares = turned.T @ targets, turned**2
    # A group's rows stand or fall together, so each has the leverage of them all.
    copies = np.bincount(groups)[groups]

    def fit(penalty: float) -> tuple[Floats, float]:
        shrinkage = 1 / (spectrum + penalty * spectrum.mean())
        weights = moments * shrinkage[:, None]
        leverage = np.minimum((squares @ shrinkage + 1 / len(values)) * copies, 0.999)
        errors = (targets - turned @ weights) / (1 - leverage)[:, None]
        return axes @ weights, 1 - float(np.mean(errors**2))

    return max(map(fit, PENALTIES), key=lambda found: found[1])
