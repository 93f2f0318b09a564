"""What a person can say about a file when it is ambiguous.

Each option is declared here once: the command line, the page and the Python API follow.
"""

import shlex
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator

from sta_explorer.tables.cells import counted, exact_column, find_column, listing, without_codes
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Answer
from sta_explorer.tables.table import Table

DEEPEST_HEADER = 40
_LINES = {line: str(line) for line in range(1, DEEPEST_HEADER + 1)}
_YES_OR_NO = {True: "yes", False: "no"}
_ENCODINGS = ("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "gb18030", "shift_jis", "euc-kr")


def _option(
    title: str, help_text: str, choices: dict[Any, str] | None = None, default: Any = None
) -> Any:
    """`choices` are the values to offer, with their captions. The type says which are allowed."""
    offered: list[Any] = [[value, caption] for value, caption in (choices or {}).items()]
    return Field(
        default, title=title, description=help_text, json_schema_extra={"choices": offered}
    )


class Reading(BaseModel):
    """An option that is left out is worked out from the file.

    The options that are set name a stored table, so their names and order must not change.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    sheet: str | None = _option("Sheet", "The sheet of a spreadsheet.")
    metadata: str | None = _option(
        "Metadata", "The file that describes the rows: a sample sheet, or metadata for vectors."
    )
    decimal: str | None = _option(
        "Decimal mark", "The decimal mark: . or ,", {".": "point: 1.5", ",": "comma: 1,5"}
    )
    separator: str | None = _option(
        "Separator",
        "The character between fields.",
        {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"},
    )
    encoding: str | None = _option(
        "Encoding", "The text encoding, such as cp1252.", {name: name for name in _ENCODINGS}
    )
    header: bool | None = _option("Header row", "Whether the table has a row of names.", _YES_OR_NO)
    samples_in: Literal["rows", "columns"] | None = _option(
        "Samples in",
        "Whether each sample is a row or a column of the file.",
        {"rows": "rows", "columns": "columns"},
    )
    missing: tuple[str, ...] = _option(
        "Missing-value codes", "A value that means missing: -9999, or COLUMN=0.", default=()
    )
    not_missing: tuple[str, ...] = _option(
        "Real values", "A number to keep, though it looks like a missing-value code.", default=()
    )
    matrix: str | None = _option(
        "Features", "What to map of a file of cells, such as X, a layer or an obsm entry."
    )
    samples: tuple[str, ...] = _option(
        "Sample columns", "A column that is a sample, or many: LFQ intensity*.", default=()
    )
    all_rows: bool | None = _option(
        "All rows", "Keep hidden rows, and rows of sums, units or remarks.", _YES_OR_NO
    )
    header_line: PositiveInt | None = _option(
        "Line of names", "The line that holds the names.", _LINES
    )

    @property
    def is_turned(self) -> bool:
        return self.samples_in == "columns" or bool(self.samples)

    def missing_in(self, name: str) -> list[str]:
        entries = (entry.rpartition("=") for entry in self.missing)
        return [code.strip() for own, _, code in entries if not own or find_column(own, [name])]

    @classmethod
    def choices(cls, option: str) -> dict[Any, str]:
        """The values that a control offers for this option, with their captions."""
        extra: Any = cls.model_fields[option].json_schema_extra
        return dict(extra["choices"])

    @field_validator("missing", "not_missing", "samples", mode="before")
    @classmethod
    def _one_or_several(cls, values: Any) -> Any:
        return [values] if isinstance(values, str | int | float) else values or ()

    @field_validator("metadata", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, PurePath) else value

    def check(self) -> None:
        """Checked on reading, not on loading: a stored layout may hold a value that was refused."""
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.samples and self.samples_in == "rows":
            raise InputError("Sample columns are named, so the samples cannot be in rows.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"The separator must be one character, not {self.separator!r}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"There is no encoding {self.encoding!r}. Examples: utf-8, cp1252, cp1251."
            ) from error


def reading_answer(caption: str, option: str, value: Any) -> Answer:
    flag = f"--{option.replace('_', '-')}"
    words = flag if value is True else f"{flag} {shlex.quote(str(value))}"
    changes = {"samples": [value]} if option == "samples" else {option: value}
    return Answer(caption, {}, words, ({"samples": []} if value == "rows" else {}) | changes)


KEEP_ROWS = reading_answer("Keep them", "all_rows", True)


def with_missing_codes(table: Table, options: Reading) -> Table:
    """The table with what the person says of its codes, for the schema to act on."""
    named = _by_column(options.missing, table)
    cells = {name: table.written.get(name, table.frame[name]) for name in named}
    lost = sum(cells[n].count() - without_codes(cells[n], named[n]).count() for n in named)
    table = replace(table, missing_codes=named, real_values=_by_column(options.not_missing, table))
    note = f"Took {listing(options.missing)} as missing, in {counted(lost, 'cell')}."
    return table.telling(note) if named else table


def _by_column(entries: tuple[str, ...], table: Table) -> dict[str, tuple[str, ...]]:
    """VALUE is for every column, and COLUMN=VALUE for one."""
    names = list(table.frame.columns)
    values: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        column, _, value = entry.rpartition("=")
        for name in [exact_column(column, names)] if column else names:
            values[name] = (*values.get(name, ()), value.strip())
    return values
