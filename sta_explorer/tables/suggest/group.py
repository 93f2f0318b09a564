"""The column whose rows are held out together."""

from dataclasses import replace

from sta_explorer.tables.columns.group_guess import guess_group
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Kind, Role
from sta_explorer.tables.suggest.choices import Choices
from sta_explorer.tables.table import Table


def with_group(dataset: Dataset, table: Table, choices: Choices) -> Dataset:
    if choices.group is not None:
        return dataset
    only_feature = features[0] if len(features := dataset.features(None)) == 1 else None
    candidates = {
        column.name: dataset.table[column.name]
        for column in dataset.columns
        if column.role is not Role.label and column.kind is not Kind.date
        if column.name != only_feature
    }
    found = guess_group(candidates, dataset.classes(dataset.default_label).codes, table.roles)
    if found is None:
        return dataset
    name, why = found
    role = choices.roles.get(name, Role.shown)
    reason = f"Rows are held out by this column, which {why}"
    columns = (
        replace(c, role=role, reason=reason) if c.name == name else c for c in dataset.columns
    )
    dataset = replace(dataset, group=name, columns=tuple(columns))
    own, groups = dataset.own_test_rows, dataset.table[name]
    if own is None or not groups[own].dropna().isin(groups[~own]).any():
        return dataset
    note = (
        f"The file's own test rows are not used: they share values of {name!r} with its training "
        "rows. To use them, hold out by no group."
    )
    return replace(dataset, split=None, own_test_rows=None, notes=(*dataset.notes, note))
