"""STA Explorer from Python: train on a file or a data set, and open saved maps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sta_explorer.data.errors import InputError
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.sources import open_source
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.saved_map import SavedMap
from sta_explorer.service.training.foreground import train_here

__all__ = ["InputError", "Result", "SavedMap", "load_map", "train"]


def train(
    source: str | Path,
    *,
    reading: Mapping[str, Any] | None = None,
    choices: Mapping[str, Any] | None = None,
    data_dir: str | Path | None = None,
    **settings: Any,
) -> Result:
    """Train one map, exactly as the dashboard does.

    `source` is a data set's name or a file. `reading` and `choices` say how to read a file and
    what its columns are for. `settings` are `label`, `kappa`, `grid`, `seed` and the rest.
    """
    layout = Layout.parse(reading or {}, choices or {})
    folder = Path(data_dir) if data_dir else None
    opened, resolved = open_source(str(source), layout, settings, folder)
    return train_here(opened.dataset, resolved)


def load_map(path: str | Path) -> SavedMap:
    """Open a `.sta` file."""
    return SavedMap.load(path)
