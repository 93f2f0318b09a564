"""Rows that are not separate pieces of evidence: one patient's, one stretch's, or copies."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.analysis.hidden_groups import stretches
from sta_core.imports import one_at_a_time

Codes = NDArray[np.intp]

# With this few distinct rows, and nothing measured finely, different people give the same answers.
_FEW_DISTINCT_ROWS = 50
_PROBED_COLUMNS, _PROBED_CELLS = 32, 4_000_000
_PART = re.compile(r"\d+|[^\W\d_]+")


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


def parts_of(ids: pd.Series) -> list[list[str]]:
    """Each id's words and numbers: walk_V01_3 has walk, V, 01 and 3."""
    return [_PART.findall(text) for text in ids.astype("str").fillna("")]


def stems(parts: list[list[str]], start: int, stop: int | None) -> pd.Series:
    return pd.Series([" ".join(each[start:stop]) or None for each in parts], dtype=object)


def first_stem(ids: pd.Series, start: int, stop: int | None) -> str:
    """As it is written."""
    spans = (list(_PART.finditer(str(text)))[start:stop] for text in ids.dropna())
    return next(
        (found[0].string[found[0].start() : found[-1].end()] for found in spans if found), ""
    )


def stretches_along(times: pd.Series | None, labels: NDArray[np.int32]) -> Codes | None:
    """Each row's stretch, if the labels come in any. An unlabelled row joins the one before it."""
    order = in_order(times, len(labels))
    is_known = labels[order] >= 0
    found = stretches(labels[order][is_known]) if is_known.any() else None
    if found is None:
        return None
    groups = np.empty(len(labels), np.intp)
    groups[order] = found[np.maximum(np.cumsum(is_known) - 1, 0)]
    return groups


def in_order(times: pd.Series | None, count: int) -> Codes:
    """Without times, the file's order is that of time."""
    if times is None:
        return np.arange(count)
    if times.dtype.kind == "O":
        # Padded, so that t9 comes before t10, and 9:59 before 10:00.
        times = times.astype("str").str.replace(r"\d+", lambda n: n[0].zfill(20), regex=True)
    return np.asarray(times.reset_index(drop=True).sort_values(kind="stable").index)
