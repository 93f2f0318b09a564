"""How numbers come to lie in [0, 1]: long tails are evened out, and wild values are clipped.

`STA` and the service both scale by this. Every figure is from the training rows, without labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, chunks, is_sparse

Transform = Literal["auto", "none", "log", "arcsinh", "clr"]
TRANSFORMS: tuple[Transform, ...] = get_args(Transform)
PerColumn = Any
"""One number for one column, or an array with one for each column."""

# At full weight a 0/1 column has several times the variance of a measurement scaled to [0, 1].
DISCRETE_WEIGHT = 0.25
# The skewness of the upper half of a normal distribution.
_PLAINLY_SKEWED = 1.0
# A column that spans fewer of its own least differences has no tail, however skewed it is.
_TAIL = 20
# Where the arcsinh may turn from a line into a logarithm, in standard deviations.
_KNEES = (1, 0.3, 0.1, 0.03, 0.01, 0.003)
# Values below zero are noise about zero, as in cytometry. It ends at about thrice their median.
_NOISE_REACH = 3
# Far beyond its knee an arcsinh is a logarithm, so one formula serves both.
_LOG_KNEE = 1e-6
# Fewer values than this show neither a tail nor a wild value.
_LEAST_VALUES = 8
_SHAPE_QUANTILES = 400
_SAMPLE_CELLS, _LEAST_SAMPLE_ROWS = 8_000_000, 2_000
# A table of counts, as of genes or taxa, is wide, and its large counts dwarf the usual one.
LEAST_COUNT_COLUMNS, _COUNT_SHARE, _COUNT_TAIL = 50, 0.9, 5


@dataclass(frozen=True, eq=False)
class Scale:
    """Clip to [low, high], bend by `arcsinh((x - origin) / knee)`, and divide by `span`.

    A knee of 0 leaves the column straight. Only `span` is in bent units.
    """

    low: PerColumn
    high: PerColumn
    span: PerColumn
    origin: PerColumn = 0.0
    knee: PerColumn = 0.0

    def bent(self, values: PerColumn) -> PerColumn:
        if not np.any(is_bent := np.greater(self.knee, 0)):
            return values
        ratios = np.asarray((values - self.origin) / np.where(is_bent, self.knee, 1))
        return np.arcsinh(ratios, out=np.array(values, np.float64), where=is_bent)

    def straight(self, bent: PerColumn) -> PerColumn:
        is_bent = np.greater(self.knee, 0)
        return np.where(is_bent, self.origin + self.knee * np.sinh(bent * is_bent), bent)

    def apply(self, values: NDArray[Any]) -> Floats:
        # In float64, so that 1e9 + 0.5 keeps its half.
        scaled: Floats = self.bent(np.clip(values, self.low, self.high, dtype=np.float64))
        scaled -= self.bent(self.low)
        scaled /= self.span
        return scaled

    def restore(self, scaled: Floats) -> Floats:
        start, stop = self.bent(self.low), self.bent(self.high)
        bent = np.clip(start + scaled.astype(np.float64) * self.span, start, stop)
        return np.asarray(self.straight(bent).clip(self.low, self.high))

    def excess(self, values: Floats) -> Floats:
        """How far each value lies above the range, in spans. Below it is negative."""
        beyond = self.bent(values) - self.bent(np.clip(values, self.low, self.high))
        return np.asarray(np.nan_to_num(beyond) / self.span)


@dataclass(frozen=True)
class Depth:
    """Centred log ratios, as counts: each row is brought to the usual geometric mean.

    A logarithm then gives the ratios. Zeros stay zeros, or they would spell out each row's depth.
    """

    pseudocount: float
    usual: float

    @classmethod
    def fit(cls, counts: Floats) -> Self:
        least = np.min(counts, where=counts > 0, initial=np.inf)
        pseudocount = float(least) / 2 if np.isfinite(least) else 1.0
        return cls(pseudocount, float(np.median(cls(pseudocount, 0).levels(counts))))

    def levels(self, counts: Any) -> Floats:
        """The mean logarithm of each row's counts. A missing count is left out."""
        if is_sparse(counts):
            logs = (counts.maximum(0) / self.pseudocount).log1p()
            return np.asarray(logs.sum(axis=1) / counts.shape[1]).ravel()
        sums = np.nansum(np.log1p(counts.clip(min=0) / self.pseudocount), axis=1, dtype=np.float64)
        return np.asarray(sums / np.count_nonzero(counts == counts, axis=1).clip(min=1))

    def factors(self, counts: Any) -> Floats:
        """What to multiply each row by."""
        factors: Floats = np.exp(self.usual - self.levels(counts))
        return factors


def is_count(columns: Floats) -> NDArray[np.bool_]:
    """Which of (columns, rows) are the counts of a table of counts. In other tables none is."""
    is_whole = ((columns >= 0) & (columns == columns.round()) | np.isnan(columns)).all(axis=1)
    if is_whole.sum() < max(LEAST_COUNT_COLUMNS, _COUNT_SHARE * len(columns)):
        return np.zeros(len(columns), bool)
    present = columns[(columns > 0) & is_whole[:, None]]
    usual, large = np.quantile(present, [0.5, 0.95]) if len(present) else (0, 0)
    return np.asarray(is_whole & (large > _COUNT_TAIL * usual))


def sample_rows(n_rows: int, width: int) -> NDArray[np.intp]:
    """Enough rows to tell what the columns are like."""
    size = min(n_rows, max(_SAMPLE_CELLS // max(width, 1), _LEAST_SAMPLE_ROWS))
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))


def discrete_weights(is_discrete: NDArray[np.bool_]) -> Floats:
    """Turn down categories and 0/1 columns, if there are measurements for them to swamp."""
    return np.where(is_discrete & ~is_discrete.all(), DISCRETE_WEIGHT, 1.0)


def column_figures(
    columns: NDArray[Any], transforms: Sequence[Transform], pseudocount: float = 0
) -> dict[str, NDArray[Any]]:
    """For each of (columns, rows): the fields of `Scale`, `fill` and `two_valued`.

    NaN is missing. A `clr` column comes at the usual depth already, with that `pseudocount`.
    """
    parts = [
        _figures(_Ordered(columns[part]), np.array(transforms[part]), pseudocount)
        for part in chunks(len(columns), columns.shape[1], least=1)
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class _Ordered:
    """Each column's values in order, with the missing ones last."""

    def __init__(self, columns: NDArray[Any]) -> None:
        self.values = np.array(columns, np.float64, order="C")
        self.values.sort(axis=1)
        self.count = np.count_nonzero(self.values == self.values, axis=1)
        self.least, self.most = self.at(0), self.at(self.count - 1)
        unusual = self.count - (self.values == self.at(self.count // 2)[:, None]).sum(axis=1)
        # In a sparse column the signal is the few unusual values, so only they count.
        population = np.where(2 * unusual < self.count, unusual, self.count)
        is_cut = (unusual > 2) & (self.count >= _LEAST_VALUES)
        cut = np.where(is_cut, np.maximum(1, population // 100), 0)
        # The bulk is the range, less the outer 1% at each end.
        self.first, self.last = self.at(cut), self.at(self.count - 1 - cut)

    def at(self, ranks: PerColumn) -> Floats:
        """A column with no value at all counts as zeros."""
        within = np.minimum(ranks, self.count - 1)
        return np.asarray(np.nan_to_num(self.values[np.arange(len(self.values)), within]))

    def up_to(self, limits: PerColumn) -> NDArray[np.intp]:
        return np.asarray(np.count_nonzero(self.values <= np.reshape(limits, (-1, 1)), axis=1))

    def shape(self) -> Floats:
        """Even quantiles of the bulk, less the values at the minimum, which hide or fake a tail."""
        start = self.up_to(self.least)[:, None]
        size, stop = min(_SHAPE_QUANTILES, self.values.shape[1]), self.count[:, None]
        ranks = start + ((np.arange(size) + 0.5) / size * (stop - start)).astype(int)
        found = np.take_along_axis(self.values, np.minimum(ranks, stop - 1), axis=1)
        return np.asarray(np.nan_to_num(found).clip(self.first[:, None], self.last[:, None]))


def _figures(
    ordered: _Ordered, transforms: NDArray[np.str_], pseudocount: float
) -> dict[str, NDArray[Any]]:
    origin, knee = _arcsinh(ordered, transforms)
    least_positive = ordered.at(ordered.up_to(0))
    room_for_zeros = np.where(least_positive > 0, least_positive / 2, 1) * (ordered.least <= 0)
    origin = np.select(
        [transforms == "log", transforms == "clr"], [-room_for_zeros, -pseudocount], origin
    )
    knee = np.where(np.isin(transforms, ("log", "clr")), _LOG_KNEE * (ordered.least - origin), knee)
    # Wild values are judged once bent, when a long tail is no longer one.
    curve = Scale(ordered.least, ordered.most, 1.0, origin, knee)
    start, stop = curve.bent(ordered.first), curve.bent(ordered.last)
    low = np.maximum(ordered.least, curve.straight(start - (stop - start) / 2))
    high = np.minimum(ordered.most, curve.straight(stop + (stop - start) / 2))
    span = curve.bent(high) - curve.bent(low)
    next_value = ordered.at(ordered.up_to(ordered.first))
    return {
        "low": low,
        "high": high,
        "span": np.where(span > 0, span, 1.0),
        "origin": origin,
        "knee": knee,
        "fill": ordered.at((ordered.count - 1) // 2),
        "two_valued": (ordered.first < ordered.last) & (next_value == ordered.last),
    }


def _arcsinh(ordered: _Ordered, transforms: NDArray[np.str_]) -> tuple[Floats, Floats]:
    """Each column's origin, and the knee that leaves the least skew; or 0 to stay straight."""
    shape = ordered.shape()
    origin = np.where(ordered.most > 0, ordered.least.clip(min=0), ordered.least)
    below = np.count_nonzero(ordered.values < origin[:, None], axis=1)
    is_noisy, next_rank = below >= _LEAST_VALUES, ordered.up_to(ordered.least)
    # The least difference that means anything: the noise about zero, or a count's first step.
    grain = ordered.at(next_rank) - ordered.least
    grain = np.where(is_noisy, -_NOISE_REACH * ordered.at(below // 2), grain)
    has_tail = (_skewness(shape) > _PLAINLY_SKEWED) & (ordered.last - origin > _TAIL * grain)
    has_tail &= ordered.count - next_rank >= _LEAST_VALUES
    chosen = (transforms == "arcsinh") | ((transforms == "auto") & has_tail)
    offsets = (shape - origin[:, None])[chosen]
    spread = offsets.std(axis=1)
    knees = np.outer(_KNEES, np.where(spread > 0, spread, 1))
    left = [np.abs(_skewness(np.arcsinh(offsets / each[:, None]))) for each in knees]
    knee = np.zeros(len(shape))
    knee[chosen] = knees[np.argmin(left, axis=0), np.arange(len(offsets))]
    return origin * chosen, np.where(is_noisy, grain, np.maximum(knee, grain)) * chosen


def _skewness(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=1, keepdims=True)
    reach = np.ptp(columns, axis=1, keepdims=True)
    centred = np.divide(centred, reach, out=np.zeros_like(centred), where=reach > 0)
    squares = centred * centred
    return np.asarray((squares * centred).mean(axis=1) / (squares.mean(axis=1) + 1e-30) ** 1.5)
