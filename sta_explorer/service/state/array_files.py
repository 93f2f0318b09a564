"""Files of named arrays and JSON, never pickles, that appear whole or not at all."""

import json
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from sta_core.arrays import Arrays
from sta_explorer.tables.drafts import replacing

DAMAGE = (BadZipFile, EOFError, KeyError, NotImplementedError, TokenError, TypeError, ValueError)
"""What reading a spoilt file of arrays can raise."""


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    # In one piece: on a busy server, each of a hundred small writes would wait for the GIL.
    np.savez(archive := BytesIO(), allow_pickle=False, **arrays)
    with replacing(path) as file:
        file.write(archive.getbuffer())


def read_arrays(source: Path | IO[bytes]) -> Arrays:
    with np.load(source, allow_pickle=False) as archive:
        return dict(archive)


def json_array(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)


def json_value(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


def folder_size(folder: Path) -> int:
    """The bytes in its files. Those that vanish meanwhile count for nothing."""
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            size += path.stat().st_size if path.is_file() else 0
    return size
