"""The lessons that a server has: built in, in the data folder, and each lecturer's own."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sta_explorer.service.errors import NotFoundError, NotYoursError, TooMuchError
from sta_explorer.service.state.database import Database
from sta_explorer.service.teaching.lesson import Lesson, Step
from sta_explorer.service.teaching.lesson_file import (
    MOST_BYTES,
    Check,
    decode,
    read_lesson,
    with_step,
)
from sta_explorer.tables.errors import InputError

BUILT_IN = {
    name: Path(__file__).with_name("built_in") / f"{name}.yaml"
    for name in ("forming", "kappa", "concept", "fooled", "batch", "clusters")
}
SUFFIXES = ".yaml", ".yml"
MOST_FOR_A_PERSON = 100

_read = lru_cache(64)(read_lesson)


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    owner: str | None = None
    """The lecturer. A file has none: it is for study on one's own."""

    @property
    def lesson(self) -> Lesson:
        return _read(self.text)

    def asking(self, question: str) -> Step:
        for step in self.lesson.steps:
            if step.question and step.question_id == question:
                return step
        raise NotFoundError("The lecturer has changed this question. Reload the page.")

    def check_owner(self, person: str) -> None:
        if person != self.owner:
            raise NotYoursError("Only this lesson's lecturer can do that.")


class Lessons:
    def __init__(self, database: Database, data_dir: Path | None) -> None:
        self._database, self._data_dir = database, data_dir

    def files(self) -> dict[str, Path]:
        """Those of the data folder are in its `lessons`. No link leads out of it."""
        if self._data_dir is None:
            return BUILT_IN
        folder = self._data_dir.resolve()
        return BUILT_IN | {
            path.name: path
            for path in sorted(folder.glob("lessons/[!.]*"))
            if path.suffix.lower() in SUFFIXES and path.is_file()
            if folder in path.resolve().parents
        }

    def owned_by(self, person: str) -> list[Source]:
        rows = self._database.execute(
            "SELECT id, text, owner FROM lessons WHERE owner = ? ORDER BY created DESC", person
        )
        return [Source(*row) for row in rows]

    def find(self, name: str) -> Source:
        for row in self._database.execute("SELECT id, text, owner FROM lessons WHERE id = ?", name):
            return Source(*row)
        if (path := self.files().get(name)) is None:
            raise NotFoundError(f"There is no lesson called {name[:40]}.")
        try:
            with path.open("rb") as file:
                return Source(name, decode(file.read(MOST_BYTES + 1)))
        except OSError as error:
            raise InputError(f"Cannot read the lesson: {error.strerror}.") from None

    def add(self, person: str, text: str, check: Check = lambda _: ()) -> str:
        read_lesson(text, check)
        if len(self.owned_by(person)) >= MOST_FOR_A_PERSON:
            raise TooMuchError(f"You have {MOST_FOR_A_PERSON} lessons. Delete one first.")
        name = secrets.token_hex(8)
        row = name, person, text, time.time()
        self._database.execute("INSERT INTO lessons VALUES (?, ?, ?, ?)", *row)
        return name

    def copy(self, person: str, name: str) -> str:
        """A copy's owner can read its answers, so only the published lessons are copied."""
        if name not in BUILT_IN:
            raise NotYoursError("Only a built-in lesson can be copied. Open its file instead.")
        return self.add(person, self.find(name).text)

    def rewrite(self, person: str, name: str, before: str, text: str, check: Check) -> Lesson:
        """`before` is the text that the edit started from."""
        read_lesson(text, check)

        def replaced(stored: str) -> str:
            if stored not in (before, text):
                raise InputError(
                    "The lesson has changed in another tab. Copy your text, and reload."
                )
            return text

        return self._edit(person, name, replaced)

    def add_step(self, person: str, name: str, step: Mapping[str, object]) -> Lesson:
        def extended(stored: str) -> str:
            text = with_step(stored, step)
            steps = _read(text).steps
            return stored if steps[-2:-1] == steps[-1:] else text  # A double click adds one.

        return self._edit(person, name, extended)

    def delete(self, person: str, name: str) -> None:
        self.find(name).check_owner(person)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM questions WHERE lesson = ?", [name])
            connection.execute("DELETE FROM lessons WHERE id = ?", [name])

    def _edit(self, person: str, name: str, edited: Callable[[str], str]) -> Lesson:
        with self._database.transaction() as connection:
            source = self.find(name)
            source.check_owner(person)
            text = edited(source.text)
            connection.execute("UPDATE lessons SET text = ? WHERE id = ?", [text, name])
        return _read(text)
