"""The paper's baseline: a perceptron with a two-unit layer, trained on the STA's loss (Eq. 5)."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from sta_core.arrays import Floats
from sta_core.baselines.fitted import Fitted
from sta_core.fitting.adam import Moments, descend
from sta_core.fitting.initialisation import class_weights, feature_spread, initial_network
from sta_core.fitting.minibatches import batch_index
from sta_core.fitting.recipe import LEAST_BATCH, Recipe
from sta_core.model.rows import UNLABELLED, Rows

HIDDEN_UNITS = 64
STEPS = 3_000
RATE = 0.01
# Layers: tanh, the two linear units that are drawn, tanh, then both heads as one sigmoid layer.
_MAP_LAYER = 2


@dataclass(frozen=True, eq=False)
class Targets:
    """Eq. 5 as one weighted squared error over the decoder's outputs, then the classifier's."""

    decoder_low: Floats
    decoder_span: Floats
    class_weights: Floats
    kappa: float

    def of(self, rows: Rows) -> tuple[Floats, Floats]:
        """Each output's target and weight, shape (n, k + classes)."""
        decoded = (rows.values - self.decoder_low) / self.decoder_span
        one_hot = rows.labels[:, None] == np.arange(len(self.class_weights))
        by_feature = (1 - self.kappa) * self.decoder_span**2 / rows.n_features
        by_row = self.kappa * (one_hot @ self.class_weights[:, None]) / max(one_hot.shape[1], 1)
        weights = np.broadcast_to(by_feature, decoded.shape), np.broadcast_to(by_row, one_hot.shape)
        return np.hstack([decoded, one_hot]), np.hstack(weights)


def encoder(rows: Rows, recipe: Recipe) -> Fitted:
    # Not even the number of classes may shape the picture.
    unlabelled = replace(rows, labels=np.full(len(rows), UNLABELLED), n_classes=0)
    return fit_mlp(unlabelled, recipe, kappa=0.0)


def classifier(rows: Rows, recipe: Recipe) -> Fitted:
    return fit_mlp(rows.take(rows.labelled), recipe, kappa=1.0)


def fit_mlp(rows: Rows, recipe: Recipe, kappa: float) -> Fitted:
    """Only the recipe's seed matters: its other settings are a grid's."""
    start, covariance = initial_network(replace(rows, numbers=None), recipe)
    spread = feature_spread(covariance)
    mean = rows.values.mean(axis=0)
    size = min(replace(recipe, epochs=None).batch_size(len(rows)), 2 * LEAST_BATCH)
    targets = Targets(start.decoder_low, start.decoder_span, class_weights(rows), kappa)
    layers = random_layers(len(mean), len(mean) + rows.n_classes, recipe.seed)
    # Each output starts at its target's mean, as the STA's do.
    layers[-1][-1] = -np.concatenate([start.decoder[-1], start.classifier[-1]])
    moments = [Moments.zeros(layer) for layer in layers]
    for step in range(STEPS):
        batch = rows.take(batch_index(len(rows), size, recipe.seed, step))
        gradients = layer_gradients(layers, (batch.values - mean) / spread, *targets.of(batch))
        rate = RATE * min(1.0, 2 * (1 - step / STEPS))
        for n, gradient in enumerate(gradients):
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


def layer_gradients(
    layers: list[Floats], values: Floats, targets: Floats, weights: Floats
) -> list[Floats]:
    """The gradient of the mean over rows of `sum(weights * (outputs - targets)²) / 2`."""
    *inputs, logits = activations(layers, values)
    # Further out, the sigmoid's slope is a slow float32 denormal.
    outputs = expit(logits.clip(-20, 20))
    delta = weights * (outputs - targets) * outputs * (1 - outputs) / len(outputs)
    gradients: list[Floats] = []
    for n in reversed(range(len(layers))):
        gradients.insert(0, np.vstack([inputs[n].T @ delta, delta.sum(axis=0)]))
        delta = delta @ layers[n][:-1].T
        if n % 2:
            delta *= 1 - inputs[n] ** 2
    return gradients
