"""What is checked before a run is let in: memory and storage."""

from collections.abc import Mapping
from dataclasses import dataclass

from sta_explorer.service.jobs import Job
from sta_explorer.service.library import Library
from sta_explorer.service.memory import check_fits
from sta_explorer.service.storage import Storage
from sta_explorer.service.store import RunStore


@dataclass(frozen=True)
class Admission:
    store: RunStore
    storage: Storage
    library: Library
    memory: int

    def admit(self, jobs: Mapping[str, Job]) -> None:
        """Record these jobs. What is already done is always let in."""
        done = {record.id for record in self.store.records(list(jobs)) if record.status == "done"}
        new = [job.settings for run, job in jobs.items() if run not in done]
        for settings in {(s.data, s.label, s.features, s.grid): s for s in new}.values():
            check_fits(self.library.dataset_of(settings), settings, self.memory)
        if new:
            self.storage.require()
        self.store.add(jobs)
