"""The verdict on a table's labels, in the words that every page and command uses."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from sta_core.analysis.learners import learn_linear, learn_map
from sta_core.analysis.predictions import predictions_of
from sta_core.analysis.sampling import group_numbers, joined
from sta_core.analysis.scoring import Scoring, prediction, scoring
from sta_core.analysis.verdict import (
    Verdict,
    judge,
    judge_by_folds,
    needs_folds,
    score_by_folds,
    unseen_rows,
)
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows
from sta_explorer.service.results.result import Result
from sta_explorer.tables.cells import counted
from sta_explorer.tables.dataset import Dataset

SLIGHT_GAIN = 0.05
_LEAST_P_SHOWN = 0.001


@dataclass(frozen=True, repr=False)
class Judgement:
    verdict: Verdict
    linear: float | None
    group: str | None
    scoring: Scoring

    def __repr__(self) -> str:
        return f"{self.sentence} {self.evidence}"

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
        units = "groups" if self.group else "rows"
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
        if verdict.held_out_groups and self.group:
            tested = f"{counted(verdict.held_out_groups, f'{held}group')} of {self.group!r}"
        elif verdict.held_out_groups:
            tested = counted(verdict.held_out_groups, f"distinct {held}row")
        return f"{tested}, by {verdict.folds}-fold cross-validation" if verdict.folds else tested

    def as_json(self) -> dict[str, Any]:
        words = {"sentence": self.sentence, "group": self.group}
        return (
            asdict(self.verdict)
            | words
            | {"score": self.scoring.key, "logistic_score": self.linear}
        )


def verdict_facts(train: Rows, held_out: Rows, recipe: Recipe) -> dict[str, Any]:
    """The slow part, for a worker: the linear model, and cross-validation if it is needed."""
    rows = joined(train, held_out)
    groups, is_held_out = group_numbers(rows), np.arange(len(rows)) >= len(train)
    if needs_folds(rows.labels, groups, is_held_out):
        verdict = judge_by_folds(rows, partial(learn_map, recipe=recipe), recipe.seed)
        linear = score_by_folds(rows, learn_linear, recipe.seed)
        return {
            "verdict": asdict(verdict),
            "logistic": linear,
            "is_number": rows.numbers is not None,
        }
    if np.count_nonzero(train.class_counts()) < 2:
        return {"verdict": None, "logistic": None}
    unseen = unseen_rows(groups, is_held_out)[is_held_out]
    predicted = learn_linear(train)(held_out)
    return {"verdict": None, "logistic": predictions_of(held_out, predicted, unseen).score()}


def judgement_of(
    dataset: Dataset, facts: dict[str, Any], tested: Callable[[], Result]
) -> Judgement:
    """From `verdict_facts` and, where one split is enough, the map at `VERDICT_KAPPA`."""
    if facts.get("verdict"):
        verdict, is_number = Verdict(**facts["verdict"]), facts.get("is_number", False)
    else:
        result = tested()
        verdict, is_number = verdict_on(result), result.numbers is not None
    group = dataset.group or dataset.unsplit_group
    return Judgement(verdict, facts.get("logistic"), group, scoring(is_number))


def verdict_on(result: Result) -> Verdict:
    predicted, groups = prediction(result.placement), result.dataset.groups
    return judge(result.labels, predicted, groups, result.is_held_out, result.numbers)


def p_text(p_value: float) -> str:
    """Rounded down, so that a p just under the level is never printed as the level."""
    if p_value < _LEAST_P_SHOWN:
        return f"p < {_LEAST_P_SHOWN}"
    digits = 3 if p_value < 0.1 else 2
    return f"p = {np.floor(p_value * 10**digits + 1e-9) / 10**digits:.{digits}f}"
