"""The verdict on a table's labels, in the words that every page and command uses."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sta_core.analysis.learners import learn_linear, learn_map
from sta_core.analysis.sampling import group_numbers, joined
from sta_core.analysis.scoring import Scoring, prediction, scoring
from sta_core.analysis.verdict import (
    Verdict,
    judge,
    judge_by_folds,
    needs_folds,
    unseen_score,
)
from sta_core.fitting.recipe import Recipe
from sta_explorer.service.results.findings import Finding, findings_of, findings_text, p_text
from sta_explorer.service.results.result import Result
from sta_explorer.service.training.scrutiny import Scrutiny
from sta_explorer.service.training.training_data import TrainingData
from sta_explorer.tables.cells import counted
from sta_explorer.tables.columns.split import units_of
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.parts import Part

SLIGHT_GAIN = 0.05


@dataclass(frozen=True, repr=False)
class Judgement:
    verdict: Verdict
    linear: float | None
    group: str | None
    scoring: Scoring
    units: str | None = None
    """What the held-out groups are called."""
    findings: tuple[Finding, ...] = ()
    is_of_a_part: bool = False

    def __repr__(self) -> str:
        return f"{self.sentence} {self.evidence}\n{findings_text(self.findings)}".rstrip()

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(finding.text for finding in self.findings))

    @property
    def is_in_doubt(self) -> bool:
        """Whether a real verdict rests on a column that may be a leak."""
        return self.kind == "real" and any(f.kind == "leak" and f.question for f in self.findings)

    @property
    def kind(self) -> str:
        return self.verdict.kind

    @property
    def sentence(self) -> str:
        """Of the labels, so that it holds whichever map is on show."""
        verdict = self.verdict
        is_flat = (verdict.train_score or 0) < verdict.chance + SLIGHT_GAIN
        if verdict.kind == "memorised" and is_flat:
            return "The labels were not learnt, even for the training rows."
        if verdict.kind == "confounded":
            return next(finding.ruling for finding in self.findings if finding.ruling)
        if self.is_in_doubt:
            return "The labels carry over, but a column may give them away."
        units = self.units.split()[0] if self.units else "rows"
        return {
            "real": "The labels carry over to unseen rows.",
            "memorised": "The labels could not be predicted for unseen rows, only memorised.",
            "too_few": f"There are too few {units} to tell whether the labels carry over.",
        }[verdict.kind]

    @property
    def evidence(self) -> str:
        """The test behind the sentence. Its score is not the map's: that is a `Headline`."""
        verdict = self.verdict
        if verdict.held_out_score is None or verdict.interval is None:
            is_level = verdict.held_out_rows > 0
            return (
                "The unseen rows all have one value." if is_level else "No unseen row has a label."
            )
        scored, text = self.scoring, self.scoring.text
        beside = "" if self.linear is None else f" {scored.baseline}: {text(self.linear)}."
        beside += (
            " Only rows that were held out when these were picked can test." * self.is_of_a_part
        )
        return (
            "The test is the same for every map: the network's own predictions, with the "
            f"labels at full weight, have {scored.name} {text(verdict.held_out_score)}"
            f"{scored.interval_text(verdict.interval)} on {self._tested}. "
            f"{scored.chance_text(verdict.chance)}; {p_text(verdict.p_value)}.{beside}"
        )

    @property
    def _tested(self) -> str:
        verdict, held = self.verdict, "" if self.verdict.folds else "held-out "
        tested = counted(verdict.held_out_rows, f"{held}row")
        if verdict.held_out_groups and self.units:
            tested = f"{verdict.held_out_groups:,} {held}{self.units}"
        elif verdict.held_out_groups:
            tested = counted(verdict.held_out_groups, f"distinct {held}row")
        return f"{tested}, by {verdict.folds}-fold cross-validation" if verdict.folds else tested

    def as_json(self) -> dict[str, Any]:
        words = {"sentence": self.sentence, "group": self.group, "in_doubt": self.is_in_doubt}
        return (
            asdict(self.verdict)
            | words
            | {"score": self.scoring.key, "logistic_score": self.linear}
        )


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
        facts["is_number"] = rows.numbers is not None
    return facts


def judgement_of(
    dataset: Dataset, facts: dict[str, Any], tested: Callable[[], Result]
) -> Judgement:
    """From `verdict_facts` and, where one split is enough, the map at `VERDICT_KAPPA`."""
    if facts.get("verdict"):
        verdict, is_number = Verdict(**facts["verdict"]), facts.get("is_number", False)
    else:
        result = tested()
        verdict, is_number = verdict_on(result), result.numbers is not None
    scored = scoring(is_number)
    findings = findings_of(dataset, facts, scored, verdict.held_out_score)
    if any(finding.ruling for finding in findings):
        verdict = replace(verdict, kind="confounded")
    group = dataset.group or dataset.unsplit_group
    linear = facts.get("logistic")
    return Judgement(
        verdict,
        linear,
        group,
        scored,
        units_of(dataset),
        tuple(findings),
        isinstance(dataset.as_given, Part),
    )


def verdict_on(result: Result) -> Verdict:
    predicted, groups = prediction(result.placement), result.dataset.groups
    return judge(result.labels, predicted, groups, result.is_held_out, result.numbers)
