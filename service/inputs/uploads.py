"""People's own files: uploaded, or taken from the data folder.

A file is read once and its table is stored, so a run keeps its data whatever becomes of the
original. A data name, `upload-TOKEN-LAYOUT`, stands for one file under one layout for good.
"""

import logging
import re
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sta_explorer.data import limits
from sta_explorer.data.drafts import drafting, replacing
from sta_explorer.data.errors import InputError
from sta_explorer.data.readers import (
    Reading,
    Table,
    folder_stamp,
    load_table,
    read_table,
    save_table,
)
from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.settings import digest
from sta_explorer.service.state.array_files import folder_size
from sta_explorer.service.state.disk_usage import DiskUsage
from sta_explorer.service.state.sizes import as_size

MAP_SUFFIX = ".sta"
UNREAD_SECONDS = 24 * 3600
_DATA_NAME = re.compile(r"(upload-[0-9a-f]{32})(?:-([0-9a-f]{12}))?")
_UNFIT_FOR_A_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')
_GONE = "That table is not on this server. Its owner may have deleted it."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upload:
    id: str
    file_name: str
    size: int
    owner: str | None
    """`None` for a file of the data folder, which is everyone's."""
    origin: str | None
    """Its path, if it is in the data folder."""
    created: float
    stored: int = 0
    """Its bytes in the state folder, with the tables read from it."""

    @property
    def is_map(self) -> bool:
        return self.file_name.lower().endswith(MAP_SUFFIX)


@dataclass(frozen=True)
class ListedUpload:
    """An upload in a person's list, under the name and layout that they gave it."""

    upload: Upload
    data: str
    title: str


def is_upload(data: str) -> bool:
    return upload_of(data) is not None


def upload_of(data: str) -> str | None:
    """The upload that a data name stands for, whatever its layout."""
    parts = _DATA_NAME.fullmatch(data)
    return parts[1] if parts else None


class Uploads:
    def __init__(self, disk_usage: DiskUsage) -> None:
        self._disk_usage, self._database = disk_usage, disk_usage.database
        self._folder = disk_usage.folder / "uploads"

    def receive(self, person: str, file_name: str, stream: IO[bytes]) -> Upload:
        """Store a file. It joins the person's list once it has been read."""
        self._forget_unread()
        upload = _new_id()
        try:
            path = self._write(upload, "source", file_name, stream)
        except BaseException:
            shutil.rmtree(self._folder / upload, ignore_errors=True)
            raise
        size = path.stat().st_size
        logger.info("Received %s, %s", upload[:15], as_size(size))
        return self._add(Upload(upload, path.name, size, person, None, time.time(), size))

    def receive_metadata(self, person: str, data: str, file_name: str, stream: IO[bytes]) -> str:
        """Store the file that describes an upload's vectors, and name the two together."""
        upload, layout = self.find(data)
        if upload.owner != person:
            raise InputError("Metadata can be added only to a file that you uploaded.")
        path = self._write(upload.id, secrets.token_hex(6), file_name, stream)
        self._measure(upload)
        metadata = f"{path.parent.name}/{path.name}"
        return self.name(
            upload, Layout(reading=layout.reading.model_copy(update={"metadata": metadata}))
        )

    def adopt(self, path: Path) -> Upload:
        """A file of the data folder. Once it changes, it counts as another file."""
        size, changed = _stamp(path)
        with self._database.transaction() as connection:
            row = connection.execute(
                "SELECT * FROM uploads WHERE origin = ? AND size = ? AND created = ?",
                (str(path), size, changed),
            ).fetchone()
            if row:
                return Upload(**row)
            return self._add(Upload(_new_id(), path.name, size, None, str(path), changed))

    def name(self, upload: Upload, layout: Layout) -> str:
        text = layout.model_dump_json(exclude_defaults=True)
        if text == "{}":
            return upload.id
        key = digest(text)[:12]
        self._database.execute(
            "INSERT OR IGNORE INTO layouts VALUES (?, ?, ?)", upload.id, key, text
        )
        return f"{upload.id}-{key}"

    def find(self, data: str) -> tuple[Upload, Layout]:
        parts = _DATA_NAME.fullmatch(data)
        upload, key = parts.groups() if parts else (None, None)
        rows = self._database.execute("SELECT * FROM uploads WHERE id = ?", upload)
        layouts = self._database.execute(
            "SELECT layout FROM layouts WHERE upload = ? AND id = ?", upload, key
        )
        if not rows or (key and not layouts):
            raise NotFoundError(_GONE)
        return Upload(**rows[0]), Layout.model_validate_json(layouts[0][0] if key else "{}")

    def path(self, upload: Upload) -> Path:
        if upload.origin is None:
            return self._folder / upload.id / "source" / upload.file_name
        path = Path(upload.origin)
        if not path.exists() or _stamp(path) != (upload.size, upload.created):
            raise InputError(f"{upload.file_name} has changed or gone. Open it again.")
        return path

    def table(self, upload: Upload, reading: Reading) -> Table:
        folder = self._folder / upload.id
        stored = folder / "tables" / digest(reading.model_dump_json(exclude_defaults=True))
        if stored.exists():
            return load_table(stored)
        table = read_table(self.path(upload), reading, metadata_dir=folder)
        with drafting(stored) as draft:
            save_table(table, draft)
            self._disk_usage.require(folder_size(draft))
        self._measure(upload)
        return table

    def add_to_list(self, person: str, data: str) -> None:
        upload, _ = self.find(data)
        self._database.execute(
            "INSERT INTO holdings (person, upload, data, touched) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET data = excluded.data",
            *(person, upload.id, data, time.time()),
        )

    def listed_for(self, person: str) -> list[ListedUpload]:
        rows = self._database.execute(
            "SELECT uploads.*, data, name FROM holdings JOIN uploads ON id = upload"
            " WHERE person = ? ORDER BY touched DESC",
            person,
        )
        return [
            ListedUpload(Upload(*row[:-2]), row["data"], row["name"] or row["file_name"])
            for row in rows
        ]

    def rename(self, person: str, upload: str, name: str | None) -> None:
        self._database.execute(
            "UPDATE holdings SET name = ? WHERE person = ? AND upload = ?", name, person, upload
        )

    def remove_from_list(self, person: str, upload: str) -> bool:
        """Take an upload off a person's list, and say whether they may delete it for everyone."""
        self._database.execute(
            "DELETE FROM holdings WHERE person = ? AND upload = ?", person, upload
        )
        return self.find(upload)[0].owner == person

    def _add(self, upload: Upload) -> Upload:
        self._database.execute(
            "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?)", *vars(upload).values()
        )
        return upload

    def _write(self, upload: str, part: str, file_name: str, stream: IO[bytes]) -> Path:
        # The end is kept because the suffix chooses the reader.
        fit_name = file_name[-200:]
        while len(fit_name.encode()) > 200:
            fit_name = fit_name[1:]
        fit_name = _UNFIT_FOR_A_FILE_NAME.sub("_", fit_name)
        path = self._folder / upload / part / (fit_name or "table")
        path.parent.mkdir(parents=True)
        with replacing(path) as file:
            shutil.copyfileobj(stream, file, length=2**20)
            limits.check_file_size(file.tell())
            self._disk_usage.require(file.tell())
        return path

    def _measure(self, upload: Upload) -> None:
        size = folder_size(self._folder / upload.id)
        self._database.execute("UPDATE uploads SET stored = ? WHERE id = ?", size, upload.id)

    def _forget_unread(self) -> None:
        """A file that could not be read is kept a day, while its owner tries other options."""
        rows = self._database.execute(
            "SELECT id FROM uploads WHERE owner IS NOT NULL AND created < ?"
            " AND id NOT IN (SELECT upload FROM holdings)",
            time.time() - UNREAD_SECONDS,
        )
        for row in rows:
            if not (self._folder / row["id"] / "tables").exists():
                self._disk_usage.delete(row["id"])


def _stamp(path: Path) -> tuple[int, float]:
    return folder_stamp(path) if path.is_dir() else (path.stat().st_size, path.stat().st_mtime)


def _new_id() -> str:
    return f"upload-{secrets.token_hex(16)}"
