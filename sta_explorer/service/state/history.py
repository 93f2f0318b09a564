"""A person's runs and uploads: listing, naming and deleting them."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from sta_explorer.service.inputs.uploads import Uploads
from sta_explorer.service.results.run_names import RunName, name_runs
from sta_explorer.service.scheduling.claims import Claim, Claims
from sta_explorer.service.scheduling.scheduler import Scheduler
from sta_explorer.service.state.disk_usage import DiskUsage
from sta_explorer.service.state.reserve import using_reserve
from sta_explorer.service.state.run_store import RunRecord, RunStore

RECENT_RUNS = 30
LONGEST_NAME = 120


@dataclass(frozen=True)
class History:
    store: RunStore
    claims: Claims
    uploads: Uploads
    disk_usage: DiskUsage
    scheduler: Scheduler
    forget: Callable[[str], None]
    """Frees the memory of an upload that has been deleted."""

    def runs(self, person: str) -> list[tuple[Claim, RunRecord]]:
        """Every named run, then the most recent of the others."""
        claims = self.claims.of(person)
        named = [claim for claim in claims if claim.name]
        recent = [claim for claim in claims if not claim.name][:RECENT_RUNS]
        return [(claim, self.store.record(claim.run)) for claim in named + recent]

    def names(self, runs: list[tuple[Claim, RunRecord]]) -> dict[str, RunName]:
        """By run, what tells these apart."""
        return name_runs({r.id: (r.settings, claim.touched) for claim, r in runs}, self.uploads)

    def name_run(self, person: str, run: str, name: str) -> None:
        self.claims.rename(person, run, _tidy(name))

    def name_upload(self, person: str, upload: str, name: str) -> None:
        self.uploads.rename(person, upload, _tidy(name))

    def delete_run(self, person: str, run: str) -> None:
        """Drop the person's claim. The run itself goes with its last claim."""
        with using_reserve(self.disk_usage.folder):
            self._drop(person, run)

    def delete_upload(self, person: str, upload: str) -> None:
        """Its owner deletes it, and every run on it, for everyone. Others only leave it."""
        with using_reserve(self.disk_usage.folder), ExitStack() as held:
            is_owner = self.uploads.remove_from_list(person, upload)
            for run in self.store.runs_on(upload):
                if is_owner:
                    self.claims.drop_all(run)
                    held.enter_context(self.scheduler.keeping_idle(run))
                else:
                    self._drop(person, run)
            if is_owner:
                self.disk_usage.delete(upload)
        if is_owner:
            self.forget(upload)

    def _drop(self, person: str, run: str) -> None:
        if self.claims.drop(person, run):
            with self.scheduler.keeping_idle(run):
                self.disk_usage.remove_unclaimed(run)


def _tidy(name: str) -> str | None:
    return name.strip()[:LONGEST_NAME] or None
