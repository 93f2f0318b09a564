"""A consistent copy of a state folder, as a tar file, while its server may be running."""

import os
import sqlite3
import tarfile
from collections.abc import Iterable
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from sta_explorer.service.state.database import DATABASE_FILE, check_not_emptied, check_state_folder
from sta_explorer.tables.drafts import DRAFTS, replacing
from sta_explorer.tables.errors import InputError

CHECKPOINT = "checkpoint.npz"


def back_up(folder: Path, target: Path) -> None:
    """The folder is neither locked nor migrated, so this also serves before an upgrade."""
    check_state_folder(folder)
    check_not_emptied(folder)
    if folder.resolve() in target.resolve().parents:
        raise InputError("Write the backup outside the state folder.")
    try:
        with (
            replacing(target) as file,
            tarfile.open(fileobj=file, mode="w") as archive,
            TemporaryDirectory(dir=target.parent) as scratch,
        ):
            Path(file.name).chmod(0o600)
            _write(folder, archive, Path(scratch, DATABASE_FILE))
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot back up to {target}: {error}.") from None


def _write(folder: Path, archive: tarfile.TarFile, scratch: Path) -> None:
    archive.add(folder.resolve(), ".", recursive=False)
    # As after a crash, a checkpoint may be behind the records, and the other files ahead of them.
    _add(archive, folder, folder.glob(f"runs/*/{CHECKPOINT}"))
    with (
        closing(sqlite3.connect(folder / DATABASE_FILE)) as live,
        closing(sqlite3.connect(scratch)) as copy,
    ):
        live.backup(copy)
        copy.executescript("PRAGMA journal_mode = DELETE; PRAGMA foreign_keys = ON;")
        for kind in ("uploads", "runs"):
            for (name,) in copy.execute(f"SELECT id FROM {kind}").fetchall():
                own = set(_files(folder / kind / name)) - {folder / kind / name / CHECKPOINT}
                _add(archive, folder, own)
                # A record is deleted before its files, so one that is still there was copied whole.
                if not live.execute(f"SELECT 1 FROM {kind} WHERE id = ?", (name,)).fetchall():
                    copy.execute(f"DELETE FROM {kind} WHERE id = ?", (name,))
        copy.commit()
    _add(archive, folder, [folder / "token", *_files(folder / "data")])
    archive.add(scratch, DATABASE_FILE)


def _files(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not fnmatch(name, f".{DRAFTS}")]
        found += [Path(parent, name) for name in names if not fnmatch(name, f".{DRAFTS}")]
    return found


def _add(archive: tarfile.TarFile, folder: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        # Opened before it is measured, as another file may take its name at any moment.
        with suppress(FileNotFoundError), path.open("rb") as file:
            name = path.relative_to(folder).as_posix()
            archive.addfile(archive.gettarinfo(arcname=name, fileobj=file), file)
