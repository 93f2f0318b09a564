"""The batched mathematics against the paper's equations, written out one row at a time."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sta_core.fitting import training
from sta_core.fitting.adam import Moments, descend
from sta_core.fitting.gradients import gradients
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import BLUR, rates_at

EQUAL_WEIGHTS = np.ones(3)


def gaussian(grid, j, k, width):
    return math.exp(-(math.dist(divmod(j, grid.columns), divmod(k, grid.columns)) ** 2) / width)


def forward(network, x):
    """Eq. 1-4: the winner, H with its bias input, and the two heads' outputs."""
    distances = [math.dist(x, prototype) for prototype in network.prototypes]
    win = distances.index(min(distances))
    hidden = [
        gaussian(network.grid, win, j, network.width) * math.exp(-(d**2) / (2 * network.sigma**2))
        for j, d in enumerate(distances)
    ]
    hidden = np.array([*hidden, -1])
    decoded = 1 / (1 + np.exp(-network.decoder.T @ hidden))
    classified = 1 / (1 + np.exp(-network.classifier.T @ hidden))
    return win, hidden, decoded, classified


def loss(network, batch, kappa, class_weights):
    """Eq. 5, averaged over the rows."""
    total = 0.0
    for x, label in zip(batch.values, batch.labels, strict=True):
        _, _, decoded, classified = forward(network, x)
        decoded = network.decoder_low + network.decoder_span * decoded
        total += (1 - kappa) / (2 * batch.n_features) * np.sum((decoded - x) ** 2)
        if label >= 0:
            error = np.sum((classified - np.eye(batch.n_classes)[label]) ** 2)
            total += class_weights[label] * kappa / (2 * batch.n_classes) * error
    return total / len(batch)


def paper_gradients(network, batch, kappa):
    """Eq. 6-11, averaged over the rows."""
    d_prototypes = np.zeros_like(network.prototypes)
    d_decoder, d_classifier = np.zeros_like(network.decoder), np.zeros_like(network.classifier)
    for x, label in zip(batch.values, batch.labels, strict=True):
        _, hidden, decoded, classified = forward(network, x)
        delta_dec = (decoded - x) * decoded * (1 - decoded) / len(x)
        delta_cls = np.zeros(batch.n_classes)
        if label >= 0:
            target = np.eye(batch.n_classes)[label]
            delta_cls = (classified - target) * classified * (1 - classified) / batch.n_classes
        d_decoder += (1 - kappa) * np.outer(hidden, delta_dec)
        d_classifier += kappa * np.outer(hidden, delta_cls)
        for j, prototype in enumerate(network.prototypes):
            delta_hid = (1 - kappa) * delta_dec @ network.decoder[j]
            delta_hid += kappa * delta_cls @ network.classifier[j]
            d_prototypes[j] += delta_hid / network.sigma**2 * hidden[j] * (x - prototype)
    return d_prototypes / len(batch), d_decoder / len(batch), d_classifier / len(batch)


def mixed_gradients(network, batch, kappa, class_weights):
    found = gradients(network, batch, kappa, class_weights)
    return {
        "prototypes": found.prototypes,
        "decoder": 0 if found.decoder is None else (1 - kappa) * found.decoder,
        "classifier": 0 if found.classifier is None else kappa * found.classifier,
    }


@pytest.mark.parametrize("kappa", [0, 0.3, 1])
@pytest.mark.parametrize("projected", [False, True])
def test_gradients_match_finite_differences(network, batch, kappa, projected):
    if projected:
        network = replace(network, decoder_low=-np.arange(5.0), decoder_span=np.arange(1.0, 6))
        batch = replace(batch, n_features=40)
    class_weights, nudge = np.array([0.5, 1, 2]), 1e-6

    for name, analytic in mixed_gradients(network, batch, kappa, class_weights).items():
        weights = getattr(network, name)
        numeric = np.zeros_like(weights)
        for index in np.ndindex(weights.shape):
            change = np.zeros_like(weights)
            change[index] = nudge
            above, below = (
                loss(replace(network, **{name: moved}), batch, kappa, class_weights)
                for moved in (weights + change, weights - change)
            )
            numeric[index] = (above - below) / (2 * nudge)
        assert_allclose(analytic, numeric, rtol=1e-5, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("kappa", [0, 0.3, 1])
def test_batched_gradients_match_the_paper_row_by_row(network, batch, kappa):
    batched = mixed_gradients(network, batch, kappa, EQUAL_WEIGHTS).values()
    for found, expected in zip(batched, paper_gradients(network, batch, kappa), strict=True):
        assert_allclose(found, expected, rtol=1e-5, atol=1e-9)


def test_a_whole_step_matches_the_recipe_row_by_row(network, batch):
    grid, kappa, units = network.grid, 0.3, range(network.grid.n_units)
    recipe = Recipe(kappa, grid, n0=network.width, n_inf=1, lens=0)
    state = replace(training.start(batch, recipe), network=network, class_weights=EQUAL_WEIGHTS)

    stepped = training.take_step(state, batch, recipe, total=10).network

    # Adam's first step is the gradient over its size: each weight's own, or the shared one.
    d_prototypes, d_decoder, d_classifier = paper_gradients(network, batch, kappa)
    rates = rates_at(0, recipe, kappa, network, len(batch), state.least_anchor)
    decoder = network.decoder - rates.decoder * np.sign(d_decoder)
    classifier = network.classifier - rates.classifier * np.sign(d_classifier)
    assert_allclose(stepped.decoder, decoder, atol=1e-4)
    assert_allclose(stepped.classifier, classifier, atol=1e-4)

    blur = BLUR * network.width
    blurred = np.array(
        [sum(gaussian(grid, j, k, blur) * d_prototypes[k] for k in units) for j in units]
    )
    rate = rates.prototypes * np.sqrt(batch.values.var(axis=0).mean())
    descended = network.prototypes - rate * blurred / np.sqrt(np.mean(blurred**2))
    pull, mass = np.zeros_like(descended), np.zeros(grid.n_units)
    for x in batch.values:
        win = forward(network, x)[0]
        for j in units:
            pull[j] += gaussian(grid, win, j, network.width) * (x - descended[j])
            mass[j] += gaussian(grid, win, j, network.width)
    expected = descended + rates.anchor * pull / mass.mean()
    assert_allclose(stepped.prototypes, expected, atol=1e-5)


def test_adam_matches_its_textbook_form_over_many_steps():
    weights, expected = np.zeros(4), np.zeros(4)
    moments, mean, square = Moments.zeros(weights), 0, 0
    for step, gradient in enumerate(np.random.default_rng(0).normal(size=(30, 4)), start=1):
        weights, moments = descend(weights, gradient, moments, 0.1, step)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        expected -= 0.1 * (mean / (1 - 0.9**step)) / np.sqrt(square / (1 - 0.99**step))
    assert_allclose(weights, expected, rtol=1e-7)
