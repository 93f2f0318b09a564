"""The groups whose rows are held out together."""

from dataclasses import replace
from typing import Literal

import numpy as np

from sta_explorer.tables.columns.groups import numbered
from sta_explorer.tables.columns.split import measured_note, units_of
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Answer, Role
from sta_explorer.tables.suggest.choices import Choices
from sta_explorer.tables.suggest.group_search import find_grouping

_HELD_OUT = "It gives groups of rows that are alike, and so are held out together"


def with_group(dataset: Dataset, choices: Choices) -> Dataset:
    """The search runs whatever was chosen, so that both scores can still be given."""
    found = find_grouping(dataset)
    if found and found.column in choices.roles:
        found = replace(found, is_code=False)
    if choices.group is False:
        return replace(dataset, grouping=found, group_answer="same")
    if found is None or choices.group not in (None, found.named_column):
        return dataset
    dataset = replace(dataset, grouping=found)
    if found.named_column is None:  # There is no column to clear.
        undo = Answer("Hold out single rows", {"group": False}, "--no-group")
        dataset = replace(dataset, undos=dataset.undos | {measured_note(dataset): undo})
    return answered(dataset, "new" if choices.keep_group or choices.group else None)


def answered(dataset: Dataset, answer: Literal["new", "same"] | None) -> Dataset:
    """With its measured groups held out, unless the answer is the same ones."""
    if (grouping := dataset.grouping) is None:
        return dataset
    codes = [grouping.column] if grouping.is_code and grouping.column else []
    if answer == "same":
        dataset = dataset.with_roles(codes, Role.feature, "Its groups are not held out")
        return replace(dataset, group=None, group_answer=answer)
    dataset = dataset.with_roles(codes, Role.shown, _HELD_OUT)
    dataset = replace(dataset, group=grouping.named_column, group_answer=answer)
    own, names = dataset.own_test_rows, dataset.group_names(grouping)
    if own is None or names is None:
        return dataset
    groups = numbered(names)
    # A few such rows move to training, as at the end of a stretch that the file's split cuts.
    if np.isin(groups[own], groups[~own]).mean() < 0.5:
        return dataset
    note = (
        f"The file's own test rows are not used: they share {units_of(dataset)} with its "
        "training rows. To use them, hold out by no group."
    )
    told = f"{dataset.split.column!r} is the split" if dataset.split else note
    notes = (*(each for each in dataset.notes if not each.startswith(told)), note)
    return replace(dataset, split=None, own_test_rows=None, notes=notes)
