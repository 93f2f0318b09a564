"""What runs have made: a record and frames in SQLite, and a folder of array files each."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays, nest, unnest
from sta_core.trained_map import Placement, TrainedMap
from sta_core.training import TrainingState
from sta_explorer.data.errors import InputError
from sta_explorer.service.analyses import Analysis
from sta_explorer.service.archive import read_arrays, write_arrays
from sta_explorer.service.database import Database
from sta_explorer.service.jobs import Job
from sta_explorer.service.pipeline import Pipeline
from sta_explorer.service.preparation import Prepared
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.slices import SliceResult
from sta_explorer.service.training_data import Measures


class NotFoundError(InputError):
    """Something asked for by its id is not there."""


@dataclass(frozen=True)
class RunRecord:
    id: str
    settings: RunSettings
    task: str
    status: str
    """`pending`, `done` or `failed`. Whether a pending run moves depends on its claims."""
    progress: float
    seconds: float
    error: str | None
    measures: Measures | None
    """Of a finished map."""
    facts: dict[str, Any] | None
    """Of a finished analysis."""


class RunStore:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def add(self, jobs: Mapping[str, Job]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO runs (id, settings, task) VALUES (?, ?, ?)",
                [(run, job.settings.model_dump_json(), job.task) for run, job in jobs.items()],
            )

    def records(self, runs: Sequence[str]) -> list[RunRecord]:
        """Of those that exist."""
        rows = self._database.execute(
            "SELECT * FROM runs WHERE id IN (SELECT value FROM json_each(?))", json.dumps(runs)
        )
        return [_record(dict(row)) for row in rows]

    def record(self, run: str) -> RunRecord:
        if not (found := self.records([run])):
            raise NotFoundError("There is no such run. It may have been deleted.")
        return found[0]

    def finished(self, run: str) -> RunRecord:
        record = self.record(run)
        if record.status != "done":
            raise InputError("This run has not finished yet.")
        return record

    def begin(self, run: str, prepared: Prepared, scene: bytes | None) -> None:
        (self._folder / run).mkdir(parents=True, exist_ok=True)
        write_arrays(
            self._path(run, "setup"),
            {
                "is_held_out": prepared.data.is_held_out,
                "labels": prepared.classes.codes,
                **nest("pipeline", prepared.pipeline.to_arrays()),
            },
        )
        self._add_frames(run, {0: scene} if scene else {})

    def keep_slice(self, run: str, result: SliceResult, progress: float, seconds: float) -> None:
        """Store a slice, in an order that a crash at any point can recover from.

        The checkpoint follows what it led to, and slices repeat exactly, so whatever was written
        ahead of the checkpoint is simply written again.
        """
        if result.latest:
            write_arrays(self._path(run, "map"), result.latest.map.to_arrays())
        final = result.latest if result.finished else None
        if final:
            write_arrays(self._path(run, "placement"), vars(final.placement))
        self._add_frames(run, result.frames)
        if not final:
            write_arrays(self._path(run, "checkpoint"), result.state.to_arrays())
        self._database.execute(
            "UPDATE runs SET progress = ?, seconds = seconds + ?, status = ?, measures = ?"
            " WHERE id = ?",
            progress,
            seconds,
            "done" if final else "pending",
            final and json.dumps(final.measures),
            run,
        )
        if final:
            self._path(run, "checkpoint").unlink(missing_ok=True)

    def keep_analysis(self, run: str, analysis: Analysis) -> None:
        write_arrays(self._path(run, "analysis"), analysis.arrays)
        self._database.execute(
            "UPDATE runs SET progress = 1, status = 'done', facts = ? WHERE id = ?",
            json.dumps(analysis.facts, allow_nan=False),
            run,
        )

    def analysis_arrays(self, run: str) -> Arrays:
        return read_arrays(self._path(run, "analysis"))

    def fail(self, run: str, reason: str) -> None:
        self._database.execute(
            "UPDATE runs SET status = 'failed', error = ? WHERE id = ?", reason, run
        )

    def retry(self, record: RunRecord) -> None:
        """Let a failed run start over; its checkpoint may be what failed it."""
        if record.status == "failed":
            self._path(record.id, "checkpoint").unlink(missing_ok=True)
            self._database.execute(
                "UPDATE runs SET status = 'pending', error = NULL, progress = 0, seconds = 0"
                " WHERE id = ?",
                record.id,
            )

    def remove(self, run: str, *, unless_claimed: bool) -> None:
        with self._database.transaction() as connection:
            removed = connection.execute(
                "DELETE FROM runs WHERE id = ? AND NOT (? AND id IN (SELECT run FROM claims))",
                (run, unless_claimed),
            ).rowcount
        if removed:
            shutil.rmtree(self._folder / run, ignore_errors=True)

    def runs_on(self, upload: str) -> list[str]:
        rows = self._database.execute(
            "SELECT id FROM runs WHERE json_extract(settings, '$.data') LIKE ? || '%'", upload
        )
        return [row["id"] for row in rows]

    def checkpoint(self, run: str) -> TrainingState | None:
        path = self._path(run, "checkpoint")
        return TrainingState.from_arrays(read_arrays(path)) if path.exists() else None

    def frames(self, run: str, start: int) -> bytes:
        rows = self._database.execute(
            "SELECT message FROM frames WHERE run = ? AND position >= ? ORDER BY position",
            run,
            start,
        )
        return b"".join(row["message"] for row in rows)

    def setup(self, run: str) -> tuple[Pipeline, NDArray[np.bool_], NDArray[np.int32]]:
        """A run's pipeline, which rows it held out, and their classes."""
        arrays = read_arrays(self._path(run, "setup"))
        pipeline = Pipeline.from_arrays(unnest("pipeline", arrays))
        return pipeline, arrays["is_held_out"], arrays["labels"]

    def latest_map(self, run: str) -> TrainedMap:
        return TrainedMap.from_arrays(read_arrays(self._path(run, "map")))

    def placement(self, run: str) -> Placement:
        return Placement(**read_arrays(self._path(run, "placement")))

    def _add_frames(self, run: str, messages: dict[int, bytes]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO frames VALUES (?, ?, ?)",
                [(run, position, message) for position, message in messages.items()],
            )

    def _path(self, run: str, part: str) -> Path:
        return self._folder / run / f"{part}.npz"


def _record(row: dict[str, Any]) -> RunRecord:
    row["settings"] = RunSettings.model_validate_json(row["settings"])
    for name in ("measures", "facts"):
        row[name] = row[name] and json.loads(row[name])
    return RunRecord(**row)
