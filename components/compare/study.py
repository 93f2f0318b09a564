"""What the tabs of the Compare page have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from sta_explorer.components import gallery
from sta_explorer.data.dataset import Dataset
from sta_explorer.service.batches import BatchState
from sta_explorer.service.jobs import Job
from sta_explorer.service.sweeps import Sweep


@dataclass(frozen=True)
class Question:
    """The page's link and controls."""

    dataset: Dataset
    sweep: Sweep
    kappas: tuple[float, float]
    shows_shuffled: bool

    def panel(self, title: str, job: Job, state: BatchState, caption: str = "") -> gallery.Panel:
        record = state.records.get(job)
        if record is None or record.status != "done":
            is_failed = record is not None and record.status == "failed"
            return gallery.panel(
                title, None, "failed" if is_failed else "waiting…" * state.is_running
            )
        if record.measures is None:
            return gallery.panel(title, record.id, caption)
        train, held = (record.measures[part]["csi"] for part in ("train", "held_out"))
        scores = [f"CSI {train:.2f}" if train else "", f"held-out {held:.2f}" if held else ""]
        address = f"./?{urlencode(job.settings.differences(self.dataset))}"
        return gallery.panel(title, record.id, " · ".join(filter(None, scores)), href=address)


@dataclass(frozen=True)
class Findings:
    panels: list[gallery.Panel]
    columns: int
    details: list[Any] = field(default_factory=list)
    marked: list[int] | None = None


@dataclass(frozen=True)
class Study:
    title: str
    introduction: str
    jobs: Callable[[Question], list[Job]]
    findings: Callable[[Question, BatchState], Findings]
    button: str = "Start"
    starts_at_once: bool = True
    needs_label: bool = True
