"""What can be asked of the workers: settings, and a task to do with them."""

from dataclasses import dataclass
from typing import Any, Self

from sta_core.fitting.recipe import METHOD_VERSION
from sta_explorer.service.settings import RunSettings, digest
from sta_explorer.tables.dataset import Dataset

LIVE = "live"
"""Train a map, and keep frames to play."""
STILL = "still"
"""Train a map, and keep only its last frame."""
SLICED_TASKS = (LIVE, STILL)


@dataclass(frozen=True)
class Job:
    """Any task but `LIVE` and `STILL` is one of `analyses.py`, with its arguments after colons."""

    settings: RunSettings
    task: str = LIVE

    def id(self, dataset: Dataset) -> str:
        """Of every setting, so that a changed default cannot relabel a stored map."""
        settings = sorted(self.settings.spelt_out().items())
        if checksum := self.settings.text_encoder.model_checksum():
            settings.append(("model", checksum))
        return digest(METHOD_VERSION, dataset.fingerprint, settings, self.task)

    def varied(self, task: str | None = None, **changes: Any) -> Self:
        return type(self)(self.settings.model_copy(update=changes), task or self.task)
