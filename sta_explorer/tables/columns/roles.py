"""From a table that was read, and what the user changed, to a data set."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, FiniteFloat

from sta_explorer.tables.cells import as_numbers, as_seconds, counted, find_column, listing
from sta_explorer.tables.columns.group_guess import guess_group, is_individual
from sta_explorer.tables.columns.guesses import (
    guess_kind,
    guess_role,
    label_by_name,
    label_by_place,
    wordiest,
)
from sta_explorer.tables.columns.labels import make_label
from sta_explorer.tables.columns.shapes import long_form_note, one_spelling, vectors_by_name
from sta_explorer.tables.columns.values import (
    as_kind,
    doubtful_spellings,
    means_missing,
    with_lab_values,
    without_codes,
)
from sta_explorer.tables.dataset import Column, Dataset, Kind, Role
from sta_explorer.tables.editions import Since
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.limits import MAX_CLASSES
from sta_explorer.tables.table import Table

_CHOSEN = "Your choice"
_DECLARED = "Declared in the file"
_HELD_OUT_BY = "Rows are held out by this column"
_ONLY_TEXT = "Free text, and the table has no other feature"


class Choices(BaseModel):
    """What the user changed, by column name. Whatever is left out is guessed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    roles: dict[str, Role] = {}
    kinds: dict[str, Kind] = {}
    # The first is the default. None keeps the guessed label; an empty list means no label.
    labels: list[str] | None = None
    # How many bands of about equal size, or their edges.
    bands: dict[str, int | list[FiniteFloat]] = {}
    # The column whose groups are held out whole. None guesses it; False holds out single rows.
    group: str | Literal[False] | None = None
    # Whether "NA", "None" and the like mean "missing" in a column of words.
    na_is_missing: dict[str, bool] = {}


@dataclass(frozen=True)
class _Typed:
    values: pd.Series
    kind: Kind
    missing_words: tuple[str, ...]
    kept_words: tuple[str, ...] = ()
    note: str | None = None


def build_dataset(table: Table, choices: Choices | None = None, title: str = "Table") -> Dataset:
    choices = _with_exact_names(choices or Choices(), list(table.frame.columns))
    typed = {name: _typed(name, table, choices) for name in table.frame.columns}
    columns = {name: _guessed(name, column, table) for name, column in typed.items()}
    columns, labels = _assigned_with_text(table, choices, typed, columns)

    described = tuple(_finished(columns[name], typed[name], table) for name in columns)
    pixels = [column for column in described if column.role is Role.feature]
    is_image = table.image_shape is not None and len(pixels) == np.prod(table.image_shape)
    is_image = is_image and all(column.kind is Kind.number for column in pixels)
    values = {name: column.values for name, column in typed.items()}
    notes = [typed[c.name].note for c in described if c.role in (Role.feature, Role.label)]
    dataset = Dataset(
        title=title,
        description=f"{counted(len(table.frame), 'row')} and {counted(len(columns), 'column')}.",
        table=pd.DataFrame(values, copy=False),
        columns=described,
        labels=tuple(
            make_label(
                name,
                typed[name].values,
                typed[name].kind,
                choices.bands.get(name),
                table.rules,
                is_said_to_be_number=choices.kinds.get(name) is Kind.number,
            )
            for name in labels
        ),
        own_test_rows=None if choices.group else _own_test_rows(table),
        group=choices.group or None,
        rules=table.rules,
        notes=tuple(filter(None, [*notes, long_form_note(described, values)])),
        image_shape=table.image_shape if is_image else None,
        shared_scale=table.shared_scale,
        blocks=_blocks(table, described),
        genes=table.genes,
        matrix=table.matrix,
        index_columns=table.index_columns,
        thumbnails=table.thumbnails,
        keywords_column=table.keywords_column,
    )
    return _with_guessed_group(dataset, table, choices) if choices.group is None else dataset


def _with_guessed_group(dataset: Dataset, table: Table, choices: Choices) -> Dataset:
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
    if dataset.rules < Since.GROUPS:
        return replace(dataset, unsplit_group=name)
    role, reason = choices.roles.get(name, Role.shown), f"{_HELD_OUT_BY}, which {why}"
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
    return replace(dataset, own_test_rows=None, notes=(*dataset.notes, note))


def _blocks(table: Table, columns: tuple[Column, ...]) -> dict[str, tuple[str, ...]]:
    if table.rules < Since.BLOCKS:
        return {}
    declared = {name for names in table.blocks.values() for name in names}
    others = [c.name for c in columns if c.kind is Kind.number and c.name not in declared]
    return vectors_by_name(others) | table.blocks


def _assigned_with_text(
    table: Table, choices: Choices, typed: dict[str, _Typed], columns: dict[str, Column]
) -> tuple[dict[str, Column], dict[str, str]]:
    """`_assigned`, with free text as the feature if there would be no other."""
    spoken_for = {*table.roles, *choices.roles, *(choices.labels or ()), choices.group}
    texts = {
        name: typed[name].values
        for name, column in columns.items()
        if column.kind is Kind.text and column.role is Role.shown and name not in spoken_for
    }
    if (text := wordiest(texts)) is not None:
        promoted = replace(columns[text], role=Role.feature, reason=_ONLY_TEXT)
        assigned, labels = _assigned(table, choices, typed, columns | {text: promoted})
        if [name for name, column in assigned.items() if column.role is Role.feature] == [text]:
            return assigned, labels
    return _assigned(table, choices, typed, columns)


def _assigned(
    table: Table, choices: Choices, typed: dict[str, _Typed], columns: dict[str, Column]
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns in their final roles, and the labels in order, each with its reason."""
    guessed_labels = _guessed_labels(table, typed, columns, choices)
    labels = _chosen_labels(choices, guessed_labels)

    overrides: dict[str, tuple[Role, str]] = {}
    for name, (reason, is_evident) in guessed_labels.items():
        # A class among the features would draw itself on the map.
        if is_evident or not labels:
            overrides[name] = (Role.shown, f"{reason}, so it is kept out of the features")
    if choices.group:
        overrides[choices.group] = (Role.shown, _HELD_OUT_BY)
    overrides |= {name: (role, _CHOSEN) for name, role in choices.roles.items()}
    overrides |= {name: (Role.label, reason) for name, reason in labels.items()}
    changed = {
        n: replace(columns[n], role=role, reason=why) for n, (role, why) in overrides.items()
    }
    return columns | changed, labels


def _with_exact_names(choices: Choices, names: list[str]) -> Choices:
    known = dict.fromkeys(names)

    def exact(name: str) -> str:
        found = find_column(name, known)
        if found is None:
            raise InputError(f"There is no column {name!r}. The columns are {listing(names, 40)}.")
        return found

    by_column = ("roles", "kinds", "bands", "na_is_missing")
    update: dict[str, object] = {
        field: {exact(name): value for name, value in getattr(choices, field).items()}
        for field in by_column
    }
    update["labels"] = None if choices.labels is None else [exact(n) for n in choices.labels]
    update["group"] = exact(choices.group) if choices.group else choices.group
    return choices.model_copy(update=update)


def _typed(name: str, table: Table, choices: Choices) -> _Typed:
    values = without_codes(table.frame[name], table.missing_codes.get(name, ()))
    kind = choices.kinds.get(name) or table.kinds.get(name)
    if kind is Kind.number:
        return _as_numbers(with_lab_values(values) if table.rules >= Since.LAB_VALUES else values)
    doubtful = doubtful_spellings(values)
    if name in choices.na_is_missing:
        missing = doubtful if choices.na_is_missing[name] else []
    else:
        missing = [
            s for s in doubtful if means_missing(s, values, table.missing_spellings, table.rules)
        ]
    if missing:
        values = values.mask(values.isin(missing))
    kept = tuple(spelling for spelling in doubtful if spelling not in missing)
    kind = kind or guess_kind(values)
    values, note = as_kind(values, kind).rename(name), None
    if kind is Kind.category and name not in choices.kinds and table.rules >= Since.ONE_SPELLING:
        values, note = one_spelling(values)
    return _Typed(values, kind, tuple(missing), kept, note)


def _as_numbers(values: pd.Series) -> _Typed:
    numbers = as_kind(values, Kind.number)
    lost = values[numbers.isna() & values.notna()]
    if len(lost) and not numbers.count():
        raise InputError(f"{values.name!r} holds no numbers: its first value is {lost.iloc[0]!r}.")
    return _Typed(numbers, Kind.number, tuple(map(str, lost.unique())))


def _guessed(name: str, typed: _Typed, table: Table) -> Column:
    """The column's role if it is not a label."""
    missing = len(typed.values) - int(typed.values.count())
    declared = table.roles.get(name)
    if declared in (Role.shown, Role.ignored):
        reason = _DECLARED if table.thumbnails is None else "Describes the picture"
        return Column(name, typed.kind, Role(declared), reason, missing)
    if table.image_shape is not None and declared is None:
        return Column(name, typed.kind, Role.feature, "A pixel", missing)
    return Column(name, typed.kind, *guess_role(name, typed.values, typed.kind, missing), missing)


def _guessed_labels(
    table: Table, typed: dict[str, _Typed], columns: dict[str, Column], choices: Choices
) -> dict[str, tuple[str, bool]]:
    """Each with its reason, and whether the file says so itself or it is only likely."""
    usable = {n: typed[n].values for n, c in columns.items() if c.role is not Role.ignored}
    declared = [
        name
        for name, values in usable.items()
        if table.roles.get(name) is Role.label
        and (typed[name].kind is Kind.number or values.nunique() <= MAX_CLASSES)
    ]
    if declared:
        reason = _DECLARED if table.thumbnails is None else "The pictures' classes"
        return dict.fromkeys(declared, (reason, True))
    if table.thumbnails is not None:
        return {}
    features = {name for name, column in columns.items() if column.role is Role.feature}
    # A label needs some other feature, which may be one that the user chose, such as a text.
    with_chosen = features | {name for name, role in choices.roles.items() if role is Role.feature}
    named = label_by_name(usable, table.rules)
    if named is not None and with_chosen - {named}:
        return {named: ("Named like a label", True)}
    categories = {
        name: values
        for name, values in usable.items()
        if typed[name].kind is Kind.category
        and (name in features or name in table.roles)
        and name not in (table.test_column, *choices.kinds)
    }
    # A donor beside a treatment is its group, and no rival.
    if table.rules >= Since.NEIGHBOURING_COLUMNS:
        categories = {
            name: values
            for name, values in categories.items()
            if len(categories) == 1 or not is_individual(name, values)
        }
    placed = label_by_place(categories, last=list(usable)[-1]) if categories else None
    if placed is None or not with_chosen - {placed[0]}:
        return {}
    return {placed[0]: (placed[1], False)}


def _chosen_labels(choices: Choices, guessed: dict[str, tuple[str, bool]]) -> dict[str, str]:
    """The labels in order, each with its reason."""
    if choices.labels is not None:
        labels = dict.fromkeys(choices.labels, _CHOSEN)
    else:
        labels = {
            name: reason for name, (reason, _) in guessed.items() if name not in choices.roles
        }
    return labels | {name: _CHOSEN for name, role in choices.roles.items() if role is Role.label}


def _finished(column: Column, typed: _Typed, table: Table) -> Column:
    if column.role is Role.feature and column.kind is Kind.date:
        as_seconds(typed.values)  # refuses ambiguous dates now, rather than when a run starts
    reasons = [column.reason]
    if typed.missing_words:
        reasons.append(f"{listing([w[:40] for w in typed.missing_words], 3)} taken as missing")
    if typed.kept_words:
        reasons.append(f"{listing(typed.kept_words)} kept as a value")
    return replace(
        column,
        reason="; ".join(reasons),
        missing_words=typed.missing_words,
        kept_words=typed.kept_words,
        missing_codes=table.missing_codes.get(column.name, ()),
    )


def _own_test_rows(table: Table) -> NDArray[np.bool_] | None:
    if table.test_column is None:
        return None
    is_test = as_numbers(table.frame[table.test_column]) > 0
    return is_test if is_test.any() and not is_test.all() else None
