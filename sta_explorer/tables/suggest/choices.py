"""A person's own decisions, which no guess overrules."""

import shlex
from functools import partial
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, FiniteFloat, field_validator

from sta_core.model.scaling import Transform
from sta_explorer.tables.cells import exact_column
from sta_explorer.tables.schema import EVERY_COLUMN, Answer, Kind, Role

CHOSEN = "Your choice"


class Choices(BaseModel):
    """What the user changed, by column name. Whatever is left out is guessed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    roles: dict[str, Role] = {}
    kinds: dict[str, Kind] = {}
    # The first is the default. None keeps the guessed label; an empty list means no label.
    labels: list[str] | None = None
    # How many bands of about equal size, or their edges.
    bands: dict[str, int | list[FiniteFloat]] = {}
    # The column whose groups are held out whole. None measures them; False holds out single rows.
    group: str | Literal[False] | None = None
    # The measured groups are the right ones to hold out, so that need not be asked.
    keep_group: bool = False
    # Columns that are neither leaks nor nuisances, however well they give the label.
    trusted: list[str] = []
    # Whether a column's "NA", "None" or -9999 and the like mean "missing".
    na_is_missing: dict[str, bool] = {}
    # How numbers are evened out. `EVERY_COLUMN` stands for those that are not named.
    transforms: dict[str, Transform] = {}

    @field_validator("transforms", mode="before")
    @classmethod
    def _one_for_all(cls, given: object) -> object:
        return {EVERY_COLUMN: given} if isinstance(given, str) else given

    def with_exact_names(self, names: list[str]) -> Self:
        exact = partial(exact_column, columns=dict.fromkeys(names))
        update: dict[str, object] = {
            field: {exact(name): value for name, value in chosen.items()}
            for field, chosen in self
            if isinstance(chosen, dict) and field != "transforms"
        }
        update["transforms"] = {
            name if name == EVERY_COLUMN else exact(name): transform
            for name, transform in self.transforms.items()
        }
        update["labels"] = None if self.labels is None else [exact(n) for n in self.labels]
        update["group"] = exact(self.group) if self.group else self.group
        update["trusted"] = [exact(name) for name in self.trusted]
        return self.model_copy(update=update)


def label_answer(name: str | None) -> Answer:
    if name is None:
        return Answer("No label", {"labels": []}, "--no-guessed-label")
    return Answer(name, {"labels": [name]}, f"--label {shlex.quote(name)}")


def role_answer(caption: str, name: str, role: Role) -> Answer:
    return _by_column(caption, {"roles": {name: role.value}}, "--role", {name: role})


def kind_answer(caption: str, name: str, kind: Kind) -> Answer:
    return _by_column(caption, {"kinds": {name: kind.value}}, "--type", {name: kind})


def missing_answer(caption: str, code: str, names: list[str], *, is_missing: bool) -> Answer:
    choices = {"na_is_missing": dict.fromkeys(names, is_missing)}
    if len(names) > 5:  # Nobody would type them all.
        return Answer(caption, choices, f"--{'' if is_missing else 'not-'}missing={code}")
    words = dict.fromkeys(names, "missing" if is_missing else "value")
    return _by_column(caption, choices, "--na", words)


def _by_column(caption: str, choices: dict[str, Any], flag: str, words: dict[str, Any]) -> Answer:
    options = (f"{flag} {shlex.quote(f'{name}={word}')}" for name, word in words.items())
    return Answer(caption, choices, " ".join(options))
