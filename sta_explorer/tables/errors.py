"""The errors that a person can put right."""

import csv
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import PurePath
from typing import Any
from zipfile import BadZipFile


class InputError(ValueError):
    """Bad input. The message is complete, and is shown to a person as it is."""


class NeedsDownload(InputError):
    """The data set is not on this machine, and is downloaded only on request."""


def require_extra(extra: str, module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f'{purpose} needs the {extra} extra. In the clone, run: pip install ".[{extra}]"'
        )


@contextmanager
def damage_of(kind: str, known: Any = Exception) -> Iterator[None]:
    """Libraries report a damaged file with whichever error they run into."""
    try:
        yield
    except InputError:
        raise
    except PermissionError as error:
        raise InputError("There is no permission to read the file.") from error
    except known as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"The file is damaged, cut short or not {kind} ({cause}).") from error


@contextmanager
def naming(path: PurePath) -> Iterator[None]:
    """Whatever is wrong with the file becomes an InputError that names it."""
    signs = OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, csv.Error
    try:
        with damage_of("what its suffix says", signs):
            yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
