"""The files of a zip or a folder, listed within the limits."""

import os
import re
import stat
import tempfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import chardet
from chardet.registry import REGISTRY

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp")
_BY_THE_FOLDER = (*PICTURE_SUFFIXES, ".fcs", ".parquet", ".mtx", ".mtx.gz")
_FILES_PROBED = 2_000
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")
_UTF8_NAME_FLAG, _PASSWORD_FLAG = 0x800, 0x1
# Windows writes a zip's names in a DOS or East Asian code page, and macOS in unmarked UTF-8.
_NAME_ENCODINGS = [
    name
    for name, about in REGISTRY.items()
    if about.era is chardet.EncodingEra.DOS or about.is_multibyte_cjk or name == "utf-8"
]


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    file: Path | None = None

    @property
    def is_picture(self) -> bool:
        return self.path.suffix.lower() in PICTURE_SUFFIXES


@contextmanager
def members_of(source: Path, encoding: str | None) -> Iterator[tuple[list[Member], list[str]]]:
    """In order of name, without hidden files, and any notes. They can be read within the block."""
    with nullcontext() if source.is_dir() else zipfile.ZipFile(source) as archive:
        entries = _in_zip(archive, source) if archive else _in_folder(source)
        listed = list(islice(entries, limits.MAX_LISTED_FILES + 1))
        limits.check_count(len(listed), limits.MAX_LISTED_FILES, "files")
        codec, notes = _encoding_of([n for n, *_ in listed if isinstance(n, bytes)], encoding)
        try:
            named = [(n if isinstance(n, str) else n.decode(codec), rest) for n, *rest in listed]
        except UnicodeError as error:
            raise InputError(f"The files' names are not {codec}. Set the encoding.") from error
        members = [Member(_tidy(n), *rest) for n, rest in named if not n.endswith(("/", "\\"))]
        shown = [m for m in members if m.path.parts and not any(map(_is_hidden, m.path.parts))]
        yield sorted(shown, key=lambda member: member.path), notes


def _in_folder(root: Path) -> Iterator[tuple[Any, ...]]:
    for file, about in _files_in(root):
        yield os.fsencode(file.relative_to(root).as_posix()), about.st_size, file.read_bytes, file


def _in_zip(archive: zipfile.ZipFile, path: Path) -> Iterator[tuple[Any, ...]]:
    limits.check_expansion(path.stat().st_size, sum(each.file_size for each in archive.filelist))
    for entry in archive.filelist:
        if entry.flag_bits & _PASSWORD_FLAG:
            raise InputError("The zip has a password. Make one without it.")
        # The library reads a name that is not marked as UTF-8 as cp437, which loses no byte.
        is_marked = entry.flag_bits & _UTF8_NAME_FLAG
        name = entry.filename if is_marked else entry.orig_filename.encode("cp437")
        yield name, entry.file_size, partial(_unpack, archive, entry)


@contextmanager
def unpacked_files(members: Sequence[Member]) -> Iterator[tuple[Path, list[Path]]]:
    """A temporary folder with these in it, since libraries want files."""
    with tempfile.TemporaryDirectory(prefix="sta-unpacked-") as name:
        # On Windows, a colon would start a path of its own.
        files = [Path(name, str(member.path).replace(":", "_")) for member in members]
        for file, member in zip(files, members, strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(member.read())
        yield Path(name), files


def is_data_folder(path: Path) -> bool:
    """Whether its first few thousand files are of a kind that comes by the folder."""
    files = islice(_files_in(path), _FILES_PROBED)
    return any(file.name.lower().endswith(_BY_THE_FOLDER) for file, _ in files)


def folder_stamp(path: Path) -> tuple[int, float]:
    """The bytes in the folder's files, and the latest time that one changed, came or went."""
    size, newest, folders = 0, 0.0, {path}
    for file, about in islice(_files_in(path), limits.MAX_LISTED_FILES + 1):
        size, newest = size + about.st_size, max(newest, about.st_mtime)
        folders.add(file.parent)
    # Renaming a file, or moving it to another class, changes only its folder's time.
    for folder in folders:
        with suppress(OSError):
            newest = max(newest, folder.stat().st_mtime)
    return size, newest


def _files_in(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """A link counts only if it leads to a file inside the folder."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not _is_hidden(name)]
        for file in (Path(folder, name) for name in names if not _is_hidden(name)):
            try:
                about = file.stat()
                is_inside = not file.is_symlink() or file.resolve().is_relative_to(root.resolve())
            except OSError:
                continue
            if is_inside and stat.S_ISREG(about.st_mode):
                yield file, about


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)  # no more than the index declared


def _encoding_of(names: list[bytes], given: str | None) -> tuple[str, list[str]]:
    """`given` is also that of the pictures' table, so it does not overrule UTF-8 names."""
    parts = (part for name in names for part in re.split(rb"[/.\d]+", name) if not part.isascii())
    words = b" ".join(dict.fromkeys(parts))
    guess = chardet.detect(words, include_encodings=_NAME_ENCODINGS, no_match_encoding="cp437")
    found = "utf-8" if guess["encoding"] == "utf-8" else given or guess["encoding"] or "cp437"
    note = f"Read the files' names as {found}. If letters look wrong, set the encoding."
    return found, [note] * (found != "utf-8")


def _tidy(name: str) -> PurePosixPath:
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER
