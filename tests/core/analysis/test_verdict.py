from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom
from sklearn.metrics import r2_score

from sta_core.analysis.learners import learn_linear, learn_map
from sta_core.analysis.sampling import even_sample, group_folds
from sta_core.analysis.verdict import (
    VERDICT_KAPPA,
    judge,
    judge_by_folds,
    needs_folds,
    score_by_folds,
)
from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows


def judged(labels, predicted, groups=None):
    """With every row held out."""
    groups = np.arange(len(labels)) if groups is None else groups
    return judge(labels, predicted, groups, np.ones(len(labels), bool))


def verdict_on(rows: Rows, epochs: float):
    held = np.arange(len(rows)) % 5 == 0
    model = learn_map(rows.take(~held), Recipe(VERDICT_KAPPA, Grid(10, 12), epochs=epochs))
    return judge(rows.labels, model(rows), np.arange(len(rows)), held)


def nearest_row(known: Rows):
    def predict(rows):
        return known.labels[np.abs(rows.values[:, None] - known.values).sum(axis=2).argmin(axis=1)]

    return predict


def test_digits_is_real(digits):
    verdict = verdict_on(digits, epochs=15)
    assert (verdict.kind, verdict.chance, verdict.held_out_rows) == ("real", 0.1, 360)
    assert 0.8 < verdict.interval[0] < verdict.held_out_score < verdict.interval[1]


def test_random_labels_are_memorised(iris):
    rng = np.random.default_rng(0)
    shuffled = [replace(iris, labels=rng.permutation(iris.labels)) for _ in range(6)]
    verdicts = [verdict_on(rows, epochs=120) for rows in shuffled]
    assert {verdict.kind for verdict in verdicts} == {"memorised"}
    assert np.mean([v.train_score - v.held_out_score for v in verdicts]) > 0.1


def test_guesses_pass_about_once_in_a_hundred():
    rng = np.random.default_rng(0)
    draws = rng.choice(3, (400, 2, 40), p=[0.7, 0.2, 0.1])
    assert sum(judged(*draw).kind == "real" for draw in draws) <= 8


@pytest.mark.parametrize("purity", [1, 0.75, 0.5])
def test_so_do_guesses_about_groups_of_any_purity(purity):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(12), 40)

    def draw():  # Rows come in runs of ten that are alike.
        return rng.integers(2, size=12)[groups] ^ np.repeat(rng.random(48) > purity, 10)

    draws = [(draw(), draw()) for _ in range(200)]
    assert sum(judged(*pair, groups).kind == "real" for pair in draws) <= 4
    assert sum(judged(*pair).p_value < 0.01 for pair in draws[:20]) >= 3


def test_the_p_value_is_fishers_for_two_classes():
    labels = np.repeat([0, 1], 20)
    predicted = np.repeat([0, 1, 0, 1], [12, 8, 8, 12])
    exact = hypergeom.sf(11, 40, 20, 20)
    assert judged(labels, predicted).p_value == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("wrong", [0, 5, 20])
def test_the_interval_is_wilsons_for_even_classes(wrong):
    labels = np.arange(100) % 2
    predicted = labels ^ (np.arange(100) < 2 * wrong)
    wilson = binomtest(100 - 2 * wrong, 100).proportion_ci(method="wilson")
    assert judged(labels, predicted).interval == pytest.approx(wilson, abs=0.002)


def test_always_saying_the_commonest_class_is_not_real():
    labels = np.repeat([0, 1], [950, 50])
    verdict = judged(labels, np.zeros_like(labels))
    assert (verdict.kind, verdict.p_value) == ("memorised", 1)
    assert verdict.held_out_score == pytest.approx(0.5)


@pytest.mark.parametrize("labels", [[], [-1, -1], [1] * 50, [0, 0, 0, 1, 1, 1]])
def test_even_perfect_predictions_of_too_few_rows_tell_nothing(labels):
    labels = np.array(labels, np.int32)
    assert judged(labels, labels).kind == "too_few"


def test_missing_a_class_of_two_rows_is_not_called_memorising():
    labels = np.repeat([0, 1], [500, 2])
    assert judged(labels, np.zeros_like(labels)).kind == "too_few"


def test_a_rare_class_survives_the_sample_of_a_long_table():
    labels = np.repeat([0, 1, -1], [500_000, 40, 10])
    verdict = judged(labels, labels)
    assert (verdict.kind, verdict.held_out_rows) == ("real", 500_040)
    kept = np.bincount(labels[even_sample(labels[:-10], 3000, seed=0)])
    assert kept.tolist() == [pytest.approx(2960, rel=0.05), 40]


def test_a_group_is_one_piece_of_evidence():
    groups = np.repeat(np.arange(8), [400, *[50] * 7])
    labels = groups % 2
    lucky = np.array([0, 1, 0, 1, 0, 1, 1, 0])[groups]  # Six patients of eight, as by a coin.
    assert judged(labels, lucky).kind == "real"
    verdict = judged(labels, lucky, groups)
    assert (verdict.kind, verdict.held_out_groups, verdict.held_out_rows) == ("too_few", 8, 750)
    assert verdict.held_out_score == pytest.approx(0.75)

    varying = np.arange(750) % 2
    assert judged(varying, varying, groups).p_value == pytest.approx(1 / 2**8, abs=0.003)


def test_a_held_out_row_whose_group_was_trained_on_is_not_tested():
    groups, held = np.arange(400) % 200, np.arange(400) >= 200
    assert judge(groups % 2, groups % 2, groups, held).held_out_rows == 0
    assert needs_folds(groups % 2, groups, held)


@pytest.mark.parametrize(
    ("counts", "size", "expected"),
    [([15, 15], 1, True), ([100, 100], 1, False), ([100, 100], 10, True), ([980, 20], 1, True)],
)
def test_few_rows_groups_or_cases_need_folds(counts, size, expected):
    labels = np.repeat([0, 1], counts)
    groups = np.arange(len(labels)) // size
    assert needs_folds(labels, groups, groups % 5 == 0) is expected


def test_folds_hold_whole_groups_of_each_class():
    groups = np.arange(100) // 5 * 3
    rows = replace(Rows.of(np.zeros((100, 1)), groups % 2, 2), groups=groups)
    folds = group_folds(rows, 5, seed=0).reshape(20, 5)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0] * 2 + np.arange(20) % 2).tolist() == [2] * 10


def test_rows_that_predict_each_other_do_not_fool_the_test_by_folds():
    """Near twins: shuffling their cross-validated predictions would count each pair twice."""
    rng, alarms, naive = np.random.default_rng(0), 0, 0
    values = (np.arange(40) // 2 + np.arange(40) % 2 / 10)[:, None]
    for seed in range(300):
        rows = Rows.of(values, rng.permutation(40) % 2, 2)
        verdict = judge_by_folds(rows, nearest_row, seed)
        alarms += verdict.kind == "real"
        naive += verdict.held_out_score >= 0.7  # Fisher's p is 0.013 there.
    assert alarms <= 5 < naive


def test_thirty_labelled_rows_are_all_scored(iris):
    rows = replace(iris, labels=np.where(np.arange(150) % 5, -1, iris.labels))
    learner = partial(learn_map, recipe=Recipe(VERDICT_KAPPA, Grid(5, 6), epochs=100))
    verdict = judge_by_folds(rows, learner, seed=0)
    assert (verdict.kind, verdict.held_out_rows, verdict.folds) == ("real", 30, 5)
    assert verdict.interval[1] - verdict.interval[0] > 0.1


@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 1], [0, 1, 2, 2, -1]])
def test_folds_of_next_to_nothing_tell_nothing(labels):
    rows = Rows.of(np.eye(len(labels)), labels, 3)
    learner = partial(learn_map, recipe=Recipe(VERDICT_KAPPA, Grid(2, 3), epochs=5))
    assert judge_by_folds(rows, learner, seed=0).kind == "too_few"
    assert score_by_folds(rows, learn_linear, seed=0) <= 0.5


def test_logistic_regression_is_scored_on_the_same_folds(iris):
    assert score_by_folds(iris, learn_linear, seed=0) > 0.9
    assert (
        score_by_folds(iris, nearest_row, 0) == judge_by_folds(iris, nearest_row, 0).held_out_score
    )


def judged_numbers(numbers, predicted, groups=None):
    groups = np.arange(len(numbers)) if groups is None else groups
    bands = (numbers > np.median(numbers)).astype(int)
    return judge(bands, predicted, groups, np.ones(len(numbers), bool), numbers)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_number_is_scored_by_r2_in_any_unit(unit):
    numbers, noise = np.random.default_rng(0).normal(size=(2, 100)) * unit
    verdict = judged_numbers(numbers, numbers + noise / 2)
    assert (verdict.kind, verdict.chance) == ("real", 0)
    assert verdict.held_out_score == pytest.approx(r2_score(numbers, numbers + noise / 2))


def test_the_interval_of_r2_holds_the_true_value():
    draws = np.random.default_rng(0).normal(size=(200, 2, 60))
    intervals = [judged_numbers(known + rest, known).interval for known, rest in draws]
    assert 180 <= sum(low < 0.5 < high for low, high in intervals) <= 198


def test_numbers_guessed_for_groups_count_once_a_group():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(12), 20)
    draws = rng.lognormal(size=(200, 2, 12))[..., groups] + rng.random((200, 2, 240)) / 10
    assert sum(judged_numbers(*pair, groups).p_value < 0.01 for pair in draws) <= 4
    assert sum(judged_numbers(*pair).p_value < 0.01 for pair in draws[:20]) >= 3


def test_predictions_worse_than_the_mean_are_not_real_however_they_rank():
    numbers = np.arange(100.0)
    assert judged_numbers(numbers, numbers + 50).kind == "memorised"
    assert judged_numbers(np.ones(100), numbers).kind == "too_few"
