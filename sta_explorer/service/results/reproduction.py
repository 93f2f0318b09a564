"""The command and the Python lines that give a run again."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sta_explorer.service.inputs.label_files import label_file_name
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.settings import SETTINGS, RunSettings
from sta_explorer.tables.bundled.catalog import CATALOG
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import EVERY_COLUMN, Role


@dataclass(frozen=True)
class Reproduction:
    command: str
    python: str

    def with_note(self, note: str) -> "Reproduction":
        return Reproduction(f"# {note}\n{self.command}", f"# {note}\n{self.python}")


def reproduction(
    settings: RunSettings, dataset: Dataset, layout: Layout | None, files: Sequence[str] = ()
) -> Reproduction:
    """A person's own file, or the `files` that it joins, are expected in the current folder."""
    if not settings.edits and dataset.is_own(settings.label):
        return reproduction(
            settings.model_copy(update={"label": None}), dataset.as_given, layout, files
        )
    changed = settings.differences(dataset)
    edits = changed.pop("edits", None)
    source = changed.pop("data")
    if layout is not None and source not in CATALOG:
        source, layout = dataset.title, _portable(layout)
    words = [
        f"--{name.replace('_', '-')}={value}"
        for name, text in changed.items()
        for value in (getattr(settings, name) if SETTINGS[name].kind == "columns" else [text])
    ]
    keywords = {name: getattr(settings, name) for name in changed}
    if edits:
        keywords["assigned"] = label_file_name(edits)
        words.append(f"--assigned={keywords['assigned']}")
    if layout is not None:
        words += _layout_options(layout, dataset.as_given)
        keywords |= layout.model_dump(mode="json", exclude_defaults=True)
    sources = list(files) if len(files) > 1 else [source]
    words[:0] = (f"./{name}" if name.startswith("-") else name for name in sources)
    given = sources if len(sources) > 1 else sources[0]
    arguments = "".join(f"    {name}={value!r},\n" for name, value in keywords.items())
    return Reproduction(
        command=shlex.join(["sta", "train", *words, "--out=map.sta"]),
        python=(
            "from sta_explorer.api import train\n\n"
            f"result = train(\n    {given!r},\n{arguments})\n"
            "print(result.measures)\n"
            "result.save('map.sta')\n"
        ),
    )


def _portable(layout: Layout) -> Layout:
    """Without the server's own folder for the metadata file."""
    reading = layout.reading.model_dump()
    reading["metadata"] = reading["metadata"] and PurePosixPath(reading["metadata"]).name
    return Layout.parse(reading, layout.choices.model_dump())


def _layout_options(layout: Layout, dataset: Dataset) -> Iterator[str]:
    for name, value in layout.reading.model_dump(exclude_defaults=True).items():
        yield from _reading_option(name.replace("_", "-"), value)
    choices = layout.choices
    if choices.labels is not None:
        yield "--no-guessed-label"
        yield from (f"--role={label.column}={Role.label}" for label in dataset.labels)
    yield from (f"--role={column}={role}" for column, role in choices.roles.items())
    yield from (f"--type={column}={kind}" for column, kind in choices.kinds.items())
    for column, bands in choices.bands.items():
        yield f"--bands={column}={bands if isinstance(bands, int) else _edges(bands)}"
    for column, is_missing in choices.na_is_missing.items():
        yield f"--na={column}={'missing' if is_missing else 'value'}"
    for column, transform in choices.transforms.items():
        yield f"--transform={'' if column == EVERY_COLUMN else f'{column}='}{transform}"
    yield from (f"--trust={column}" for column in choices.trusted)
    if choices.keep_group:
        yield "--keep-group"
    if choices.group is not None:
        yield f"--group={choices.group}" if choices.group else "--no-group"


def _reading_option(name: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    return [f"--{name}={one}" for one in (value if isinstance(value, tuple) else [value])]


def _edges(edges: list[float]) -> str:
    return "at:" + ",".join(map(repr, edges))
