"""The verdict on a table's labels, in the words that every page and command uses."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from sta_core.analysis.learners import learn_linear, learn_map
from sta_core.analysis.sampling import group_numbers, joined
from sta_core.analysis.verdict import HeldOutTest, judge, judge_by_folds, needs_folds, unseen_score
from sta_core.fitting.recipe import Recipe
from sta_core.model.target import CLASSES, NUMBER, Target
from sta_explorer.service.results.findings import Finding, findings_of, findings_text, p_text
from sta_explorer.service.results.result import Result
from sta_explorer.service.training.scrutiny import Scrutiny
from sta_explorer.service.training.training_data import TrainingData
from sta_explorer.tables.cells import counted
from sta_explorer.tables.columns.split import units_of
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.parts import Part
from sta_explorer.tables.schema import Question

SLIGHT_GAIN = 0.05


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict(HeldOutTest):
    """The test, with what may flatter it."""

    logistic_score: float | None
    group: str | None
    target: Target
    units: str | None
    """What the held-out groups are called."""
    findings: tuple[Finding, ...]
    is_of_a_part: bool
    ruling: str | None
    """The sentence of a finding that overrules the test."""

    def __repr__(self) -> str:
        return self.text(Question.for_python)

    def text(self, ask: Callable[[Question], str] = Question.for_commands) -> str:
        parts = self.sentence, findings_text(self.findings, ask), self.evidence
        return "\n".join(filter(None, parts))

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(finding.text for finding in self.findings))

    @property
    def is_in_doubt(self) -> bool:
        """Whether a real verdict rests on a column that may be a leak."""
        return self.kind == "real" and any(f.kind == "leak" and f.question for f in self.findings)

    @property
    def sentence(self) -> str:
        """Of the labels, so that it holds whichever map is on show."""
        if self.ruling:
            return self.ruling
        if self.is_of_a_part and self.chance == 1:
            return "The unseen rows are all of one class, so there is nothing to test."
        if self.kind == "memorised" and (self.train_score or 0) < self.chance + SLIGHT_GAIN:
            return "The labels were not learnt, even for the training rows."
        if self.is_in_doubt:
            return "The labels carry over, but a column may give them away."
        units = self.units.split()[0] if self.units else "rows"
        return {
            "real": "The labels carry over to unseen rows.",
            "memorised": "The labels could not be predicted for unseen rows, only memorised.",
            "too_few": f"There are too few {units} to tell whether the labels carry over.",
        }[self.kind]

    @property
    def evidence(self) -> str:
        """The test behind the sentence. Its score is not the map's: that is a `Headline`."""
        if self.held_out_score is None or self.interval is None or self.chance == 1:
            is_level = self.held_out_rows > 0
            return (
                "The unseen rows all have one value." if is_level else "No unseen row has a label."
            )
        target, text = self.target, self.target.text
        sentences = [
            "The test is the same for every map: the network's own predictions, with the "
            f"labels at full weight, have {target.name} {text(self.held_out_score)}"
            f"{target.interval_text(self.interval)} on {self._tested}.",
            f"{target.chance_text(self.chance)}; {p_text(self.p_value)}.",
        ]
        if self.logistic_score is not None:
            sentences.append(f"{target.baseline}: {text(self.logistic_score)}.")
        if self.is_of_a_part:
            sentences.append("Only rows that were held out when this part was picked are scored.")
        return " ".join(sentences)

    @property
    def _tested(self) -> str:
        held = "" if self.folds else "held-out "
        tested = counted(self.held_out_rows, f"{held}row")
        if self.held_out_groups and self.units:
            tested = f"{self.held_out_groups:,} {held}{self.units}"
        elif self.held_out_groups:
            tested = counted(self.held_out_groups, f"distinct {held}row")
        return f"{tested}, by {self.folds}-fold cross-validation" if self.folds else tested

    def as_json(self) -> dict[str, Any]:
        names = [
            *(part.name for part in fields(HeldOutTest)),
            "sentence",
            "group",
            "logistic_score",
        ]
        found = {name: getattr(self, name) for name in names}
        return found | {"in_doubt": self.is_in_doubt, "score": self.target.key}


def verdict_facts(data: TrainingData, recipe: Recipe, scrutiny: Scrutiny) -> dict[str, Any]:
    """The slow part, for a worker: the scores to compare with, and any cross-validation."""
    learner, seed = partial(learn_map, recipe=recipe), recipe.seed
    score = partial(unseen_score, seed=seed, may_fold=scrutiny.may_fold)
    facts = scrutiny.facts | {
        "logistic": score(data.train, data.held_out, learn_linear),
        "other_scores": {
            kind: score(other.train, other.held_out, learner)
            for kind, other in scrutiny.others.items()
        },
    }
    rows = joined(data.train, data.held_out)
    is_held_out = np.arange(len(rows)) >= len(data.train)
    if scrutiny.may_fold and needs_folds(rows.labels, group_numbers(rows), is_held_out):
        facts["verdict"] = asdict(judge_by_folds(rows, learner, seed))
        facts["is_number"] = rows.target.is_number
    return facts


def verdict_of(dataset: Dataset, facts: dict[str, Any], tested: Callable[[], Result]) -> Verdict:
    """From `verdict_facts` and, where one split is enough, the map at `VERDICT_KAPPA`."""
    if facts.get("verdict"):
        test = HeldOutTest(**facts["verdict"])
        target = NUMBER if facts.get("is_number") else CLASSES
    else:
        target = (result := tested()).target
        predicted, groups = result.placement.prediction, result.dataset.groups
        test = judge(result.labels, predicted, groups, result.is_held_out, result.numbers)
    findings = findings_of(dataset, facts, target, test.held_out_score)
    kind, is_of_a_part = test.kind, isinstance(dataset.as_given, Part)
    if ruling := next((finding.ruling for finding in findings if finding.ruling), None):
        kind = "confounded"
    elif kind != "real" and not is_of_a_part:
        ruling = next((finding.defence for finding in findings if finding.defence), None)
        kind = "real" if ruling else kind
    return Verdict(
        **vars(replace(test, kind=kind)),
        logistic_score=facts.get("logistic"),
        group=dataset.group or dataset.unsplit_group,
        target=target,
        units=units_of(dataset),
        findings=tuple(findings),
        is_of_a_part=is_of_a_part,
        ruling=ruling,
    )
