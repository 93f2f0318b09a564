"""Runs for the command line and Python, with no store and no frames. They give the same maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from typing import Any

import scipy.linalg  # noqa: F401  A limit on threads reaches only what is already loaded.
from loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from sta_core.analysis.gain import Marks, mark_map
from sta_explorer.service.jobs import SLICED_TASKS, Job
from sta_explorer.service.machine import usable_cores
from sta_explorer.service.results.findings import Finding
from sta_explorer.service.results.gains import Gains
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.results.verdict import Verdict, verdict_facts, verdict_of
from sta_explorer.service.scheduling.workers import ONE_THREAD
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.analyses import Analysis, analyse, inputs
from sta_explorer.service.training.preparation import preparation_key, prepare
from sta_explorer.service.training.scrutiny import Scrutiny, scrutinise
from sta_explorer.service.training.slices import train_whole
from sta_explorer.service.training.training_data import Measures
from sta_explorer.tables.dataset import Dataset


@dataclass(frozen=True)
class SweepResult:
    points: list[dict[str, Any]]
    verdict: Verdict
    gains: Gains


def train_here(dataset: Dataset, settings: RunSettings) -> Result:
    """Train on one thread, as a worker does."""
    dataset = settings.chosen_from(dataset)
    settings = settings.resolve(dataset)
    with threadpool_limits(1):
        prepared = prepare(dataset, settings).for_map(settings.recipe())
        outcome = train_whole(prepared.data, settings.recipe())
    return Result(
        version=Job(settings).id(dataset),
        settings=settings,
        dataset=dataset,
        pipeline=prepared.pipeline,
        is_held_out=prepared.data.is_held_out,
        labels=prepared.classes.codes,
        numbers=prepared.classes.numbers,
        map=outcome.map,
        space=cache(lambda: prepared.pipeline.rows(dataset.table)),
        placement=outcome.placement,
        measures=outcome.measures,
    )


def judge_here(dataset: Dataset, sweep: Sweep, scrutiny: Scrutiny | None = None) -> Verdict:
    tested, rest = (job.settings for job in sweep.verdict_jobs())
    with threadpool_limits(1):
        scrutiny = scrutiny or scrutinise(dataset, rest)
        facts = verdict_facts(prepare(dataset, rest).data, rest.recipe(), scrutiny)
    return verdict_of(dataset, facts, partial(train_here, dataset, tested))


def findings_here(dataset: Dataset, settings: RunSettings) -> tuple[Finding, ...]:
    """Those of the verdict, whose maps are trained only if there are any."""
    sweep = Sweep(settings)
    with threadpool_limits(1):
        scrutiny = scrutinise(dataset, sweep.verdict_jobs()[1].settings)
    return () if scrutiny.is_empty else judge_here(dataset, sweep, scrutiny).findings


def sweep_here(dataset: Dataset, sweep: Sweep) -> SweepResult:
    verdict = judge_here(dataset, sweep)
    with threadpool_limits(1):
        measured, marks = _measure_all(dataset, [j for j in sweep.jobs() if j.task in SLICED_TASKS])
    gains = sweep.gains(marks.get, dataset.target(sweep.settings.label))
    return SweepResult(sweep.points(measured), verdict, gains)


def analyse_here(dataset: Dataset, jobs: Sequence[Job]) -> list[Analysis]:
    """Analyses of one split, on every core."""
    with threadpool_limits(1):
        data = prepare(dataset, jobs[0].settings).data
    with ProcessPoolExecutor(usable_cores(), env=ONE_THREAD) as workers:
        futures = [workers.submit(analyse, *inputs(job, dataset, data)) for job in jobs]
        return [future.result() for future in futures]


def _measure_all(
    dataset: Dataset, jobs: Sequence[Job]
) -> tuple[dict[Job, Measures], dict[Job, Marks | None]]:
    """On every core, one split at a time so that only one is in memory."""
    measured, marks = {}, {}
    with ProcessPoolExecutor(usable_cores(), env=ONE_THREAD) as workers:
        for _, same_split in groupby(jobs, lambda job: preparation_key(dataset, job.settings)):
            group = list(same_split)
            prepared = prepare(dataset, group[0].settings)
            data, classes = prepared.data, prepared.classes
            recipes = {job: job.settings.recipe() for job in group}
            futures = {
                job: workers.submit(train_whole, data.for_map(recipe), recipe)
                for job, recipe in recipes.items()
            }
            for job, future in futures.items():
                outcome = future.result()
                measured[job], places = outcome.measures, outcome.placement.position
                marks[job] = mark_map(
                    places, classes.codes, classes.numbers, dataset.groups, data.is_held_out
                )
    return measured, marks
