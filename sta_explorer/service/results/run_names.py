"""Naming the runs of a list, so that no two look alike."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.uploads import Uploads, is_upload
from sta_explorer.service.settings import SETTINGS, RunSettings, digest
from sta_explorer.tables.bundled.catalog import CATALOG
from sta_explorer.tables.formats import Reading
from sta_explorer.tables.parts import part_title

MOST_DIFFERENCES = 5


@dataclass(frozen=True)
class RunName:
    title: str
    """Such as "Iris, κ = 0.5"."""
    details: tuple[str, ...]
    """The label, whatever sets it apart from other runs on the same data, and the date."""

    def __str__(self) -> str:
        return " · ".join((self.title, *self.details))


def name_runs(
    runs: Mapping[str, tuple[RunSettings, float]], uploads: Uploads
) -> dict[str, RunName]:
    """`runs` gives each run's settings, and when it was last opened."""
    by_source: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for run, (settings, _) in runs.items():
        source, facts = _source(settings.data, uploads)
        by_source[source][run] = [*_settings_facts(settings), *facts]
    names = {}
    for source, facts_by_run in by_source.items():
        sharers = Counter(fact for facts in facts_by_run.values() for fact in facts)
        for run, facts in facts_by_run.items():
            settings, opened = runs[run]
            # The rarest tell most, so they are the ones that a long list keeps.
            own = [fact for fact in facts if sharers[fact] < len(facts_by_run)]
            own.sort(key=sharers.__getitem__)
            if len(own) > MOST_DIFFERENCES + 1:
                own[MOST_DIFFERENCES:] = [f"{len(own) - MOST_DIFFERENCES} more differences"]
            details = settings.label or "no label", *own, _date(opened)
            names[run] = RunName(f"{source}, κ = {settings.kappa:g}", details)
    return names


def _source(data: str, uploads: Uploads) -> tuple[str, list[str]]:
    if not is_upload(data):
        return CATALOG[data].title, []
    upload, layout = uploads.find(data)
    return upload.file_name, [f"file of {_date(upload.created)}", *_layout_facts(layout)]


def _settings_facts(settings: RunSettings) -> Iterator[str]:
    for name, text in settings.as_text().items():
        setting = SETTINGS[name]
        if name == "edits":
            yield f"assigned labels {text[:4]}"
        elif name == "only":
            yield f"{part_title(text)} {digest(text)[:4]}"
        elif name not in ("data", "label", "kappa"):
            yield setting.title if setting.kind == "switch" else f"{setting.title} {text}"


def _layout_facts(layout: Layout) -> Iterator[str]:
    for name, value in layout.reading.model_dump(exclude_defaults=True).items():
        yield f"{Reading.model_fields[name].title} {_listed(value)}"
    choices = layout.choices
    yield from (f"{column}: {role}" for column, role in choices.roles.items())
    yield from (f"{column} as {kind}" for column, kind in choices.kinds.items())
    yield from (f"{column} bands {_listed(bands)}" for column, bands in choices.bands.items())
    for column, is_missing in choices.na_is_missing.items():
        yield f"NA in {column} is {'missing' if is_missing else 'a value'}"
    yield from (f"{way} of {column}" for column, way in choices.transforms.items())
    if choices.labels is not None:
        yield f"labels {_listed(choices.labels) or 'none'}"
    if choices.group is not None:
        yield f"held out by {choices.group or 'row'}"


def _listed(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _date(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%d %b %H:%M}"
