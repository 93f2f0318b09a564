"""What runs have made: a record and frames in SQLite, and a folder of array files each."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import nest, unnest
from sta_core.trained_map import Placement, TrainedMap
from sta_core.training import TrainingState
from sta_explorer.data.errors import InputError
from sta_explorer.service.archive import read_arrays, write_arrays
from sta_explorer.service.database import Database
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
    status: str
    """`pending`, `done` or `failed`. Whether a pending run moves depends on its claims."""
    progress: float
    seconds: float
    error: str | None
    measures: Measures | None


class RunStore:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def add(self, run: str, settings: RunSettings) -> None:
        self._database.execute(
            "INSERT OR IGNORE INTO runs (id, settings) VALUES (?, ?)",
            run,
            settings.model_dump_json(),
        )

    def record(self, run: str) -> RunRecord:
        rows = self._database.execute("SELECT * FROM runs WHERE id = ?", run)
        if not rows:
            raise NotFoundError("There is no such run. It may have been deleted.")
        row = dict(rows[0])
        row["settings"] = RunSettings.model_validate_json(row["settings"])
        row["measures"] = row["measures"] and json.loads(row["measures"])
        return RunRecord(**row)

    def begin(self, run: str, prepared: Prepared, scene: bytes) -> None:
        (self._folder / run).mkdir(parents=True, exist_ok=True)
        write_arrays(
            self._path(run, "setup"),
            {
                "is_held_out": prepared.data.is_held_out,
                "labels": prepared.classes.codes,
                **nest("pipeline", prepared.pipeline.to_arrays()),
            },
        )
        self._add_frames(run, {0: scene})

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

    def fail(self, run: str, reason: str) -> None:
        self._database.execute(
            "UPDATE runs SET status = 'failed', error = ? WHERE id = ?", reason, run
        )

    def retry(self, run: str) -> None:
        """Let a failed run start over; its checkpoint may be what failed it."""
        if self.record(run).status == "failed":
            self._path(run, "checkpoint").unlink(missing_ok=True)
            self._database.execute(
                "UPDATE runs SET status = 'pending', error = NULL, progress = 0, seconds = 0"
                " WHERE id = ?",
                run,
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
