"""Several jobs that a person wants together, such as a sweep. They run in the background."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from sta_core.analysis.gain import Marks, mark_map
from sta_explorer.service.errors import NoRoomError, TooMuchError, unless_disk_full
from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.jobs import SLICED_TASKS, Job
from sta_explorer.service.scheduling.admission import Admission
from sta_explorer.service.scheduling.claims import Claims, Priority
from sta_explorer.service.scheduling.queue import work_left
from sta_explorer.service.scheduling.scheduler import Scheduler
from sta_explorer.service.state.run_store import RunRecord, RunStore
from sta_explorer.service.training.analyses import Analysis
from sta_explorer.service.training.frames import ground_message, placed_arrays
from sta_explorer.service.training.preparation import shown_labels
from sta_explorer.service.training.training_data import Measures, drawn_rows


@dataclass(frozen=True)
class BatchState:
    jobs: Sequence[Job]
    records: dict[Job, RunRecord]
    """Of the jobs that anyone has ever started."""
    is_running: bool

    @property
    def done(self) -> dict[Job, RunRecord]:
        return {job: record for job, record in self.records.items() if record.status == "done"}

    @property
    def measures(self) -> dict[Job, Measures]:
        return {job: record.measures for job, record in self.records.items() if record.measures}

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(r.error for r in self.records.values() if r.error))

    @property
    def progress(self) -> float:
        return sum(record.progress for record in self.records.values()) / max(len(self.jobs), 1)


@dataclass(frozen=True)
class WaitEstimate:
    place: int
    seconds_left: float | None
    stall: str | None
    is_behind_watched_runs: bool


@dataclass(frozen=True)
class Batches:
    store: RunStore
    claims: Claims
    datasets: Datasets
    scheduler: Scheduler
    admission: Admission

    def start(self, person: str, batch: str, jobs: Sequence[Job], priority: Priority) -> None:
        """Make `jobs` the person's batch of this name, in place of what it held before.

        The name of a batch that they asked for is its title under Runs.
        """
        ids = self._ids(jobs)
        self.admission.admit(dict(zip(ids, jobs, strict=True)), priority)
        if priority < Priority.IDLE:  # Only a person's own click tries a failure again.
            for record in self.store.records(ids):
                self.store.retry(record)
        self.claims.replace_batch(person, batch, ids, priority)
        self.scheduler.wake()

    def start_idle(self, person: str, batch: str, jobs: Sequence[Job]) -> None:
        """Nobody has asked for these, so nobody is told if there is no room for them."""
        with suppress(NoRoomError, TooMuchError), unless_disk_full():
            self.start(person, batch, jobs, Priority.IDLE)

    def cancel(self, person: str, batch: str) -> None:
        self.claims.replace_batch(person, batch, [], Priority.IDLE)

    def running(self, person: str) -> dict[str, int]:
        """The titles of the batches that a person asked for, and how many runs each has left."""
        return self.claims.batches_of(person)

    def put_first(self, person: str, batch: str) -> None:
        """Ahead of the person's other batches, as it is on their screen again."""
        self.claims.touch_batch(person, batch)

    def state(self, person: str, batch: str, jobs: Sequence[Job]) -> BatchState:
        ids = self._ids(jobs)
        # Claims first: a job that finishes between the two reads is then seen as done.
        waiting = self.claims.in_batch(person, batch)
        found = {record.id: record for record in self.store.records(ids)}
        records = {job: found[run] for job, run in zip(jobs, ids, strict=True) if run in found}
        is_running = any(r.id in waiting and r.status == "pending" for r in records.values())
        return BatchState(jobs, records, is_running)

    def wait_estimate(self, person: str, state: BatchState) -> WaitEstimate:
        """Of a running batch that the person asked for."""
        position = self.scheduler.queue.position(person, Priority.ASKED_FOR)
        work = work_left(state.progress, sum(record.seconds for record in state.records.values()))
        seconds = position.seconds_for(work) if work else None
        is_behind = position.seconds_of_urgent_work > 0
        return WaitEstimate(position.place, seconds, self.scheduler.stall, is_behind)

    def analysis(self, record: RunRecord) -> Analysis:
        return Analysis(record.facts or {}, self.store.analysis_arrays(record.id))

    def marks(self, record: RunRecord) -> Marks | None:
        """How well a finished map serves its unseen rows."""
        stored, places = self.store.preparation(record.id), self.store.placement(record.id).position
        groups = self.datasets.dataset_of(record.settings).groups
        return mark_map(places, stored.labels, stored.numbers, groups, stored.is_held_out)

    def points(self, run: str) -> bytes:
        """A finished map or method as one message: where each drawn row lies, and its class."""
        record = self.store.finished(run)
        _, is_held_out, labels, numbers = self.store.preparation(run)
        if record.settings.edits:
            labels = shown_labels(
                self.datasets.dataset_of(record.settings), record.settings, labels
            )
        rows, grid = drawn_rows(len(labels)), record.settings.recipe().grid
        if record.task in SLICED_TASKS:
            header, placed = {}, placed_arrays(self.store.placement(run), rows)
        else:
            analysis = self.analysis(record)
            header = {} if analysis.facts["on_grid"] else dict.fromkeys(["grid", "extent"])
            placed = {"positions": analysis.arrays["positions"][rows].astype(np.float32)}
        return ground_message(grid, labels, is_held_out, numbers, header, **placed)

    def _ids(self, jobs: Sequence[Job]) -> list[str]:
        subject = attrgetter("data", "features", "label", "edits")
        examples = {subject(job.settings): job.settings for job in jobs}
        datasets = {key: self.datasets.dataset_of(one) for key, one in examples.items()}
        return [job.id(datasets[subject(job.settings)]) for job in jobs]
