"""A study is one tab of Compare or Clusters: some background jobs, and what they show so far."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from sta_core.model.target import Target
from sta_explorer.components.shared import gallery
from sta_explorer.components.shared.gains import marks_of
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.sweeps import DEFAULT_SEEDS, Sweep
from sta_explorer.service.scheduling.batches import BatchState
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.dataset import Dataset


@dataclass(frozen=True)
class Field:
    """A picker beside a study. Its value is kept in the link under its name."""

    label: Any
    options: Mapping[str, str]
    usual: str


@dataclass(frozen=True)
class Question:
    """The page's link and fields."""

    dataset: Dataset
    settings: RunSettings
    form: Mapping[str, str]

    @property
    def sweep(self) -> Sweep:
        return Sweep(self.settings, seeds=int(self.form.get("seeds", DEFAULT_SEEDS)))

    @property
    def target(self) -> Target:
        return self.dataset.target(self.settings.label)

    @property
    def kappas(self) -> tuple[float, float]:
        return float(self.form["from"]), float(self.form["to"])

    def panel(self, title: str, job: Job, state: BatchState, caption: str = "") -> gallery.Panel:
        record, panel = state.records.get(job), {"title": title, "caption": caption}
        if record is None or record.status != "done":
            is_failed = record is not None and record.status == "failed"
            return panel | {"caption": "failed" if is_failed else "waiting…" * state.is_running}
        if record.measures is not None:
            if marks := marks_of(record):
                target = self.dataset.target(job.settings.label)  # A study may vary the label.
                panel["caption"] = target.headline_text(marks.score)
            panel["href"] = f"./?{urlencode(job.settings.differences(self.dataset))}"
        return panel | {"run": record.id}


@dataclass(frozen=True)
class Findings:
    panels: list[gallery.Panel]
    columns: int
    details: list[Any] = field(default_factory=list)
    marked: list[int] | None = None
    inspected: str | None = None
    """The run whose selected rows the page describes."""
    files: Mapping[str, Callable[[], bytes | pd.DataFrame]] = field(default_factory=dict)
    """What it can be downloaded as, by the file's extension."""


def as_csv(table: Callable[[], pd.DataFrame]) -> dict[str, Callable[[], bytes | pd.DataFrame]]:
    return {"csv": table}


@dataclass(frozen=True)
class Study:
    title: str
    introduction: str
    jobs: Callable[[Question], list[Job]]
    findings: Callable[[Question, BatchState], Findings]
    aside: Callable[[Question, BatchState], Any] = lambda *_: None
    suits: Callable[[Dataset | None], bool] = lambda _: True
    """Data that it does not suit gets no tab for it."""
    fields: tuple[str, ...] = ()
    button: str = "Start"
    starts_at_once: bool = True
    needs_label: bool = True

    def batch(self, question: Question) -> str:
        """The title of its background work."""
        label = question.settings.label
        by = f", by {'shuffled ' * question.settings.shuffled}{label}" if label else ""
        return f"{self.title}: {question.dataset.title}{by}"
