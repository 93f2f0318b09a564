"""The service's front door. The dashboard and the HTTP routes make the same calls."""

import gc
import os
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
from cachetools import LRUCache, cached
from threadpoolctl import threadpool_limits

from sta_explorer.service.errors import DamagedError, unless_disk_full
from sta_explorer.service.inputs.datasets import Datasets, evict
from sta_explorer.service.inputs.uploads import Uploads, is_upload, upload_of
from sta_explorer.service.jobs import LIVE, Job
from sta_explorer.service.label_upgrade import attach_stored_labels
from sta_explorer.service.labelling import Labelling
from sta_explorer.service.machine import usable_memory
from sta_explorer.service.results.reproduction import Reproduction, reproduction
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.results.saved_map import SavedMap
from sta_explorer.service.scheduling.admission import Admission
from sta_explorer.service.scheduling.batches import Batches
from sta_explorer.service.scheduling.claims import Claim, Claims, ClaimState, Priority
from sta_explorer.service.scheduling.queue import work_left
from sta_explorer.service.scheduling.scheduler import Scheduler
from sta_explorer.service.scheduling.tickets import Tickets
from sta_explorer.service.scheduling.turns import Turns
from sta_explorer.service.scheduling.workers import ONE_THREAD, LocalWorkers, Workers
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.database import Database, shared_database
from sta_explorer.service.state.disk_usage import DiskUsage
from sta_explorer.service.state.history import History
from sta_explorer.service.state.label_store import LabelStore
from sta_explorer.service.state.run_store import DAMAGED, RunRecord, RunStore
from sta_explorer.service.state.work import Work
from sta_explorer.service.teaching.answers import Answers
from sta_explorer.service.teaching.lessons import Lessons
from sta_explorer.service.teaching.presentations import Presentations
from sta_explorer.service.training.frames import unpack
from sta_explorer.service.training.replay import LONGEST_REPLAY_SECONDS, replayed
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.folders import zipped_names

CACHED_VIEWS = 32
FIRST_FRAME_SECONDS = 0.5
EARLIER_RELEASE = "An earlier release made this map. This one will make a different map."


@dataclass(frozen=True)
class Joined:
    id: str
    settings: RunSettings
    seen_before: bool


class Runs:
    """Owns a state folder and its workers until `close`."""

    def __init__(
        self,
        state_dir: Path,
        *,
        data_dir: Path | None = None,
        workers: Workers | None = None,
        quota: float = float("inf"),
        memory: int | None = None,
        label_dir: Path | None = None,
    ) -> None:
        """`workers` are closed with the service. `memory` is the most that one run may need.

        With `label_dir`, labels are kept in that state folder, which other servers may share.
        """
        # The server prepares data itself, and must do so with a worker's arithmetic.
        os.environ.update(ONE_THREAD)  # For the libraries that have yet to load.
        threadpool_limits(1)
        self._database = Database(state_dir)
        self._store = store = RunStore(self._database, state_dir / "runs")
        self._claims = claims = Claims(self._database)
        self.disk_usage = DiskUsage(self._database, state_dir, quota)
        self.disk_usage.remove_drafts()
        uploads = Uploads(self.disk_usage)
        self._label_database = shared_database(label_dir) if label_dir else self._database
        labels = LabelStore(self._label_database)
        self.datasets = datasets = Datasets(uploads, labels, data_dir, state_dir)
        attach_stored_labels(self._database, datasets)
        self.labelling, self.work = Labelling(datasets), Work(self.disk_usage, labels)
        turns = Turns(store, claims, datasets, self.disk_usage)
        self._scheduler = Scheduler(turns, workers or LocalWorkers(1))
        self.changes = self._scheduler.changes
        memory = memory or usable_memory() // 2  # The rest is for everyone else.
        self._admission = Admission(store, self.disk_usage, datasets, claims, memory)
        self.batches = Batches(store, claims, datasets, self._scheduler, self._admission)
        self.history = History(
            store, claims, uploads, self.disk_usage, self._scheduler, self._forget
        )
        self.lessons = Lessons(self._database, data_dir)
        self.answers = Answers(self._database, self.changes)
        self.presentations = Presentations(self._database, self.changes)
        self._view = cached(
            LRUCache[object, RunView](CACHED_VIEWS),
            key=lambda record: (record.settings.data, record.id, record.progress),
            condition=threading.Condition(),
        )(self._load_view)
        self._replayed = cached(
            LRUCache[object, RunView | None](CACHED_VIEWS),
            key=lambda _, view, frame: (view.settings.data, view.version, frame["step"]),
            condition=threading.Condition(),
        )(self._replay)
        self.tickets = Tickets(
            self._database, claims, self.changes, lambda *asked: self._start_now(*asked).id
        )
        self.tickets.resume_all()

    def resolve(
        self, settings: RunSettings, person: str | None = None
    ) -> tuple[Dataset, RunSettings]:
        """With a `person`, their labels apply. Without, `edits` must be theirs already."""
        data = self.datasets.locate(settings.data, settings.label)
        settings = settings.model_copy(update={"data": data})
        if person is not None:
            settings = self.labelling.applied(person, settings)
        dataset = self.datasets.dataset_of(settings)
        return dataset, settings.resolve(dataset)

    def join(self, person: str, settings: RunSettings, *, tab: str | None = None) -> Joined:
        """Claim the run with these settings. A claim that the person has paused stays paused."""
        dataset, settings = self.resolve(settings, person)
        run = self._run_in_history(person, settings, dataset) or Job(settings).id(dataset)
        seen_before = self._claims.get(person, run) is not None
        # A finished run opens even when the claim on it cannot be written.
        is_done = any(record.status == "done" for record in self._store.records([run]))
        with unless_disk_full() if is_done else nullcontext():
            self._admission.admit({run: Job(settings)}, Priority.WATCHED)
            self._claims.watch(person, run, tab)
            if settings.edits and not seen_before:
                self._claims.supersede(person, run)
        # A class joins one run at once. The end of its turn wakes the scheduler anyway.
        if not is_done and not self._scheduler.is_working_on(run):
            self._scheduler.wake()
        return Joined(run, settings, seen_before)

    def start(self, person: str, settings: RunSettings, *, tab: str | None = None) -> Joined:
        """Join a run and set it going. While its file has yet to be read, the id is a ticket."""
        settings = settings.model_copy(update={"data": self.datasets.locate(settings.data)})
        if self.datasets.is_slow_to_open(settings.data):
            with unless_disk_full():
                return Joined(self.tickets.issue(person, settings, tab), settings, False)
        return self._start_now(person, settings, tab)

    def leave(self, person: str, tab: str) -> None:
        self._claims.release(person, tab)

    def resume(self, person: str, run: str, *, tab: str | None = None) -> None:
        """Go on with a paused or cancelled run, or try a failed one again."""
        if self.tickets.steer(person, run, ClaimState.ACTIVE):
            return
        run = self.tickets.run_of(run)
        self._store.retry(self._store.record(run))
        self._claims.watch(person, run, tab)
        self._set_state(person, run, ClaimState.ACTIVE)

    def pause(self, person: str, run: str) -> None:
        self._set_state(person, run, ClaimState.PAUSED)

    def cancel(self, person: str, run: str) -> None:
        self._set_state(person, run, ClaimState.CANCELLED)

    def report(self, person: str, run: str) -> dict[str, Any]:
        """How a run stands for this person: another's pause is not theirs."""
        if waiting := self.tickets.report(run):
            return waiting
        run = self.tickets.run_of(run)
        record, claim = self._store.record(run), self._claims.get(person, run)
        status = self._status(record, claim)
        return {
            "id": run,
            "status": status,
            "progress": record.progress,
            **(self._wait_estimate(person, record) if status in ("queued", "running") else {}),
            "claimed": claim is not None,
            "settings": record.settings.model_dump(),
            "error": record.error,
            **(record.measures or {}),
        }

    def await_first_frame(self, run: str) -> None:
        """Briefly. It is usually milliseconds away, and asking again would take longer."""
        change = self.changes.next(run)
        if not self._store.has_begun(run):
            change.wait(FIRST_FRAME_SECONDS)

    def frames(self, run: str, start: int) -> bytes:
        return self._store.frames(run, start)

    def view(self, run: str) -> RunView | None:
        """The run as far as it has come, or `None` before its first frame."""
        if self.tickets.report(run):
            return None
        record = self._store.record(run)
        is_playing = record.status == "pending" and record.progress and record.task == LIVE
        has_map = record.measures or is_playing
        return self._view(record) if has_map else None

    def view_at(self, run: str, frame: int) -> RunView | None:
        """The run as it was at a frame, or `None` if that cannot be worked out in good time."""
        shown, *later = unpack(self.frames(run, frame + 1)) or [{}]
        if (latest := self.view(run)) is None or not later:
            return latest
        record = self._store.record(run)
        seconds = record.seconds * shown["step"] / later[-1]["step"]
        return self._replayed(record, latest, shown) if seconds < LONGEST_REPLAY_SECONDS else None

    def settings_of(self, run: str) -> RunSettings:
        return self._store.record(run).settings

    def result(self, run: str) -> Result:
        view = self.view(run)
        if not isinstance(view, Result):
            raise InputError("This run has not finished yet.")
        return view

    def reproduction(self, run: str) -> Reproduction:
        job = self._store.record(run).job
        data, dataset = job.settings.data, self.datasets.dataset_of(job.settings)
        upload, layout = self.datasets.uploads.find(data) if is_upload(data) else (None, None)
        files = (
            zipped_names(self.datasets.uploads.path(upload)) if upload and not upload.origin else []
        )
        found = reproduction(job.settings, dataset, layout, files)
        if upload_of(data) in self.datasets.uploads.lent:
            found = found.with_note("The data is a notebook's: give it in place of its name.")
        return found if self.datasets.is_current(run, job) else found.with_note(EARLIER_RELEASE)

    def saved_map(self, source: str) -> SavedMap:
        """The map of a finished run, or of an uploaded `.sta` file."""
        if not is_upload(source):
            return self.result(self.tickets.run_of(source)).saved_map()
        uploads = self.datasets.uploads
        return SavedMap.load(uploads.path(uploads.find(source)[0]))

    def close(self) -> None:
        self._scheduler.close()
        self.datasets.uploads.close()
        self._label_database.close()
        self._database.close()

    def _forget(self, upload: str) -> None:
        for views in (self._view, self._replayed):
            evict(views, lambda key: upload_of(key[0]) == upload)
        self.datasets.forget(upload)
        self._scheduler.empty_caches()
        gc.collect()  # A data set and its variants refer to each other.
        pa.default_memory_pool().release_unused()

    def _start_now(self, person: str, settings: RunSettings, tab: str | None) -> Joined:
        joined = self.join(person, settings, tab=tab)
        with unless_disk_full():
            self.resume(person, joined.id)
        return joined

    def _set_state(self, person: str, run: str, state: ClaimState) -> None:
        if self.tickets.steer(person, run, state):
            return
        run = self.tickets.run_of(run)
        self._claims.set_state(person, run, state)
        self._scheduler.wake()
        self.changes.announce(run)

    def _wait_estimate(self, person: str, record: RunRecord) -> dict[str, Any]:
        position = self._scheduler.queue.position(person, Priority.WATCHED)
        work = work_left(record.progress, record.seconds)
        return {
            "place": position.place,
            "seconds_to_turn": position.seconds_to_turn,
            "seconds_left": position.seconds_for(work, at_once=1) if work else None,
            "stall": self._scheduler.stall,
            "reading": self._scheduler.reading.get(record.id),
        }

    def _status(self, record: RunRecord, claim: Claim | None) -> str:
        if record.status != "pending":
            return record.status
        if claim and claim.state != ClaimState.ACTIVE:
            return claim.state
        if not self._claims.is_wanted(record.id):
            return "paused"
        started = record.progress or self._scheduler.is_working_on(record.id)
        return "running" if started else "queued"

    def _run_in_history(self, person: str, settings: RunSettings, dataset: Dataset) -> str | None:
        """A run in the person's list stays theirs, even when a release changes the method."""
        if settings.text_encoder.uses_model:  # Its id holds the model, which may be changed.
            return None
        subject = attrgetter("data", "label", "features", "edits")
        for record in self._store.watched_by(person, settings.kappa):
            is_alike = record.status != "failed" and subject(record.settings) == subject(settings)
            if is_alike and record.settings.resolve(dataset) == settings:
                return record.id
        return None

    def _replay(self, record: RunRecord, view: RunView, frame: dict[str, Any]) -> RunView | None:
        is_current = self.datasets.is_current(record.id, record.job)
        stored = None if is_current else self._store.preparation(record.id)
        data = self.datasets.prepared(record.settings, stored).data
        return replayed(view, data.for_map(record.settings.recipe()), frame)

    def _load_view(self, record: RunRecord) -> RunView:
        pipeline, is_held_out, labels, numbers = self._store.preparation(record.id)
        dataset = self.datasets.dataset_of(record.settings)
        if len(dataset.table) != len(is_held_out):  # Its table was lost, and is now read otherwise.
            self._store.fail(record.id, DAMAGED)
            raise DamagedError(f"This run cannot be read. {DAMAGED}")
        view = RunView(
            version=f"{record.id}@{record.progress}",
            settings=record.settings,
            dataset=dataset,
            pipeline=pipeline,
            is_held_out=is_held_out,
            labels=labels,
            numbers=numbers,
            map=self._store.latest_map(record.id),
            space=lambda: self.datasets.space(dataset, pipeline),
        )
        if record.measures is None:
            return view
        placement = self._store.placement(record.id)
        return Result(**vars(view), placement=placement, measures=record.measures)
