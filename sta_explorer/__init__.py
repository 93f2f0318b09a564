"""STA Explorer: the dashboard, the HTTP routes and the command line."""

from pathlib import Path

# In a clone, `data` and its siblings are links to the top-level folders. Where links are checked
# out as plain files, as on Windows, or left out, as in an sdist, Python finds the folders itself.
if not (Path(__file__).parent / "data").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
