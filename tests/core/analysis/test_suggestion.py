import numpy as np
import pytest
from scipy.stats import t

from sta_core.analysis.suggestion import suggest_kappa

AT_ZERO = np.array([0.20, 0.30, 0.10, 0.25, 0.15])
WOBBLE = np.array([0.01, -0.01, 0.01, -0.01, 0.0])


def test_a_paired_gain_is_found_under_the_splits_own_scatter():
    suggestion = suggest_kappa({0: AT_ZERO, 0.5: AT_ZERO - 0.05 + WOBBLE}, 0.2)
    assert (suggestion.kappa, suggestion.gain) == (0.5, pytest.approx(0.05))
    assert suggestion.p_value == pytest.approx(t.sf(0.05 / (0.01 * (1 / 5 + 1 / 4) ** 0.5), 4))


def test_the_least_kappa_that_is_as_good_as_the_best_is_suggested():
    gains = {0.1: 0.04, 0.4: 0.078, 0.8: 0.08}
    errors = {0: AT_ZERO} | {kappa: AT_ZERO - gain + WOBBLE for kappa, gain in gains.items()}
    assert suggest_kappa(errors, 0.2).kappa == 0.4


def test_a_gain_must_survive_the_number_of_kappas_tried():
    errors = {0: AT_ZERO, 1: AT_ZERO - 0.02 + WOBBLE}
    assert suggest_kappa(errors, 0.2) is not None
    assert suggest_kappa(errors | {n / 10: AT_ZERO + WOBBLE for n in range(1, 10)}, 0.2) is None


def test_no_kappa_is_suggested_for_a_loss_a_draw_or_one_split():
    assert suggest_kappa({0: AT_ZERO, 1: AT_ZERO + 0.1 + WOBBLE}, 0.2) is None
    assert suggest_kappa({0: AT_ZERO, 1: AT_ZERO}, 0.2) is None
    assert suggest_kappa({0: [0.5], 1: [0.0]}, 0.2) is None
    with pytest.raises(ValueError, match="same splits"):
        suggest_kappa({0: AT_ZERO, 1: AT_ZERO[:3]}, 0.2)
