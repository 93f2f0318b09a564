"""What a label of -1 means: scikit-learn and UMAP mark unlabelled rows with it."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal

AMBIGUOUS_MINUS_ONE = (
    "The labels -1, 0 and 1 are read as three classes. If -1 means unlabelled, as in scikit-learn, "
    "leave those labels empty (None or NaN), or number the two classes 1 and 2."
)


def meaning_of_minus_one(distinct: Iterable[Any]) -> Literal["class", "unlabelled", "ambiguous"]:
    """From a label's distinct values, without the missing ones.

    It is "unlabelled" beside two or more classes that are words, or whole numbers from 0 up.
    "ambiguous" is to be read as a class, with the message `AMBIGUOUS_MINUS_ONE`.
    """
    values = set(distinct)
    others = values - {-1}
    if others == values or len(others) < 2:
        return "class"
    if others == {0, 1}:
        return "ambiguous"
    is_scale = any(isinstance(v, Real) and (float(v) < 0 or float(v) % 1) for v in others)
    return "class" if is_scale else "unlabelled"
