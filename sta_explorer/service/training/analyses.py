"""Tasks that cannot be sliced. Each runs whole, in a process that can be killed."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from sta_core.analysis.suspects import suspect_labels
from sta_core.arrays import Arrays
from sta_core.baselines import embed
from sta_core.clusterers import compare_clusterers
from sta_core.fitting.recipe import Recipe
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.descriptions import as_matrix
from sta_explorer.service.results.verdict import verdict_facts
from sta_explorer.service.training.scrutiny import Scrutiny, scrutinise
from sta_explorer.service.training.training_data import TrainingData
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Kind


@dataclass(frozen=True)
class Analysis:
    facts: dict[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)
    """With one entry a row, in table order."""


def inputs(job: Job, dataset: Dataset, data: TrainingData) -> tuple[Any, ...]:
    """The arguments of `analyse`."""
    name, *arguments = job.task.split(":")
    raw = [_counts(dataset, job, data)] if job.task.startswith("clusterers:direct") else []
    if _ANALYSES[name] is _verdict:
        return name, data, job.settings.recipe(), scrutinise(dataset, job.settings)
    if name != "suspects":  # The others keep to the split, and cut no folds of their own.
        data = data.for_map(job.settings.recipe())
    return name, data, job.settings.recipe(), *arguments, *raw


def analyse(name: str, data: TrainingData, recipe: Recipe, *arguments: Any) -> Analysis:
    return _ANALYSES[name](data, recipe, *arguments)


def _counts(dataset: Dataset, job: Job, data: TrainingData) -> tuple[Any, Any] | None:
    """The features as they are in the table, if every one is a count."""
    features = dataset.features(job.settings.label)
    if any(dataset.column(name).kind is not Kind.number for name in features):
        return None
    values = as_matrix(dataset.table[features])
    are_counts = values.min() >= 0 and (values.dtype.kind != "f" or not (values % 1).any())
    return (values[~data.is_held_out], values[data.is_held_out]) if are_counts else None


def _clusterers(
    data: TrainingData, recipe: Recipe, family: str, k: str, counts: tuple[Any, Any] | None = None
) -> Analysis:
    scores = compare_clusterers(data.train, data.held_out, recipe, int(k), counts, family=family)
    return Analysis({"scores": [asdict(score) for score in scores]})


def _verdict(data: TrainingData, recipe: Recipe, scrutiny: Scrutiny) -> Analysis:
    return Analysis(verdict_facts(data, recipe, scrutiny))


def _suspects(data: TrainingData, recipe: Recipe) -> Analysis:
    return _by_row(data, suspect_labels(data.train, data.held_out, recipe))


def _method(data: TrainingData, recipe: Recipe, name: str) -> Analysis:
    facts = vars(embed(name, data.train, data.held_out, recipe)).copy()
    positions = data.in_table_order(facts.pop("positions"))
    return Analysis(facts, {"positions": positions})


def _by_row(data: TrainingData, found: object) -> Analysis:
    return Analysis(arrays={name: data.in_table_order(a) for name, a in vars(found).items()})


_ANALYSES: dict[str, Callable[..., Analysis]] = {
    "verdict": _verdict,
    "logistic": _verdict,  # Its name in a state folder of format 1.
    "suspects": _suspects,
    "method": _method,
    "clusterers": _clusterers,
}
