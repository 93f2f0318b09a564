"""Where things are, on disk and on the network. Light, as the command line imports it."""

import ipaddress
import os
from pathlib import Path

from platformdirs import user_state_path


def usual_state_dir() -> Path:
    return Path(os.environ.get("STA_STATE_DIR") or user_state_path("sta-explorer", appauthor=False))


def downloads_in(state_dir: Path) -> Path:
    return state_dir / "data"


def notebook_labels_in(state_dir: Path) -> Path:
    return state_dir / "notebooks"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
