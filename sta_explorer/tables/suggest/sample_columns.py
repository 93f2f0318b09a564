"""Which columns of numbers are samples, in a table that also describes each gene or protein."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.written_numbers import parse_numbers

# On a log scale: a sample is seldom five times from the others, nor a whole set of them ten times.
_FAR, _ANOTHER_MEASURE = 1.5, 2.3
# One less a correlation. Genes rank alike in every sample, and otherwise by their length.
_UNRELATED = 0.4
_TIMES_THE_USUAL, _MOST_COMPARED = 3, 2_000


def named_samples(columns: dict[int, str], patterns: Sequence[str]) -> list[int]:
    """A pattern is a name, or the start of names, or has * for any text."""
    chosen = set()
    for pattern in patterns:
        wanted = (pattern if "*" in pattern else f"{pattern}*").replace("[", "[[]").casefold()
        alike = [j for j, name in columns.items() if fnmatchcase(name.casefold(), wanted)]
        if not alike:
            known = listing(list(columns.values()))
            raise InputError(f"No column is named like {pattern!r}. The columns are {known}.")
        chosen.update([j for j in alike if columns[j] == pattern] or alike)
    return sorted(chosen)


def measured_samples(columns: dict[int, str], body: list[list[str]]) -> list[int]:
    """Without the outer columns that are unlike the rest in name and values, such as a length."""
    if not body or not 2 < len(columns) < _MOST_COMPARED:
        return list(columns)
    numbers = parse_numbers([row[j] for row in body for j in columns]).reshape(len(body), -1)
    if measures := several_measures(pd.DataFrame(numbers, columns=list(columns.values()))):
        raise InputError(
            f"The columns hold several measures of each sample: {listing(measures)}. Set Sample "
            "columns (--samples) to one of these, or to '*' if every column is a sample."
        )
    stems = {j: re.sub(r"\d+", "0", name.casefold()) for j, name in columns.items()}
    ends = {j: (f"{stem[:3]}*", f"*{stem[-3:]}") for j, stem in stems.items()}
    uses = Counter(end for pair in ends.values() for end in pair)
    alike = [j for j in columns if max(map(uses.__getitem__, ends[j])) >= max(2, len(columns) / 3)]
    values = pd.DataFrame(np.arcsinh(numbers), columns=list(columns))
    typical = values[usual := alike or list(columns)].median(axis=1)
    with np.errstate(all="ignore"):
        distance, unlike = values.sub(typical, axis=0).abs().mean(), 1 - values.corrwith(typical)
    is_odd = distance > max(_FAR, _TIMES_THE_USUAL * distance[usual].median())
    is_odd |= unlike > max(_UNRELATED, _TIMES_THE_USUAL * unlike.median())
    inner = [j for j in columns if j in alike or not is_odd[j]]
    return [j for j in columns if inner[0] <= j <= inner[-1]]


def several_measures(numbers: pd.DataFrame) -> list[str]:
    """As "Peptides *" and "Intensity *" are: of the same samples, on quite different scales."""
    members: dict[str, dict[str, int]] = defaultdict(dict)
    for j, name in enumerate(numbers.columns if numbers.shape[1] < _MOST_COMPARED else ()):
        for gap in re.finditer(r"[\W_]+", name):
            start, end = name[: gap.start()], name[gap.end() :]
            members[f"{start}{gap[0]}*"][end] = members[f"*{gap[0]}{end}"][start] = j
    measures = defaultdict(list)
    for pattern, samples in members.items():
        measures[frozenset(samples)].append(pattern)
    for names, patterns in sorted(measures.items(), key=lambda item: -len(item[0])):
        if min(len(names), len(patterns)) > 1 and 2 * len(names) * len(patterns) > numbers.shape[1]:
            sets = (numbers.iloc[:, list(members[p].values())].astype(float) for p in patterns)
            levels = pd.Series([each.where(each != 0).median().median() for each in sets])
            if np.arcsinh(levels.max()) - np.arcsinh(levels.min()) > _ANOTHER_MEASURE:
                return patterns
    return []
