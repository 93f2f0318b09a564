"""The STA as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import (
    Tags,
    assert_all_finite,
    check_consistent_length,
    check_random_state,
    column_or_1d,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from sta_core.arrays import Floats, Ints, is_sparse
from sta_core.fitting.minibatches import weighted_index
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.relevance import focused
from sta_core.fitting.training import train
from sta_core.measures.importance import feature_importances
from sta_core.model.array_scaling import ArrayScaling
from sta_core.model.grid import Grid, default_grid
from sta_core.model.minus_one import AMBIGUOUS_MINUS_ONE, meaning_of_minus_one
from sta_core.model.numeric_label import bands_of
from sta_core.model.projection import MAX_UNPROJECTED_FEATURES, Projection
from sta_core.model.readout import read_out, winners
from sta_core.model.rows import UNLABELLED, Rows
from sta_core.model.scaling import TRANSFORMS, Transform
from sta_core.model.trained_map import TrainedMap

# Bytes are left as they are: as float64, pictures would take eight times the memory.
_DTYPES = [np.float64, np.float32, np.uint8]
# A numeric label is cut into this many classes for the measures that need some.
_BANDS = 4
# Weighted rows vote by a sample, of this many draws a row and at most so many more than the rows.
_VOTES_PER_ROW, _MOST_EXTRA_VOTES = 20, 200_000


class _Map(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """What the classifier and the regressor share."""

    def __init__(
        self,
        kappa: float = 0.5,
        grid: tuple[int, int] | None = None,
        n0: float | None = None,
        n_inf: float = 2,
        epochs: float | None = None,
        anchor: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
        *,
        sigma: float = 1.0,
        prototype_rate: float = 1.0,
        output_rate: float = 1.0,
        scale: bool = True,
        hexagonal: bool = False,
        lens: float = 1.0,
        transforms: Transform = "auto",
    ) -> None:
        self.kappa = kappa
        self.grid = grid
        self.n0 = n0
        self.n_inf = n_inf
        self.epochs = epochs
        self.anchor = anchor
        self.random_state = random_state
        self.sigma = sigma
        self.prototype_rate = prototype_rate
        self.output_rate = output_rate
        self.scale = scale
        self.hexagonal = hexagonal
        self.lens = lens
        self.transforms = transforms

    def _fit(
        self,
        features: Any,
        labels: Ints | None,
        n_classes: int,
        sample_weight: ArrayLike | None,
        numbers: Floats | None = None,
    ) -> Self:
        check_consistent_length(features, labels)
        weights = _as_weights(sample_weight, features.shape[0])
        if not (kept := weights > 0).all():
            features, weights = features[kept], weights[kept]
            labels = None if labels is None else labels[kept]
            numbers = None if numbers is None else numbers[kept]
            if labels is not None and (labels == UNLABELLED).all():
                raise ValueError("Every row that has a label has a weight of zero.")
        self.recipe_ = self._recipe(len(weights), n_classes)
        self.scaling_ = self._scaling(features)
        scaled = self.scaling_.apply(features)
        projection = Projection.fit(scaled)
        rows = replace(projection.project(scaled, labels, n_classes), numbers=numbers)
        if self.recipe_.has_lens and (focus := focused(projection, scaled, rows)):
            projection, rows = focus, focus.project_again(scaled, rows)
        if is_sparse(scaled):
            projection = replace(projection, mean=projection.mean + self.scaling_.zeros)
        self.projection_ = projection
        if np.ptp(weights):
            rows = replace(rows, weights=weights / weights.mean())

        state = train(rows, self.recipe_)
        if rows.weights is not None:
            votes = min(_VOTES_PER_ROW * len(rows), len(rows) + _MOST_EXTRA_VOTES)
            rows = rows.take(weighted_index(rows.weights, votes, self.recipe_.seed, state.step))
        self.n_iter_ = state.step
        self.map_ = TrainedMap.of(state.network, rows)
        self.prototypes_ = self._unscaled(self.map_.prototypes).reshape(*self.map_.grid.shape, -1)
        self.feature_importances_ = feature_importances(
            state.network, self.projection_, rows.values
        )
        return self

    def transform(self, X: ArrayLike) -> Ints:
        """Each row's unit as (row, column), shape (n, 2)."""
        rows = self.to_rows(X)
        return self.map_.grid.coordinates[winners(self.map_.network, rows.values)]

    def embed(self, X: ArrayLike) -> Floats:
        """Each row's position inside and between the cells, as (row, column): shape (n, 2)."""
        rows = self.to_rows(X)
        x, y = read_out(self.map_.network, rows).position.T
        return np.column_stack([y / self.map_.grid.row_height, x])

    def reconstruct(self, X: ArrayLike) -> Floats:
        """Each row in the units of X: from the decoder, or at `kappa=1` its prototype."""
        rows = self.to_rows(X)
        return self._unscaled(self.map_.reconstruct(rows))

    def to_rows(self, X: ArrayLike) -> Rows:
        """X scaled and projected, as `map_` takes it."""
        check_is_fitted(self, "map_")
        features, projection = self._validated(X, reset=False), self.projection_
        if is_sparse(features):
            projection = replace(projection, mean=projection.mean - self.scaling_.zeros)
        return projection.project(self.scaling_.apply(features))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The names of `transform`'s two columns."""
        check_is_fitted(self, "map_")
        return np.array(["map_row", "map_column"], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []  # Grid positions are integers.
        tags.input_tags.sparse = True
        return tags

    def _recipe(self, n_rows: int, n_classes: int) -> Recipe:
        if self.grid is None:
            # At kappa 0 not even the number of classes may shape the map.
            grid = default_grid(n_rows, n_classes if self.kappa else 0)
        elif np.shape(self.grid) == (2,):
            grid = Grid(*self.grid)
        else:
            raise ValueError(f"grid must be (rows, columns) or None, not {self.grid!r}.")
        if isinstance(self.random_state, Integral):
            seed = int(self.random_state)
        else:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        return Recipe(
            kappa=self.kappa,
            grid=replace(grid, hexagonal=self.hexagonal),
            n0=self.n0,
            n_inf=self.n_inf,
            epochs=self.epochs,
            sigma=self.sigma,
            prototype_rate=self.prototype_rate,
            output_rate=self.output_rate,
            anchor=self.anchor,
            seed=seed,
            lens=self.lens,
        )

    def _validated(self, X: ArrayLike, *, reset: bool = True) -> Any:
        """An array or, of wide sparse data, a CSR matrix."""
        features = validate_data(self, X, dtype=_DTYPES, accept_sparse="csr", reset=reset)
        is_narrow = features.shape[1] <= MAX_UNPROJECTED_FEATURES
        return features.toarray() if is_sparse(features) and is_narrow else features

    def _scaling(self, features: Any) -> ArrayScaling:
        if self.transforms not in TRANSFORMS:
            raise ValueError(f"transforms must be one of {TRANSFORMS}, not {self.transforms!r}.")
        if not self.scale:
            return ArrayScaling.off(features.shape[1])
        return ArrayScaling.fit(features, self.transforms)

    def _unscaled(self, values: Floats) -> Floats:
        return self.scaling_.restore(self.projection_.restore(values))


class STA(ClassifierMixin, _Map):  # type: ignore[misc]
    """The Soft-supervised Topological Autoencoder (Hartono, IEEE Access, 2020).

    A two-dimensional map, organised by the features at `kappa=0` and by the labels at `kappa=1`.

    Parameters
    ----------
    kappa : float from 0 to 1
        The classifier's share of the loss. At 0 the labels have no effect on the map.
    grid : (rows, columns), each from 2 to 64, or None to choose from the data
    n0, n_inf : float
        The neighbourhood's width at the start and at the end. `n0=None` is 20.
    epochs : float or None
        Passes over the rows, possibly fractional. None picks a budget of steps.
    anchor : float
        Multiplies the Kohonen pull that keeps the map in order. 0 trains on the paper's loss alone.
    random_state : int, RandomState or None
        Decides the order of the rows.
    sigma, prototype_rate, output_rate : float
        Multiply the default radius of a unit's response, and the default learning rates.
    scale : bool
        Scale each feature to [0, 1], and clip wild values, as the dashboard does. Switch it off
        only for features that lie there already.
    hexagonal : bool
        Use hexagonal cells, with odd rows shifted right by half a cell. `map_.grid.positions`
        has their centres.
    lens : float
        Multiplies the strength of the metric that the labels teach. 0 is the paper's network.
    transforms : "auto", "none", "log", "arcsinh" or "clr"
        How skewed features are evened out before they are scaled. "auto" takes an arcsinh of
        those with a long tail, and centred log ratios of a wide table of counts.

    Attributes
    ----------
    prototypes_ : array of shape (rows, columns, features), in the units of X
    classes_ : array of shape (classes,), empty after a fit without labels
    feature_importances_ : array of shape (features,), each one's share of the map's distances
    map_ : TrainedMap
    recipe_ : Recipe
    projection_ : Projection
    n_iter_ : int, the number of training steps
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train a map. A label may be None or NaN, and such rows still shape the map.

        So may it be -1, beside the classes 0, 1, 2 and so on. Labels of ±1 are two classes.
        X may be sparse. Rows are drawn in proportion to `sample_weight`, and 0 leaves one out.
        """
        features = self._validated(X)
        labels = None
        self.classes_: NDArray[Any] = np.empty(0)
        if y is not None:
            self.classes_, labels = _encode_labels(y)
        return self._fit(features, labels, len(self.classes_), sample_weight)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's class: from the classifier, or at `kappa=0` from the unit vote.

        The classifier favours a rare class, so that it is found: it may be predicted where its
        probability is not the highest. For the likeliest class, take the largest `predict_proba`.
        """
        rows = self.to_rows(X)
        self._require_classes()
        return self.classes_[self.map_.place(rows).predicted]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's probability, shape (n, classes), calibrated on the training rows."""
        rows = self.to_rows(X)
        self._require_classes()
        return self.map_.probabilities(rows)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy on the rows that have a label, or NaN if none has."""
        predicted = self.predict(X)
        given, known = _given_labels(y)
        check_consistent_length(predicted, given, sample_weight)
        # The fit has decided what -1 means: a fold may show too few classes to tell.
        if -1 not in self.classes_.tolist():
            known[known] = given[known] != -1
        if not known.any():
            return np.nan
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        truth = _plainly_typed(given[known])
        return float(accuracy_score(truth, predicted[known], sample_weight=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

    def _require_classes(self) -> None:
        if not len(self.classes_):
            raise ValueError("This STA was fitted without labels, so it has no class to predict.")


class STARegressor(RegressorMixin, _Map):  # type: ignore[misc]
    """`STA` with a number as the label. It has the same parameters, and no `classes_`."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train a map. A label may be NaN, and such rows still shape the map."""
        if y is None:
            raise ValueError("STARegressor requires y to be passed, but the target y is None.")
        features, numbers = self._validated(X), _as_numbers(y)
        known = ~np.isnan(numbers)
        labels = np.full(len(numbers), UNLABELLED, np.int32)
        labels[known] = bands_of(numbers[known], _BANDS)
        return self._fit(features, labels, int(labels.max()) + 1, sample_weight, numbers)

    def predict(self, X: ArrayLike) -> Floats:
        """In the label's units: from the head, or at `kappa=0` the mean around the row's unit."""
        rows = self.to_rows(X)
        # In float32, a row's last digit would depend on the rows that come with it.
        return np.asarray(self.map_.place(replace(rows, values=rows.values.astype(float))).number)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² on the rows that have a label."""
        predicted, numbers = self.predict(X), _as_numbers(y)
        check_consistent_length(predicted, numbers, sample_weight)
        known = ~np.isnan(numbers)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(r2_score(numbers[known], predicted[known], sample_weight=weights))


def _as_numbers(y: ArrayLike) -> Floats:
    numbers: Floats = column_or_1d(y, warn=True).astype(np.float64)
    assert_all_finite(numbers, allow_nan=True, input_name="y")
    if np.isnan(numbers).all():
        raise ValueError("Input y contains NaN only. For a map without labels, use STA.")
    return numbers


def _as_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},), not {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise ValueError("No sample weight may be negative, and not all may be zero.")
    return weights


def _encode_labels(y: ArrayLike) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's class number."""
    given, known = _given_labels(y)
    if not known.any():
        raise ValueError("Input y contains NaN or None only. For a map without labels, omit y.")
    meaning = meaning_of_minus_one(given[known].tolist())
    if meaning == "unlabelled":
        known[known] = given[known] != -1
    elif meaning == "ambiguous":
        warnings.warn(AMBIGUOUS_MINUS_ONE, stacklevel=3)
    present = _plainly_typed(given[known])
    if present.dtype.kind == "f":
        assert_all_finite(present, input_name="y")
    check_classification_targets(present)
    labels = np.full(len(given), UNLABELLED, np.int32)
    classes, labels[known] = np.unique(present, return_inverse=True)
    return classes, labels


def _given_labels(y: ArrayLike) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The labels as an array, and which of them are not missing."""
    # NumPy would turn a NaN in a list of strings into the class "nan".
    given = column_or_1d(np.array(y, dtype=object) if isinstance(y, list | tuple) else y, warn=True)
    if given.dtype == object:
        return given, np.array([not _is_missing(label) for label in given], dtype=bool)
    return given, given == given


def _plainly_typed(labels: NDArray[Any]) -> NDArray[Any]:
    """Numbers that were objects for the sake of a None become numbers again."""
    if labels.dtype != object or any(isinstance(label, str) for label in labels):
        return labels
    return np.array(labels.tolist())


def _is_missing(label: object) -> bool:
    """None, or anything that is not plainly equal to itself: NaN, NaT and pandas' NA."""
    same = label == label
    return label is None or not (isinstance(same, bool | np.bool_) and same)
