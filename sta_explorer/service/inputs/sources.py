"""Opening a SOURCE, a data set's name or a file, for the command line and Python."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sta_explorer.service.inputs.label_files import FROM_A_FILE, LabelFile
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.folders import downloads_in, usual_state_dir
from sta_explorer.tables.bundled.activity import download_activity
from sta_explorer.tables.bundled.catalog import CATALOG, load_dataset, needs_download
from sta_explorer.tables.dataset import OWN_LABEL, Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Table, read_table
from sta_explorer.tables.formats.folders import title_of


@dataclass(frozen=True)
class Opened:
    dataset: Dataset
    notes: tuple[str, ...] = ()
    layout: Layout | None = None
    warnings: tuple[str, ...] = ()
    """Of what was asked for, and could not be used."""
    files: tuple[str, ...] = ()


def open_source(
    given: str | Sequence[str],
    layout: Layout,
    values: Mapping[str, object],
    data_dir: Path | None = None,
    *,
    download: bool = False,
    assigned: LabelFile | None = None,
) -> tuple[Opened, RunSettings]:
    """The data, and the settings in `values` resolved against it. Several files are one table."""
    sources = [given] if isinstance(given, str) else given
    source = sources[0]
    settings = RunSettings.parse({**values, "data": source})
    if source not in CATALOG or len(sources) > 1:
        paths = [_find_file(each, data_dir) for each in sources]
        table, title = read_table(paths, layout.reading), title_of([path.name for path in paths])
        opened, settings = open_table(table, title, layout, {**values, "data": source}, assigned)
        opened = replace(opened, files=tuple(path.name for path in paths))
    elif layout.choosing(transforms={}) != Layout():
        raise InputError(f"Options for reading a file do not apply to the data set {source}.")
    else:
        dataset = open_bundled(source, data_dir, usual_state_dir(), download=download)
        dataset = dataset.with_transforms(layout.choices.transforms)
        opened = Opened(settings.chosen_from(dataset), layout=layout)
        opened, settings = _resolved(
            opened, _labelled_as(settings, assigned), Table(frame=dataset.table), assigned
        )
    if settings.text_encoder.uses_model:
        if download:
            settings.text_encoder.download()
        kept = downloads_in(usual_state_dir())
        opened = replace(opened, dataset=replace(opened.dataset, cache_dir=kept))
        with suppress(OSError):
            kept.mkdir(parents=True, exist_ok=True)
    return opened, settings


def open_table(
    table: Table,
    title: str,
    layout: Layout,
    values: Mapping[str, object],
    assigned: LabelFile | None = None,
) -> tuple[Opened, RunSettings]:
    settings, dataset = RunSettings.parse({"data": title, **values}), layout.dataset(table, title)
    settings = _labelled_as(settings, assigned)
    column = None if assigned and dataset.is_own(settings.label) else settings.label
    if (labelled := layout.with_label(column, dataset)) != layout:
        dataset = labelled.dataset(table, title)
    elif settings.label is not None:
        questions = tuple(asked for asked in dataset.questions if asked.kind != "label")
        dataset = replace(dataset, questions=questions)
    dataset = settings.chosen_from(dataset)
    return _resolved(Opened(dataset, table.notes, layout), settings, table, assigned)


def _labelled_as(settings: RunSettings, assigned: LabelFile | None) -> RunSettings:
    if assigned is None or assigned.label is None or settings.label:
        return settings
    return settings.model_copy(update={"label": assigned.label})


def _resolved(
    opened: Opened, settings: RunSettings, table: Table, assigned: LabelFile | None
) -> tuple[Opened, RunSettings]:
    dataset = opened.dataset
    if assigned is not None:
        name = settings.label or dataset.default_label or OWN_LABEL
        offered = dataset.offering(name)
        label = offered.label(name)
        if why := offered.target(name).why_unassignable:
            raise InputError(f"{label.name} {why}")
        if assigned.label not in (None, label.name):
            raise InputError(f"{assigned.name} has classes of {assigned.label!r}, not {name!r}.")
        placed, notes = assigned.assigned(label.name, table)
        opened = replace(opened, dataset=dataset.with_assigned(placed), warnings=tuple(notes))
        settings = settings.model_copy(update={"label": label.name, "edits": FROM_A_FILE})
    return opened, settings.resolve(opened.dataset)


def open_bundled(
    name: str, data_dir: Path | None, state_dir: Path, *, download: bool = False
) -> Dataset:
    """What is not in the package is looked for in the data folder, then among the downloads."""
    downloads = downloads_in(state_dir)
    folder = downloads if needs_download(name, data_dir) else data_dir
    if download and needs_download(name, folder):
        download_activity(downloads)
    return load_dataset(name, folder, downloads)


def _find_file(source: str, data_dir: Path | None) -> Path:
    for path in (Path(source), (data_dir or Path()) / source):
        if path.exists():
            return path
    raise InputError(f"{source} is neither a file nor a data set ({', '.join(CATALOG)}).")
