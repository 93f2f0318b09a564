"""STA Explorer from Python: train a map, explore one in a notebook, and open saved maps."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sta_explorer.api.given import Given
from sta_explorer.api.result import Result
from sta_explorer.api.view import View
from sta_explorer.service.inputs.label_files import LabelFile
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.sources import open_source, open_table
from sta_explorer.service.results.saved_map import SavedMap
from sta_explorer.service.training.foreground import train_here
from sta_explorer.tables.encoders.meaning.models import use_text_model
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.objects import named_files
from sta_explorer.tables.parts import own_index

__all__ = [
    "InputError",
    "Result",
    "SavedMap",
    "View",
    "explore",
    "load_map",
    "train",
    "use_text_model",
]


def train(
    source: Any,
    *,
    label: Any = None,
    reading: Mapping[str, Any] | None = None,
    choices: Mapping[str, Any] | None = None,
    data_dir: str | Path | None = None,
    assigned: str | Path | None = None,
    **settings: Any,
) -> Result:
    """Train one map, exactly as the dashboard does.

    `source` is a DataFrame, an array, a sparse matrix, an AnnData, a data set's name, a file,
    a folder or a list of files.
    `label` names a column, or has a value for each row. `reading` and `choices` say how to read
    the source and what its columns are for. `settings` are `kappa`, `grid`, `seed` and the rest.
    `assigned` is a file of labels that the dashboard exported.
    """
    layout = Layout.parse(reading or {}, choices or {})
    given = Given.of(source, label)
    values = settings | {"label": given.label}
    labels = LabelFile.read(assigned) if assigned else None
    if files := named_files(source):
        folder = Path(data_dir) if data_dir else None
        opened, resolved = open_source(files, layout, values, folder, assigned=labels)
    else:
        opened, resolved = open_table(
            given.read(layout.reading), given.title, layout, values, labels
        )
    for warning in opened.warnings:
        warnings.warn(warning, stacklevel=2)
    for question in opened.dataset.questions:
        warnings.warn(question.for_python(), stacklevel=2)
    index = own_index(given.index, opened.dataset)
    return Result(**vars(train_here(opened.dataset, resolved)), index=index)


def explore(
    data: Any,
    label: Any = None,
    *,
    reading: Mapping[str, Any] | None = None,
    choices: Mapping[str, Any] | None = None,
    **settings: Any,
) -> View:
    """The live dashboard on `data`, which a notebook shows inline. The arguments are `train`'s."""
    view = View(Given.of(data, label), Layout.parse(reading or {}, choices or {}), settings)
    view.show()
    return view


def load_map(path: str | Path) -> SavedMap:
    """Open a `.sta` file."""
    return SavedMap.load(path)
