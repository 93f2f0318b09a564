"""Training, as a pure function from state to state."""

from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, nest, unnest
from sta_core.fitting.adam import Moments, descend
from sta_core.fitting.anchor import LEAST_ANCHOR, adjusted, blurred_pull, pull, steps_per_pull
from sta_core.fitting.calibration import calibrated
from sta_core.fitting.gradients import DenseGradients, Gradients, gradients
from sta_core.fitting.initialisation import (
    LEAST_VARIANCE,
    class_weights,
    feature_spread,
    initial_network,
)
from sta_core.fitting.lens import STEPS_PER_UPDATE, WIDENING, LensState, guiding_lens
from sta_core.fitting.minibatches import batch_index, weighted_index
from sta_core.fitting.noise import Noise
from sta_core.fitting.propagation import propagate_labels
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import BLUR, growth, rates_at, width_at
from sta_core.fitting.strip_gradients import LEAST_STRIP_BATCH, strip_gradients
from sta_core.model.network import Network, runners_up
from sta_core.model.rows import Rows

_MOMENTS = ("prototype_moments", "decoder_moments", "classifier_moments")


class DivergedError(ValueError):
    """The settings drove a weight to infinity or NaN."""


@dataclass(frozen=True, eq=False)
class TrainingState:
    """All that is needed to go on training, beside the rows and the recipe.

    From `kappa` on, the fields are facts about the rows, kept so that no slice reads them all.
    `kappa` is the recipe's, or 0 where the rows show fewer than two classes to tell apart. `lens`,
    `noise` and `labels` are None for the paper's network, and `labels` also where none is guessed.
    `least_anchor` is what the map has lately needed to stay in order.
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
    noise: Noise | None = None
    labels: Ints | None = None
    least_anchor: float = LEAST_ANCHOR

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {
            "step": np.array(self.step),
            "kappa": np.array(self.kappa),
            "feature_spread": np.array(self.feature_spread),
            "class_weights": self.class_weights,
            "least_anchor": np.array(self.least_anchor),
        }
        for name in ("network", *_MOMENTS, "lens", "noise"):
            if (part := getattr(self, name)) is not None:
                arrays |= nest(name, part.to_arrays())
        return arrays if self.labels is None else arrays | {"labels": self.labels}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        lens = unnest("lens", arrays)
        noise = unnest("noise", arrays) or unnest("smoothing", arrays)  # As once stored.
        return cls(
            lens=LensState.from_arrays(lens) if lens else None,
            noise=Noise.from_arrays(noise) if noise else None,
            least_anchor=float(arrays.get("least_anchor", LEAST_ANCHOR)),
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
    # Where all rows are alike, a lens would have nothing to look at.
    has_lens = recipe.has_lens and rows.tells_classes_apart
    has_lens &= bool(np.trace(covariance) > LEAST_VARIANCE)
    taught, weights = as_taught(rows, has_lens=has_lens)
    state = TrainingState(
        step=0,
        network=network,
        prototype_moments=Moments.zeros(network.prototypes, shared=True),
        decoder_moments=Moments.zeros(network.decoder),
        classifier_moments=Moments.zeros(network.classifier),
        kappa=float(recipe.kappa) if rows.tells_classes_apart else 0.0,
        feature_spread=feature_spread(covariance),
        class_weights=weights,
    )
    if not has_lens:
        return state
    strength = recipe.lens_strength(is_number=rows.target.is_number)
    identity = np.eye(len(covariance), dtype=np.float32)
    guide, size = _guide(rows, taught, covariance), recipe.batch_size(len(rows))
    lens = LensState.start(taught, covariance, guide, strength, growth(size))
    sigma = network.sigma * (1 + WIDENING * min(strength, 1))
    return replace(
        state,
        network=replace(network, lens=identity, lens_strength=min(strength, 1), sigma=sigma),
        lens=lens,
        # The classifier can overfit long before the lens is strong.
        noise=Noise.start(taught, min(4 * state.kappa * recipe.lens, 1)),
        labels=None if taught is rows else taught.labels,
    )


def as_taught(rows: Rows, *, has_lens: bool) -> tuple[Rows, Floats]:
    """The training rows with the labels that a map learns, given or guessed; and class weights."""
    rows = _relabelled(rows, _propagated(rows) if has_lens else None)
    return rows, class_weights(rows)


# These two are most of a start's work. No setting changes them, so every κ on the rows shares it.
_propagated = cached(WeakKeyDictionary[Rows, Any](), key=lambda rows: rows)(propagate_labels)


@cached(WeakKeyDictionary[Rows, Any](), key=lambda rows, *_: rows)
def _guide(rows: Rows, taught: Rows, covariance: Floats) -> Floats:
    return guiding_lens(taught, covariance)


def _relabelled(rows: Rows, labels: Ints | None) -> Rows:
    return rows if labels is None else replace(rows, labels=labels)


def advance(state: TrainingState, rows: Rows, recipe: Recipe, steps: int) -> TrainingState:
    """The state `steps` later, or at the end of the run if that comes first.

    The result is the same to the bit however a run is sliced.
    """
    total, size = recipe.total_steps(len(rows)), recipe.batch_size(len(rows))
    given, rows = rows, _relabelled(rows, state.labels)
    with np.errstate(all="ignore"):  # Overflow is reported once, below.
        for step in range(state.step, min(state.step + steps, total)):
            if rows.weights is None:
                index = batch_index(len(rows), size, recipe.seed, step)
            else:
                index = weighted_index(rows.weights, size, recipe.seed, step)
            state = take_step(state, rows.take(index), recipe, total)
    _require_finite(state)
    if state.step < total:
        return state
    return replace(state, network=calibrated(state.network, given, state.class_weights))


def train(rows: Rows, recipe: Recipe) -> TrainingState:
    """A whole run."""
    return advance(start(rows, recipe), rows, recipe, recipe.total_steps(len(rows)))


def take_step(state: TrainingState, batch: Rows, recipe: Recipe, total: int) -> TrainingState:
    """One step of `total`: descend the loss, then let the anchor pull the map into order."""
    network, step = state.network, state.step + 1
    if state.noise:
        batch = state.noise.of(batch)
    updates, since_update = divmod(step, STEPS_PER_UPDATE)
    gradient = (strip_gradients if len(batch) >= LEAST_STRIP_BATCH else gradients)(
        network,
        batch,
        state.kappa,
        state.class_weights,
        with_lens=bool(state.lens and not since_update),
    )
    least_anchor = state.least_anchor
    rates = rates_at(state.step / total, recipe, state.kappa, network, len(batch), least_anchor)
    if not since_update:
        seconds = runners_up(gradient.distances, gradient.winners)
        in_order = np.count_nonzero(network.grid.adjacent(gradient.winners, seconds))
        must_fold = state.kappa > 0 and state.lens is None
        least_anchor = adjusted(least_anchor, 1 - in_order / len(batch), must_fold=must_fold)

    prototypes, prototype_moments = descend(
        network.prototypes,
        network.grid.blur(gradient.prototypes, BLUR * network.width),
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
    pause = steps_per_pull(rates.anchor)
    anchor = 0 if step % pause else rates.anchor * pause
    network = replace(
        network,
        lens=lens,
        prototypes=_anchored(prototypes, network, batch, gradient, anchor),
        decoder=decoder,
        classifier=classifier,
        width=width_at(step / total, recipe, len(batch)),
        decoder_trained=gradient.decoder is not None,
        classifier_trained=gradient.classifier is not None,
    )
    return replace(
        state,
        step=step,
        network=network,
        lens=lens_state,
        least_anchor=least_anchor,
        prototype_moments=prototype_moments,
        decoder_moments=decoder_moments,
        classifier_moments=classifier_moments,
    )


def _anchored(
    prototypes: Floats,
    before: Network,
    batch: Rows,
    gradient: Gradients,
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
