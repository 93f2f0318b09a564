"""A person's own labels and cluster names: whose they are, and what can be done with them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from sta_core.analysis.next_labels import next_to_label
from sta_core.arrays import Ints
from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.inputs.label_files import MOST_NEW_CLASSES, label_lines
from sta_explorer.service.inputs.label_matching import Cells, LabelMatching, Placed
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.label_states import Change, Codes, Edit, LabelState
from sta_explorer.service.state.label_store import CLUSTER_NAMES, LabelSet, LabelStore, Subject
from sta_explorer.tables.dataset import OWN_LABEL, Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.parts import whole_rows
from sta_explorer.tables.schema import Label

NO_EDITS = "none"
"""As the setting `edits`, it asks for the given labels alone."""
LONGEST_CLASS_NAME = 80
OFFERED_ROWS = 10
FROM_NOISE = "The labels are shuffled, so none can be assigned. Use the real labels first."
# Control codes, halves of a character, and what turns the direction of the text that follows.
_UNFIT_CATEGORIES, _TURNS = ("Cc", "Cs"), frozenset("\u202a\u202b\u202d\u202e\u2066\u2067\u2068")


@dataclass(frozen=True)
class _Asked:
    """A label of a table."""

    datasets: Datasets
    data: str
    dataset: Dataset
    label: Label

    @cached_property
    def cells(self) -> Cells:
        return self.datasets.cells(self.data)

    def rows(self, only: str | None) -> Ints:
        """Labels lie on the whole table, and a map of some rows counts among those."""
        return whole_rows(self.dataset.part(only) if only else self.dataset)


@dataclass(frozen=True)
class Labelling:
    datasets: Datasets

    @property
    def store(self) -> LabelStore:
        return self._matching.store

    @property
    def _matching(self) -> LabelMatching:
        return self.datasets.labels

    def applied(self, person: str, settings: RunSettings) -> RunSettings:
        """With the person's latest labels, or an earlier state of their own that is asked for.

        Another person's state is passed over, so a shared link shows none of its sender's labels.
        """
        if settings.edits == NO_EDITS:
            return settings.model_copy(update={"edits": None})
        asked, edits = self._asked(settings), settings.edits
        own = self._set(person, asked)
        if not (own and edits and self.store.holds(own, edits)):
            edits = _head(own)
        label = asked.label.name if edits else settings.label
        return settings.model_copy(update={"edits": edits, "label": label})

    def in_link(self, person: str, settings: RunSettings) -> str | None:
        """A link names a state only if that is not the latest."""
        is_latest = settings.edits == _head(self._set(person, self._asked(settings)))
        return None if is_latest else settings.edits or NO_EDITS

    def summary(self, person: str, settings: RunSettings) -> dict[str, Any]:
        """Of the latest state: `Labels` of `assets/types.d.ts`."""
        asked = self._asked(settings)
        own, label = self._set(person, asked), asked.label
        placed = self._placed(own, asked)
        assigned = placed.assigned(label.name)
        given = () if label.is_number else asked.dataset.given_classes(label.name).names
        return {
            "label": label.name,
            "isNumber": label.is_number,
            "classes": tuple(dict.fromkeys([*given, *assigned.names])),
            "everUsed": tuple(dict.fromkeys([*given, *placed.names])),
            "assigned": int(np.count_nonzero(assigned.codes >= 0)),
            "unmatched": LabelState((), placed.strays).count + self._left(person, asked, own),
            "head": _head(own),
            "canRedo": bool(own and own.can_redo),
        }

    def assign(self, person: str, settings: RunSettings, changes: Sequence[Change]) -> None:
        if settings.shuffled:
            raise InputError(FROM_NOISE)
        asked = self._asked(settings)
        name = asked.label.name
        if why := asked.dataset.offering(name).target(name).why_unassignable:
            raise InputError(f"{name} {why}")
        assigned = self._placed(self._set(person, asked), asked).assigned(name)
        known = [*asked.dataset.given_classes(name).names, *assigned.names]
        named = [Change(None if n is None else _class_name(n, known), rows) for n, rows in changes]
        self._append(person, asked, named, settings.only)

    def undo(self, person: str, settings: RunSettings, seen: str | None) -> None:
        if own := self._set(person, self._asked(settings)):
            self.store.undo(own, seen)

    def redo(self, person: str, settings: RunSettings) -> None:
        if own := self._set(person, self._asked(settings)):
            self.store.redo(own)

    def next_rows(self, person: str, view: RunView, skipped: Sequence[int] = ()) -> list[int]:
        """The unlabelled rows that would teach most, given the person's latest labels."""
        if view.settings.shuffled:
            raise InputError(FROM_NOISE)
        asked = self._asked(view.settings)
        assigned = self._placed(self._set(person, asked), asked).assigned(asked.label.name)
        classes = assigned.over(asked.dataset.given_classes(asked.label.name))
        return offered_rows(view, classes.codes[whole_rows(view.dataset)], skipped)

    def lines(self, settings: RunSettings) -> pd.DataFrame:
        """The labels file of a run."""
        of_all_rows = settings.model_copy(update={"only": None})
        if (assigned := self.datasets.dataset_of(of_all_rows).assigned) is None:
            raise InputError("This map was trained on no assigned labels.")
        table, keys = self._matching.keyed(self.datasets.cells(settings.data))
        state = LabelState(assigned.names, {table: assigned.codes})
        return label_lines(state, assigned.label, lambda _: keys)

    def cluster_names(self, person: str, data: str, only: str | None = None) -> dict[int, str]:
        """Each by a row of its cluster, so that it stays true as κ or k changes."""
        asked = self._asked(RunSettings(data=data), CLUSTER_NAMES)
        names, codes, _ = self._placed(self._set(person, asked), asked)
        codes = codes[asked.rows(only)]
        return {row: names[codes[row]] for row in np.flatnonzero(codes >= 0).tolist()}

    def name_clusters(
        self, person: str, data: str, names: Mapping[int, str | None], only: str | None = None
    ) -> None:
        changes = [Change(_class_name(n, ()) if n else None, [row]) for row, n in names.items()]
        self._append(person, self._asked(RunSettings(data=data), CLUSTER_NAMES), changes, only)

    def _append(
        self, person: str, asked: _Asked, changes: Sequence[Change], only: str | None
    ) -> None:
        """On the latest state, whichever one the sender has seen."""
        places = asked.rows(only)
        if not all(0 <= row < len(places) for _, rows in changes for row in rows):
            raise InputError("The selection holds rows that are not in the table.")
        changes = [Change(name, places[list(rows)].tolist()) for name, rows in changes]
        subject = Subject(asked.label, asked.dataset.title, asked.cells.source)
        while True:
            own = self._set(person, asked)
            stored = self.store.state(_head(own))
            table, keys = self._matching.keyed(asked.cells, stored.codes)
            old = self._matching.placed(stored, asked.cells)
            here = LabelState(old.names, {**old.strays, table: old.codes}, stored.replayed)
            new = here.changed(table, changes)
            if (new.codes[table] == old.codes).all():
                return  # A double click must not need two undos.
            if _class_count(new.codes[table]) > max(MOST_NEW_CLASSES, _class_count(old.codes)):
                raise InputError(f"At most {MOST_NEW_CLASSES} classes can be assigned.")
            edit = Edit.of(new, changes if not stored.codes or here.is_alike(stored) else None)
            if self.store.append(person, own, subject, table, keys, edit):
                return

    def _asked(self, settings: RunSettings, label: Label | None = None) -> _Asked:
        data = self.datasets.locate(settings.data, settings.label)
        dataset = self.datasets.dataset(data)
        name = settings.label or dataset.default_label or OWN_LABEL
        return _Asked(self.datasets, data, dataset, label or dataset.offering(name).label(name))

    def _set(self, person: str, asked: _Asked) -> LabelSet | None:
        """Sets that were made on separate parts of this table become one."""
        while True:
            sets = self.store.sets(person)
            own = [each for each in sets if self._matching.belongs(each, asked.cells, asked.label)]
            if len(own) < 2:
                return own[0] if own else None
            states = (self.store.state(each.head) for each in own)
            self.store.merge(own, reduce(lambda earlier, later: later.over(earlier), states))

    def _placed(self, own: LabelSet | None, asked: _Asked) -> Placed:
        if own is None:
            return Placed((), np.full(len(asked.dataset.table), -1, np.int32), {})
        return self._matching.placed(self.store.state(own.head), asked.cells)

    def _left(self, person: str, asked: _Asked, own: LabelSet | None) -> int:
        """The labels on a file of this name whose rows have nearly all changed."""
        return sum(
            self.store.state(each.head).count
            for each in self.store.sets(person)
            if each.subject.source and each.subject.source == asked.cells.source
            if each.subject.label.name == asked.label.name and not (own and each.id == own.id)
            if each.subject.label.edges == asked.label.edges
        )


def offered_rows(view: RunView, labels: Ints, skipped: Sequence[int] = ()) -> list[int]:
    """`labels` has each row's class or -1, and may be later than the map's."""
    groups = view.dataset.groups
    # Groups that are kept out of training to be scored neither guide the choice nor can teach.
    is_scored = np.isin(groups, groups[view.is_held_out & (view.labels >= 0)])
    is_open = (labels < 0) & ~is_scored & ~np.isin(np.arange(len(labels)), skipped)
    known = np.where(is_scored, -1, labels)
    found: list[int] = next_to_label(view.space().values, known, is_open, OFFERED_ROWS).tolist()
    return found


def _head(label_set: LabelSet | None) -> str | None:
    return label_set.head if label_set else None


def _class_count(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes + 1)[1:]))


def _class_name(typed: str, known: Sequence[str]) -> str:
    """A name that differs from a class's only in case or spaces means that class."""
    if typed in known:
        return typed
    name = " ".join(typed.split())
    categories = {unicodedata.category(character) for character in name}
    is_unfit = categories.intersection(_UNFIT_CATEGORIES) or _TURNS.intersection(name)
    # Joiners and other marks of format are part of many words, but alone they show nothing.
    if is_unfit or len(name) > LONGEST_CLASS_NAME or categories <= {"Cf", "Zs"}:
        raise InputError(f"A class needs a name of 1 to {LONGEST_CLASS_NAME} printable characters.")
    return next((other for other in known if other.casefold() == name.casefold()), name)
