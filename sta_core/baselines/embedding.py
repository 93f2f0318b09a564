"""Run a method on a split: sample, fit, place and score."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, Ints
from sta_core.baselines.catalog import METHODS, Method
from sta_core.baselines.fitted import Fit
from sta_core.baselines.scores import map_score, trustworthiness
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows

# No method samples fewer, and samples are nested, so all are scored on the very same rows.
SCORED_ROWS = 2_000
MIN_ROWS = 5
_PLACED_AT_ONCE = 4_000


@dataclass(frozen=True, eq=False)
class Embedding:
    """One method's picture of the training rows, then the held-out ones.

    Attributes:
        positions: float32 (n, 2), as (x, y); NaN for a row that was not placed.
        on_grid: whether the positions lie on the recipe's grid.
        seconds: to fit and to place, without imports and scoring.
        note: a sentence on what was left out, or "".
        trustworthiness: of the training rows' positions.
        map_score: of the held-out rows' labels, as predicted by the training rows near them.
    """

    positions: Floats
    on_grid: bool
    seconds: float
    note: str
    trustworthiness: float | None
    map_score: float | None


def embed(name: str, train: Rows, held_out: Rows, recipe: Recipe) -> Embedding:
    """Draw the rows. If the method cannot learn from them, it places none and notes why."""
    if name not in METHODS:
        raise ValueError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    method = METHODS[name]
    if not method.available:
        raise ValueError(f"{method.title} needs the extra: install sta-explorer[{method.extra}].")
    learnt = _sample(len(train), method.most_rows, recipe.seed)
    sample = train if len(learnt) == len(train) else train.take(learnt)
    if obstacle := _obstacle(method, sample):
        nowhere = _unplaced(len(train) + len(held_out))
        return Embedding(nowhere, method.on_grid, 0.0, obstacle, None, None)

    fit = method.load()
    began = time.perf_counter()
    with warnings.catch_warnings():
        # The libraries warn of what they go on to mend, such as a graph in several pieces.
        warnings.simplefilter("ignore")
        at_train, at_held = _positions(method, fit, sample, learnt, train, held_out, recipe)
    seconds = time.perf_counter() - began

    scored = _scored(at_train, recipe.seed)
    positions = np.concatenate([at_train, at_held])
    return Embedding(
        positions=positions,
        on_grid=method.on_grid,
        seconds=seconds,
        note=_note(method, len(train), len(held_out)),
        trustworthiness=trustworthiness(train.values[scored], at_train[scored]),
        map_score=map_score(train, held_out, positions),
    )


def _sample(n_rows: int, most: int | None, seed: int) -> Ints:
    return np.arange(n_rows) if most is None else np.sort(sample_index(n_rows, most, seed))


def _scored(positions: Floats, seed: int) -> Ints:
    index = sample_index(len(positions), SCORED_ROWS, seed)
    return index[np.isfinite(positions[index]).all(axis=1)]


def _obstacle(method: Method, rows: Rows) -> str:
    if not method.on_grid and (len(rows) < MIN_ROWS or not np.ptp(rows.values, axis=0).any()):
        return f"{method.title} needs at least {MIN_ROWS} training rows, not all the same."
    if method.needs_labels and np.count_nonzero(rows.class_counts()) < 2:
        return f"{method.title} needs training rows of at least two classes."
    return ""


def _positions(
    method: Method,
    fit: Fit,
    sample: Rows,
    learnt: Ints,
    train: Rows,
    held_out: Rows,
    recipe: Recipe,
) -> tuple[Floats, Floats]:
    fitted = fit(sample, recipe)
    at_train, at_held = _unplaced(len(train)), _unplaced(len(held_out))
    if fitted.positions is not None:
        at_train[learnt] = fitted.positions
    if fitted.place is None:
        return at_train, at_held
    if method.places == "all":
        return _place(fitted.place, train.values), _place(fitted.place, held_out.values)
    chosen = _sample(len(held_out), method.most_rows, recipe.seed)
    at_held[chosen] = _place(fitted.place, held_out.values[chosen])
    return at_train, at_held


def _place(place: Callable[[Floats], Floats], values: Floats) -> Floats:
    positions = _unplaced(len(values))
    for first in range(0, len(values), _PLACED_AT_ONCE):
        part = slice(first, first + _PLACED_AT_ONCE)
        positions[part] = place(values[part])
    return positions


def _unplaced(n_rows: int) -> Floats:
    return np.full((n_rows, 2), np.nan, np.float32)


def _note(method: Method, n_train: int, n_held_out: int) -> str:
    most, clauses = method.most_rows, []
    if most is not None and n_train > most:
        verb = "learns from" if method.places == "all" else "shows"
        clauses.append(f"{verb} a sample of {most:,} of the {n_train:,} training rows")
    if method.places == "none" and n_held_out:
        clauses.append("cannot place new rows, so the held-out rows are missing")
    if method.places == "sample" and most is not None and n_held_out > most:
        clauses.append(f"places {most:,} of the {n_held_out:,} held-out rows")
    return f"{method.title} {' and '.join(clauses)}." if clauses else ""
