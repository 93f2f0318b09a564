"""What may flatter a verdict, in the words that every page and command uses."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from sta_core.analysis.confounders import Outcome
from sta_core.analysis.verdict import VERDICT_LEVEL
from sta_core.model.target import Target
from sta_explorer.tables.cells import listing
from sta_explorer.tables.columns.split import described
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Answer, Question, Role

# Scores that are closer than this give the same answer to both questions.
_SLIGHT_DIFFERENCE = 0.05
_LEAST_P_SHOWN = 0.001


@dataclass(frozen=True)
class CrossTable:
    """How many rows each level of a column (down) has of each class (across)."""

    levels: list[str]
    classes: list[str]
    counts: list[list[int]]


@dataclass(frozen=True)
class Finding:
    """`question` is None once a person has answered, or where no answer would change much."""

    kind: Literal["group", "leak", "confounder"]
    column: str | None
    title: str
    text: str
    question: Question | None = None
    scores: dict[str, float | None] | None = None
    outcome: Outcome | None = None
    cross_table: CrossTable | None = None
    offer: Answer | None = None
    """What can still be done where nothing is asked."""
    ruling: str | None = None
    """The verdict's sentence, if this accounts for the label."""
    defence: str | None = None
    """The same, if this shows the label to be real where the map's test does not."""

    def as_json(self) -> dict[str, Any]:
        details = {
            "question": self.question and self.question.for_commands(),
            "scores": self.scores,
            "outcome": self.outcome,
            "cross_table": self.cross_table and vars(self.cross_table),
        }
        named = {"kind": self.kind, "column": self.column, "text": self.text}
        return named | {name: part for name, part in details.items() if part}


def findings_text(
    findings: Sequence[Finding], ask: Callable[[Question], str] = Question.for_commands
) -> str:
    """Each finding, with its cross-table and how to answer its question."""
    lines = []
    for finding in {finding.text: finding for finding in findings}.values():
        lines.append(finding.text)
        if table := finding.cross_table:
            lines.append(pd.DataFrame(table.counts, table.levels, table.classes).to_string())
        if finding.question:
            lines.append(ask(finding.question))
    return "\n".join(lines)


def findings_of(
    dataset: Dataset, facts: dict[str, Any], target: Target, score: float | None
) -> list[Finding]:
    """From `verdict_facts` and the verdict's score, in the order in which to ask about them."""
    others = facts.get("other_scores", {})
    leaks = _leaks(dataset, target, score, facts.get("leaks", []), others.get("leak"))
    confounders = [_confounder(dataset, **found) for found in facts.get("confounders", ())]
    for n, confounder in enumerate(confounders):
        # Either answer about a leak would clear it as a batch too, unasked.
        if confounder.question and confounder.column in facts["leaks"] and leaks[0].question:
            remove = replace(leaks[0].question.answers[0], caption="It repeats the label")
            answers = (*confounder.question.answers, remove)
            confounders[n] = replace(
                confounder, question=replace(confounder.question, answers=answers)
            )
            leaks = [replace(leak, question=None) for leak in leaks]
    group = _group(dataset, target, score, others["group"]) if "group" in others else []
    confounders += [_row_order(dataset)] if facts.get("drifts") else []
    # The question in sight must be about what the verdict's sentence says.
    return sorted([*group, *leaks, *confounders], key=lambda finding: finding.ruling is None)


def _group(
    dataset: Dataset, target: Target, score: float | None, other_score: float | None
) -> list[Finding]:
    """`other_score` is with the groups held out if they are not, and the other way round."""
    if (grouping := dataset.grouping) is None:
        return []
    is_hard = dataset.grouping_in_use is not None
    hard, easy = (score, other_score) if is_hard else (other_score, score)
    units = "stretches" if grouping.by == "stretches" else "groups"
    text = (
        f"The rows come in {described(dataset)}. New rows of the same {units}: "
        f"{_told(easy, target)}; new {units}: {_told(hard, target)}."
    )
    new = Answer(f"New {units}", {"group": None, "keep_group": True}, "--keep-group")
    same = Answer(f"The same {units}", {"group": False}, "--no-group")
    question = None
    if dataset.group_answer is None and _differ(easy, hard):
        asked = f"Which will you predict? Until you say, the verdict is for new {units}."
        question = Question("group", grouping.named_column, asked, (new, same))
    else:
        text += f" The verdict is for {'new' if is_hard else 'the same'} {units}."
    scores = {"same_groups": easy, "new_groups": hard}
    offer = None if question else same if is_hard else new
    title = f"Tested on {'new' if is_hard else 'the same'} {units}"
    return [Finding("group", grouping.named_column, title, text, question, scores, offer=offer)]


def _leaks(
    dataset: Dataset, target: Target, score: float | None, columns: list[str], rest: float | None
) -> list[Finding]:
    """Several are removed together, since each would stand in for the others."""
    if not columns:
        return []
    named, it = listing(columns), "it" if len(columns) == 1 else "them"
    title = f"{named} {'alone gives' if len(columns) == 1 else 'each give'} the label"
    text = f"{title}. With {it}: {_told(score, target)}; without {it}: {_told(rest, target)}."
    keep = _trusting(dataset, columns, f"Keep {it}")
    remove = Answer(
        f"Remove {it}",
        keep.choices | {"roles": dict.fromkeys(columns, Role.shown.value)},
        f"{_options('role', [f'{name}=shown' for name in columns])} {keep.option}",
    )
    question = None
    if not set(columns) <= set(dataset.trusted):
        question = Question("leak", columns[0], f"Was the label made from {it}?", (remove, keep))
    scores, offer = {"with": score, "without": rest}, None if question else remove
    return [Finding("leak", name, title, text, question, scores, offer=offer) for name in columns]


def _confounder(
    dataset: Dataset,
    column: str,
    outcome: Outcome,
    p_value: float,
    cross_table: dict[str, Any],
    *,
    is_taken_out: bool,
    beside: str | None = None,
) -> Finding:
    p, named = p_text(p_value), repr(column)
    both = named if beside is None else f"{named} and {beside!r}"
    title, text = {
        "holds": (
            f"Holds within {named}",
            f"The label goes with {named}, but holds within its values too ({p}).",
        ),
        "confounded": (
            f"Follows {both}",
            f"The label goes with {named}, which the other features reveal. Among rows with the "
            f"same {both}, they show nothing of the label ({p}).",
        ),
        "inseparable": (
            f"Cannot be told from {named}",
            f"The label cannot be told from {named}: too few rows with the same {named} differ "
            "in their label.",
        ),
    }[outcome]
    ruling = f"The labels only follow {both}: nothing is left beyond {'them' if beside else 'it'}."
    if outcome == "inseparable":
        ruling = f"This table cannot tell the labels from {named}."
    # Taking a column out also takes the part of a true effect that goes with it.
    defence = f"The labels hold within {named}, though the map shows little of them without it."
    counts = outcome != "holds" and column not in dataset.trusted
    take_out = Answer("Take it out", {}, _options("regress-out", [column]), regress_out=(column,))
    answers = [] if is_taken_out else [take_out]
    question = None
    if counts and not is_taken_out:
        asked = f"Is {named} a nuisance, such as a batch?"
        question = Question(
            "confounder", column, asked, (*answers, _trusting(dataset, [column], "It is not"))
        )
    elif outcome != "holds" and not counts:
        others = [name for name in dataset.trusted if name != column]
        text += " You said that it is no nuisance."
        answers = [Answer("It is one", {"trusted": others}, "")]
    return Finding(
        "confounder",
        column,
        title,
        text,
        question,
        outcome=outcome,
        cross_table=CrossTable(**cross_table),
        offer=next(iter(answers), None),
        ruling=ruling if counts else None,
        defence=defence if is_taken_out and p_value < VERDICT_LEVEL else None,
    )


def _row_order(dataset: Dataset) -> Finding:
    text = (
        "The classes come one after another, and the features drift within them. "
        "If the rows are in time order, time alone would set the classes apart."
    )
    title = "Cannot be told from the rows' order"
    finding = Finding("confounder", None, title, text, outcome="inseparable")
    if dataset.group_answer == "same":
        undo = Answer("They are in time order", {"group": None}, "")
        return replace(finding, text=f"{text} You said that they are only sorted.", offer=undo)
    only_sorted = Answer("They are only sorted", {"group": False}, "--no-group")
    question = Question("confounder", None, "Are the rows only sorted?", (only_sorted,))
    ruling = "This table cannot tell the labels from the order of its rows."
    return replace(finding, question=question, ruling=ruling)


def _options(name: str, values: list[str]) -> str:
    return " ".join(f"--{name} {shlex.quote(value)}" for value in values)


def _trusting(dataset: Dataset, columns: list[str], caption: str) -> Answer:
    trusted = list(dict.fromkeys([*dataset.trusted, *columns]))
    return Answer(caption, {"trusted": trusted}, _options("trust", columns))


def _differ(first: float | None, second: float | None) -> bool:
    return first is None or second is None or abs(first - second) >= _SLIGHT_DIFFERENCE


def _told(score: float | None, target: Target) -> str:
    return "no score" if score is None else target.text(score)


def p_text(p_value: float) -> str:
    """Rounded down, so that a p just under the level is never printed as the level."""
    if p_value < _LEAST_P_SHOWN:
        return f"p < {_LEAST_P_SHOWN}"
    digits = 3 if p_value < 0.1 else 2
    return f"p = {np.floor(p_value * 10**digits + 1e-9) / 10**digits:.{digits}f}"
