"""Patterns that span several values or columns: spellings, vectors and long form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

import pandas as pd

from sta_explorer.tables.cells import listing
from sta_explorer.tables.schema import Column, Kind, Role
from sta_explorer.tables.suggest.choices import kind_answer
from sta_explorer.tables.suggest.draft import Draft
from sta_explorer.tables.suggest.roles import name_words

# Case is the meaning in a single letter, a symbol such as Co and CO, or a genotype such as AaBb.
_CASE_MATTERS = re.compile(r"(?!no$|ok$|ja$|si$).{1,2}|(?:(\w+)\W?\1\W?)+")
_LONGEST_GENOTYPE = 24
_ANSWERS = ({"m", "f"}, {"y", "n"}, {"t", "f"})
_PLACE_IN_A_VECTOR = re.compile(
    r"((?:.* )?(?:emb|embed|embedding|vec|vector|dim|latent|pc|pca|component)) ?\d+"
)
_SHORTEST_VECTOR = 8
_LEAST_FILLED_SHARE = 0.7
_MOST_LONG_FORM_COLUMNS = 12


def merge_spellings(draft: Draft) -> None:
    for name, column in draft.columns.items():
        if column.kind is not Kind.category or name in draft.choices.kinds:
            continue
        alike, respelt = spellings_of(draft.values[name])
        found = f"In {name!r}, {listing(alike)} differ only in case"
        if respelt:
            draft.reread(name, respelt=respelt)
            undo = kind_answer("Keep them apart", name, Kind.category)
            draft.notes[f"{found}. Such spellings are taken as one value."] = undo
        elif alike:
            draft.notes[f"{found}. They are kept apart, as symbols and genotypes must be."] = None


def spellings_of(values: pd.Series) -> tuple[list[str], tuple[tuple[str, str], ...]]:
    """Some values that differ only in case, and each rarer spelling with the usual one."""
    spellings = defaultdict(list)
    for text in values.value_counts().index:
        spellings[text.casefold()].append(text)
    alike = [texts for texts in spellings.values() if len(texts) > 1]
    if set(spellings) not in _ANSWERS and any(map(_case_matters, alike)):
        return alike[0], ()
    return next(iter(alike), []), tuple((rare, texts[0]) for texts in alike for rare in texts[1:])


def _case_matters(spellings: list[str]) -> bool:
    """Nobody types hId for hid, or mM for mm, by habit."""
    folded = spellings[0].casefold()
    is_symbol = len(folded) <= _LONGEST_GENOTYPE and _CASE_MATTERS.fullmatch(folded)
    return bool(is_symbol) or any(t[0].islower() and t[1:2].isupper() for t in spellings)


def vectors_of(
    columns: Iterable[Column], declared: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    taken = {name for names in declared.values() for name in names}
    others = [c.name for c in columns if c.kind is Kind.number and c.name not in taken]
    return {**vectors_by_name(others), **declared}


def vectors_by_name(numbers: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Runs of columns such as emb_0 … emb_383, under their common name."""
    runs = defaultdict(list)
    for name in numbers:
        if match := _PLACE_IN_A_VECTOR.fullmatch(name_words(name)):
            runs[match[1]].append(name)
    return {stem: tuple(names) for stem, names in runs.items() if len(names) >= _SHORTEST_VECTOR}


def tell_of_long_form(draft: Draft) -> None:
    """One column of numbers, and two others that name each cell of a wider table once."""
    values, features = draft.values, draft.with_role(Role.feature)
    numbers = [name for name in features if draft.columns[name].kind is Kind.number]
    numbers = [name for name in numbers if values[name].dtype.kind == "f"] or numbers
    if len(numbers) != 1 or len(values) > _MOST_LONG_FORM_COLUMNS:
        return
    counts = {name: values[name].nunique() for name in values if name not in numbers}
    for sample, what in permutations([name for name in counts if counts[name] > 1], 2):
        share = len(values[what]) / (counts[sample] * counts[what])
        if draft.columns[what].kind is not Kind.category or not _LEAST_FILLED_SHARE <= share <= 1:
            continue
        if pd.MultiIndex.from_arrays([values[sample], values[what]]).is_unique:
            note = (
                f"The table looks to be in long form: each {numbers[0]!r} has a row of its own, "
                f"named by {sample!r} and {what!r}. A map needs a row for each sample and a "
                "column for each measurement, so pivot it to wide form first."
            )
            draft.notes[note] = None
            return
