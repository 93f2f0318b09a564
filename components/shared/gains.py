"""A sweep's gains, from its finished runs."""

from sta_core.analysis.gain import Marks
from sta_explorer.components.shared.context import current_runs, remembered
from sta_explorer.service.results.gains import Gains
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.scheduling.batches import BatchState
from sta_explorer.service.settings import digest
from sta_explorer.service.state.run_store import RunRecord


def marks_of(record: RunRecord) -> Marks | None:
    return remembered(f"marks/{record.id}", lambda: current_runs().batches.marks(record))


def gains_of(sweep: Sweep, state: BatchState) -> Gains | None:
    """None until every run on the true labels is done."""
    runs, done, jobs = current_runs(), state.done, sweep.true_jobs()
    if not all(job in done for job in jobs):
        return None
    target = runs.datasets.dataset_of(sweep.settings).target(sweep.settings.label)
    key = f"gains/{digest(*(done[job].id for job in jobs))}"
    return remembered(key, lambda: sweep.gains(lambda job: marks_of(done[job]), target))
