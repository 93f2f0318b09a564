"""What a person can say about a file when it is ambiguous."""

from dataclasses import dataclass

from sta_explorer.data.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """None means: work it out from the file."""

    sheet: str | None = None
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"The separator must be one character, not {self.separator!r}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"There is no encoding {self.encoding!r}. Examples: utf-8, cp1252, cp1251."
            ) from error
