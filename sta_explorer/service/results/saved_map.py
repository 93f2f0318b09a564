"""A trained map that stands alone: the `.sta` file, and applying it to new rows.

The file is a NumPy `.npz` archive with no pickles. `about` is JSON and holds the format's version.
"""

import io
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from sta_core.arrays import Arrays, Floats, Ints, nest, unnest
from sta_core.model.target import Target
from sta_core.model.trained_map import Placement, TrainedMap
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.results.drift import Summary, shifts
from sta_explorer.service.results.new_rows import NewRows, class_scores, number_scores
from sta_explorer.service.state.array_files import json_array, json_value, read_arrays
from sta_explorer.service.training.pipeline import Pipeline
from sta_explorer.tables.cells import (
    as_numbers,
    count_unnamed,
    distinct_texts,
    find_column,
    unique_names,
    with_replaced,
    without_codes,
)
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.drafts import replacing
from sta_explorer.tables.encoders.preprocess import with_names
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, read_table
from sta_explorer.tables.formats.frames import frame_table
from sta_explorer.tables.formats.objects import InMemory, named_files
from sta_explorer.tables.formats.options import with_missing_codes
from sta_explorer.tables.formats.source import check_archive
from sta_explorer.tables.schema import Column, Kind, Label, Role, Schema, read_columns
from sta_explorer.tables.table import Table
from sta_explorer.tables.written_numbers import parse_numbers

FORMAT = "sta-explorer map"
FORMAT_VERSION = 3


@dataclass(frozen=True)
class SavedMap:
    title: str
    settings: dict[str, Any]
    measures: dict[str, Any]
    familiar_distance: float
    """A row further than this from every prototype is unlike the rows that the map was made on."""
    schema: Schema
    """Of the columns that the map uses."""
    pipeline: Pipeline
    map: TrainedMap
    unit_clusters: Ints
    familiar_lens_distance: float | None = None
    """The same through the lens, which can magnify a difference that is small in the features."""
    counts_clipping: bool = True
    """A row's distance includes what clipping took off it. Maps of format 1 leave that out."""
    matrix: str | None = None
    """Of the AnnData that it was made on. A layer's columns have the same names as X's."""
    unnamed_columns: int = 0
    """Of the data that it was made on, such as an array, whose columns match only by place."""
    summaries: tuple[Summary, ...] | None = None
    """Of the columns, to tell a shift by. Formats 1 and 2 have neither these nor `landmarks`."""
    landmarks: Floats | None = None
    """Some rows' x, y and class, which draw the map's regions."""

    def apply(self, data: Any, reading: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """The rows, with each one's place and prediction added. `data` is as for `train`."""
        return self._placed(*self._read(data, reading))[0]

    def examine(self, data: Any, reading: Mapping[str, Any] | None = None) -> NewRows:
        """The `rows` of `apply`, with their `drift` and, if they have labels, their `scores`."""
        table, own = self._read(data, reading, self._label.column if self._label else None)
        rows, features, placement = self._placed(table, own)
        drift = None if self.summaries is None else shifts(self.summaries, features)
        target = Target.of(placement.number)
        if scores := self._scores(table, placement):
            scores["held_out"] = self.measures["held_out"].get(target.key)
        return NewRows(rows, drift, scores, target, table.notes)

    def _placed(
        self, table: Table, own: pd.DataFrame | None
    ) -> tuple[pd.DataFrame, pd.DataFrame, Placement]:
        """The rows to give back, and the table as it was read."""
        named = table.with_text(self.schema.as_text).frame_for(self.pipeline.columns)
        if count_unnamed(named.columns) == named.shape[1] > self.unnamed_columns > 0:
            raise InputError(
                f"The data has {named.shape[1]:,} columns with no names, "
                f"and the map was made on {self.unnamed_columns:,}."
            )
        features = self._features(named, table.missing_codes)
        placement = self.map.place(self.pipeline.rows(features))
        reasons = self._reasons_for_doubt(features, placement)
        flags = {"unfamiliar": reasons != "", "unfamiliar_because": reasons}
        added = self.columns(placement, self._numbers(table, self.pipeline.number_column)) | flags
        rows = with_replaced(named, table.written) if own is None else own
        return with_columns(rows, added), features, placement

    def columns(self, placement: Placement, numbers: Floats | None) -> dict[str, Any]:
        row, column = np.divmod(placement.unit, self.map.grid.columns)
        return {
            "map_row": row,
            "map_column": column,
            "map_x": placement.position[:, 0],
            "map_y": placement.position[:, 1],
            "cluster": self.unit_clusters[placement.unit] + 1,
            **self.pipeline.predictions(placement, numbers),
            **self.pipeline.probabilities(placement),
            "reconstruction_error": placement.reconstruction_error,
        }

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        about = {"format": FORMAT, "version": FORMAT_VERSION}
        facts = {name: getattr(self, name) for name in _FACTS}
        arrays = {
            "about": json_array(about | facts),
            "schema": np.frombuffer(self.schema.to_json().encode(), np.uint8),
            "unit_clusters": self.unit_clusters,
            **nest("pipeline", self.pipeline.to_arrays()),
            **nest("map", self.map.to_arrays()),
        }
        if self.summaries is not None and self.landmarks is not None:
            summaries = np.frombuffer(_SUMMARIES.dump_json(self.summaries), np.uint8)
            arrays |= {"summaries": summaries, "landmarks": self.landmarks}
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path)
        if not path.is_file():
            raise InputError(f"{path.name}: There is no such file.")
        try:
            check_archive(path)
            return cls._from_arrays(read_arrays(path))
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from error
        except _SIGNS_OF_DAMAGE as error:
            raise InputError(f"{path.name} is damaged, or is not a saved map.") from error

    @classmethod
    def _from_arrays(cls, arrays: Arrays) -> Self:
        about = json_value(arrays["about"])
        if about["version"] > FORMAT_VERSION:
            raise InputError("It was saved by a newer STA Explorer. Upgrade to open it.")
        if about["version"] == 1:
            about |= {"settings": {"lens": 0.0} | about["settings"], "counts_clipping": False}
        is_summed_up = "summaries" in arrays
        saved = cls(
            summaries=_SUMMARIES.validate_json(arrays["summaries"].tobytes())
            if is_summed_up
            else None,
            landmarks=arrays["landmarks"].reshape(-1, 3) if is_summed_up else None,
            **{name: about[name] for name in _FACTS if name in about},
            schema=_schema_in(arrays),
            pipeline=Pipeline.from_arrays(unnest("pipeline", arrays)),
            map=TrainedMap.from_arrays(unnest("map", arrays)),
            unit_clusters=arrays["unit_clusters"],
        )
        if not {each.column for each in saved.summaries or ()} <= set(saved.pipeline.columns):
            raise ValueError("It sums up a column that it does not read.")
        # Placing one row shows that the parts fit each other.
        pipeline = saved.pipeline
        if pipeline.preprocessor.by_model or pipeline.taken_out:  # No prototype is a whole row.
            saved.map.place(pipeline.projection.project(np.zeros((1, pipeline.preprocessor.width))))
        else:
            saved.apply(Table(frame=pipeline.original_units(saved.map.prototypes[-1:])))
        return saved

    def _read(
        self, data: Any, options: Mapping[str, Any] | None, label: str | None = None
    ) -> tuple[Table, pd.DataFrame | None]:
        """Read as in training, and the person's own rows if they have some to add to."""
        reading = Layout.parse(options or {}, {}).reading
        if isinstance(data, Table):
            return data, None
        files, as_made = named_files(data), {"matrix": reading.matrix or self.matrix}
        if hasattr(data, "obsm") or (files and files[0].lower().endswith(".h5ad")):
            reading = reading.model_copy(update=as_made)
        if files:
            table, reading = self.laid_out(partial(read_table, files), reading)
            if as_made["matrix"] != table.matrix and as_made["matrix"] in table.matrices:
                table = read_table(files, reading.model_copy(update=as_made))
            return table, None
        if not isinstance(data, pd.DataFrame):
            return (held := InMemory.of(data)).read(reading), held.frame
        # A column that the map has no use for must not stop it. A vector "v" gives "v 1" and so on.
        needed = [*self.pipeline.columns, label or self.pipeline.number_column or ""]
        names = dict.fromkeys(unique_names(map(str, data.columns)))
        wanted = {find_column(n, names) or find_column(n.rpartition(" ")[0], names) for n in needed}
        used = data.set_axis(list(names), axis=1).loc[:, [name in wanted for name in names]]
        return with_missing_codes(frame_table(used, [], reading), reading), data

    def laid_out(self, read: Callable[[Reading], Table], reading: Reading) -> tuple[Table, Reading]:
        """Read as the map's own table was, if that gives the columns which it needs."""
        if self.schema.reading and not (reading.samples_in or reading.samples):
            own = self.schema.reading | reading.model_dump(exclude_defaults=True)
            with suppress(InputError):
                table = read(as_made := Layout.parse(own, {}).reading)
                with_names(table.frame_for(self.pipeline.columns), self.pipeline.columns)
                return table, as_made
        return read(reading), reading

    def _features(self, table: pd.DataFrame, codes: Mapping[str, Sequence[str]]) -> pd.DataFrame:
        """As the schema read them in training, and without the `codes` named for this table."""
        emptied = {name: without_codes(table[name], named) for name, named in codes.items()}
        needed = dict.fromkeys(self.pipeline.columns)
        table = with_names(with_replaced(table, emptied), list(needed))
        return read_columns(table, (c for c in self.schema.columns if c.name in needed))

    @property
    def _label(self) -> Label | None:
        """Formats 1 and 2 kept only its name."""
        name = self.pipeline.number_column or self.settings.get("label")
        return next(iter(self.schema.labels), Label(name, name) if name else None)

    def _label_cells(self, table: Table, label: str | None) -> "pd.Series[Any] | None":
        if label is None or (name := find_column(label, table.frame.columns)) is None:
            return None
        cells = table.with_text(self.schema.as_text).frame[name]
        known = [code for c in self.schema.columns if c.name == label for code in c.missing_codes]
        return without_codes(cells, [*known, *table.missing_codes.get(name, ())])

    def _numbers(self, table: Table, label: str | None) -> Floats | None:
        """A numeric label's true values, if the table has them. Any other cell is one not known."""
        if (cells := self._label_cells(table, label)) is None:
            return None
        rows, texts = distinct_texts(cells)
        return as_numbers(pd.Series(np.append(parse_numbers(texts), np.nan)[rows]))

    def _scores(self, table: Table, placement: Placement) -> dict[str, Any] | None:
        label = self._label
        if label is None or (cells := self._label_cells(table, label.column)) is None:
            return None
        if placement.number is not None:
            return number_scores(self._numbers(table, label.column), placement.number)
        if label.edges:
            cells = pd.Series(self._numbers(table, label.column))
        else:
            own = (c for c in self.schema.columns if c.name == label.column)
            cells = next((replace(c, kind=Kind.category).read(cells) for c in own), cells)
        labelled = Dataset(
            title="", table=cells.to_frame(label.column), columns=(), labels=(label,)
        )
        truth = labelled.given_classes(label.name)
        return class_scores(truth, self.pipeline.class_names, placement.predicted)

    def _reasons_for_doubt(self, table: pd.DataFrame, placement: Placement) -> Any:
        preprocessor = self.pipeline.preprocessor
        reasons = np.array(preprocessor.unfamiliar(table), dtype=object)
        # A new batch may lie anywhere before its own rows correct it.
        is_moved = self.pipeline.corrects_by_own_rows(table)
        reasons[is_moved] = ""
        # Filling makes an empty row look perfectly ordinary.
        is_empty = preprocessor.missing_share(table) > 0.5
        reasons[is_empty & (reasons == "")] = "most of its values are missing"
        clipped = preprocessor.clipped_distance(table) * (self.counts_clipping & ~is_moved)
        is_far = np.hypot(placement.distance, clipped) > self.familiar_distance
        if placement.lens_distance is not None and self.familiar_lens_distance is not None:
            is_far |= placement.lens_distance > self.familiar_lens_distance
        reasons[is_far & (reasons == "")] = "it is far from every unit of the map"
        return reasons


_SUMMARIES = TypeAdapter(tuple[Summary, ...])
_FACTS = (
    "title",
    "settings",
    "measures",
    "familiar_distance",
    "familiar_lens_distance",
    "counts_clipping",
    "matrix",
    "unnamed_columns",
)
_SIGNS_OF_DAMAGE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, MemoryError),
    *(RuntimeError, zipfile.BadZipFile, zlib.error),
)


def _schema_in(arrays: Arrays) -> Schema:
    """Formats 1 and 2 kept what there was of it in the encodings."""
    if "schema" in arrays:
        return Schema.from_json(arrays["schema"].tobytes())
    columns = (
        Column(
            name=e["name"],
            kind=Kind.text if e["kind"] == "meaning" else Kind(e["kind"]),
            role=Role.feature,
            reason="",
            missing=0,
            missing_words=tuple(e.get("missing_words", ())),
            missing_codes=tuple(e.get("missing_codes", ())),
        )
        for e in json_value(unnest("pipeline", arrays)["preprocessor"])["encodings"]
    )
    return Schema(columns=tuple(columns))


def with_columns(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """Add columns. One of the table's that has the same name is kept, as "name (input)"."""
    renamed = {}
    for name in columns.keys() & set(table.columns):
        renamed[name] = f"{name} (input)"
        while renamed[name] in table.columns:
            renamed[name] += " (input)"
    added = pd.DataFrame(columns, index=table.index)
    return pd.concat([table.rename(columns=renamed), added], axis=1)
