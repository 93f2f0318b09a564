"""Which column, if any, says whose rows these are."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_explorer.tables.columns.groups import Codes, numbered
from sta_explorer.tables.suggest.roles import name_words

# Words come before the noun only in an id: "study patient id" is one, "cost per patient" is not.
_NAMED = r"({0})|(.* )?({0}) ?(id|no|nr|num|number|code|name|#)"
_SUBJECT = re.compile(
    _NAMED.format("u?subj|subject|patient|participant|donor|individual|volunteer|respondent")
    + "|ptid|mrn"
)
# These can also be kinds: cat and dog, or new and returning.
_BEING = re.compile(
    _NAMED.format("animal|mouse|rat|person|speaker|user|customer|student|athlete|player|specimen")
)
_SET = re.compile(
    _NAMED.format("batch|site|center|centre|plate|session|cage|litter|household|sample|case")
    + "|(.* )?(id|uuid|guid)|id .*|pid"
)
_SERIAL = r"^(\D+)\d+$"
_LEAST_REPEATED_SHARE = 0.05
# Fewer batches or codes than this are a category, unless each has a single class.
_MANY = 10
_MANY_SERIALS = 15
_PROBED_VALUES = 200


@dataclass(frozen=True)
class _Candidate:
    words: str
    values: pd.Series
    classes: NDArray[np.int32]
    is_declared: bool

    @cached_property
    def count(self) -> int:
        return self.values.nunique()

    @cached_property
    def pairs(self) -> tuple[Codes, Codes]:
        """The group and the class of each pairing that occurs."""
        known, base = self.classes >= 0, int(self.classes.max()) + 1
        pairs = np.unique(numbered(self.values)[known] * base + self.classes[known])
        return np.divmod(pairs, max(base, 1))

    @property
    def is_category(self) -> bool:
        return isinstance(self.values.dtype, pd.CategoricalDtype)

    def has_one_class_each(self) -> bool:
        groups, classes = self.pairs
        return len(np.unique(classes)) > 1 and len(np.unique(groups)) == len(groups)

    def has_serials(self) -> bool:
        """Such as P01, P02 and so on."""
        if self.values.dtype.kind != "O" or self.count < _MANY_SERIALS:
            return False
        distinct = pd.Series(self.values.dropna().unique()[:_PROBED_VALUES]).astype("str")
        stems = distinct.str.extract(_SERIAL, expand=False)
        return not stems.hasnans and stems.nunique() == 1

    def counts_up(self) -> bool:
        """As in 1, 1, 2, 2, 2, 3, or with gaps if the classes alternate, unlike a sorted age's."""
        if self.values.dtype.kind not in "iu" or not self.values.is_monotonic_increasing:
            return False
        classes = self.pairs[1]
        alternate = np.count_nonzero(np.diff(classes)) > 2 * len(np.unique(classes))
        return bool(alternate or self.values.iloc[-1] - self.values.iloc[0] + 1 == self.count)

    def can_be_held_out(self) -> bool:
        """Not a flag, a measurement, an id of single rows, or the label by another name."""
        known = self.values.dropna()
        if self.count < 3 or self.count > len(known) - _LEAST_REPEATED_SHARE * len(self.values):
            return False
        if known.dtype.kind == "f" and (known % 1).any():
            return False
        groups, classes = self.pairs
        needed = groups[np.bincount(classes)[classes] == 1]
        return not len(groups) or len(np.setdiff1d(groups, needed)) > 0


# In order of trust.
_RULES: dict[str, Callable[[_Candidate], object]] = {
    "is named like a person or an animal": lambda c: is_individual(c.words, c.values),
    "is named like a batch or an id, and repeats": lambda c: (
        _SET.fullmatch(c.words) and (c.count >= _MANY or c.has_one_class_each())
    ),
    "holds serial codes that repeat": lambda c: c.has_serials(),
    "has many values, each with a single class": lambda c: (
        (c.is_category or c.counts_up())
        and not c.is_declared
        and c.count >= _MANY
        and c.has_one_class_each()
    ),
}


def guess_group(
    columns: Mapping[str, pd.Series], classes: NDArray[np.int32], declared: Mapping[str, object]
) -> tuple[str, str] | None:
    """A column and why. Under one rule the coarsest wins, as patients do over their samples."""
    candidates = {
        name: _Candidate(name_words(name), values, classes, name in declared)
        for name, values in columns.items()
    }
    for reason, applies in _RULES.items():
        found = [name for name, c in candidates.items() if applies(c) and c.can_be_held_out()]
        if found:
            return min(found, key=lambda name: candidates[name].count), reason
    return None


def is_individual(name: str, values: pd.Series) -> bool:
    words = name_words(name)
    if not _BEING.fullmatch(words):
        return bool(_SUBJECT.fullmatch(words))
    distinct = pd.Series(values.dropna().unique()).astype("str")
    return len(distinct) >= _MANY or bool(distinct.str.contains(r"\d").all())
