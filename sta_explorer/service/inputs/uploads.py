"""People's own files: uploaded, or taken from the data folder.

A file is read once and its table is stored, so a run keeps its data whatever becomes of the
original. A data name, `upload-TOKEN-LAYOUT`, stands for one file under one layout for good.
"""

import filecmp
import hashlib
import logging
import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO

from sta_explorer.service.errors import NotFoundError
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.reading_aside import AsideReader
from sta_explorer.service.inputs.schemas import stored_dataset
from sta_explorer.service.settings import digest
from sta_explorer.service.state.array_files import folder_size
from sta_explorer.service.state.disk_usage import DiskUsage
from sta_explorer.service.state.sizes import as_size
from sta_explorer.tables import limits
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.drafts import drafting, replacing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, read_table
from sta_explorer.tables.formats.members import folder_stamp
from sta_explorer.tables.table import Table, load_table, save_table

MAP_SUFFIX = ".sta"
QUICK_BYTES = 5_000_000
_DATA_NAME = re.compile(r"(upload-[0-9a-f]{32})(?:-([0-9a-f]{12}))?")
# Windows also keeps some names for devices.
_UNFIT_FOR_A_FILE_NAME = re.compile(
    r'[\x00-\x1f/\\:*?"<>|]|^\.|^(?i:con|prn|aux|nul|com\d|lpt\d)(?=\.)'
)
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
    checksum: str | None = None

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
        self._aside = AsideReader()
        self.lent: dict[str, Callable[[Reading], Table]] = {}

    def receive(self, person: str, file_name: str, stream: IO[bytes]) -> Upload:
        """Store a file, in the person's list. One that they have already is listed first again."""
        upload = _new_id()
        try:
            path = self._write(upload, "source", file_name, stream)
        except BaseException:
            shutil.rmtree(self._folder / upload, ignore_errors=True)
            raise
        size, now = path.stat().st_size, time.time()
        logger.info("Received %s, %s", upload[:15], as_size(size))
        received = Upload(upload, path.name, size, person, None, now, size, _checksum(path))
        for same in self._same_bytes(received):
            if (same.owner, same.file_name) == (person, path.name) and self.path(same).exists():
                shutil.rmtree(self._folder / upload)
                self._database.execute(
                    "UPDATE holdings SET touched = ? WHERE person = ? AND upload = ?",
                    *(now, person, same.id),
                )
                return same
        self._share_files(self._add(received))
        self.add_to_list(person, upload)
        return received

    def receive_metadata(self, person: str, data: str, file_name: str, stream: IO[bytes]) -> str:
        """Store the file that describes an upload's vectors, and name the two together."""
        upload, layout = self.find(data)
        if upload.owner != person:
            raise InputError("Metadata can be added only to a file that you uploaded.")
        path = self._write(upload.id, secrets.token_hex(6), file_name, stream)
        self.measure(upload)
        metadata = f"{path.parent.name}/{path.name}"
        return self.name(
            upload, Layout(reading=layout.reading.model_copy(update={"metadata": metadata}))
        )

    def lend(self, person: str, title: str, read: Callable[[Reading], Table]) -> Upload:
        """A table that stays in memory and is never stored, as a notebook's does."""
        upload = self._add(Upload(_new_id(), title, 0, person, None, time.time()))
        self.lent[upload.id] = cache(read)
        self.add_to_list(person, upload.id)
        return upload

    def adopt(self, path: Path) -> Upload:
        """A file of the data folder. Once its bytes change, it counts as another file."""
        size, changed = _stamp(path)
        stamped = "SELECT * FROM uploads WHERE origin = ? AND size = ? AND created = ?"
        for row in self._database.execute(stamped, str(path), size, changed):
            if row["checksum"]:
                return Upload(**row)
        try:
            found = Upload(_new_id(), path.name, size, None, str(path), changed, 0, _checksum(path))
        except OSError as error:
            raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
        with self._database.transaction() as connection:
            rows = connection.execute(
                f"{stamped} UNION ALL SELECT * FROM uploads WHERE origin = ? AND checksum = ?",
                (str(path), size, changed, str(path), found.checksum),
            ).fetchall()
            if not rows:
                return self._add(found)
            stamping = "UPDATE uploads SET created = ?, checksum = ? WHERE id = ?"
            connection.execute(stamping, (changed, found.checksum, rows[0]["id"]))
            return replace(Upload(**rows[0]), created=changed, checksum=found.checksum)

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
        if not path.exists() or self.adopt(path).id != upload.id:
            raise InputError(f"{upload.file_name} has changed or gone. Open it again.")
        return path

    def tables_folder(self, upload: Upload) -> Path:
        """For what is computed from it, which counts towards the quota and is deleted with it."""
        return self._folder / upload.id / "tables"

    def table(self, upload: Upload, reading: Reading) -> Table:
        if upload.id in self.lent:
            return self.lent[upload.id](reading)
        stored = self.tables_folder(upload) / digest(reading.model_dump_json(exclude_defaults=True))
        with suppress(InputError):
            return load_table(stored)
        try:
            with drafting(stored) as draft:
                table = self._read(upload, reading, draft)
                self._disk_usage.require(folder_size(draft) - folder_size(stored))
        finally:
            self._check_kept(upload)
        self._share_files(upload)
        self.measure(upload)
        return table if table.genes is None else load_table(stored)  # Genes stay on the disk.

    def dataset(self, data: str, table: Table) -> Dataset:
        upload, layout = self.find(data)
        if upload.id in self.lent:
            return layout.dataset(table, upload.file_name)
        return stored_dataset(self._database, upload.id, data, table, layout, upload.file_name)

    def close(self) -> None:
        self._aside.close()

    def add_to_list(self, person: str, data: str) -> None:
        upload, _ = self.find(data)
        self._database.execute(
            "INSERT INTO holdings (person, upload, data, touched) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (person, upload) DO UPDATE SET data = excluded.data",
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

    def _read(self, upload: Upload, reading: Reading, into: Path) -> Table:
        path, home = self.path(upload), self._folder / upload.id
        if upload.size > QUICK_BYTES:
            self._aside.read(path, reading, home, into, check=lambda: self.find(upload.id))
            return load_table(into)
        save_table(table := read_table(path, reading, metadata_dir=home), into)
        return table

    def _same_bytes(self, upload: Upload) -> list[Upload]:
        query = "SELECT * FROM uploads WHERE checksum = ? AND id != ? ORDER BY rowid"
        return [Upload(**row) for row in self._database.execute(query, upload.checksum, upload.id)]

    def _share_files(self, upload: Upload) -> None:
        """Thirty students' copies of one file take the room of one, where there are hard links."""
        home, others = self._folder / upload.id, self._same_bytes(upload)
        for own in [*home.glob("source/*"), *home.glob("tables/[!.]*/*.parquet")]:
            place = "source/*" if own.parent.name == "source" else own.relative_to(home).as_posix()
            copies = (path for other in others for path in (self._folder / other.id).glob(place))
            with suppress(OSError):
                same = next((path for path in copies if filecmp.cmp(path, own, False)), own)
                if not same.samefile(own):
                    with drafting(own) as draft:
                        draft.hardlink_to(same)

    def _check_kept(self, upload: Upload) -> None:
        """One that was deleted while it was being read must leave nothing behind."""
        try:
            self.find(upload.id)
        except NotFoundError:
            shutil.rmtree(self._folder / upload.id, ignore_errors=True)
            raise

    def _add(self, upload: Upload) -> Upload:
        self._database.execute(
            "INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *vars(upload).values()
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

    def measure(self, upload: Upload) -> None:
        size = folder_size(self._folder / upload.id)
        self._database.execute("UPDATE uploads SET stored = ? WHERE id = ?", size, upload.id)


def _stamp(path: Path) -> tuple[int, float]:
    return folder_stamp(path) if path.is_dir() else (path.stat().st_size, path.stat().st_mtime)


def _checksum(path: Path) -> str:
    """Of a file's bytes, or of the names and the bytes of a folder's files."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    listed = islice(path.rglob("[!.]*"), limits.MAX_LISTED_FILES + 1)
    files = sorted(file for file in listed if file.is_file())
    named = [(file.relative_to(path).as_posix(), _checksum(file)) for file in files]
    return hashlib.sha256(ascii(named).encode()).hexdigest()


def _new_id() -> str:
    return f"upload-{secrets.token_hex(16)}"
