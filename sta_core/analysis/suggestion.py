"""The κ that predicts unseen rows best, if any surely beats 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sta_core.imports import one_at_a_time

# The chance of suggesting any κ when none is better than 0.
SUGGESTION_LEVEL = 0.05


@dataclass(frozen=True)
class Suggestion:
    """`gain` is the mean fall in held-out error from κ=0. `p_value` allows for every κ tried."""

    kappa: float
    gain: float
    p_value: float
    splits: int


def suggest_kappa(
    errors: Mapping[float, Sequence[float]], held_out_share: float
) -> Suggestion | None:
    """The least κ that surely beats κ=0 and is within a standard error of the best that does.

    `errors` has each κ's held-out error on the same splits, in the same order. The test is Nadeau
    and Bengio's corrected resampled t-test, one-sided, with Bonferroni's correction.
    """
    with one_at_a_time:
        from scipy.special import stdtr

    if 0 not in errors or len({len(scores) for scores in errors.values()}) > 1:
        raise ValueError("Give κ=0 and every other κ an error for each of the same splits.")
    kappas, splits = sorted(kappa for kappa in errors if kappa > 0), len(errors[0])
    if not kappas or splits < 2 or not 0 < held_out_share < 1:
        return None

    gains = np.array(errors[0]) - np.array([errors[kappa] for kappa in kappas])
    mean, variance = gains.mean(axis=1), gains.var(axis=1, ddof=1)
    # Errors on few rows take few values, so one κ's gains can agree exactly by luck.
    variance = np.maximum(variance, max(np.median(variance), 1e-12))
    # Splits share most of their rows, so more of them cannot shrink the error to nothing.
    standard_error = np.sqrt(variance * (1 / splits + held_out_share / (1 - held_out_share)))
    p_values = len(kappas) * stdtr(splits - 1, -mean / standard_error)

    sure = p_values < SUGGESTION_LEVEL
    if not sure.any():
        return None
    best = np.where(sure, mean, -np.inf).argmax()
    chosen = int((sure & (mean >= mean[best] - standard_error[best])).argmax())
    return Suggestion(kappas[chosen], float(mean[chosen]), float(p_values[chosen]), splits)
