"""Where the files that are not code are: inside an installed package, and beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
BUNDLED_DATA = _ROOT / "data"
