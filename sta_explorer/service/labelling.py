"""A person's own labels on a table: whose they are, and what can be done with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sta_core.analysis.next_labels import next_to_label
from sta_core.arrays import Ints
from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.inputs.uploads import is_upload
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.settings import RunSettings, digest
from sta_explorer.service.state.label_store import Change, LabelStore, Layer
from sta_explorer.tables.dataset import OWN_LABEL
from sta_explorer.tables.errors import InputError

NO_EDITS = "none"
"""As the setting `edits`, it asks for the given labels alone."""
LONGEST_CLASS_NAME = 80
OFFERED_ROWS = 10


@dataclass(frozen=True)
class Labelling:
    store: LabelStore
    datasets: Datasets

    def applied(self, person: str, settings: RunSettings) -> RunSettings:
        """With the person's latest labels, or an earlier state of their own that is asked for.

        Another person's state is passed over, so a shared link shows none of its sender's labels.
        """
        if settings.edits == NO_EDITS:
            return settings.model_copy(update={"edits": None})
        layer, edits = self._layer(person, settings), settings.edits
        if not (edits and self.store.holds(layer, edits)):
            edits = self.store.place(layer).head
        label = layer.label if edits else settings.label
        return settings.model_copy(update={"edits": edits, "label": label})

    def in_link(self, person: str, settings: RunSettings) -> str | None:
        """A link names a state only if that is not the latest."""
        is_latest = settings.edits == self.store.place(self._layer(person, settings)).head
        return None if is_latest else settings.edits or NO_EDITS

    def summary(self, person: str, settings: RunSettings) -> dict[str, Any]:
        """Of the latest state: `Labels` of `assets/types.d.ts`."""
        layer = self._layer(person, settings)
        head, undone = self.store.place(layer)
        dataset = self.datasets.dataset_of(self._at(settings, layer, head))
        is_number = dataset.is_number(layer.label)
        return {
            "label": layer.label,
            "isNumber": is_number,
            "classes": [] if is_number else dataset.classes(layer.label).names,
            "assigned": int(dataset.is_assigned(layer.label).sum()),
            "head": head,
            "canRedo": bool(undone),
        }

    def assign(self, person: str, settings: RunSettings, changes: Sequence[Change]) -> None:
        layer = self._layer(person, settings)
        dataset = self.datasets.dataset_of(self._at(settings, layer, None))
        if dataset.is_number(layer.label):
            raise InputError(f"{layer.label} is a number, so rows cannot be given a class of it.")
        if not all(0 <= row < layer.row_count for _, rows in changes for row in rows):
            raise InputError("The selection holds rows that are not in the table.")
        latest = self._at(settings, layer, self.store.place(layer).head)
        known = self.datasets.dataset_of(latest).classes(layer.label).names
        named = [Change(None if n is None else _class_name(n, known), rows) for n, rows in changes]
        self.store.append(layer, named)

    def undo(self, person: str, settings: RunSettings, seen: str | None) -> None:
        self.store.undo(self._layer(person, settings), seen)

    def redo(self, person: str, settings: RunSettings) -> None:
        self.store.redo(self._layer(person, settings))

    def next_rows(self, person: str, view: RunView, skipped: Sequence[int] = ()) -> list[int]:
        """The unlabelled rows that would teach most, given the person's latest labels."""
        layer = self._layer(person, view.settings)
        latest = self._at(view.settings, layer, self.store.place(layer).head)
        return offered_rows(
            view, self.datasets.dataset_of(latest).classes(layer.label).codes, skipped
        )

    def _at(self, settings: RunSettings, layer: Layer, edits: str | None) -> RunSettings:
        data = self.datasets.locate(settings.data, settings.label)
        return settings.model_copy(update={"data": data, "label": layer.label, "edits": edits})

    def _layer(self, person: str, settings: RunSettings) -> Layer:
        """It outlasts a change of roles, but not of how the file is read, which may move rows."""
        data = self.datasets.locate(settings.data, settings.label)
        dataset = self.datasets.dataset(data)
        name = settings.label or dataset.default_label or OWN_LABEL
        label = dataset.offering(name).label(name)
        upload, reading = None, ""
        if is_upload(data):
            found, layout = self.datasets.uploads.find(data)
            upload, reading = found.id, layout.reading.model_dump_json(exclude_defaults=True)
            if upload in self.datasets.uploads.lent:  # A cell that runs again lends them anew.
                upload, data = None, self.datasets.table(data).rows_digest
        rows = len(dataset.table)
        subject = digest(upload or data, reading, rows, label.column, label.edges, label.is_number)
        return Layer(person, subject, upload, label.name, rows)


def offered_rows(view: RunView, labels: Ints, skipped: Sequence[int] = ()) -> list[int]:
    """`labels` has each row's class or -1, and may be later than the map's."""
    groups = view.dataset.groups
    # Groups that are kept out of training to be scored neither guide the choice nor can teach.
    is_scored = np.isin(groups, groups[view.is_held_out & (view.labels >= 0)])
    is_open = (labels < 0) & ~is_scored & ~np.isin(np.arange(len(labels)), skipped)
    known = np.where(is_scored, -1, labels)
    found: list[int] = next_to_label(view.space().values, known, is_open, OFFERED_ROWS).tolist()
    return found


def _class_name(typed: str, known: Sequence[str]) -> str:
    """A name that differs from a class's only in case or spaces means that class."""
    if typed in known:
        return typed
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_CLASS_NAME or not name.isprintable():
        raise InputError(f"A class needs a name of 1 to {LONGEST_CLASS_NAME} printable characters.")
    return next((other for other in known if other.casefold() == name.casefold()), name)
