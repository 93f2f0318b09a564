"""Write, then rename: files and folders that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

DRAFTS = "*.draft"


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to make a file or a folder that takes `path`'s place if the block ends well."""
    draft = path.with_name(DRAFTS.replace("*", f".{secrets.token_hex(8)}"))
    try:
        yield draft
        if draft.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        draft.replace(path)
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
