"""From a map's shares, which favour rare classes and may be too sure, to probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sta_core.arrays import Arrays, Floats, Ints

_POWERS, _SHIFTS = np.geomspace(0.1, 4, 20), 5


@dataclass(frozen=True, eq=False)
class Calibration:
    """Bayes's rule, `priors × (shares / neutral) ** power`, with the evidence tempered.

    Attributes:
        priors: each class's share of the training rows.
        neutral: the shares that say nothing of a row: about the priors, as training weighed them.
        power: above 1 where the shares are too timid, and below where they are too sure.
    """

    priors: Floats
    neutral: Floats
    power: float = 1.0

    @classmethod
    def of(cls, class_counts: Floats | Ints, class_weights: Floats | float = 1.0) -> Self:
        priors = class_counts / class_counts.sum()
        return cls(priors, priors * class_weights / np.sum(priors * class_weights))

    def probabilities(self, shares: Floats) -> Floats:
        evidence = np.log(shares / self.neutral.clip(min=1e-30) + 1e-30) * (self.priors > 0)
        odds = self.priors * np.exp(self.power * (evidence - evidence.max(axis=1, keepdims=True)))
        found: Floats = odds / odds.sum(axis=1, keepdims=True)
        return found.astype(np.float32)

    def fitted(self, shares: Floats, labels: Ints, counts: Floats | Ints) -> Self:
        """With the power under which rows with these `shares` most likely have these `labels`.

        Each stands for `counts` rows. As in Platt's scaling, one more row is taken to belie its
        shares, so that a few rows that are all right do not make the map certain.
        """

        def loss(candidate: Self) -> float:
            surprise = -np.log(candidate.probabilities(shares) + 1e-30)
            belied = np.average(surprise @ self.priors, weights=counts)
            return float(counts @ surprise[np.arange(len(labels)), labels] + belied)

        best = min((replace(self, power=float(power)) for power in _POWERS), key=loss)
        # Tempering shifts each class's mean probability, which should be its share of the rows.
        found = np.bincount(labels, counts, len(self.priors))
        for _ in range(_SHIFTS):
            excess = (counts @ best.probabilities(shares) + 1) / (found + 1)
            best = replace(best, neutral=best.neutral * excess ** (1 / best.power))
        return best

    def to_arrays(self) -> Arrays:
        return {"priors": self.priors, "neutral": self.neutral, "power": np.array(self.power)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["priors"], arrays["neutral"], float(arrays["power"]))
