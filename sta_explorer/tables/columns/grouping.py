"""How rows fall into groups: by a column's values, by part of an id, or by stretches of time."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.analysis.hidden_groups import stretches
from sta_explorer.tables.columns.groups import Codes

_PART = re.compile(r"\d+|[^\W\d_]+")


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
