"""How a setting is described: all that an option, a link, a control and a check need to know."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from sta_explorer.tables.errors import InputError


@dataclass(frozen=True)
class Range:
    """A number's limits, which the checks, the messages and the page's inputs all read."""

    title: str
    low: float
    high: float
    whole: bool = False

    def whole_number(self, value: object) -> int:
        within = TypeAdapter[int](Annotated[int, Field(ge=self.low, le=self.high)])
        try:
            return within.validate_python(value)
        except ValidationError:
            raise InputError(self.complaint(value)) from None

    def complaint(self, value: object) -> str:
        kind = "a whole number" if self.whole else "a number"
        limits = f"from {self.low:,} to {self.high:,}"
        return f"{self.title} must be {kind} {limits}, not {str(value)[:40] or 'empty'}."


@dataclass(frozen=True)
class Setting:
    """Annotates a field of `RunSettings`."""

    title: str
    low: float = 0
    high: float = 0
    _: KW_ONLY
    step: float = 1
    advanced: bool = True
    """Whether its control is generated, under Advanced."""
    for_text: bool = False
    """Whether it matters only to a table with a text feature."""
    shapes_data: bool = False
    """Whether it changes the split or the features, so that the data is prepared anew."""
    formerly: Any = None
    """Its value in runs and maps that were stored before it existed, if not its default."""

    # `describe` reads the rest from the field.
    help: str = ""
    default: Any = None
    kind: Literal["number", "switch", "choice", "columns", "text"] = "text"
    whole: bool = False
    choices: tuple[str, ...] = ()

    @property
    def limits(self) -> Range:
        return Range(self.title, self.low, self.high, self.whole)


def columns_text(names: Sequence[str]) -> str:
    """For a link: with commas between, and those inside a name escaped."""
    return ",".join(name.replace("%", "%25").replace(",", "%2C") for name in names)


def columns_in(text: str) -> list[str]:
    return [name.replace("%2C", ",").replace("%25", "%") for name in text.split(",") if name]


@cache
def describe(model: type[BaseModel], name: str) -> Setting:
    field = model.model_fields[name]
    setting: Setting = replace(field.metadata[0], help=field.description, default=field.default)
    if get_origin(field.annotation) is Literal:
        return replace(setting, kind="choice", choices=get_args(field.annotation))
    if field.annotation == tuple[str, ...]:
        return replace(setting, kind="columns")
    if setting.low < setting.high:
        is_float = float in (field.annotation, *get_args(field.annotation))
        return replace(setting, kind="number", whole=not is_float)
    return replace(setting, kind="switch" if field.annotation is bool else "text")
