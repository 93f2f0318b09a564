"""A number as the classifier sees it: two outputs, with the targets 1 - t and t."""

import numpy as np

from sta_core.arrays import Floats, Ints

# Keeps t clear of the sigmoid's flat ends.
_MARGIN = 0.1
# A number is wild beyond this many spans of the middle 90%, from either end of that span.
_FENCE = 5


def range_of(numbers: Floats) -> Floats:
    """The least number and the span, without the wild ones, which would squeeze all the rest."""
    low, high = np.quantile(numbers, [0.05, 0.95])
    if high > low:
        reach = _FENCE * (high - low)
        numbers = numbers[(numbers >= low - reach) & (numbers <= high + reach)]
    return np.array([numbers.min(), np.ptp(numbers) or 1.0])


def band_edges(numbers: Floats, count: int) -> Floats:
    """Cuts into at most `count` bands of about equal size. A number on an edge lies above it."""
    cuts = np.quantile(numbers, np.arange(1, count) / count, method="higher")
    # An edge at the least number would leave the first band empty.
    second_least = numbers[numbers > numbers.min()].min(initial=np.inf)
    return np.unique(np.maximum(cuts, second_least))


def bands_of(numbers: Floats | Ints, count: int) -> Ints:
    """Each number's band between `band_edges`, from 0."""
    return np.digitize(numbers, band_edges(1.0 * numbers, count))


def number_targets(numbers: Floats, number_range: Floats) -> Floats:
    """Shape (n, 2)."""
    low, span = number_range
    shares = _MARGIN + (1 - 2 * _MARGIN) * ((numbers - low) / span).clip(0, 1)
    return np.column_stack([1 - shares, shares])


def in_label_units(outputs: Floats, number_range: Floats) -> Floats:
    """The two outputs in the label's units, within its range."""
    low, span = number_range
    shares = (outputs[:, 1] / outputs.sum(axis=1)).astype(np.float64)
    numbers: Floats = low + span * ((shares - _MARGIN) / (1 - 2 * _MARGIN)).clip(0, 1)
    return numbers
