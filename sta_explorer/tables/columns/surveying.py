"""A sample of a data set, in the form that the searches for groups and confounders take."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sta_core.analysis.survey import Survey, ranks
from sta_core.arrays import Floats
from sta_explorer.tables.columns.groups import Codes, ordered, row_groups
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.schema import Kind, Role

MOST_ROWS = 20_000
_MOST_CELLS, _COLUMNS = 1_000_000, (48, 256)
_MOST_CELLS_IN_FULL = 10_000_000
_MOST_LEVELS = 20
# Two categories then differ by about as much as two ranks do on average.
_CATEGORY_WEIGHT = 0.3
# In a wide table, what describes a sample stands before the measurements or after them.
_NARROW, _EDGE = 60, 15


def surveyed_rows(dataset: Dataset, label: str) -> Codes:
    """Labelled rows in a random order, with one of each set of copies."""
    features = dataset.features(label)
    some = [features[source] for source in _evenly(len(features), _COLUMNS[1])]
    labelled = np.flatnonzero(dataset.given_classes(label).codes >= 0)
    random = np.random.default_rng(0)
    if len(labelled) > 10 * MOST_ROWS:
        labelled = np.sort(random.choice(labelled, 10 * MOST_ROWS, replace=False))
    copies = row_groups(dataset.table[some].take(labelled), None)
    return random.permutation(labelled[np.unique(copies, return_index=True)[1]])[:MOST_ROWS]


def survey_of(dataset: Dataset, label: str, rows: Codes, *, in_full: bool = False) -> Survey:
    """Its `sources` are positions among the label's features. A wide table gives some of them."""
    features = dataset.features(label)
    count = int(np.clip(_MOST_CELLS // len(rows), *_COLUMNS))
    chosen = _evenly(len(features), max(count, in_full * _MOST_CELLS_IN_FULL // len(rows)))
    is_number = np.array([dataset.column(features[n]).kind is Kind.number for n in chosen])
    numbers = ranks(sortable(dataset, [features[n] for n in chosen[is_number]], rows))
    others = [_encoded(dataset, features[n], rows) for n in chosen[~is_number]]
    sources = np.repeat(chosen[~is_number], [block.shape[1] for block in others])
    labels = dataset.given_classes(label).codes[rows]
    values = np.hstack([numbers, *others], dtype=np.float32)
    return Survey(values, np.r_[chosen[is_number], sources], labels)


def describing_columns(dataset: Dataset, label: str) -> list[str]:
    """Those that may say where a row comes from, with the shown ones first."""
    labels = {each.column for each in dataset.labels}
    features = dataset.features(label)
    shown = [c.name for c in dataset.columns if c.role is Role.shown and not c.is_bookkeeping]
    numbers = [name for name in features if dataset.column(name).kind is Kind.number]
    words = [name for name in features if dataset.column(name).kind is not Kind.number]
    if dataset.image_shape is not None:
        numbers = []
    # A few whole numbers among fractions stand out, wherever they are.
    whole = dataset.table.columns[[kind.kind in "iu" for kind in dataset.table.dtypes]]
    whole = whole.intersection(numbers if len(whole) <= _EDGE else [])
    found = dict.fromkeys(n for part in (shown, words, numbers) for n in _at_the_edges(part))
    found |= dict.fromkeys(whole)
    return [name for name in found if name not in labels]


def sortable(dataset: Dataset, names: list[str], rows: Codes) -> NDArray[np.float64]:
    """Numbers as they are, and anything else as its place in order. NaN is a missing value."""
    table = dataset.table[names].take(rows)
    for name in names:
        if dataset.column(name).kind is not Kind.number:
            codes = ordered(table[name])[0]
            table[name] = np.where(codes < 0, np.nan, codes)
    return table.to_numpy(dtype=np.float64, na_value=np.nan)


def _evenly(count: int, most: int) -> Codes:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _at_the_edges(names: Sequence[str]) -> Sequence[str]:
    return names if len(names) <= _NARROW else [*names[:_EDGE], *names[-_EDGE:]]


def _encoded(dataset: Dataset, name: str, rows: Codes) -> Floats:
    kind = dataset.column(name).kind
    if kind is Kind.text:
        among = np.isin(np.arange(len(dataset.table)), rows)
        return Preprocessor.fit(dataset, [name], among).transform(dataset.table, rows)
    values = sortable(dataset, [name], rows)
    if kind is not Kind.category:
        return ranks(values)
    levels, counts = np.unique(values, return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
    return np.where(values == commonest, np.float32(_CATEGORY_WEIGHT), 0)
