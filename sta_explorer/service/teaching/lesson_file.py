"""A lesson's YAML file. Every value is read as text, and every mistake is given its line."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import yaml
from pydantic import ValidationError

from sta_explorer.service.teaching.lesson import FORMAT, Lesson, Step
from sta_explorer.tables.errors import InputError

MOST_BYTES = 200_000
MOST_VALUES = 10_000  # Aliases can multiply them.
PROSE = {"title", "summary", "text", "question", "choices", "correct", "answer"}
SHAPES = {
    "string_type": "must be text. Put it in quotes",
    "string_too_short": "is empty",
    "tuple_type": "must be a list, with a dash before each entry",
    "dict_type": "must be names with values, such as data: iris",
    "model_type": "must be names with values, such as title: Penguins",
    "bool_parsing": "must be yes or no",
    "literal_error": f"must be {FORMAT}. A later one needs a newer STA Explorer",
}

Place = tuple[str | int, ...]
"""The keys that lead to a value."""
Check = Callable[[Lesson], Iterable[tuple[Place, str]]]


class _Loader(yaml.BaseLoader):
    def fetch_more_tokens(self) -> None:
        """PyYAML lets Python's own errors out, as for an escape beyond Unicode."""
        try:
            super().fetch_more_tokens()
            if isinstance(token := self.tokens[-1], yaml.ScalarToken):
                token.value.encode()  # Half of a surrogate pair cannot be sent or stored.
        except (ValueError, OverflowError):
            raise _mistake(self.line + 1, "This code stands for no character. Delete it.") from None


def decode(content: bytes) -> str:
    _check_size(len(content))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _mistake(line, "This is not UTF-8. Save the file as UTF-8.") from None


def read_lesson(text: str, check: Check = lambda _: ()) -> Lesson:
    """`check` adds what only a server can know, such as whether it has a step's data."""
    lines: dict[Place, int] = {(): 1}

    def mistake(place: Place, words: str) -> InputError:
        while place not in lines:
            place = place[:-1]
        return _mistake(lines[place], words)

    try:
        lesson = Lesson.model_validate(_values(_compose(text), (), lines))
    except ValidationError as error:
        # A misspelt key is also a missing one, and a later format may have other keys.
        first = min(
            error.errors(), key=lambda e: (e["type"] != "literal_error", e["type"] == "missing")
        )
        raise mistake(*_complaint(first)) from None
    for place, words in check(lesson):
        raise mistake(place, words)
    return lesson


def new_lesson(title: str) -> str:
    return _dump({"format": int(FORMAT), "title": title}) + "steps:\n"


def with_step(text: str, values: Mapping[str, object]) -> str:
    """The step goes in after the last, so that the author's comments and layout stay."""
    try:
        step = Step.model_validate(values)
    except ValidationError as error:
        raise InputError(_complaint(error.errors()[0])[1]) from None
    text = text.rstrip() + "\n"
    found = [pair for pair in _compose(text).value if pair[0].value == "steps"]
    if not found:
        return with_step(text + "steps:\n", values)
    key, steps = found[0]
    if getattr(steps, "flow_style", False) or getattr(steps, "style", None):
        raise _mistake(
            key.start_mark.line + 1, "To add steps, write them with no brackets, quotes or |."
        )
    indent = steps.start_mark.column if steps.value else key.start_mark.column + 2
    at = steps.end_mark.index
    at = text.rfind("\n", 0, at) + 1 if steps.value else text.index("\n", at) + 1
    written = _dump([step.model_dump(mode="json", exclude_defaults=True)])
    return text[:at] + textwrap.indent(written, " " * indent) + text[at:]


def _compose(text: str) -> yaml.Node:
    _check_size(len(text.encode(errors="replace")))
    try:
        root: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        # An open quote is noticed only at the end of the file.
        is_open = "scanning" in (error.context or "")
        mark = (is_open and error.context_mark) or error.problem_mark
        advice = "Use plain spaces, and put text that has a colon or a quote in quotes."
        words = f"This is not YAML: {error.problem}. {advice}"
        raise _mistake(mark.line + 1 if mark else 1, words) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise _mistake(line, "There is a control character here. Delete it.") from None
    except RecursionError:
        raise _mistake(1, "The file is nested too deeply.") from None
    if root is None:
        raise _mistake(1, f"The file is empty. A lesson starts with format: {FORMAT}.")
    return root


def _values(node: yaml.Node, place: Place, lines: dict[Place, int]) -> Any:
    line = lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > MOST_VALUES or len(place) > 6:
        raise _mistake(line, "The lesson has too many parts.")
    if isinstance(node, yaml.ScalarNode):
        _check_nothing_dropped(node, place)
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_values(item, (*place, n), lines) for n, item in enumerate(node.value)]
    values = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _mistake(key.start_mark.line + 1, "Put this text in quotes.")
        if (inner := (*place, key.value)) in lines:
            raise _mistake(key.start_mark.line + 1, f"{key.value[:40]} is given twice.")
        lines[inner] = key.start_mark.line + 1
        values[key.value] = _values(value, inner, lines)
    return {key: value for key, value in values.items() if value != ""}


def _check_nothing_dropped(node: yaml.ScalarNode, place: Place) -> None:
    """Outside quotes, YAML takes what follows # for a comment, and a first !word for a tag."""
    if node.style or not PROSE.intersection(place):
        return
    start, end = node.start_mark, node.end_mark
    text = end.buffer or ""
    if re.compile(r"[ \t]+#").match(text, end.index) or text[start.index] == "!":
        raise _mistake(end.line + 1, "Text with a # or a first ! must be in quotes.")


def _complaint(detail: Mapping[str, Any]) -> tuple[Place, str]:
    place, kind = detail["loc"], detail["type"]
    name = next((part[:40] for part in reversed(place) if isinstance(part, str)), "A lesson")
    if kind == "value_error":
        words, key = detail["ctx"]["error"].args
        return (*place, key), words
    if kind == "extra_forbidden":
        known = ", ".join((Step if len(place) > 1 else Lesson).model_fields)
        return place, f"There is no key called {name}. The keys here are {known}."
    if kind == "missing":
        return place, f"The {name} is missing."
    if kind.endswith("too_long"):
        unit = "letters" if kind.startswith("string") else "entries"
        return place, f"The {name} may have at most {detail['ctx']['max_length']:,} {unit}."
    subject = f"An entry of {name}" if place and isinstance(place[-1], int) else f"The {name}"
    return place, f"{subject if place else name} {SHAPES.get(kind, 'cannot be read')}."


def _dump(values: object) -> str:
    text = yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=76)
    # YAML takes these for line breaks, unless they are escaped.
    return (
        yaml.safe_dump(values, sort_keys=False) if re.search("[\x85\u2028\u2029]", text) else text
    )


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"A lesson may have at most {MOST_BYTES // 1000} kB.")


def _mistake(line: int, words: str) -> InputError:
    return InputError(f"Line {line}: {words}")
