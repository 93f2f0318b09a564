from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from sta_core import STA
from sta_core.measures.reliability import Reliability
from sta_core.model.readout import MOST_LISTED_CLASSES
from sta_core.model.trained_map import TrainedMap


def risks(n_rows, seed):
    """One row in seven is a case, and no row is sure to be."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(n_rows, 3))
    return features, 1 * (random.random(n_rows) < expit(1.5 * features[:, 0] - 2.4))


@pytest.mark.parametrize("kappa", [0, 1])
def test_risks_come_true_on_unseen_rows(kappa):
    model, (features, labels) = STA(kappa, (8, 9), epochs=15).fit(*risks(2000, 0)), risks(5000, 1)
    probabilities = model.predict_proba(features)
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert probabilities[:, 1].mean() == pytest.approx(labels.mean(), abs=0.02)
    stored = TrainedMap.from_arrays(model.map_.to_arrays()).place(model.to_rows(features))
    assert_allclose(stored.probabilities, probabilities, atol=1e-5)
    assert Reliability.of(labels, stored.predicted, stored.confidence, 2).error < 0.04
    if kappa:  # As the page says, the head favours a rare class.
        assert (stored.predicted >= probabilities.argmax(axis=1)).all()
        assert (stored.confidence[stored.predicted == 1] < 0.5).mean() > 0.1


@pytest.mark.parametrize("kappa", [0, 1])
def test_among_classes_of_one_size_the_likeliest_is_predicted(kappa):
    features = risks(300, 0)[0]
    labels = (features[:, 0] + risks(300, 1)[0][:, 0]).argsort().argsort() // 100
    model, new = STA(kappa, (5, 6), epochs=20).fit(features, labels), risks(1000, 2)[0]
    assert_array_equal(model.predict(new), model.predict_proba(new).argmax(axis=1))


def test_a_calibrated_map_that_counted_no_label_predicts_nothing():
    features, labels = risks(200, 0)
    model = STA(0, (4, 5), epochs=2).fit(features, labels)
    rows = replace(model.to_rows(features), n_classes=2)
    uncounted = TrainedMap.of(model.map_.network, rows)
    assert (uncounted.place(rows).predicted == -1).all()
    assert not uncounted.probabilities(rows).any()


def test_a_class_with_no_training_row_has_no_probability():
    features, labels = risks(200, 0)
    labels[0] = 2
    model = STA(1, (4, 5), epochs=5).fit(features, labels, sample_weight=labels < 2)
    assert_array_equal(model.predict_proba(features)[:, 2], 0)


def test_very_many_classes_keep_only_the_confidence():
    features, labels = risks(200, 0)[0], np.arange(200) % (MOST_LISTED_CLASSES + 1)
    model = STA(1, (4, 5), epochs=2).fit(features, labels)
    placement = model.map_.place(model.to_rows(features))
    assert placement.probabilities is None
    expected = model.predict_proba(features)[np.arange(200), placement.predicted]
    assert_allclose(placement.confidence, expected, rtol=1e-5)


def test_reliability_worked_by_hand():
    labels, predicted = np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 0])
    found = Reliability.of(labels, predicted, np.array([0.85, 0.85, 0.75, 0.75, 0.85]), 2)
    assert found.rarer == 1
    assert_allclose(
        [found.given, found.observed, found.counts], [[0.15, 0.75], [1 / 3, 0.5], [3, 2]]
    )
    assert found.error == pytest.approx((3 * (1 / 3 - 0.15) + 2 * 0.25) / 5)
