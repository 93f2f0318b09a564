"""STA Explorer: tables, the training service, and the ways in to them."""

from pathlib import Path

# In a clone, `components` is a link to the top-level folder. Where links are checked out as plain
# files, as on Windows, or left out, as in an sdist, Python finds the folder itself.
if not (Path(__file__).parent / "components").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
