"""The paper's baseline: a perceptron with a two-unit layer, trained on the STA's loss (Eq. 5)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from sta_core.adam import Moments, descend
from sta_core.arrays import Floats
from sta_core.batches import batch_index
from sta_core.initialisation import class_weights, initial_network
from sta_core.methods.fitted import Fitted
from sta_core.recipe import Recipe
from sta_core.rows import Rows

HIDDEN_UNITS = 64
STEPS = 3_000
RATE = 0.01
# Layers: tanh, the two linear units that are drawn, tanh, then both heads as one sigmoid layer.
_MAP_LAYER = 2


@dataclass(frozen=True, eq=False)
class Batch:
    """Inputs, and for each output its target and its weight in the loss."""

    inputs: Floats
    targets: Floats
    weights: Floats


def encoder(rows: Rows, recipe: Recipe) -> Fitted:
    return fit_mlp(rows, recipe, kappa=0.0)


def classifier(rows: Rows, recipe: Recipe) -> Fitted:
    return fit_mlp(rows.take(rows.labelled), recipe, kappa=1.0)


def fit_mlp(rows: Rows, recipe: Recipe, kappa: float) -> Fitted:
    """Only the recipe's seed matters: its other settings are a grid's."""
    start, spread = initial_network(rows, recipe)
    mean, by_class = rows.values.mean(axis=0), class_weights(rows)
    low, span = start.decoder_low, start.decoder_span
    decoder_weights = (1 - kappa) * span**2 / rows.n_features
    # At κ=0 not even the number of classes may shape the map.
    classes = np.arange(rows.n_classes if kappa else 0)

    def batch_at(step: int) -> Batch:
        chosen = rows.take(batch_index(len(rows), recipe.batch_size(len(rows)), recipe.seed, step))
        one_hot = (chosen.labels[:, None] == classes).astype(np.float32)
        row_weights = kappa * (one_hot @ by_class[classes]) / max(len(classes), 1)
        weights = np.empty((len(chosen), len(span) + len(classes)), np.float32)
        weights[:, : len(span)], weights[:, len(span) :] = decoder_weights, row_weights[:, None]
        targets = np.hstack([(chosen.values - low) / span, one_hot])
        return Batch((chosen.values - mean) / spread, targets, weights)

    layers = random_layers(len(span), len(span) + len(classes), recipe.seed)
    # Each output starts at its target's mean, as the STA's do.
    layers[-1][-1] = -np.concatenate([start.decoder[-1], start.classifier[-1, classes]])
    moments = [Moments.zeros(layer) for layer in layers]
    for step in range(STEPS):
        rate = RATE * min(1.0, 2 * (1 - step / STEPS))
        for n, gradient in enumerate(layer_gradients(layers, batch_at(step))):
            layers[n], moments[n] = descend(layers[n], gradient, moments[n], rate, step + 1)
    return Fitted(lambda values: activations(layers[:_MAP_LAYER], (values - mean) / spread)[-1])


def random_layers(n_inputs: int, n_outputs: int, seed: int) -> list[Floats]:
    """Each layer's weights, with its bias in the last row."""
    rng = np.random.default_rng(seed)
    return [
        rng.normal(scale=(fan_in + fan_out) ** -0.5, size=(fan_in + 1, fan_out)).astype(np.float32)
        for fan_in, fan_out in pairwise((n_inputs, HIDDEN_UNITS, 2, HIDDEN_UNITS, n_outputs))
    ]


def activations(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The inputs, then each layer's output. The heads' is before their sigmoid."""
    outputs = [inputs]
    for n, layer in enumerate(layers):
        summed = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(summed if n % 2 else np.tanh(summed))
    return outputs


def layer_gradients(layers: list[Floats], batch: Batch) -> list[Floats]:
    """The gradient of the mean over rows of `sum(weights * (outputs - targets)²) / 2`."""
    *inputs, logits = activations(layers, batch.inputs)
    # Further out, the sigmoid's slope is a slow float32 denormal.
    outputs = expit(logits.clip(-20, 20))
    delta = batch.weights * (outputs - batch.targets) * outputs * (1 - outputs) / len(outputs)
    gradients: list[Floats] = []
    for n in reversed(range(len(layers))):
        gradients.insert(0, np.vstack([inputs[n].T @ delta, delta.sum(axis=0)]))
        delta = delta @ layers[n][:-1].T
        if n % 2:
            delta *= 1 - inputs[n] ** 2
    return gradients
