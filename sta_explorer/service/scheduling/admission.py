"""What is checked before a run is let in: memory, the queue's length and storage."""

from collections.abc import Mapping
from dataclasses import dataclass

from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.claims import Claims, Priority
from sta_explorer.service.scheduling.memory import check_fits
from sta_explorer.service.state.disk_usage import DiskUsage
from sta_explorer.service.state.run_store import RunStore


@dataclass(frozen=True)
class Admission:
    store: RunStore
    disk_usage: DiskUsage
    datasets: Datasets
    claims: Claims
    memory: int

    def admit(self, jobs: Mapping[str, Job], priority: Priority) -> None:
        """Record these jobs. What is already done is always let in."""
        done = {record.id for record in self.store.records(list(jobs)) if record.status == "done"}
        new = [job.settings for run, job in jobs.items() if run not in done]
        for settings in {(s.data, s.label, s.features, s.text, s.grid): s for s in new}.values():
            check_fits(self.datasets.dataset_of(settings), settings, self.memory)
        if new:
            self.claims.require_room(priority, len(new))
            self.disk_usage.require()
        self.store.add(jobs)
