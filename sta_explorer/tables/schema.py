"""Every decision about a table's columns, each with its evidence.

`suggest/` proposes a schema once. It is then stored, and reading a table by it involves no guess.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from sta_core.model.scaling import Transform
from sta_explorer.tables.cells import (
    as_category,
    as_numbers,
    as_text,
    distinct_texts,
    shortened,
    whole_numbers,
    with_replaced,
    without_codes,
)
from sta_explorer.tables.errors import InputError

VERSION = 1
EVERY_COLUMN = "*"


class Role(StrEnum):
    feature = "feature"
    label = "label"
    shown = "shown"
    ignored = "ignored"


class Kind(StrEnum):
    number = "number"
    category = "category"
    text = "text"
    date = "date"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    role: Role
    reason: str
    missing: int
    # Words of the file, such as "NA", that are taken as missing.
    missing_words: tuple[str, ...] = ()
    # Words and codes that might have been, and are kept as values.
    kept_words: tuple[str, ...] = ()
    # Values such as "-9999" that are taken as missing.
    missing_codes: tuple[str, ...] = ()
    # Spellings of a category, each with the usual one that it stands for.
    respelt: tuple[tuple[str, str], ...] = ()
    # What an empty cell says, in a column of ticks.
    blank: str | None = None
    # A column, and its value in the rows where this one is to be left empty.
    empty_where: tuple[str, str] | None = None
    # It records an earlier analysis, as a split or an exported prediction does.
    is_bookkeeping: bool = False
    transform: Transform = "auto"

    def read_from(self, frame: pd.DataFrame) -> pd.Series:
        cells = frame[self.name]
        if self.empty_where and self.empty_where[0] in frame:
            cells = cells.mask(frame[self.empty_where[0]] == self.empty_where[1])
        return self.read(cells)

    def read(self, cells: pd.Series) -> pd.Series:
        """A word among numbers that the schema does not know is an error that names it."""
        values = without_codes(cells, self.missing_codes)
        if self.missing_words:
            values = values.mask(values.isin(self.missing_words))
        is_numeric = values.dtype.kind in "iuf"
        if self.kind is Kind.number:
            return values if is_numeric else pd.Series(whole_numbers(as_numbers(values)))
        if self.kind is Kind.category:
            return as_category(values, dict(self.respelt), self.blank)
        return as_text(values) if is_numeric else values


@dataclass(frozen=True)
class Label:
    """A column's values as classes or, with `edges`, the bands that they fall in.

    A value on an edge belongs to the band above it. A label that `is_number` is learnt as itself,
    and its bands serve whatever needs classes, such as the split and CSI.
    """

    name: str
    column: str
    note: str = ""
    edges: tuple[float, ...] = ()
    is_number: bool = False


@dataclass(frozen=True)
class Split:
    """The column that marks the table's own test rows, and its values in those."""

    column: str
    test_values: tuple[str, ...]

    def test_rows(self, frame: pd.DataFrame) -> NDArray[np.bool_]:
        codes, texts = distinct_texts(frame[self.column])
        return np.array([*(text in self.test_values for text in texts), False])[codes]


@dataclass(frozen=True)
class Grouping:
    """Groups that were measured: by a column's values, by part of an id, or by stretches of time.

    For stretches, `column` puts the rows in order. Without one the file does.
    """

    by: Literal["values", "stem", "letters", "stretches"]
    column: str | None
    # The slice of an id that names its group: of its words and numbers, or of its letters.
    parts: tuple[int, int | None] = (0, None)
    # Of stretches: the label that stays the same in each.
    label: str | None = None
    # The column only names the groups, so it is no feature while they are held out.
    is_code: bool = False
    # Columns that come before `column` in the key, as a plate does a well, or a month a day.
    within: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name in (*self.within, self.column) if name is not None]

    @property
    def is_derived(self) -> bool:
        """The groups are not simply the values of one column."""
        return self.by != "values" or bool(self.within)

    @property
    def named_column(self) -> str | None:
        return None if self.by == "stretches" or self.within else self.column


@dataclass(frozen=True)
class Answer:
    caption: str
    # What it changes of `Choices`, such as {"labels": ["Survived"]}.
    choices: dict[str, Any]
    # The same, as a command's option.
    option: str
    # What it changes of `Reading`.
    reading: dict[str, Any] = field(default_factory=dict)
    # The columns that it has a run take out.
    regress_out: tuple[str, ...] = ()

    def for_python(self) -> str:
        if self.regress_out:
            return f"regress_out={list(self.regress_out)}"
        return f"reading={self.reading}" if self.reading else f"choices={self.choices}"


Notes = dict[str, Answer | None]
"""What was done to a table, each with the answer that reverses it, if one does."""


@dataclass(frozen=True)
class Question:
    """Two readings are plausible. `text` says which one holds until a person answers."""

    kind: str
    column: str | None
    text: str
    answers: tuple[Answer, ...]

    def for_commands(self) -> str:
        return self._answered_by([answer.option for answer in self.answers])

    def for_python(self) -> str:
        return self._answered_by([shortened(answer.for_python(), 200) for answer in self.answers])

    def _answered_by(self, ways: list[str]) -> str:
        told = (
            way if answer.caption in way else f"{way} ({answer.caption})"
            for answer, way in zip(self.answers, ways, strict=True)
        )
        return f"{self.text} Answer with {' or '.join(told)}."


@dataclass(frozen=True, eq=False, kw_only=True)
class Traits:
    """What a schema takes over from the table that it is made for."""

    notes: tuple[str, ...] = ()
    # For some of the notes, what reverses the decision that they tell of.
    undos: dict[str, Answer] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    image_shape: tuple[int, int] | None = None
    # The numeric features are coordinates of one space, as in an embedding.
    shared_scale: bool = False
    # Columns that are one vector among other features, by the vector's name.
    blocks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Of pictures: the column that describes each in words.
    keywords_column: str | None = None
    # Of AnnData: the matrix that gives the features.
    matrix: str | None = None
    # The columns that were the index of a DataFrame or of `obs`.
    index_columns: tuple[str, ...] = ()
    # The reading options that say where the names, the rows and the samples are.
    reading: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Schema(Traits):
    columns: tuple[Column, ...]
    labels: tuple[Label, ...] = ()
    split: Split | None = None
    # Columns such as "16 mm" that were read as numbers, and that the person wants as written.
    as_text: tuple[str, ...] = ()
    # The column whose groups are held out whole.
    group: str | None = None
    grouping: Grouping | None = None
    # Whether the person will predict new groups of `grouping`, or new rows of the same ones.
    group_answer: Literal["new", "same"] | None = None
    # Columns that the person says are neither leaks nor nuisances.
    trusted: tuple[str, ...] = ()
    # Of a table that has always been split with no regard to copies, or to its groups' classes.
    plain_split: bool = False
    # A column that only the verdict goes by, in such a table.
    unsplit_group: str | None = None

    @property
    def grouping_in_use(self) -> Grouping | None:
        return None if self.group_answer == "same" else self.grouping

    @property
    def is_grouped(self) -> bool:
        return self.group is not None or self.grouping_in_use is not None

    @property
    def is_in_time(self) -> bool:
        """Whether stretches are held out."""
        return (grouping := self.grouping_in_use) is not None and grouping.by == "stretches"

    def decisions(self) -> dict[str, Any]:
        """The schema's own fields, also of a data set."""
        return {part.name: getattr(self, part.name) for part in fields(Schema)}

    def to_json(self) -> str:
        stored = _Stored(version=VERSION, decisions=Schema(**self.decisions()))
        return stored.model_dump_json(exclude_defaults=True)

    @staticmethod
    def from_json(text: str | bytes) -> "Schema":
        try:
            if Versioned.model_validate_json(text).version > VERSION:
                raise InputError("It was saved by a newer STA Explorer. Upgrade to open it.")
            return _Stored.model_validate_json(text).decisions
        except ValidationError as error:
            raise InputError("The stored schema is damaged.") from error


class Versioned(BaseModel):
    version: int


class _Stored(Versioned):
    decisions: Schema


def read_columns(frame: pd.DataFrame, columns: Iterable[Column]) -> pd.DataFrame:
    """The frame with these columns as the schema reads them, and any others as they are."""
    dtypes, read = frame.dtypes.to_dict(), {}
    for column in columns:
        is_numbers = column.kind is Kind.number and dtypes[column.name].kind in "iuf"
        if is_numbers and not (column.missing_codes or column.empty_where):
            continue
        read[column.name] = column.read_from(frame).array
    return with_replaced(frame, read)
