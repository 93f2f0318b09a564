"""Whether things that are given a probability happen that often."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sta_core.arrays import Floats, Ints

BINS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each tenth of the probabilities that holds rows: their mean, the outcome and the count.

    Of two classes it is about the `rarer` one, as a risk. Of more, it is about the predicted one.
    """

    given: Floats
    observed: Floats
    counts: Ints
    rarer: int | None

    @classmethod
    def of(cls, labels: Ints, predicted: Ints, confidence: Floats, n_classes: int) -> Self:
        """From labelled rows, with the probability of each one's predicted class."""
        rarer, happened = None, labels == predicted
        if n_classes == 2:
            rarer = int(np.bincount(labels, minlength=2).argmin())
            confidence = np.where(predicted == rarer, confidence, 1 - confidence)
            happened = labels == rarer
        tenths = np.minimum(confidence * BINS, BINS - 1).astype(int)
        _, bins, counts = np.unique(tenths, return_inverse=True, return_counts=True)
        given, observed = (np.bincount(bins, each) / counts for each in (confidence, happened))
        return cls(given, observed, counts, rarer)

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between given and observed, over rows."""
        return float(np.average(np.abs(self.given - self.observed), weights=self.counts))
