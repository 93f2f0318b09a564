"""One turn of a run on a worker: a slice of training, or a whole analysis."""

import logging
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field

from sta_explorer.service.errors import AbandonedError
from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.jobs import LIVE
from sta_explorer.service.scheduling.changes import Changes
from sta_explorer.service.scheduling.claims import Claims
from sta_explorer.service.scheduling.workers import Worker
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.disk_usage import DiskUsage
from sta_explorer.service.state.run_store import RunRecord, RunStore
from sta_explorer.service.training.analyses import analyse, inputs
from sta_explorer.service.training.frames import scene_message
from sta_explorer.service.training.preparation import StoredPreparation, shown_labels
from sta_explorer.service.training.slices import SliceRequest, train_slice
from sta_explorer.tables.progress import described, reporting_to

SLICE_SECONDS = 0.2
# In a class, a first slice is always about to arrive, and must not wait long for a worker.
CROWDED_SLICE_SECONDS = 0.06

logger = logging.getLogger(__name__)
_large_preparations = threading.Semaphore(2)


@dataclass(frozen=True)
class Turns:
    store: RunStore
    claims: Claims
    datasets: Datasets
    disk_usage: DiskUsage
    changes: Changes = field(default_factory=Changes)
    reading: dict[str, str] = field(default_factory=dict)
    """How far each run's texts have been embedded, while that lasts."""

    def train(self, run: str, worker: Worker, *, is_crowded: bool) -> Future[None] | None:
        """Train a slice. If its data is slow to prepare, start on that and give its future."""
        record = self._pending(run)
        state, is_live = self.store.checkpoint(run), record.task == LIVE
        # Weights from an earlier release fit only the split and the pipeline that they began on.
        is_earlier = state is not None and not self.datasets.is_current(run, record.job)
        source = record.settings, self.store.preparation(run) if is_earlier else None
        if self.datasets.is_slow_to_prepare(*source):
            return self._prepare_aside(run, *source)
        recipe = record.settings.recipe()
        prepared = self.datasets.prepared(*source).for_map(recipe)
        seconds = CROWDED_SLICE_SECONDS if is_crowded else SLICE_SECONDS
        if state is None:
            classes, dataset = prepared.classes, self.datasets.dataset_of(record.settings)
            labels = shown_labels(dataset, record.settings, classes.codes)
            scene = scene_message(prepared.data, recipe, classes, labels)
            self.store.begin(run, prepared, scene if is_live else None)
            seconds = 0 if is_live else seconds  # Someone is waiting for the first frame.
        request = SliceRequest(prepared.key, recipe, state, seconds, is_live)
        began = time.monotonic()
        result = worker.call(train_slice, request)
        while result is None:
            result = worker.call(train_slice, request, prepared.data)
        progress = result.state.step / recipe.total_steps(len(prepared.data.train))
        self.store.keep_slice(run, result, progress, time.monotonic() - began)
        if result.finished:
            self._finish(run)
        return None

    def analyse(self, run: str, worker: Worker) -> Future[None] | None:
        record = self._pending(run)
        if self.datasets.is_slow_to_prepare(record.settings):
            return self._prepare_aside(run, record.settings, None)
        prepared = self.datasets.prepared(record.settings)
        self.store.begin(run, prepared, None)
        dataset = self.datasets.dataset_of(record.settings)
        arguments = inputs(record.job, dataset, prepared.data)
        began = time.monotonic()
        analysis = worker.call(analyse, *arguments, wanted=lambda: self.claims.is_wanted(run))
        self.store.keep_analysis(run, analysis, time.monotonic() - began)
        self._finish(run)
        return None

    def _pending(self, run: str) -> RunRecord:
        record = self.store.record(run)
        if record.error:
            raise ValueError(record.error)
        return record

    def _finish(self, run: str) -> None:
        record = self.store.record(run)
        # An upload's whole name is the key to its rows, and logs get passed around.
        about = record.task, record.settings.data[:15], record.settings.kappa, record.seconds
        logger.info("Run %s done: %s on %s at kappa %g, %.1f s", run[:8], *about)
        self.disk_usage.evict(keep=run)

    def _prepare_aside(
        self, run: str, settings: RunSettings, stored: StoredPreparation | None
    ) -> Future[None]:
        """On a daemon thread, since an executor's would keep a stopping server waiting."""
        future: Future[None] = Future()

        def note(task: str, done: int, total: int) -> None:
            if not self.claims.is_wanted(run):
                raise AbandonedError
            self.reading[run] = described(task, done, total)
            self.changes.announce(run)

        def prepare() -> None:
            try:
                try:
                    with reporting_to(note):
                        self.datasets.compute_ahead(settings)
                finally:
                    self.reading.pop(run, None)
                with _large_preparations:
                    self.datasets.prepared(settings, stored)
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(None)

        threading.Thread(target=prepare, daemon=True).start()
        return future
