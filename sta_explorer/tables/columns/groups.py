"""Rows that are not separate pieces of evidence: one patient's, or copies of one row."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.imports import one_at_a_time

Codes = NDArray[np.intp]

# With this few distinct rows, and nothing measured finely, different people give the same answers.
_FEW_DISTINCT_ROWS = 50
_PROBED_COLUMNS = 32
_PROBED_CELLS = 4_000_000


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
    return alone if _are_coincidences(features, copies) else copies


def _hashes(table: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(table, index=False)


def _are_coincidences(features: pd.DataFrame, copies: Codes) -> bool:
    distinct = features.take(np.unique(copies, return_index=True)[1])
    if len(distinct) > _FEW_DISTINCT_ROWS:
        return False
    is_fine = distinct.nunique() > max(4, len(distinct) / 2)
    return bool(is_fine.sum() < 2)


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
