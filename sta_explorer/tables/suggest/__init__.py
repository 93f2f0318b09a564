"""Proposing a table's schema: every guess, in the order that they are made."""

from dataclasses import replace

import numpy as np

from sta_explorer.tables.cells import as_seconds, listing
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.limits import MAX_CLASSES
from sta_explorer.tables.schema import Column, Kind, Role, Schema
from sta_explorer.tables.suggest.bookkeeping import find_split, set_export_aside, usable_split
from sta_explorer.tables.suggest.choices import Choices
from sta_explorer.tables.suggest.draft import Draft
from sta_explorer.tables.suggest.group import with_group
from sta_explorer.tables.suggest.kinds import typed_column
from sta_explorer.tables.suggest.label_values import suggest_label
from sta_explorer.tables.suggest.labels import suggest_labels
from sta_explorer.tables.suggest.missing_codes import suggest_missing_codes
from sta_explorer.tables.suggest.roles import ask_about_ids, suggest_roles
from sta_explorer.tables.suggest.shapes import merge_spellings, tell_of_long_form, vectors_of
from sta_explorer.tables.suggest.wide import plain_measurements
from sta_explorer.tables.table import Table

__all__ = ["Choices", "build_dataset"]


def build_dataset(table: Table, choices: Choices | None = None, title: str = "Table") -> Dataset:
    """The table under a schema that is suggested now, around what the user has chosen."""
    choices = (choices or Choices()).with_exact_names(list(table.frame.columns))
    texts = tuple(n for n in table.written if choices.kinds.get(n, Kind.number) is not Kind.number)
    schema = replace(_schema(Draft(table.with_text(texts), choices)), as_text=texts)
    dataset = table.dataset(schema, title)
    return with_group(dataset.with_transforms(choices.transforms), choices)


def _schema(draft: Draft) -> Schema:
    table = draft.table
    columns = plain_measurements(table, draft.choices)
    for name in (name for name in table.frame.columns if name not in columns):
        draft.add(*typed_column(name, table.frame[name], table, draft.choices))
    suggest_missing_codes(draft)
    merge_spellings(draft)
    suggest_roles(draft)
    exported = set_export_aside(draft)
    split = find_split(draft)
    names = suggest_labels(draft, exported or _declared_labels(draft))
    labels = tuple(suggest_label(draft, name) for name in names)
    split = usable_split(draft, split, names)
    ask_about_ids(draft)
    tell_of_long_form(draft)

    columns |= {name: _finished(draft, column) for name, column in draft.columns.items()}
    ordered = tuple(columns[name] for name in table.frame.columns)
    kinds = [draft.columns[name].kind for name in draft.with_role(Role.feature)]
    is_image = set(kinds) == {Kind.number} and len(kinds) == np.prod(table.image_shape or 0)
    return Schema(
        columns=ordered,
        labels=labels,
        split=split,
        group=draft.choices.group or None,
        trusted=tuple(draft.choices.trusted),
        notes=tuple(draft.notes),
        undos=table.undos | {note: undo for note, undo in draft.notes.items() if undo},
        questions=(*table.questions, *draft.questions),
        blocks=vectors_of(ordered, table.blocks),
        image_shape=table.image_shape if is_image else None,
        shared_scale=table.shared_scale,
        matrix=table.matrix,
        reading=table.reading,
        index_columns=table.index_columns,
        keywords_column=table.keywords_column,
    )


def _declared_labels(draft: Draft) -> dict[str, str]:
    reason = "Declared in the file" if draft.table.thumbnails is None else "The pictures' classes"
    return {
        name: reason
        for name, column in draft.columns.items()
        if draft.table.roles.get(name) is Role.label and column.role is not Role.ignored
        if column.kind is Kind.number or draft.values[name].nunique() <= MAX_CLASSES
    }


def _finished(draft: Draft, column: Column) -> Column:
    if column.role is Role.feature and column.kind is Kind.date:
        as_seconds(draft.values[column.name])  # Refuses ambiguous dates before a run starts.
    reasons = []
    if words := [word[:40] for word in (*column.missing_words, *column.missing_codes)]:
        reasons.append(f"{listing(words, 3)} taken as missing")
    if column.kept_words:
        reasons.append(f"{listing(column.kept_words)} kept as a value")
    return replace(column, reason="; ".join([column.reason, *reasons])) if reasons else column
