"""From a map's shares, which favour rare classes and may be too sure, to probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sta_core.arrays import Arrays, Floats, Ints

_POWERS, _DOUBTS = np.geomspace(0.1, 4, 20), (0, 0.03, 0.1, 0.2, 0.35, 0.5)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Bayes's rule, `priors × (shares / neutral) ** power`, mixed with the priors themselves.

    Among classes of one size, it leaves the order of the shares as it is.

    Attributes:
        priors: each class's share of the training rows.
        neutral: the shares that say nothing of a row: the priors, as training weighed them.
        power: above 1 where the shares are too timid, and below where they are too sure.
        doubt: the priors' part of the mixture.
    """

    priors: Floats
    neutral: Floats
    power: float = 1.0
    doubt: float = 0.0

    @classmethod
    def of(cls, class_counts: Floats | Ints, class_weights: Floats | float = 1.0) -> Self:
        priors = class_counts / class_counts.sum()
        return cls(priors, priors * class_weights / np.sum(priors * class_weights))

    def probabilities(self, shares: Floats) -> Floats:
        evidence = np.log(shares / self.neutral.clip(min=1e-30) + 1e-30) * (self.priors > 0)
        odds = self.priors * np.exp(self.power * (evidence - evidence.max(axis=1, keepdims=True)))
        found: Floats = odds / odds.sum(axis=1, keepdims=True)
        return (found + self.doubt * (self.priors - found)).astype(np.float32)

    def fitted(self, shares: Floats, labels: Ints, counts: Floats | Ints) -> Self:
        """With the power and doubt under which rows of these `shares` most likely have `labels`.

        Each stands for `counts` rows. As in Platt's scaling, one more row is taken to belie its
        shares, so that a few rows that are all right do not make the map certain.
        """
        losses = {}
        for power in _POWERS.tolist():
            found = replace(self, power=power, doubt=0).probabilities(shares) + 1e-30
            belied = np.average(np.log(found) @ self.priors, weights=counts)
            own = found[np.arange(len(labels)), labels]
            for doubt in _DOUBTS:
                mixed = (1 - doubt) * own + doubt * self.priors[labels]
                losses[power, doubt] = -(counts @ np.log(mixed) + belied)
        power, doubt = min(losses, key=losses.__getitem__)
        return replace(self, power=power, doubt=doubt)

    def to_arrays(self) -> Arrays:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        power, doubt = float(arrays["power"]), float(arrays["doubt"])
        return cls(arrays["priors"], arrays["neutral"], power, doubt)
