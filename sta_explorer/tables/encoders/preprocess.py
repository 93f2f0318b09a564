"""From a table in its own units to the matrix that a map trains on, and back."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter, ValidationError

from sta_explorer.tables.cells import cell_text, find_column, listing, shortened
from sta_explorer.tables.columns.values import without_codes
from sta_explorer.tables.dataset import Classes, Column, Dataset, Kind
from sta_explorer.tables.encoders.encodings import CategoryEncoding, NumberEncoding
from sta_explorer.tables.encoders.meaning.columns import embed_column
from sta_explorer.tables.encoders.meaning.encoding import MeaningEncoding
from sta_explorer.tables.encoders.text_encoding import DEFAULT_TERMS, TextEncoding
from sta_explorer.tables.encoders.weights import Encoding, with_weights
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.limits import MAX_ENCODED_CELLS

_VERSION = 2
_CHUNK_CELLS = 4_000_000
_BALANCING_ROWS = 5_000
_UNFAMILIAR = {"category": "is not seen in training", "text": "has none of the map's terms"}
_STORED = TypeAdapter(list[Annotated[Encoding, Field(discriminator="kind")]])


class Preprocessor:
    """Fills, clips, encodes and scales features, with figures taken from training rows only."""

    def __init__(self, encodings: Sequence[Encoding]) -> None:
        self._encodings = {encoding.name: encoding for encoding in encodings}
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
        by_meaning: bool = False,
    ) -> Self:
        """A text column gets up to `terms` places: its top terms or, with `classes`, their sets."""
        if not features:
            raise InputError(
                f"{dataset.title} has no features. Make at least one column a feature."
            )
        if not train_mask.any():
            raise InputError("No rows are left to train on. Hold out a smaller share.")
        if dataset.image_shape is not None:
            return cls(_with_codes(_fit_pixels(dataset.table, features, train_mask), dataset))
        rows = np.flatnonzero(train_mask)
        codes = None if classes is None else classes.codes[rows]
        texts: list[Encoding] = []
        others: list[Encoding] = []
        for name in features:
            column, values = dataset.column(name), _at(dataset.table[name], rows)
            if column.kind is Kind.text and by_meaning:
                embed_column(dataset, name)
                texts.append(MeaningEncoding.fit(values))
            elif column.kind is Kind.text:
                texts.append(_fit_text(values, terms, codes))
            else:
                others.append(_fit_column(column, values))
        sample = np.random.default_rng(0).permutation(rows)[:_BALANCING_ROWS]
        spread = partial(_spread, dataset.table, sample)
        fitted = {e.name: e for e in with_weights(texts, others, dataset, spread)}
        return cls(_with_codes([fitted[name] for name in features], dataset))

    @property
    def features(self) -> list[str]:
        """The source columns. A category or a text takes several of the `width` columns."""
        return list(self._encodings)

    @property
    def by_meaning(self) -> list[MeaningEncoding]:
        return [e for e in self._encodings.values() if isinstance(e, MeaningEncoding)]

    def recall(self, dataset: Dataset) -> None:
        """Bring back the kept vectors of its texts, which `transform` would compute again."""
        for encoding in self.by_meaning:
            encoding.encoder()  # Refuses another model before the slow part.
            embed_column(dataset, encoding.name)

    def transform(
        self, table: pd.DataFrame, rows: NDArray[np.intp] | None = None
    ) -> NDArray[np.float32]:
        """The (rows, width) matrix in [0, 1], of all rows or these. Columns are matched by name."""
        table, count = self._matched(table), len(table if rows is None else rows)
        if count * self.width > MAX_ENCODED_CELLS:
            raise InputError(
                f"With its categories and texts spread out, the table has {self.width:,} columns, "
                f"and more than the limit of {MAX_ENCODED_CELLS:,} cells. "
                "Use fewer categories or terms."
            )
        matrix = np.empty((count, self.width), dtype=np.float32)
        for names in self._chunks(count):
            # Filling a block by columns and then turning it is far quicker than strided writes.
            start, stop = self._slices[names[0]].start, self._slices[names[-1]].stop
            block = np.empty((stop - start, count), dtype=np.float32)
            for name in names:
                place = self._slices[name]
                out = block[place.start - start : place.stop - start]
                values = table[name] if rows is None else _at(table[name], rows)
                self._encodings[name].encode(values, out)
            matrix[:, start:stop] = block.T
        return matrix

    def inverse(self, matrix: NDArray[np.floating]) -> pd.DataFrame:
        """Rows of the matrix in original units, with one column for each source feature."""
        return pd.DataFrame(
            {name: e.decode(matrix[:, self._slices[name]]) for name, e in self._encodings.items()}
        )

    def missing_share(self, table: pd.DataFrame) -> NDArray[np.float64]:
        """The share of each row's features that would be filled in."""
        table, counts = self._matched(table), np.zeros(len(table))
        for name, encoding in self._encodings.items():
            counts += encoding.missing(table[name])
        return counts / len(self._encodings)

    def clipped_distance(self, table: pd.DataFrame) -> NDArray[np.float64]:
        """How far `transform` moves each row to bring it into the training range."""
        table, squares = self._matched(table), np.zeros(len(table))
        for name, encoding in self._encodings.items():
            if isinstance(encoding, NumberEncoding):
                squares += encoding.clipped(table[name]) ** 2
        return np.sqrt(squares)

    def unfamiliar(self, table: pd.DataFrame) -> list[str]:
        """For each row, "" or its first few values that are far out of range or never seen."""
        table = self._matched(table)
        found: dict[int, list[str]] = {}
        room = np.full(len(table), 3)
        for name, encoding in self._encodings.items():
            values = table[name]
            rows = np.flatnonzero(encoding.unfamiliar(values) & (room > 0))
            room[rows] -= 1
            why = _UNFAMILIAR.get(encoding.kind, "is far outside the range of training")
            for row, value in zip(rows.tolist(), values.take(rows), strict=True):
                found.setdefault(row, []).append(f"{name} {shortened(cell_text(value), 60)} {why}")
        return ["; ".join(found.get(row, ())) for row in range(len(table))]

    def empty_texts(self, table: pd.DataFrame) -> NDArray[np.bool_]:
        """The rows with an empty vector for some text feature: they have none of its terms."""
        table, empty = self._matched(table), np.zeros(len(table), dtype=bool)
        for name, encoding in self._encodings.items():
            if isinstance(encoding, TextEncoding):
                empty |= encoding.empty(table[name])
        return empty

    def terms(self, feature: str) -> list[str]:
        """The terms of a text feature, best first. Other features have none."""
        encoding = self._encodings[feature]
        return encoding.terms if isinstance(encoding, TextEncoding) else []

    def notes(self, table: pd.DataFrame) -> dict[str, str]:
        """What is filled, clipped or merged in this table, for the columns concerned."""
        table = self._matched(table)
        return {name: text for name, e in self._encodings.items() if (text := e.note(table[name]))}

    def meaning_notes(self, table: pd.DataFrame) -> list[str]:
        """Sentences that name the model, and count the texts that it cut."""
        table = self._matched(table)
        return [f"{e.name}: {e.note(table[e.name])}." for e in self.by_meaning]

    def place_of(self, feature: str) -> slice:
        """Its columns of the matrix."""
        return self._slices[feature]

    def by_feature(self, figures: NDArray[np.floating]) -> dict[str, float]:
        """From a figure for each column of the matrix to the norm of those of each feature."""
        return {name: float(np.linalg.norm(figures[part])) for name, part in self._slices.items()}

    def to_dict(self) -> dict[str, Any]:
        encodings = _STORED.dump_python(list(self._encodings.values()), mode="json")
        return {"version": _VERSION, "encodings": encodings}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        if stored.get("version") not in (1, _VERSION):
            raise InputError("The saved preprocessing is from another version of STA Explorer.")
        try:
            return cls(_STORED.validate_python(stored.get("encodings")))
        except ValidationError as error:
            raise InputError("The saved preprocessing is damaged. Save the map again.") from error

    def _matched(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with each feature under its name in training, and without its codes."""
        absent = [name for name in self._encodings if name not in table.columns]
        spare = [name for name in table.columns if name not in self._encodings] if absent else []
        renamed = {find_column(name, spare): name for name in absent}
        found = {name for old, name in renamed.items() if old is not None}
        if lacking := [name for name in absent if name not in found]:
            noun = "column" if len(lacking) == 1 else "columns"
            raise InputError(f"The table lacks the {noun} {listing(lacking)}, which the map needs.")
        table = table.rename(columns=renamed) if renamed else table.copy(deep=False)
        for name, encoding in self._encodings.items():
            if encoding.missing_codes:
                table[name] = without_codes(table[name], encoding.missing_codes)
        return table

    def _chunks(self, rows: int) -> Iterator[list[str]]:
        names: list[str] = []
        cells = 0
        for name, encoding in self._encodings.items():
            names.append(name)
            cells += rows * encoding.width
            if cells >= _CHUNK_CELLS:
                yield names
                names, cells = [], 0
        if names:
            yield names


def _at(values: pd.Series, rows: NDArray[np.intp]) -> pd.Series:
    """`values.take(rows)` without the index, which would take as long again."""
    return pd.Series(values.array[rows], dtype=values.dtype, name=values.name, copy=False)


def _with_codes(encodings: list[Encoding], dataset: Dataset) -> list[Encoding]:
    codes = (dataset.column(encoding.name).missing_codes for encoding in encodings)
    return [
        encoding.model_copy(update={"missing_codes": found}) if found else encoding
        for encoding, found in zip(encodings, codes, strict=True)
    ]


def _fit_column(column: Column, values: pd.Series) -> Encoding:
    if column.kind is Kind.category:
        return CategoryEncoding.fit(values)
    return NumberEncoding.fit(
        values, "date" if column.kind is Kind.date else "number", column.missing_words
    )


def _fit_text(values: pd.Series, terms: int, classes: NDArray[np.int32] | None) -> Encoding:
    if terms < 1:
        raise InputError(f"The number of terms must be at least 1, not {terms}.")
    if classes is None:
        return TextEncoding.fit(values, terms)
    if not (classes >= 0).any():
        raise InputError("Logarithmic partitioning groups terms by category, so it needs a label.")
    return TextEncoding.fit_partitioned(values, terms, classes)


def _fit_pixels(
    table: pd.DataFrame, features: Sequence[str], train_mask: NDArray[np.bool_]
) -> list[Encoding]:
    """One range for all pixels, so that a rarely inked corner is not stretched to full contrast."""
    pixels = table[list(features)].to_numpy()
    low = float(np.nan_to_num(np.fmin.reduce(np.fmin.reduce(pixels, axis=1)[train_mask])))
    high = float(np.nan_to_num(np.fmax.reduce(np.fmax.reduce(pixels, axis=1)[train_mask])))
    return [
        NumberEncoding(name=name, low=low, high=high, span=high - low or 1.0, fill=low)
        for name in features
    ]


def _spread(table: pd.DataFrame, rows: NDArray[np.intp], encodings: list[Encoding]) -> float:
    """The root of the total variance of these columns, once encoded."""
    encoded = Preprocessor(encodings).transform(table.take(rows))
    return float(np.sqrt(encoded.var(axis=0, dtype=float).sum()))
