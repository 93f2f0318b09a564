"""Whether new rows come from where the old ones did.

A column is summed up by a few shares, such as that of the rows below each decile, or in each
category. Each is put to Fisher's exact test, which holds for any shape and any number of rows.
"""

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Floats, Ints
from sta_core.contrast import share_effect
from sta_core.imports import one_at_a_time

# The chance of any report at all, over every share of every column, when nothing has changed.
FALSE_ALARMS = 0.01
# With enough rows any difference is sure. One of 50% against 55% is still no news.
LEAST_EFFECT = 0.1


def shifted_shares(old: Ints, old_rows: Ints, new: Ints, new_rows: Ints) -> NDArray[np.bool_]:
    """Which of the shares `old / old_rows` have surely changed, and by enough to matter."""
    with one_at_a_time:
        from scipy.stats import hypergeom

    rows, both = old_rows + new_rows, old + new
    limit = FALSE_ALARMS / max(2 * int(np.count_nonzero((both > 0) & (both < rows))), 1)
    effects: Floats = share_effect(new / np.maximum(new_rows, 1), old / np.maximum(old_rows, 1))
    # The exact test is slow, and no share within two standard errors can pass it.
    errors = abs(effects) * np.sqrt(old_rows * new_rows / np.maximum(rows, 1))
    shifted = (abs(effects) >= LEAST_EFFECT) & (errors > 2)
    risen = np.where(effects > 0, [new, new_rows], [old, old_rows])[:, shifted]
    shifted[shifted] = hypergeom.sf(risen[0] - 1, rows[shifted], both[shifted], risen[1]) < limit
    return np.asarray(shifted)
