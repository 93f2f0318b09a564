"""A file's contents, unpacked within the limits."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from sta_explorer.data import limits
from sta_explorer.data.errors import InputError

# A table has too few words to tell one-byte code pages apart, so only the commonest is offered.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "cp949", "gb18030"),
)


@contextmanager
def open_text(source: Path | bytes, encoding: str | None, notes: list[str]) -> Iterator[TextIO]:
    """A file or its bytes as seekable text. A guessed legacy encoding is added to `notes`."""
    content = source if isinstance(source, bytes) else _content(source)
    name = (
        encoding
        or chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)["encoding"]
    )
    if name is None:
        raise InputError("The file holds binary data, not text. Is its suffix right?")
    if encoding is None and not name.lower().startswith(("utf", "ascii")):
        notes.append(f"Read the text as {name}. If letters look wrong, set the encoding.")
    try:
        yield io.TextIOWrapper(io.BytesIO(content), encoding=name, newline=None)
    except UnicodeError as error:
        raise InputError(
            f"The file is not valid {name} text. Set the encoding, or save it as UTF-8."
        ) from error


def check_archive(path: Path) -> None:
    """Refuse a zip file, such as .xlsx or .npz, whose index shows that it expands hugely."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(path.stat().st_size, unpacked)


def _content(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    packed = path.stat().st_size
    with gzip.open(path) as stream:
        content = stream.read(limits.unpacked_allowance(packed) + 1)
    limits.check_expansion(packed, len(content))
    limits.check_file_size(len(content))
    return content
