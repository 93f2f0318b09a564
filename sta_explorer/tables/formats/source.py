"""A file's contents, unpacked within the limits."""

import codecs
import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import chardet

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError

_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_WORD = re.compile(rb"[^\d\s,.;]+")
_SAMPLE_BYTES = 200_000
_IN_USE = chardet.EncodingEra.MODERN_WEB


@contextmanager
def open_text(source: Path | bytes, encoding: str | None) -> Iterator[tuple[TextIO, list[str]]]:
    """A file or its bytes as seekable text, and a note if a legacy encoding was guessed."""
    with io.BytesIO(source) if isinstance(source, bytes) else opened(source) as stream:
        name = encoding or chardet.detect(_sample(stream), encoding_era=_IN_USE)["encoding"]
        if name is None:
            raise InputError("The file holds binary data, not text. Is its suffix right?")
        is_sure = encoding is not None or name.lower().startswith(("utf", "ascii"))
        note = f"Read the text as {name}. If letters look wrong, set the encoding."
        codec = "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
        stream.seek(0)
        try:
            with io.TextIOWrapper(stream, encoding=codec, newline=None) as text:
                yield text, [] if is_sure else [note]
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


def _sample(stream: BinaryIO) -> bytes:
    """The distinct words near the first unusual letter: digits and repeats mislead a detector."""
    block = head = stream.read(_SAMPLE_BYTES)
    while block and block.isascii():
        block = stream.read(_SAMPLE_BYTES)
    if b"\0" in head or not (first := _NOT_ASCII.search(block)):
        return head
    stream.seek(max(0, stream.tell() - len(block) + first.start() - 1000))
    return b" ".join(dict.fromkeys(_WORD.findall(stream.read(_SAMPLE_BYTES))))


def opened(path: Path) -> BinaryIO:
    is_packed = path.suffix.lower() == ".gz"
    return io.BytesIO(unpacked(path, gzip.open)) if is_packed else path.open("rb")


def unpacked(path: Path, opener: Callable[..., Any]) -> bytes:
    packed = path.stat().st_size
    with opener(path, "rb") as stream:
        content: bytes = stream.read(limits.unpacked_allowance(packed) + 1)
    limits.check_expansion(packed, len(content))
    limits.check_file_size(len(content))
    return content


def file_beside(path: Path, stems: Iterable[str]) -> Path | None:
    """The first such .tsv file. Nobody named it, so a link must not lead it out of the folder."""
    files = (path.with_name(stem + end) for stem in stems for end in (".tsv", ".tsv.gz"))
    folder = path.parent.resolve()
    return next((f for f in files if f.is_file() and f.resolve().parent == folder), None)
