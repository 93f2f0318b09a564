import numpy as np
import pytest

from sta_core.analysis.gain import gain_over, mark_map, suggest_kappa

ROWS = np.arange(1000)
LABELS, HELD = ROWS % 2, ROWS >= 700


def picture(seed, apart=0.0):
    """Two classes, this many standard deviations apart."""
    return np.random.default_rng(seed).normal(size=(1000, 2)) + np.outer(LABELS, [apart, 0])


def marks(places, labels=LABELS, numbers=None, groups=ROWS, held=HELD):
    return [mark_map(places, labels, numbers, groups, held)]


def test_a_case_worked_by_hand():
    """Class 0 has three unseen rows, of which one lands among class 1. Class 1 has one."""
    labels, held = np.array([0, 0, 1, 1, 0, 0, 0, 1]), np.arange(8) >= 4
    before, after = (
        marks(np.outer([0, 1, 8, 9, 0, 0, stray, 9], [1, 0]), labels, None, np.arange(8), held)
        for stray in (9, 0)
    )
    gain = gain_over(before, after)
    assert (gain.before, gain.after, gain.value) == pytest.approx((5 / 6, 1, 1 / 6))
    assert gain.low < 0


def test_the_interval_holds_the_truth_and_noise_gets_no_kappa():
    held, suggested = 0, 0
    for table in range(100):
        maps = {kappa / 4: marks(picture([table, kappa])) for kappa in range(5)}
        gain = gain_over(maps[0], maps[1])
        held += gain.low <= 0 <= gain.high
        suggested += suggest_kappa(maps) is not None
    assert held >= 95
    assert suggested <= 5


def test_the_least_kappa_as_good_as_the_best_is_suggested():
    apart = {0: 0.5, 0.2: 2, 0.6: 9, 1: 10}
    assert suggest_kappa({k: marks(picture(0, gap)) for k, gap in apart.items()}).kappa == 0.6
    assert suggest_kappa({0: marks(picture(0, 9)), 1: marks(picture(0, 1))}) is None


def test_copies_of_rows_and_repeats_of_a_split_are_no_more_evidence():
    places = picture(0, 1), picture(1, 2)
    once = gain_over(*map(marks, places))
    copied = np.concatenate([ROWS, *[ROWS[HELD]] * 5])
    copies = (marks(each[copied], LABELS[copied], None, copied, HELD[copied]) for each in places)
    assert gain_over(*copies).low == pytest.approx(once.low)
    assert gain_over(*(marks(each) * 3 for each in places)).low <= once.low


def test_a_number_is_scored_by_r_squared():
    places = picture(0)
    numbers = 1000 + 50 * places[:, 0]
    gain = gain_over(marks(picture(1), numbers=numbers), marks(places, numbers=numbers))
    assert gain.before < 0.05 < 0.9 < gain.after < 1
    assert gain.low > 0.8


def test_nothing_is_scored_without_unseen_rows_of_two_classes():
    assert (
        marks(picture(0), held=ROWS < 0) == marks(picture(0), held=HELD & (LABELS == 1)) == [None]
    )
