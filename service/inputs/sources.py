"""A SOURCE outside the server: a data set's name, or a file."""

from dataclasses import dataclass
from pathlib import Path

from sta_explorer.data.bundled.catalog import CATALOG, load_dataset, needs_download
from sta_explorer.data.dataset import Dataset
from sta_explorer.data.errors import InputError
from sta_explorer.data.readers import read_table
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.state.folders import DEFAULT_STATE_DIR, downloads_in


@dataclass(frozen=True)
class Opened:
    dataset: Dataset
    layout: Layout | None = None
    """`None` for a data set of the catalog."""
    notes: tuple[str, ...] = ()


def open_source(source: str, layout: Layout, label: str | None, data_dir: Path | None) -> Opened:
    if source in CATALOG:
        if layout != Layout():
            raise InputError(f"Options for reading a file do not apply to the data set {source}.")
        own = downloads_in(DEFAULT_STATE_DIR)
        return Opened(
            load_dataset(source, own if needs_download(source, data_dir) else data_dir, own)
        )
    path = find_file(source, data_dir)
    table = read_table(path, layout.reading)
    dataset = layout.dataset(table, path.name)
    if (labelled := layout.with_label(label, dataset)) != layout:
        layout, dataset = labelled, labelled.dataset(table, path.name)
    return Opened(dataset, layout, table.notes)


def find_file(source: str, data_dir: Path | None) -> Path:
    for path in (Path(source), (data_dir or Path()) / source):
        if path.exists():
            return path
    raise InputError(f"{source} is neither a file nor a data set ({', '.join(CATALOG)}).")
