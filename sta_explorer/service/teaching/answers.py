"""A class's answers: one for a person, counted, and never listed."""

from collections.abc import Hashable
from sqlite3 import Connection
from typing import Any

import pandas as pd

from sta_explorer.service.scheduling.changes import Changes
from sta_explorer.service.settings import digest
from sta_explorer.service.state.database import Database
from sta_explorer.service.teaching.lesson import Step
from sta_explorer.service.teaching.lessons import Source
from sta_explorer.tables.errors import InputError


class Answers:
    """An answer is the text of a choice, or the number of the row that was pointed at."""

    def __init__(self, database: Database, changes: Changes) -> None:
        self._database, self._changes = database, changes

    @staticmethod
    def subject(person: str, source: Source) -> Hashable:
        """What to wait on. An answer wakes the lecturer, and not the whole class."""
        return (source.name, "tally") if person == source.owner else source.name

    def state(self, person: str, source: Source, step: Step) -> dict[str, Any]:
        """All that this person may know: `QuestionState` of `assets/types.d.ts`."""
        key = source.name, step.question_id
        with self._database.transaction() as connection:
            is_closed = _is_closed(connection, key)
            given = connection.execute(
                "SELECT answer FROM answers WHERE lesson = ? AND question = ? AND voter = ?",
                [*key, digest(key, person)],
            ).fetchone()
            may_count = is_closed or person == source.owner
            tally = _tally(connection, key) if may_count else None
        # The lecturer's page is on the wall, so it too waits for the question to close.
        solution = {"correct": step.correct, "answer": step.answer} if given or is_closed else None
        return {
            "isClosed": is_closed,
            "given": given and given["answer"],
            "solution": solution,
            "tally": tally,
        }

    def give(self, person: str, source: Source, step: Step, answer: str, row_count: int) -> None:
        """The first answer stands, since it shows the solution. None counts after the close."""
        if person == source.owner:
            raise InputError("The lecturer's answer would be counted with the class's.")
        if step.choices and answer not in step.choices:
            raise InputError("That is not one of the choices.")
        if not step.choices:
            if not (answer.isdecimal() and len(answer) < 10 and 1 <= int(answer) <= row_count):
                raise InputError("That is not a row of this map.")
            answer = str(int(answer))
        with self._database.transaction() as connection:
            key = _note_question(connection, source, step)
            if not _is_closed(connection, key):
                # The voter differs from question to question, so answers cannot be joined.
                row = *key, digest(key, person), answer
                connection.execute("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", row)
        self._changes.announce((source.name, "tally"))

    def has_answered(self, person: str) -> bool:
        asked = self._database.execute("SELECT lesson, id FROM questions")
        query = "SELECT 1 FROM answers WHERE lesson = ? AND question = ? AND voter = ?"
        return any(self._database.execute(query, *q, digest(tuple(q), person)) for q in asked)

    def set_closed(self, person: str, source: Source, step: Step, is_closed: bool) -> None:
        source.check_owner(person)
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE questions SET is_closed = ? WHERE lesson = ? AND id = ?",
                [is_closed, *_note_question(connection, source, step)],
            )
        for subject in (source.name, (source.name, "tally")):
            self._changes.announce(subject)

    def table(self, person: str, source: Source) -> pd.DataFrame:
        """Counts for every question. One that has since been changed comes last, with no step."""
        source.check_owner(person)
        lines: list[tuple[Any, ...]] = []
        with self._database.transaction() as connection:
            asked = "SELECT id, text FROM questions WHERE lesson = ?"
            former = dict(connection.execute(asked, [source.name]).fetchall())
            for number, step in enumerate(source.lesson.steps, start=1):
                former.pop(step.question_id, None)
                tally = _tally(connection, (source.name, step.question_id))
                for answer, count in (dict.fromkeys(step.choices, 0) | tally).items():
                    text = answer if step.choices else f"row {answer}"
                    is_correct = answer == step.correct if step.correct else None
                    lines.append((number, step.question, text, count, is_correct))
            for question, text in former.items():
                tally = _tally(connection, (source.name, question))
                lines += [(None, text, answer, count, None) for answer, count in tally.items()]
        columns = ["step", "question", "answer", "count", "correct"]
        return pd.DataFrame(lines, columns=columns).astype({"step": "Int64"})


def _note_question(connection: Connection, source: Source, step: Step) -> tuple[str, str]:
    key = source.name, step.question_id
    connection.execute(
        "INSERT OR IGNORE INTO questions (lesson, id, text) VALUES (?, ?, ?)", [*key, step.question]
    )
    return key


def _is_closed(connection: Connection, key: tuple[str, str]) -> bool:
    query = "SELECT 1 FROM questions WHERE lesson = ? AND id = ? AND is_closed"
    return connection.execute(query, key).fetchone() is not None


def _tally(connection: Connection, key: tuple[str, str]) -> dict[str, int]:
    query = "SELECT answer, count(*) FROM answers WHERE lesson = ? AND question = ? GROUP BY answer"
    return dict(connection.execute(query, key).fetchall())
