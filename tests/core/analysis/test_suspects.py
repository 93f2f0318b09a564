from dataclasses import replace

import numpy as np

from sta_core.analysis.sampling import joined
from sta_core.analysis.suspects import suspect_labels
from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import Grid

QUICK = Recipe(0, Grid(10, 12), epochs=15)


def test_flipped_digits_lead_the_list(digits):
    rng = np.random.default_rng(0)
    flipped, labels = rng.choice(len(digits), 90, replace=False), digits.labels.copy()
    labels[flipped] = (labels[flipped] + rng.integers(1, 10, 90)) % 10
    rows = replace(digits, labels=labels)
    suspects = suspect_labels(rows.take(slice(1400)), rows.take(slice(1400, None)), QUICK)
    assert np.isin(flipped, np.argsort(-suspects.score)[:180]).mean() >= 0.9
    assert (suspects.likely[flipped] == digits.labels[flipped]).mean() >= 0.9


def test_a_row_does_not_vouch_for_itself(iris):
    """Alone in its class and far from the rest, it would be its own only witness."""
    loner = replace(
        iris.take([0]), values=np.float32([[1, 1, 0, 0]]), labels=np.int32([3]), n_classes=4
    )
    rows = joined(loner, iris)
    suspects = suspect_labels(rows, rows.take(slice(0)), QUICK)
    assert suspects.likely[0] != 3
    assert suspects.score[0] > 0.7


def test_only_labelled_rows_are_suspected(awkward):
    train, held_out, recipe = awkward
    suspects, rows = suspect_labels(train, held_out, recipe), joined(train, held_out)
    assert not suspects.score[~rows.labelled].any()
    assert ((suspects.score >= 0) & (suspects.score <= 1)).all()
    assert ((suspects.likely >= 0) == (rows.labelled.sum() > 1)).all()


def test_a_wrong_number_is_suspect(iris):
    numbers = 100 * iris.values[:, 2].astype(float)
    numbers[[3, 120]], numbers[7] = numbers[[120, 3]], np.nan
    rows = replace(iris, numbers=numbers, labels=np.where(np.isnan(numbers), -1, iris.labels))
    suspects = suspect_labels(rows, rows.take(slice(0)), replace(QUICK, epochs=200))
    assert np.flatnonzero(suspects.score > 0.5).tolist() == [3, 120]
    np.testing.assert_allclose(suspects.likely[[3, 120]], numbers[[120, 3]], atol=10)
    assert suspects.score[7] == 0
