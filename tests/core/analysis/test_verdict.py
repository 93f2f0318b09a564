from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import hypergeom, t

from sta_core.analysis.sampling import even_sample
from sta_core.analysis.verdict import VERDICT_KAPPA, judge, logistic_score, suggest_kappa
from sta_core.grid import Grid
from sta_core.measures import evaluate
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.training import train

NONE = np.zeros(0, np.int32)


def split(rows: Rows) -> tuple[Rows, Rows]:
    held = np.arange(len(rows)) % 5 == 0
    return rows.take(~held), rows.take(held)


def verdict_on(rows: Rows, epochs: float):
    fitted, held = split(rows)
    network = train(fitted, Recipe(VERDICT_KAPPA, Grid(10, 12), epochs=epochs)).network
    scored = evaluate(network, fitted, held)
    predicted = scored.train_placement.predicted, scored.held_out_placement.predicted
    return judge(fitted.labels, predicted[0], held.labels, predicted[1])


def test_digits_is_real(digits):
    verdict = verdict_on(digits, epochs=15)
    assert (verdict.kind, verdict.chance, verdict.held_out_rows) == ("real", 0.1, 360)
    assert verdict.held_out_score > 0.8


def test_random_labels_are_memorised(iris):
    rng = np.random.default_rng(0)
    shuffled = [replace(iris, labels=rng.permutation(iris.labels)) for _ in range(6)]
    verdicts = [verdict_on(rows, epochs=120) for rows in shuffled]
    assert {verdict.kind for verdict in verdicts} == {"memorised"}
    assert np.mean([v.train_score - v.held_out_score for v in verdicts]) > 0.1


def test_guesses_pass_about_once_in_a_hundred():
    rng = np.random.default_rng(0)
    draws = rng.choice(3, (400, 2, 40), p=[0.7, 0.2, 0.1])
    assert sum(judge(NONE, NONE, *draw).kind == "real" for draw in draws) <= 8


def test_the_p_value_is_fishers_for_two_classes():
    labels = np.repeat([0, 1], 20)
    predicted = np.repeat([0, 1, 0, 1], [12, 8, 8, 12])
    exact = hypergeom.sf(11, 40, 20, 20)
    assert judge(NONE, NONE, labels, predicted).p_value == pytest.approx(exact, abs=0.03)


def test_always_saying_the_commonest_class_is_not_real():
    labels = np.repeat([0, 1], [950, 50])
    verdict = judge(labels, labels, labels, np.zeros_like(labels))
    assert (verdict.kind, verdict.p_value, verdict.held_out_score) == ("memorised", 1, 0.5)


@pytest.mark.parametrize("labels", [[], [-1, -1], [1] * 50, [0, 0, 0, 1, 1, 1]])
def test_even_perfect_predictions_of_too_few_rows_tell_nothing(labels):
    labels = np.array(labels, np.int32)
    assert judge(np.arange(2), np.arange(2), labels, labels).kind == "too_few"


def test_missing_a_class_of_two_rows_is_not_called_memorising():
    labels = np.repeat([0, 1], [500, 2])
    assert judge(labels, labels, labels, np.zeros_like(labels)).kind == "too_few"


def test_a_rare_class_survives_the_sample_of_a_long_table():
    labels = np.repeat([0, 1, -1], [500_000, 40, 10])
    verdict = judge(labels, labels, labels, labels)
    assert (verdict.kind, verdict.held_out_rows) == ("real", 500_040)
    kept = np.bincount(labels[even_sample(labels[:-10], 3000, seed=0)])
    assert kept.tolist() == [pytest.approx(2960, rel=0.05), 40]


def test_logistic_regression_scores_held_out_rows(iris):
    fitted, held = split(iris)
    assert logistic_score(fitted, held) > 0.9
    assert logistic_score(fitted, replace(held, labels=(held.labels + 1) % 3)) < 0.1
    assert logistic_score(fitted, held.take(slice(0))) is None
    assert logistic_score(fitted.take(fitted.labels == 0), held) is None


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


def test_a_group_with_one_label_is_one_piece_of_evidence():
    groups = np.repeat(np.arange(8), 50)
    labels = groups % 2
    lucky = np.array([0, 1, 0, 1, 0, 1, 1, 0])[groups]  # Six patients of eight, as by a coin.
    assert judge(labels, labels, labels, lucky).kind == "real"
    verdict = judge(labels, labels, labels, lucky, groups)
    assert (verdict.kind, verdict.held_out_groups, verdict.held_out_rows) == ("too_few", 8, 400)

    many = np.repeat(np.arange(40), 10)
    assert judge(labels, labels, many % 2, many % 2, many).kind == "real"
    varying = np.arange(400) % 2
    assert judge(labels, labels, varying, varying, groups).held_out_groups is None
