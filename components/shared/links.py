"""Reading a view from a link. What cannot be used is named, and the rest still applies."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from dash import html

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import problem
from sta_explorer.service.setting_fields import Range
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError, NeedsDownload


@dataclass
class LinkedRun:
    settings: RunSettings = field(default_factory=RunSettings)
    dataset: Dataset | None = None
    """`None` for a data set that has yet to be downloaded."""
    complaints: dict[str, str] = field(default_factory=dict)
    """By the name in the link that cannot be used."""

    @property
    def label(self) -> str | None:
        return self.settings.label or (self.dataset.default_label if self.dataset else None)

    def choice(
        self, query: Mapping[str, str], name: str, options: Collection[str], usual: str = ""
    ) -> str:
        """The link's value for `name`, if it is an option. The default is `usual`, or the first."""
        if query.get(name) in options:
            return query[name]
        if name in query:
            self.complaints[name] = f"There is no {name} called {query[name][:40]}."
        return usual or next(iter(options))

    def number(self, query: Mapping[str, str], name: str, limits: Range) -> int | None:
        try:
            return limits.whole_number(query[name]) if query.get(name, "auto") != "auto" else None
        except InputError as error:
            self.complaints[name] = str(error)
            return None

    def corrections(self) -> dict[str, str | None]:
        """What the view must take on to match the page: nothing unusable, and the data's name."""
        return dict.fromkeys(self.complaints) | {"data": self.settings.data}

    def notice(self) -> html.Div | None:
        sentences = " ".join(self.complaints.values())
        return problem(f"{sentences} The default is used instead.") if sentences else None


def read_link(query: Mapping[str, str]) -> LinkedRun:
    linked = LinkedRun()
    for name in RunSettings.model_fields:
        if name not in query and name != "data":
            continue
        try:
            settings = RunSettings.parse({**linked.settings.model_dump(), name: query.get(name)})
            if name == "data":
                settings = settings.model_copy(update={"data": _located(settings.data, query)})
                linked.dataset = _dataset(settings.data)
            elif name in ("features", "only") and linked.dataset:
                linked.dataset = settings.chosen_from(linked.dataset)
            elif name == "label" and linked.dataset and settings.label:
                linked.dataset.offering(settings.label).label(settings.label)
            elif name == "regress_out" and linked.dataset:
                settings.taken_out_of(linked.dataset.offering(linked.label), linked.label)
            linked.settings = settings
        except InputError as error:
            linked.complaints[name] = str(error)
            linked.dataset = linked.dataset or _dataset(linked.settings.data)
    if linked.dataset:
        own = current_runs().labelling.applied(current_person(), linked.settings)
        linked.settings = linked.settings.model_copy(update={"label": own.label})
        linked.dataset = linked.dataset.offering(own.label)
    return linked


def _located(data: str, query: Mapping[str, str]) -> str:
    """In a file any column can be the label. One that cannot is complained of with the label."""
    datasets = current_runs().datasets
    try:
        located = datasets.locate(data, query.get("label") or None)
        _dataset(located)
    except InputError:
        return datasets.locate(data)
    return located


def _dataset(name: str) -> Dataset | None:
    try:
        return current_runs().datasets.dataset(name)
    except NeedsDownload:
        return None
