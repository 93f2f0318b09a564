"""A schema in the making, which each kind of guess adds to."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from sta_explorer.tables.schema import Answer, Column, Notes, Question, Role
from sta_explorer.tables.suggest.choices import Choices
from sta_explorer.tables.table import Table


@dataclass
class Draft:
    table: Table
    choices: Choices
    columns: dict[str, Column] = field(default_factory=dict)
    # Each column as the draft reads it so far.
    values: dict[str, pd.Series] = field(default_factory=dict)
    notes: Notes = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    def add(self, column: Column, values: pd.Series) -> None:
        self.columns[column.name], self.values[column.name] = column, values

    def reread(self, name: str, **changes: Any) -> None:
        column = replace(self.columns[name], **changes)
        values = column.read_from(self.table.frame).rename(name)
        self.add(replace(column, missing=len(values) - int(values.count())), values)

    def give_role(self, name: str, role: Role, reason: str) -> None:
        self.columns[name] = replace(self.columns[name], role=role, reason=reason)

    def set_aside(self, name: str, reason: str) -> None:
        self.columns[name] = replace(self.columns[name], is_bookkeeping=True)
        self.give_role(name, Role.shown, reason)

    def with_role(self, *roles: Role) -> list[str]:
        return [name for name, column in self.columns.items() if column.role in roles]

    def ask(self, kind: str, column: str | None, text: str, *answers: Answer) -> None:
        self.questions.append(Question(kind, column, text, answers))
