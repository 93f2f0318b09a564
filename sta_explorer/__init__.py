"""STA Explorer: the dashboard, the HTTP routes and the command line."""

from pathlib import Path

# In a clone, `data` and its siblings are links to the top-level folders. Where links are checked
# out as plain files, as on Windows, Python finds the folders themselves.
if (Path(__file__).parent / "data").is_file():
    __path__.append(str(Path(__file__).parent.parent))
