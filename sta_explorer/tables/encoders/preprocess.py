"""From a table in its own units to the matrix that a map trains on, and back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import groupby
from operator import or_
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter, ValidationError

from sta_explorer.tables.cells import cell_text, find_column, listing, shortened
from sta_explorer.tables.dataset import Classes, Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding, Training, at_rows
from sta_explorer.tables.encoders.numbers import NumberEncoding
from sta_explorer.tables.encoders.registry import ENCODERS, TEXT_WAYS, encoder_for
from sta_explorer.tables.encoders.text_encoding import DEFAULT_TERMS
from sta_explorer.tables.encoders.weights import with_weights
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.limits import MAX_ENCODED_CELLS

_VERSION = 3
_CHUNK_CELLS = 4_000_000
_BALANCING_ROWS = 5_000
_FURTHEST = 10
_ANY_ENCODING: Any = Annotated[reduce(or_, ENCODERS), Field(discriminator="kind")]
_STORED = TypeAdapter[list[ColumnEncoding]](list[_ANY_ENCODING])


class Preprocessor:
    """Fills, clips, encodes and scales features, with figures taken from training rows only."""

    def __init__(self, encodings: Sequence[ColumnEncoding]) -> None:
        self.encodings = {encoding.name: encoding for encoding in encodings}
        self._slices: dict[str, slice] = {}
        self.width = 0
        for encoding in encodings:
            self._slices[encoding.name] = slice(self.width, self.width + encoding.width)
            self.width += encoding.width

    @classmethod
    def fit(
        cls,
        dataset: Dataset,
        features: Sequence[str],
        train_mask: NDArray[np.bool_],
        *,
        terms: int = DEFAULT_TERMS,
        classes: Classes | None = None,
        text: str = TEXT_WAYS[0],
    ) -> Self:
        """A text column gets up to `terms` places: its top terms or, with `classes`, their sets."""
        if not features:
            raise InputError(
                f"{dataset.title} has no features. Make at least one column a feature."
            )
        if not train_mask.any():
            raise InputError("No rows are left to train on. Hold out a smaller share.")
        rows = np.flatnonzero(train_mask)
        training = Training(dataset, rows, terms, None if classes is None else classes.codes[rows])
        shares = defaultdict(list)
        for name in features:
            shares[encoder_for(dataset.column(name).kind, text)].append(name)
        fitted = {e.name: e for by, names in shares.items() for e in by.fit_all(names, training)}
        sample = np.random.default_rng(0).permutation(rows)[:_BALANCING_ROWS]
        spread = partial(_spread, dataset.table, sample)
        fitted = {e.name: e for e in with_weights([fitted[n] for n in features], dataset, spread)}
        return cls([fitted[name] for name in features])

    @property
    def features(self) -> list[str]:
        """The source columns. A category or a text takes several of the `width` columns."""
        return list(self.encodings)

    @property
    def by_model(self) -> list[ColumnEncoding]:
        """The encodings that run a pretrained model."""
        return [encoding for encoding in self.encodings.values() if encoding.uses_model]

    def recall(self, dataset: Dataset) -> None:
        """Bring back what was kept, which `transform` would compute again."""
        for encoding in self.by_model:
            encoding.recall(dataset)

    def transform(
        self, table: pd.DataFrame, rows: NDArray[np.intp] | None = None
    ) -> NDArray[np.float32]:
        """The (rows, width) matrix in [0, 1], of all rows or these. Columns are matched by name."""
        columns, count = self._columns(table, rows), len(table if rows is None else rows)
        if count * self.width > MAX_ENCODED_CELLS:
            raise InputError(
                f"With its categories and texts spread out, the table has {self.width:,} columns, "
                f"and more than the limit of {MAX_ENCODED_CELLS:,} cells. "
                "Use fewer categories or terms."
            )
        matrix = np.empty((count, self.width), dtype=np.float32)
        placed = ((self._slices[encoding.name], encoding, values) for encoding, values in columns)
        for _, chunk in groupby(placed, lambda each: each[0].start * count // _CHUNK_CELLS):
            # Filling a block by columns and then turning it is far quicker than strided writes.
            some = list(chunk)
            start, stop = some[0][0].start, some[-1][0].stop
            block = np.empty((stop - start, count), dtype=np.float32)
            for place, encoding, values in some:
                encoding.encode(values, block[place.start - start : place.stop - start])
            matrix[:, start:stop] = block.T
        return matrix

    def inverse(self, matrix: NDArray[np.floating]) -> pd.DataFrame:
        """Rows of the matrix in original units, with one column for each source feature."""
        return pd.DataFrame(
            {name: e.decode(matrix[:, self._slices[name]]) for name, e in self.encodings.items()}
        )

    def missing_share(self, table: pd.DataFrame) -> NDArray[np.float64]:
        """The share of each row's features that would be filled in."""
        gaps = (encoding.missing(values) for encoding, values in self._columns(table))
        return sum(gaps, np.zeros(len(table))) / len(self.encodings)

    def clipped_distance(self, table: pd.DataFrame) -> NDArray[np.float64]:
        """How far `transform` moves each row to bring it into the training range."""
        squares = (e.overshoot(v).clip(-e.weight, e.weight) ** 2 for e, v in self._columns(table))
        return np.sqrt(sum(squares, np.zeros(len(table))))

    def overshoot(self, table: pd.DataFrame) -> NDArray[np.float32]:
        """What `transform` clips off each value, up to a few times the range."""
        matrix = np.empty((len(table), self.width), np.float32)
        for encoding, values in self._columns(table):
            beyond = encoding.overshoot(values).clip(-_FURTHEST, _FURTHEST)
            matrix[:, self._slices[encoding.name]] = beyond[:, None]
        return matrix

    def unfamiliar(self, table: pd.DataFrame) -> list[str]:
        """For each row, "" or its first few values that are far out of range or never seen."""
        table = with_names(table, self.features)
        found: dict[int, list[str]] = defaultdict(list)
        room = np.full(len(table), 3)
        for encoding, values in self._columns(table):
            rows = np.flatnonzero(encoding.unfamiliar(values) & (room > 0))
            room[rows] -= 1
            for row, value in zip(rows.tolist(), table[encoding.name].take(rows), strict=True):
                text = shortened(cell_text(value), 60)
                found[row].append(f"{encoding.name} {text} {encoding.why_unfamiliar}")
        return ["; ".join(found.get(row, ())) for row in range(len(table))]

    def empty_texts(self, table: pd.DataFrame) -> NDArray[np.bool_]:
        """The rows with an empty vector for some text feature: they have none of its terms."""
        empties = (encoding.empty(values) for encoding, values in self._columns(table))
        return reduce(or_, empties)

    def terms(self, feature: str) -> list[str]:
        """The terms of a text feature, best first. Other features have none."""
        return self.encodings[feature].terms

    def notes(self, table: pd.DataFrame) -> dict[str, str]:
        """What is filled, clipped or merged in this table, for the columns concerned."""
        return {e.name: text for e, values in self._columns(table) if (text := e.note(values))}

    def remarks(self, table: pd.DataFrame) -> list[str]:
        """A few sentences on what a person would not expect: evened values, a model's limits."""
        table = with_names(table, self.features)
        return [
            sentence
            for encoder in ENCODERS
            for sentence in encoder.remarks(
                [e for e in self.encodings.values() if type(e) is encoder], table
            )
        ]

    def place_of(self, feature: str) -> slice:
        """Its columns of the matrix."""
        return self._slices[feature]

    def by_feature(self, figures: NDArray[np.floating]) -> dict[str, float]:
        """From a figure for each column of the matrix to the norm of those of each feature."""
        return {name: float(np.linalg.norm(figures[part])) for name, part in self._slices.items()}

    def to_dict(self) -> dict[str, Any]:
        encodings = _STORED.dump_python(list(self.encodings.values()), mode="json")
        return {"version": _VERSION, "encodings": encodings}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        if stored.get("version") not in range(1, _VERSION + 1):
            raise InputError("The saved preprocessing is from another version of STA Explorer.")
        try:
            return cls(_STORED.validate_python(stored.get("encodings")))
        except ValidationError as error:
            raise InputError("The saved preprocessing is damaged. Save the map again.") from error

    def _columns(
        self, table: pd.DataFrame, rows: NDArray[np.intp] | None = None
    ) -> Iterator[tuple[ColumnEncoding, pd.Series]]:
        """Each feature as its encoding takes it: with counts at one depth."""
        table = with_names(table, self.features)

        def values_of(encoding: ColumnEncoding) -> pd.Series:
            return table[encoding.name] if rows is None else at_rows(table[encoding.name], rows)

        encodings = self.encodings.values()
        counts = [e for e in encodings if isinstance(e, NumberEncoding) and e.depth]
        evened = {}
        if counts and (depth := counts[0].depth):
            matrix = np.array([e.numbers(values_of(e)).astype(np.float32) for e in counts])
            factors = depth.factors(matrix.T)
            evened = {e.name: values for e, values in zip(counts, matrix, strict=True)}
        return (
            (e, pd.Series(evened[e.name] * factors) if e.name in evened else values_of(e))
            for e in encodings
        )


def with_names(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The table with each of these columns under its name in training."""
    absent = [name for name in names if name not in table.columns]
    if not absent:
        return table
    spare = list(table.columns.difference(list(names), sort=False))
    renamed = {find_column(name, spare): name for name in absent}
    found = {name for old, name in renamed.items() if old is not None}
    if lacking := [name for name in absent if name not in found]:
        noun = "column" if len(lacking) == 1 else "columns"
        raise InputError(f"The table lacks the {noun} {listing(lacking)}, which the map needs.")
    return table.rename(columns=renamed)


def _spread(table: pd.DataFrame, rows: NDArray[np.intp], encodings: list[ColumnEncoding]) -> float:
    """The root of the total variance of these columns, once encoded."""
    encoded = Preprocessor(encodings).transform(table, rows)
    return float(np.sqrt(encoded.var(axis=0, dtype=float).sum()))
