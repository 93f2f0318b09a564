"""What runs have made: a record and frames in SQLite, and a folder of array files each."""

import json
import logging
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from sta_core.arrays import Arrays, nest, unnest
from sta_core.fitting.recipe import METHOD_VERSION
from sta_core.fitting.training import TrainingState
from sta_core.model.trained_map import Placement, TrainedMap
from sta_explorer.service.errors import DamagedError, NotFoundError
from sta_explorer.service.inputs.uploads import upload_of
from sta_explorer.service.jobs import Job
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.array_files import DAMAGE, folder_size, read_arrays, write_arrays
from sta_explorer.service.state.database import Database
from sta_explorer.service.state.migrations import version_1_positions
from sta_explorer.service.training.analyses import Analysis
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.service.training.preparation import Preparation, StoredPreparation
from sta_explorer.service.training.slices import SliceResult
from sta_explorer.service.training.training_data import Measures
from sta_explorer.tables.errors import InputError

DAMAGED = "Its stored files are damaged. Training it again makes them anew."
UNREADABLE = "Its stored record is damaged. Choose its settings again to make it anew."

logger = logging.getLogger(__name__)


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
    measures: Measures | None = None
    """Of a finished map."""
    facts: dict[str, Any] | None = None
    """Of a finished analysis."""

    @property
    def job(self) -> Job:
        return Job(self.settings, self.task)


class RunStore:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def add(self, jobs: Mapping[str, Job]) -> None:
        """Runs that exist count as used just now, and get back settings that were damaged."""
        with self._database.transaction() as connection:
            for run, job in jobs.items():
                settings, upload = job.settings.model_dump_json(), upload_of(job.settings.data)
                connection.execute(
                    "INSERT INTO runs (id, settings, upload, task, method, used)"
                    " VALUES (?, ?, ?, ?, ?, ?)"
                    " ON CONFLICT (id) DO UPDATE"
                    " SET used = excluded.used, settings = excluded.settings",
                    (run, settings, upload, job.task, METHOD_VERSION, time.time()),
                )

    def records(self, runs: Sequence[str]) -> list[RunRecord]:
        """Of those that exist."""
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(runs))

    def watched_by(self, person: str, kappa: float) -> list[RunRecord]:
        """The runs in a person's history at this κ, which is a few of perhaps hundreds."""
        return self._select(
            "id IN (SELECT run FROM claims WHERE person = ? AND batch = '') AND"
            " CASE WHEN json_valid(settings) THEN abs(json_extract(settings, '$.kappa') - ?) END"
            " < 1e-9",
            *(person, kappa),
        )

    def record(self, run: str) -> RunRecord:
        if not (found := self.records([run])):
            raise NotFoundError("There is no such run. It may have been deleted.")
        return found[0]

    def has_begun(self, run: str) -> bool:
        waiting = "SELECT 1 FROM runs WHERE id = ? AND status = 'pending' AND progress = 0"
        return not self._database.execute(waiting, run)

    def finished(self, run: str) -> RunRecord:
        record = self.record(run)
        if record.status != "done":
            raise InputError("This run has not finished yet.")
        return record

    def begin(self, run: str, prepared: Preparation, scene: bytes | None) -> None:
        (self._folder / run).mkdir(parents=True, exist_ok=True)
        write_arrays(
            self._path(run, "setup"),
            {
                "is_held_out": prepared.data.is_held_out,
                "labels": prepared.classes.codes,
                **({} if (numbers := prepared.classes.numbers) is None else {"numbers": numbers}),
                **nest("pipeline", prepared.pipeline.to_arrays()),
            },
        )
        # An earlier method's run that starts over may have had more frames than it will get.
        self._database.execute("DELETE FROM frames WHERE run = ?", run)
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
            write_arrays(self._path(run, "placement"), final.placement.to_arrays())
        self._add_frames(run, result.frames)
        if not final:
            write_arrays(self._path(run, "checkpoint"), result.state.to_arrays())
        self._note_turn(run, progress, seconds, json.dumps(final.measures) if final else None)
        if final:
            self._path(run, "checkpoint").unlink(missing_ok=True)

    def keep_analysis(self, run: str, analysis: Analysis, seconds: float) -> None:
        write_arrays(self._path(run, "analysis"), analysis.arrays)
        self._note_turn(run, 1, seconds, facts=json.dumps(analysis.facts, allow_nan=False))

    def analysis_arrays(self, run: str) -> Arrays:
        with self._reading(run, "analysis") as arrays:
            return arrays

    def fail(self, run: str, reason: str) -> None:
        self._database.execute(
            "UPDATE runs SET status = 'failed', error = ? WHERE id = ?", reason, run
        )

    def was_deleted(self, run: str) -> bool:
        """If so, whatever its last turn went on to write goes too."""
        if self.records([run]):
            return False
        shutil.rmtree(self._folder / run, ignore_errors=True)
        return True

    def retry(self, record: RunRecord) -> None:
        """Let a failed run start over; its checkpoint may be what failed it."""
        if record.status == "failed" and record.error != UNREADABLE:
            self._path(record.id, "checkpoint").unlink(missing_ok=True)
            self._database.execute(
                "UPDATE runs SET status = 'pending', error = NULL, progress = 0, seconds = 0,"
                " measures = NULL, facts = NULL WHERE id = ?",
                record.id,
            )

    def runs_on(self, upload: str) -> list[str]:
        rows = self._database.execute("SELECT id FROM runs WHERE upload = ?", upload)
        return [row["id"] for row in rows]

    def checkpoint(self, run: str) -> TrainingState | None:
        """Without a sound one the run starts over, and still ends in the same map."""
        path = self._path(run, "checkpoint")
        try:
            return TrainingState.from_arrays(read_arrays(path)) if path.exists() else None
        except DAMAGE as error:
            logger.warning("Run %s starts over: its checkpoint is damaged (%r)", run, error)
            return None

    def frames(self, run: str, start: int) -> bytes:
        rows = self._database.execute(
            "SELECT message FROM frames WHERE run = ? AND position >= ? ORDER BY position",
            run,
            start,
        )
        return b"".join(row["message"] for row in rows)

    def preparation(self, run: str) -> StoredPreparation:
        with self._reading(run, "setup") as arrays:
            pipeline = Pipeline.from_arrays(unnest("pipeline", arrays))
            return StoredPreparation(
                pipeline, arrays["is_held_out"], arrays["labels"], arrays.get("numbers")
            )

    def latest_map(self, run: str) -> TrainedMap:
        with self._reading(run, "map") as arrays:
            return TrainedMap.from_arrays(arrays)

    def placement(self, run: str) -> Placement:
        with self._reading(run, "placement") as arrays:
            if "position" in arrays:
                return Placement(**arrays)
            grid = self.latest_map(run).grid
            return Placement(**arrays, position=version_1_positions(grid, arrays["unit"]))

    @contextmanager
    def _reading(self, run: str, part: str) -> Iterator[Arrays]:
        """A run whose files are damaged is marked as failed, so that it can be tried again."""
        try:
            yield read_arrays(self._path(run, part))
        except (*DAMAGE, FileNotFoundError) as error:
            self.record(run)  # It may simply have been deleted.
            logger.error("Run %s has a damaged %s file (%r)", run, part, error)
            self.fail(run, DAMAGED)
            raise DamagedError(f"This run cannot be read. {DAMAGED}") from None

    def _select(self, condition: str, *values: object) -> list[RunRecord]:
        rows = self._database.execute(
            "SELECT id, settings, task, status, progress, seconds, error, measures, facts"
            f" FROM runs WHERE {condition}",
            *values,
        )
        return [_record(dict(row)) for row in rows]

    def _note_turn(
        self,
        run: str,
        progress: float,
        seconds: float,
        measures: str | None = None,
        facts: str | None = None,
    ) -> None:
        status = "done" if measures or facts else "pending"
        self._database.execute(
            "UPDATE runs SET progress = ?, seconds = seconds + ?, status = ?, error = NULL,"
            " measures = ?, facts = ?, used = ?,"
            " size = ? + (SELECT total(length(message)) FROM frames WHERE run = id) WHERE id = ?",
            *(progress, seconds, status, measures, facts, time.time()),
            *(folder_size(self._folder / run), run),
        )

    def _add_frames(self, run: str, messages: dict[int, bytes]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO frames VALUES (?, ?, ?)",
                [(run, position, message) for position, message in messages.items()],
            )

    def _path(self, run: str, part: str) -> Path:
        return self._folder / run / f"{part}.npz"


@lru_cache(4096)  # Each report of a run reads its record.
def _settings(stored: str) -> RunSettings:
    return RunSettings.stored(json.loads(stored))


def _record(row: dict[str, Any]) -> RunRecord:
    """A damaged record must not spoil the lists that it is in."""
    try:
        settings = _settings(row["settings"])
    except (ValueError, AttributeError):
        return RunRecord(row["id"], RunSettings(), row["task"], "failed", 0, 0, UNREADABLE)
    with suppress(ValueError):
        found = {name: row[name] and json.loads(row[name]) for name in ("measures", "facts")}
        if row["status"] == "failed":
            found = dict.fromkeys(found)
        row.update(found, settings=settings)
        return RunRecord(**row)
    return RunRecord(row["id"], settings, row["task"], "failed", 0, 0, DAMAGED)
