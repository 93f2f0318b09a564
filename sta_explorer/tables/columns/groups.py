"""Rows that are not separate pieces of evidence: one patient's, one stretch's, or copies."""

import re
import warnings
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from sta_core.analysis.stretches import stretches
from sta_core.analysis.survey import ranks
from sta_core.imports import one_at_a_time
from sta_explorer.tables.cells import as_text, by_its_numbers

Codes = NDArray[np.intp]

# With this few distinct rows, and nothing measured finely, different people give the same answers.
_FEW_DISTINCT_ROWS = 50
_PROBED_COLUMNS, _PROBED_CELLS = 32, 4_000_000
_MOST_COMPARED = 5_000
_PARTS = {"stem": re.compile(r"\d+|[^\W\d_]+"), "letters": re.compile(r"[^\W_]")}


def row_groups(features: pd.DataFrame, named: pd.Series | None) -> Codes:
    """A number for each row, counted from 0, that it shares with its group and its copies."""
    copies = _copies(features)
    if named is None:
        return copies
    groups = numbered(named)
    joined = _connected(groups, copies)
    # A row that every group has, such as all zeros, is no sign that they are one.
    return joined if 2 * (joined.max() + 1) > groups.max() + 1 else groups


def numbered(values: pd.Series) -> Codes:
    """Equal values share a number, in order of appearance. Each empty cell has its own."""
    codes = pd.factorize(values)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _copies(features: pd.DataFrame) -> Codes:
    alone = np.arange(len(features))
    if features.empty:
        return alone
    # A few columns tell most rows apart, which spares hashing all of a wide table.
    columns = min(_PROBED_COLUMNS, max(4, _PROBED_CELLS // len(features)))
    probed = features.iloc[:, :: features.shape[1] // columns + 1]
    hashes = _hashes(probed)
    if np.diff(np.sort(hashes)).all():  # Sorting is several times quicker than `duplicated`.
        return alone
    tied = np.flatnonzero(hashes.duplicated(keep=False))
    keys = alone.copy()
    keys[tied] = -1 - pd.factorize(_hashes(features.take(tied)))[0]
    copies = pd.factorize(keys)[0]
    distinct = np.unique(copies, return_index=True)[1]
    if len(distinct) > _FEW_DISTINCT_ROWS:
        return copies
    is_fine = features.take(distinct).nunique() > max(4, len(distinct) / 2)
    return copies if is_fine.sum() >= 2 else alone


def _hashes(table: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(table, index=False)


def _connected(groups: Codes, copies: Codes) -> Codes:
    """Join the groups that hold copies of one row."""
    with_first_copy = groups[np.unique(copies, return_index=True)[1]][copies]
    if (with_first_copy == groups).all():
        return groups
    with one_at_a_time:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

    count = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, with_first_copy)), shape=(count, count))
    return numbered(pd.Series(connected_components(links, directed=False)[1][groups]))


def parts_of(ids: pd.Series, by: str) -> Iterator[list[re.Match[str]]]:
    """For a stem, walk_V01_3 has walk, V, 01 and 3."""
    return (list(_PARTS[by].finditer(text)) for text in as_text(ids).fillna(""))


def stems(parts: Iterable[list[re.Match[str]]], start: int, stop: int | None) -> pd.Series:
    texts = (" ".join(part[0] for part in each[start:stop]) or None for each in parts)
    return pd.Series(texts, dtype=object)


def with_nearest(names: pd.Series, features: pd.DataFrame) -> pd.Series:
    """A row that names no group is likely to be one's all the same, so it joins the most alike."""
    if (numbers := features.select_dtypes("number")).empty:
        return names
    with one_at_a_time:
        from sklearn.metrics import pairwise_distances_argmin

    is_known = names.notna().to_numpy()
    values = ranks(numbers.iloc[:, :: numbers.shape[1] // _PROBED_COLUMNS + 1].to_numpy(float))
    known = np.flatnonzero(is_known)[:: is_known.sum() // _MOST_COMPARED + 1]
    rows = np.arange(len(names))
    rows[~is_known] = known[pairwise_distances_argmin(values[~is_known], values[known])]
    return names.take(rows)


def stretches_along(order: Codes, labels: NDArray[np.int32]) -> Codes | None:
    """Each row's stretch, if the labels come in any. An unlabelled row joins the one before it."""
    is_known = labels[order] >= 0
    found = stretches(labels[order][is_known]) if is_known.any() else None
    if found is None:
        return None
    groups = np.empty(len(labels), np.intp)
    groups[order] = found[np.maximum(np.cumsum(is_known) - 1, 0)]
    return groups


def in_order(keys: pd.DataFrame) -> Codes:
    """By each column in turn, with gaps last, and then as in the file."""
    places = [ordered(values)[0] % (len(keys) + 1) for _, values in keys.items()]
    return np.lexsort([np.arange(len(keys)), *places[::-1]])


def ordered(values: pd.Series) -> tuple[Codes, pd.Index]:
    """As `pd.factorize` with sorting, but dates go by time, and t9 comes before t10."""
    codes, distinct = pd.factorize(values, sort=True)
    if values.dtype != "str" or not len(distinct):
        return codes, distinct
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(distinct[-1], dayfirst) for dayfirst in (False, True)]
    keys: pd.Index
    for form in (*filter(None, guesses), "%m/%d/%y", "%d/%m/%y"):
        if not (keys := pd.to_datetime(distinct, format=form, errors="coerce", utc=True)).hasnans:
            break
    else:
        keys = distinct.map(by_its_numbers)
    order = keys.argsort()
    return np.append(order.argsort(), -1)[codes], distinct[order]
