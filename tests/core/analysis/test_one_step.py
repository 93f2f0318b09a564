from dataclasses import replace

import numpy as np
import pytest

from sta_core.analysis.one_step import one_step
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import train
from sta_core.model.grid import Grid
from sta_core.model.rows import Rows


def loss(network, row, neighbourhood, kappa):
    """Eq. 5 in double precision, with the winner held."""
    offsets = row.values[0].astype(float) - network.prototypes
    distances = np.square(network.through_lens(offsets)).sum(axis=1)
    hidden = np.append(neighbourhood * np.exp(-distances * network.sharpness / 2), -1)
    rebuilt, named = (1 / (1 + np.exp(-hidden @ v)) for v in (network.decoder, network.classifier))
    errors = rebuilt - row.values[0], named - np.eye(2)[row.labels[0]]
    return np.dot([1 - kappa, kappa], [np.square(error).mean() / 2 for error in errors])


@pytest.mark.parametrize("kappa", [0, 0.6, 1])
def test_the_pull_is_the_slope_of_the_loss_toward_the_row(kappa):
    values = np.random.default_rng(0).random((80, 3), dtype=np.float32)
    rows = Rows.of(values, (values[:, 0] > 0.5).astype(int), 2)
    network, row = train(rows, Recipe(kappa, Grid(4, 6), epochs=30)).network, rows.take([5])
    step = one_step(network, row, kappa, np.ones(2, np.float32))
    toward = row.values[0] - network.prototypes.astype(float)
    assert step.winner == np.square(network.through_lens(toward)).sum(axis=1).argmin()

    def slope(unit, nudge=1e-6):
        moved = network.prototypes.astype(float)
        moved[unit] += nudge * toward[unit] / np.linalg.norm(toward[unit])
        both = network, replace(network, prototypes=moved)
        before, after = (loss(each, row, step.neighbourhood, kappa) for each in both)
        return (before - after) / nudge

    slopes = np.array([slope(unit) for unit in range(24)])
    np.testing.assert_allclose(step.pull, slopes, atol=1e-3 * np.abs(slopes).max())
