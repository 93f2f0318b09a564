"""Write, then rename: files and folders that appear whole or not at all."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

DRAFTS = "*.draft"
_IN_USE_ON_WINDOWS = (5, 32)  # ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 3)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to make a file or a folder that takes `path`'s place if the block ends well."""
    draft = path.with_name(DRAFTS.replace("*", f".{secrets.token_hex(8)}"))
    try:
        yield draft
        if draft.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        _rename(draft, path)
    finally:
        discard(draft)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes `path`'s place only once it is on the disk."""
    with drafting(path) as draft, draft.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def discard(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> None:
    """Windows refuses while anyone has either open, as a reader or a virus scanner briefly may."""
    for pause in (*_PAUSES, None):
        try:
            draft.replace(path)
        except PermissionError as error:
            if pause is None or getattr(error, "winerror", None) not in _IN_USE_ON_WINDOWS:
                raise
            time.sleep(pause)
        else:
            return
