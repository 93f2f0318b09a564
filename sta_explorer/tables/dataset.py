"""A table read by its schema: what every other layer means by "data"."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.model.scaling import Transform
from sta_core.model.target import CLASSES, NUMBER, Target
from sta_explorer.tables.cells import as_numbers, cell_text, distinct_texts, listing, with_replaced
from sta_explorer.tables.columns.groups import (
    in_order,
    parts_of,
    row_groups,
    stems,
    stretches_along,
    with_nearest,
)
from sta_explorer.tables.encoders.pictures import FEATURE_NAMES, OWN_VECTOR
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.genes import Genes
from sta_explorer.tables.schema import EVERY_COLUMN, Column, Grouping, Kind, Label, Role, Schema

_KEPT_PARTS = 8
OWN_LABEL = "my labels"
"""Any data set can take this label, which has only the classes that a person assigns."""


@dataclass(frozen=True, eq=False)
class Classes:
    """`codes` gives each row's position in `names`, or -1 for a row with no label."""

    names: tuple[str, ...]
    codes: NDArray[np.int32]
    # Of a label that is a number, with NaN for none. The classes are then its bands.
    numbers: NDArray[np.float64] | None = None

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Classes":
        numbers = None if self.numbers is None else self.numbers[rows]
        return Classes(self.names, self.codes[rows], numbers)

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))
        return dict(zip(self.names, counts.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Assigned:
    """The classes of a label that a person gave to rows. `codes` is -1 for every other row."""

    label: str
    names: tuple[str, ...]
    codes: NDArray[np.int32]

    def over(self, given: Classes) -> Classes:
        """New classes come after the given ones, which keep their numbers."""
        names = tuple(dict.fromkeys([*given.names, *self.names]))
        own = np.array([*map(names.index, self.names), -1], np.int32)[self.codes]
        return Classes(names, np.where(own < 0, given.codes, own), given.numbers)


@dataclass(frozen=True)
class PaperSettings:
    grid: tuple[int, int]
    n0: int
    n_inf: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Schema):
    """Rows in their original units. Treat `table` as read-only: it is shared and hashed once."""

    title: str
    table: pd.DataFrame
    # Features of a bundled set that can be the label too. They play no part in the split.
    number_labels: tuple[Label, ...] = ()
    # Columns whose cells the file has otherwise than `table`, such as "<0.05" and -9999.
    written: Mapping[str, pd.Series] = field(default_factory=dict, repr=False)
    description: str = ""
    credit: str = ""
    own_test_rows: NDArray[np.bool_] | None = None
    paper: PaperSettings | None = None
    # The label that balances the held-out rows, where that is not the default one.
    stratify_by: str | None = None
    thumbnails: Sequence[bytes] | None = field(default=None, repr=False)
    genes: Genes | None = field(default=None, repr=False)
    # Where to keep what is slow to compute from it.
    cache_dir: Path | None = None
    # The data set that `with_features` made this one from.
    chosen_from: "Dataset | None" = field(default=None, repr=False)
    # A person's labels, and the data set that they lie on. `table` never holds them.
    assigned: Assigned | None = field(default=None, repr=False)
    beneath: "Dataset | None" = field(default=None, repr=False)

    @property
    def as_given(self) -> "Dataset":
        return self.beneath or self

    def as_written(self) -> pd.DataFrame:
        """The rows with the user's own cells, for exports."""
        return with_replaced(
            self.table, {name: cells.array for name, cells in self.written.items()}
        )

    @property
    def default_label(self) -> str | None:
        return next((label.name for label in self.as_given.labels), None)

    def with_assigned(self, assigned: Assigned) -> "Dataset":
        given = self.as_given
        own = (Label(OWN_LABEL, OWN_LABEL),) if self.is_own(assigned.label) else ()
        return replace(given, labels=given.labels + own, assigned=assigned, beneath=given)

    def offering(self, label: str | None) -> "Dataset":
        """With `OWN_LABEL` among its labels, if that is the one asked for."""
        if not self.is_own(label) or self.assigned is not None:
            return self
        return self.with_assigned(Assigned(OWN_LABEL, (), self.classes(None).codes))

    def is_own(self, label: str | None) -> bool:
        return label == OWN_LABEL and label not in self._columns_by_name

    def is_assigned(self, label: str | None) -> NDArray[np.bool_]:
        if self.assigned is None or label != self.assigned.label:
            return np.zeros(len(self.table), dtype=bool)
        return self.assigned.codes >= 0

    def column(self, name: str) -> Column:
        if name not in self._columns_by_name:
            known = listing(list(self._columns_by_name))
            raise InputError(f"{self.title} has no column {name!r}. Its columns are {known}.")
        return self._columns_by_name[name]

    def label(self, name: str) -> Label:
        """The label with this name or, failing that, the one made from this column."""
        offered = self.labels + self.number_labels
        named = [label for label in offered if label.name == name]
        found = named or [label for label in self.labels if label.column == name]
        if found:
            return found[0]
        choices = listing([label.name for label in offered])
        advice = f"Choose from {choices}." if choices else "It has no labels."
        raise InputError(f"{self.title} has no label {name!r}. {advice}")

    def target(self, label: str | None) -> Target:
        return NUMBER if label is not None and self.label(label).is_number else CLASSES

    def features(self, label: str | None) -> list[str]:
        source = None if label is None else self.label(label).column
        return [c.name for c in self.columns if c.role is Role.feature and c.name != source]

    def text_features(self, label: str | None) -> list[str]:
        return [name for name in self.features(label) if self.column(name).kind is Kind.text]

    def classes(self, label: str | None) -> Classes:
        given = self.given_classes(label)
        is_edited = self.assigned is not None and label == self.assigned.label
        return self.assigned.over(given) if self.assigned and is_edited else given

    def given_classes(self, label: str | None) -> Classes:
        if label is None or self.is_own(label):
            return Classes((), np.full(len(self.table), -1, dtype=np.int32))
        chosen = self.label(label)
        values = self.table[chosen.column]
        codes, names = _bands(values, chosen.edges) if chosen.edges else distinct_texts(values)
        numbers = as_numbers(values) if chosen.is_number else None
        return Classes(tuple(names), codes.astype(np.int32), numbers)

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """A number for each row, shared within a group and among copies, under every label."""
        if source := self.beneath or self.chosen_from:
            return source.groups
        labels = {label.column for label in self.labels}
        features = [name for name in self.features(None) if name not in labels]
        names, table = self.group_names(self.grouping_in_use), self.table[features]
        if self.grouping_in_use and names is not None and names.hasnans:
            names = with_nearest(names, table)
        groups = row_groups(table, names)
        if self.is_in_time and names is not None:  # Numbered by time, and not by the file's order.
            return pd.factorize(names.groupby(groups).transform("min"), sort=True)[0]
        return groups

    def group_names(self, grouping: Grouping | None) -> pd.Series | None:
        """Each row's group under a measured grouping or, without one, under a chosen column."""
        if grouping is None:
            return None if (name := self.group or self.unsplit_group) is None else self.table[name]
        keys = self.table[grouping.columns]
        if grouping.by == "stretches":
            found = stretches_along(in_order(keys), self.given_classes(grouping.label).codes)
            return None if found is None else pd.Series(found)
        if grouping.by != "values":
            return stems(parts_of(keys.iloc[:, 0], grouping.by), *grouping.parts)
        return keys.groupby(grouping.columns).ngroup() if grouping.within else keys.iloc[:, 0]

    def with_roles(self, names: Collection[str], role: Role, reason: str) -> "Dataset":
        columns = (
            replace(column, role=role, reason=reason) if column.name in names else column
            for column in self.columns
        )
        return replace(self, columns=tuple(columns), chosen_from=None)

    def with_transforms(self, chosen: Mapping[str, Transform]) -> "Dataset":
        if not chosen:
            return self
        for name in chosen.keys() - {EVERY_COLUMN}:
            if self.column(name).kind is not Kind.number:
                raise InputError(f"{name!r} is not a number, so it cannot be evened out.")
        columns = (
            replace(c, transform=chosen.get(c.name, chosen.get(EVERY_COLUMN, c.transform)))
            if c.kind is Kind.number
            else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns))

    @cached_property
    def feature_choices(self) -> tuple[str, ...]:
        """What pictures can be mapped by, with the default first. Other tables have no choice."""
        if self.chosen_from is not None:
            return self.chosen_from.feature_choices
        if self.thumbnails is None:
            return ()
        keywords = self._columns_by_name.get(self.keywords_column or "")
        own = ["vectors"] if OWN_VECTOR in self.blocks else []
        if keywords is None or keywords.kind is not Kind.text or keywords.role is Role.label:
            return (*own, "look", "pixels")
        default = []
        if keywords.role is Role.feature:
            seen = {*FEATURE_NAMES, *self.blocks.get(OWN_VECTOR, ())} & set(self.features(None))
            default = ["both" if seen else "keywords"]
        return tuple(dict.fromkeys([*default, *own, "look", "keywords", "both", "pixels"]))

    def with_features(self, choice: str) -> "Dataset":
        """The same rows, labels and split, with one of `feature_choices` as the features."""
        from sta_explorer.tables.encoders.pictures.feature_sets import (
            with_feature_set,  # imports this module
        )

        if self.assigned is not None:
            chosen = self.as_given.with_features(choice)
            return self if chosen is self.beneath else chosen.with_assigned(self.assigned)
        if self.chosen_from is not None:
            return self.chosen_from.with_features(choice)
        if choice not in self.feature_choices:
            choices = listing(self.feature_choices)
            advice = f"Choose from {choices}." if choices else "Only pictures have that choice."
            raise InputError(f"{self.title} cannot be mapped by {choice[:40]!r}. {advice}")
        if choice == self.feature_choices[0]:
            return self
        if choice not in self._by_features:
            self._by_features[choice] = with_feature_set(self, choice)
        return self._by_features[choice]

    @cached_property
    def part(self) -> "Callable[[str], Dataset]":
        """From a value of the setting `only` to those rows. The latest few are kept."""
        from sta_explorer.tables.parts import part_of  # imports this module

        return lru_cache(_KEPT_PARTS)(partial(part_of, self))

    @cached_property
    def _by_features(self) -> dict[str, "Dataset"]:
        return {}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that can change a map; titles and notes are left out."""
        if (own := self.assigned) is not None:
            about = json.dumps([self.as_given.fingerprint, own.label, own.names]).encode()
            return hashlib.sha256(about + own.codes.tobytes()).hexdigest()[:32]
        layout = [
            len(self.table),
            [(column.name, column.kind, column.role) for column in self.columns],
            [(label.name, label.column, label.edges) for label in self.labels],
            [self.group, self.image_shape, self.shared_scale, self.stratify_by],
            [self.plain_split, dict(self.blocks), [label.is_number for label in self.labels]],
            [(column.missing_codes, column.missing_words) for column in self.columns],
        ]
        if (grouping := self.grouping_in_use) and grouping.is_derived:
            layout.append((*astuple(grouping)[:-1], *grouping.within))
        if transforms := {c.name: c.transform for c in self.columns if c.transform != "auto"}:
            layout.append(transforms)
        digest = hashlib.sha256(json.dumps(layout).encode())
        if self.own_test_rows is not None:
            digest.update(self.own_test_rows.tobytes())
        for _, values in self.table.items():
            for part in _content(values):
                digest.update(part)
        return digest.hexdigest()[:32]

    @cached_property
    def _columns_by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def _bands(values: pd.Series, edges: tuple[float, ...]) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's band, leaving out the bands that no row falls in."""
    marks = [cell_text(edge) for edge in edges]
    between = [f"{low} to < {high}" for low, high in pairwise(marks)]
    names = [f"< {marks[0]}", *between, f"≥ {marks[-1]}"]
    numbers = as_numbers(values)
    bands = np.where(np.isnan(numbers), np.nan, np.digitize(numbers, edges))
    codes, used = pd.factorize(bands, sort=True)
    return codes, [names[int(band)] for band in used]


def _content(values: pd.Series) -> tuple[bytes, memoryview]:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        array = values.to_numpy()
        if array.dtype.kind == "f" and values.hasnans:  # NaN has many bit patterns
            array = np.where(np.isnan(array), np.nan, array)
        return array.dtype.str.encode(), np.ascontiguousarray(array).data
    codes, texts = distinct_texts(values)
    return json.dumps(texts).encode(), codes.astype(np.int32).data
