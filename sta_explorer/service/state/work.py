"""What people have made and no run can make again: their labels, lessons and answers."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.inputs.label_files import label_lines
from sta_explorer.service.results.spreadsheets import write_table
from sta_explorer.service.scheduling.changes import Changes
from sta_explorer.service.state.disk_usage import DiskUsage, short_id
from sta_explorer.service.state.label_store import LabelStore
from sta_explorer.service.teaching.answers import Answers
from sta_explorer.service.teaching.lessons import Source
from sta_explorer.tables.drafts import replacing
from sta_explorer.tables.errors import InputError

PERSON_PATTERN = re.compile(r"[0-9a-f]{32}")
"""A person's id, which is their cookie, and the code that they carry to another browser."""


class ListedLabels(NamedTuple):
    id: str
    person: str
    title: str
    rows: int


@dataclass(frozen=True)
class Work:
    disk_usage: DiskUsage
    store: LabelStore

    def labels(self, person: str | None = None) -> list[ListedLabels]:
        """A person's or everyone's, the latest first."""
        listed = []
        for each in reversed(self.store.sets(person)):
            (label, title, _), count = each.subject, self.store.state(each.head).count
            listed.append(ListedLabels(each.name, each.person, f"{title}: {label.name}", count))
        return listed

    def label_lines(self, name: str, person: str | None = None) -> pd.DataFrame:
        found = self.store.named(name, person)
        return label_lines(self.store.state(found.head), found.subject.label.name, self.store.keys)

    def delete_labels(self, name: str, person: str | None = None) -> None:
        self.disk_usage.remove_trained_on(self.store.delete(self.store.named(name, person)))

    def is_known(self, person: str) -> bool:
        return person in self._people() or self._answers().has_answered(person)

    def code_of(self, start: str) -> str:
        """For someone who has lost their cookie. `start` is how `summary` names them."""
        found = [p for p in self._people() if p.startswith(start) and PERSON_PATTERN.fullmatch(p)]
        if len(found) != 1:
            raise NotFoundError(f"{len(found)} people have a code that starts with {start[:40]}.")
        return found[0]

    def summary(self) -> dict[str, Any]:
        labels = [
            {"id": name, "name": title, "person": short_id(person), "rows": rows}
            for name, person, title, rows in self.labels()
        ]
        counting = "SELECT lesson, count(*) FROM answers GROUP BY lesson"
        answers = {row[0]: row[1] for row in self.disk_usage.database.execute(counting)}
        lessons = [
            {
                "id": source.name,
                "name": _title(source),
                "person": short_id(owner),
                "answers": answers.get(source.name, 0),
            }
            for owner, source in self._lessons()
        ]
        return {"labels": labels, "lessons": lessons}

    def export(self, folder: Path) -> int:
        """A folder for each person, with files that are named by id. Gives how many."""
        written = []

        def place(person: str, name: str) -> Path:
            for each in (folder, folder / short_id(person)):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            written.append(name)
            return folder / short_id(person) / name

        try:
            for name, person, *_ in self.labels():
                write_table(self.label_lines(name), place(person, f"{name}.csv"))
            for owner, source in self._lessons():
                with replacing(place(owner, f"lesson-{source.name}.yaml")) as file:
                    file.write(source.text.encode())
                with suppress(InputError):  # A lesson that no longer reads is still exported.
                    answers = self._answers().table(owner, source)
                    write_table(answers, place(owner, f"answers-{source.name}.csv"))
        except OSError as error:
            raise InputError(f"Cannot export to {folder}: {error.strerror}.") from None
        return len(written)

    def _answers(self) -> Answers:
        return Answers(self.disk_usage.database, Changes())

    def _lessons(self) -> list[tuple[str, Source]]:
        rows = self.disk_usage.database.execute("SELECT id, text, owner FROM lessons")
        return [(row["owner"], Source(*row)) for row in rows]

    def _people(self) -> set[str]:
        rows = self.disk_usage.database.execute(
            "SELECT person FROM claims UNION SELECT person FROM holdings"
            " UNION SELECT person FROM label_sets UNION SELECT owner FROM lessons"
        )
        return {row[0] for row in rows}


def _title(source: Source) -> str:
    try:
        return source.lesson.title
    except InputError:
        return ""
