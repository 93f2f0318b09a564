"""Whose each activity recording is, for a copy that does not say, such as OpenML's."""

import hashlib

import numpy as np
from numpy.typing import NDArray

# Subjects and their numbers of rows, in the order of UCI's subject_train.txt and subject_test.txt.
_TRAINING = {
    **{1: 347, 3: 341, 5: 302, 6: 325, 7: 308, 8: 281, 11: 316, 14: 323, 15: 328, 16: 366, 17: 368},
    **{19: 360, 21: 408, 22: 321, 23: 372, 25: 409, 26: 392, 27: 376, 28: 382, 29: 344, 30: 383},
}
_TEST = {2: 302, 4: 317, 9: 288, 10: 294, 12: 320, 13: 327, 18: 364, 20: 354, 24: 381}
# SHA-256 of the 10,299 class numbers in that order, from 0, a byte each.
_ORDER_OF_UCI = "ffc930d2431451a99fd064eb752784e47ee2b04833a04304cbacdc869b2024d3"


def uci_subjects(
    classes: NDArray[np.integer],
) -> tuple[NDArray[np.int64], NDArray[np.bool_]] | None:
    """Each row's subject and whether it is a test row, if the rows are in UCI's order."""
    if hashlib.sha256(classes.astype(np.int8).tobytes()).hexdigest() != _ORDER_OF_UCI:
        return None
    rows = _TRAINING | _TEST
    subjects = np.repeat(list(rows), list(rows.values()))
    return subjects, np.isin(subjects, list(_TEST))
