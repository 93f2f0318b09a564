"""Training, as a pure function from state to state."""

from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, nest, unnest
from sta_core.fitting.adam import Moments, descend
from sta_core.fitting.anchor import blurred_pull, pull, steps_per_pull
from sta_core.fitting.banded_gradients import BandedGradients, banded_gradients
from sta_core.fitting.batches import batch_index, weighted_index
from sta_core.fitting.gradients import DenseGradients, gradients
from sta_core.fitting.initialisation import (
    LEAST_VARIANCE,
    class_weights,
    feature_spread,
    initial_network,
)
from sta_core.fitting.lens import STEPS_PER_UPDATE, LensState, guiding_lens
from sta_core.fitting.noise import Smoothing
from sta_core.fitting.propagation import spread_labels
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import rates_at, width_at
from sta_core.fitting.tuning import SMALL, Tuning, tuning_for
from sta_core.model.network import Network
from sta_core.model.rows import Rows

_MOMENTS = ("prototype_moments", "decoder_moments", "classifier_moments")


class DivergedError(ValueError):
    """The settings drove a weight to infinity or NaN."""


@dataclass(frozen=True, eq=False)
class TrainingState:
    """All that is needed to go on training, beside the rows and the recipe.

    From `kappa` on, the fields are facts about the rows, kept so that no slice reads them all.
    `kappa` is the recipe's, or 0 where the rows show fewer than two classes to tell apart. The last
    three are None for the paper's network, and `labels` also where no label has been spread.
    """

    step: int
    network: Network
    prototype_moments: Moments
    decoder_moments: Moments
    classifier_moments: Moments
    kappa: float
    feature_spread: float
    class_weights: Floats
    lens: LensState | None = None
    smoothing: Smoothing | None = None
    labels: Ints | None = None

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {
            "step": np.array(self.step),
            "kappa": np.array(self.kappa),
            "feature_spread": np.array(self.feature_spread),
            "class_weights": self.class_weights,
        }
        for name in ("network", *_MOMENTS, "lens", "smoothing"):
            if (part := getattr(self, name)) is not None:
                arrays |= nest(name, part.to_arrays())
        return arrays if self.labels is None else arrays | {"labels": self.labels}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        lens, smoothing = unnest("lens", arrays), unnest("smoothing", arrays)
        return cls(
            lens=LensState.from_arrays(lens) if lens else None,
            smoothing=Smoothing.from_arrays(smoothing) if smoothing else None,
            labels=arrays.get("labels"),
            step=int(arrays["step"]),
            network=Network.from_arrays(unnest("network", arrays)),
            kappa=float(arrays["kappa"]),
            feature_spread=float(arrays["feature_spread"]),
            class_weights=arrays["class_weights"],
            **{name: Moments.from_arrays(unnest(name, arrays)) for name in _MOMENTS},
        )


def start(rows: Rows, recipe: Recipe) -> TrainingState:
    """The state before the first step."""
    if rows.values.size == 0:
        raise ValueError("Training needs at least one row and one feature.")
    network, covariance = initial_network(rows, recipe)
    state = TrainingState(
        step=0,
        network=network,
        prototype_moments=Moments.zeros(network.prototypes, shared=True),
        decoder_moments=Moments.zeros(network.decoder),
        classifier_moments=Moments.zeros(network.classifier),
        kappa=float(recipe.kappa) if np.count_nonzero(rows.class_counts()) > 1 else 0.0,
        feature_spread=feature_spread(covariance),
        class_weights=class_weights(rows),
    )
    tuning = tuning_for(rows)
    strength = recipe.lens_strength(tuning)
    # Where all rows are alike, a lens would have nothing to look at.
    if not (state.kappa and strength and np.trace(covariance) > LEAST_VARIANCE):
        return state
    labels, guide = _labels_and_guide(rows, covariance)
    rows = _relabelled(rows, labels)
    identity = np.eye(len(covariance), dtype=np.float32)
    sigma = network.sigma * (1 + tuning.widening * min(strength, 1))
    return replace(
        state,
        network=replace(network, lens=identity, lens_strength=min(strength, 1), sigma=sigma),
        class_weights=class_weights(rows),
        lens=LensState.start(rows, covariance, guide, strength),
        # The classifier can overfit long before the lens is strong.
        smoothing=Smoothing.start(rows, min(4 * state.kappa * recipe.lens, 1)),
        labels=labels,
    )


@cached(WeakKeyDictionary[Rows, Any](), key=lambda rows, _: rows)
def _labels_and_guide(rows: Rows, covariance: Floats) -> tuple[Ints | None, Floats | None]:
    """Most of a start's work. No setting changes it, so every κ on the same rows shares it."""
    labels = spread_labels(rows)
    return labels, guiding_lens(_relabelled(rows, labels), covariance)


def _relabelled(rows: Rows, labels: Ints | None) -> Rows:
    return rows if labels is None else replace(rows, labels=labels)


def advance(state: TrainingState, rows: Rows, recipe: Recipe, steps: int) -> TrainingState:
    """The state `steps` later, or at the end of the run if that comes first.

    The result is the same to the bit however a run is sliced.
    """
    total, size = recipe.total_steps(len(rows)), recipe.batch_size(len(rows))
    rows, tuning = _relabelled(rows, state.labels), tuning_for(rows)
    with np.errstate(all="ignore"):  # Overflow is reported once, below.
        for step in range(state.step, min(state.step + steps, total)):
            if rows.weights is None:
                index = batch_index(len(rows), size, recipe.seed, step)
            else:
                index = weighted_index(rows.weights, size, recipe.seed, step)
            state = take_step(state, rows.take(index), recipe, total, tuning)
    _require_finite(state)
    return state


def train(rows: Rows, recipe: Recipe) -> TrainingState:
    """A whole run."""
    return advance(start(rows, recipe), rows, recipe, recipe.total_steps(len(rows)))


def take_step(
    state: TrainingState, batch: Rows, recipe: Recipe, total: int, tuning: Tuning = SMALL
) -> TrainingState:
    """One step of `total`: descend the loss, then let the anchor pull the map into order."""
    network, step = state.network, state.step + 1
    if state.smoothing:
        batch = state.smoothing.of(batch)
    updates, since_update = divmod(step, STEPS_PER_UPDATE)
    gradient = (banded_gradients if tuning.banded else gradients)(
        network,
        batch,
        state.kappa,
        state.class_weights,
        with_lens=bool(state.lens and not since_update),
    )
    disorder = gradient.disorder if isinstance(gradient, BandedGradients) else None
    rates = rates_at(
        state.step / total,
        recipe,
        state.kappa,
        network.n_classes,
        tuning,
        lens_strength=network.lens_strength,
        disorder=disorder,
    )

    prototypes, prototype_moments = descend(
        network.prototypes,
        network.grid.blur(gradient.prototypes, rates.blur_width),
        state.prototype_moments,
        rates.prototypes * state.feature_spread,
        step,
    )
    decoder, decoder_moments = descend(
        network.decoder, gradient.decoder, state.decoder_moments, rates.decoder, step
    )
    classifier, classifier_moments = descend(
        network.classifier, gradient.classifier, state.classifier_moments, rates.classifier, step
    )
    lens, lens_state = network.lens, state.lens
    if lens_state and lens is not None and gradient.lens is not None:
        lens, lens_state = lens_state.update(lens, gradient.lens, rates.pace, updates)
    # A weak anchor pulls every few steps and that much harder, which pays for the lens.
    pause = steps_per_pull(rates.anchor) if lens_state and not tuning.banded else 1
    anchor = 0 if step % pause else rates.anchor * pause
    network = replace(
        network,
        lens=lens,
        prototypes=_anchored(prototypes, network, batch, gradient, anchor),
        decoder=decoder,
        classifier=classifier,
        width=width_at(step / total, recipe, tuning),
        decoder_trained=gradient.decoder is not None,
        classifier_trained=gradient.classifier is not None,
    )
    return replace(
        state,
        step=step,
        network=network,
        lens=lens_state,
        prototype_moments=prototype_moments,
        decoder_moments=decoder_moments,
        classifier_moments=classifier_moments,
    )


def _anchored(
    prototypes: Floats,
    before: Network,
    batch: Rows,
    gradient: DenseGradients | BandedGradients,
    strength: float,
) -> Floats:
    if strength == 0:
        return prototypes
    if isinstance(gradient, DenseGradients):
        return prototypes + pull(prototypes, batch.values, gradient.neighbourhood, strength)
    return prototypes + blurred_pull(
        prototypes, batch.values, gradient.winners, before.grid, before.width, strength
    )


def _require_finite(state: TrainingState) -> None:
    network = state.network
    weights = (network.prototypes, network.lensed_prototypes, network.decoder, network.classifier)
    # The squares must be finite too, or no distance to a prototype would be.
    if not all(np.isfinite(np.vdot(array, array)) for array in weights):
        raise DivergedError(
            f"Training diverged by step {state.step}: the weights are no longer finite. "
            "Lower the rates, or bring sigma nearer to 1."
        )
