"""One turn of a run on a worker: a slice of training, or a whole analysis."""

import time
from dataclasses import dataclass

from sta_explorer.service.analyses import analyse, inputs
from sta_explorer.service.claims import Claims
from sta_explorer.service.frames import scene_message
from sta_explorer.service.jobs import LIVE, Job
from sta_explorer.service.library import Library
from sta_explorer.service.slices import SliceRequest, train_slice
from sta_explorer.service.store import RunStore
from sta_explorer.service.workers import Worker

# A live run's first slice is short, because someone is waiting for its frames.
FIRST_SLICE_SECONDS = 0.02
SLICE_SECONDS = 0.2


@dataclass(frozen=True)
class Turns:
    store: RunStore
    claims: Claims
    library: Library

    def train(self, run: str, worker: Worker) -> None:
        record = self.store.record(run)
        prepared, recipe = self.library.prepared(record.settings), record.settings.recipe()
        state, is_live = self.store.checkpoint(run), record.task == LIVE
        if state is None:
            classes = prepared.classes
            scene = scene_message(prepared.data, recipe, classes.names, classes.codes)
            self.store.begin(run, prepared, scene if is_live else None)
        seconds = FIRST_SLICE_SECONDS if is_live and state is None else SLICE_SECONDS
        request = SliceRequest(prepared.key, recipe, state, seconds, is_live)
        began = time.monotonic()
        result = worker.call(train_slice, request)
        while result is None:
            result = worker.call(train_slice, request, prepared.data)
        progress = result.state.step / recipe.total_steps(len(prepared.data.train))
        self.store.keep_slice(run, result, progress, time.monotonic() - began)

    def analyse(self, run: str, worker: Worker) -> None:
        record = self.store.record(run)
        prepared = self.library.prepared(record.settings)
        self.store.begin(run, prepared, None)
        dataset = self.library.dataset_of(record.settings)
        arguments = inputs(Job(record.settings, record.task), dataset, prepared.data)
        analysis = worker.call(analyse, *arguments, wanted=lambda: self.claims.is_wanted(run))
        self.store.keep_analysis(run, analysis)
