"""The searches for stretches, leaks and confounders, on arrays."""

from dataclasses import replace

import numpy as np
import pytest

from sta_core.analysis.confounders import dependence
from sta_core.analysis.leaks import leaks
from sta_core.analysis.sampling import group_folds
from sta_core.analysis.stretches import stretches
from sta_core.analysis.survey import Survey
from sta_core.model.rows import Rows

LABELS = np.arange(200) % 2
NOISE = np.random.default_rng(0).normal(size=(200, 5))


def test_stray_labels_do_not_break_a_stretch():
    labels = np.arange(80) // 20 % 2
    labels[[7, 30, 31]] ^= 1
    assert stretches(labels).tolist() == (np.arange(80) // 20).tolist()


def test_shuffled_labels_have_no_stretches():
    assert stretches(np.random.default_rng(0).permutation(LABELS)) is None


def test_replicates_too_short_to_be_steady_are_stretches():
    sample = np.arange(240) // 3
    assert stretches(sample % 4).tolist() == sample.tolist()


def test_a_class_s_only_spell_is_cut_into_pieces():
    assert np.bincount(stretches(np.repeat([0, 1], [120, 60]))).tolist() == [10] * 12 + [5] * 12


@pytest.mark.parametrize("is_number", [False, True])
def test_folds_of_stretches_are_consecutive_and_keep_a_class_that_comes_late(is_number):
    stretch = np.random.default_rng(0).permutation(200) // 5
    labels = stretch % 2 + 2 * (stretch >= 20)
    rows = replace(Rows.of(NOISE, labels, 4), groups=stretch, in_time=True)
    folds = group_folds(replace(rows, numbers=1.0 * labels if is_number else None), 5, seed=0)
    assert folds.tolist() == (stretch // 8 if is_number else stretch % 20 // 4).tolist()


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ([LABELS + NOISE[:, 0] / 10], [0]),
        ([np.where(LABELS, np.nan, NOISE[:, 0])], [0]),
        ([LABELS, 3 - LABELS], [0, 1]),
        ([np.where(NOISE[:, 1] > 1, np.nan, LABELS + NOISE[:, 0] / 10)], [0]),
        ([np.exp(n * (LABELS + NOISE[:, 0] / 10)) for n in range(1, 6)], [0, 1, 2, 3, 4]),
        ([LABELS + NOISE[:, 0] / 2], []),
        ([LABELS + NOISE[:, n] / 6 for n in range(5)], []),
    ],
    ids=[
        "cut from it",
        "empty in one class",
        "two copies",
        "with gaps",
        "in five scales",
        "a good marker",
        "many good markers",
    ],
)
def test_which_columns_leak(columns, expected):
    table, order = np.column_stack([*columns, NOISE]), np.random.default_rng(1).permutation(200)
    assert (
        leaks(table[order], np.zeros(table.shape[1], bool), LABELS[order], None, order) == expected
    )


def test_a_number_leaks_through_any_steady_function():
    number = np.exp(NOISE[:, 2])
    assert leaks(
        NOISE, np.zeros(5, bool), (number > 1).astype(int), number, np.arange(len(number))
    ) == [2]


def test_dependence_is_judged_within_strata():
    site = np.arange(200) // 100
    labels = site ^ (np.arange(200) % 5 == 0)

    def p_value(values, labels, strata):
        return dependence(Survey(values.astype(np.float32), np.arange(5), labels), strata)

    shifted = NOISE + site[:, None]
    assert p_value(shifted, labels, 0 * site) < 0.01 < p_value(shifted, labels, site)
    assert p_value(shifted + labels[:, None] / 2, labels, site) < 0.01
    assert p_value(shifted, (NOISE[:, 0] * NOISE[:, 1] > 0).astype(int), site) < 0.01
