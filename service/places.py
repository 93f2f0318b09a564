"""Where things are kept by default. The command line imports this, so it stays light."""

from pathlib import Path

from platformdirs import user_state_path

DEFAULT_STATE_DIR = user_state_path("sta-explorer", appauthor=False)


def downloads_in(state_dir: Path) -> Path:
    return state_dir / "data"
