"""Room that is kept on the disk, since SQLite can neither open nor delete on a full one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

RESERVE_FILE = "reserve"
RESERVE_BYTES = 2 * 2**20


@contextmanager
def using_reserve(folder: Path) -> Iterator[None]:
    """Free it for the block, then take back as much as fits."""
    with suppress(OSError):
        (folder / RESERVE_FILE).unlink()
    try:
        yield
    finally:
        with suppress(OSError):
            # Zeros would take no room on a file system that compresses.
            (folder / RESERVE_FILE).write_bytes(os.urandom(RESERVE_BYTES))
