"""The errors that a person can put right."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec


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
def damage_of(kind: str) -> Iterator[None]:
    """Libraries report a damaged file with whichever error they run into."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"The file is damaged, cut short or not {kind} ({cause}).") from error
