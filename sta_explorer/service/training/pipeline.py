"""The way from a table to the space that a map lives in: encode, scale, project."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.arrays import Arrays, Floats, Ints, nest, unnest
from sta_core.model.projection import Projection
from sta_core.model.rows import Rows
from sta_core.model.trained_map import Placement
from sta_explorer.service.state.array_files import json_array, json_value
from sta_explorer.service.training.taking_out import TakenOut
from sta_explorer.tables.encoders.preprocess import Preprocessor


@dataclass(frozen=True)
class Pipeline:
    preprocessor: Preprocessor
    projection: Projection
    class_names: tuple[str, ...]
    number_column: str | None = None
    """The label's column, if the label is a number. The classes are then its bands."""
    taken_out: TakenOut | None = None

    @property
    def columns(self) -> list[str]:
        """Every column that it reads."""
        return self.preprocessor.features + (self.taken_out.names if self.taken_out else [])

    @cached_property
    def fingerprint(self) -> str:
        return sha256(b"".join(array.tobytes() for array in self.to_arrays().values())).hexdigest()

    def rows(self, table: pd.DataFrame) -> Rows:
        scaled = self.preprocessor.transform(table)
        if self.taken_out:
            scaled = self.taken_out.applied(scaled, self.preprocessor, table)
        return self.projection.project(scaled, n_classes=len(self.class_names))

    def original_units(
        self, values: NDArray[np.float32], like: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Points of the map's space, such as prototypes, as rows of the source table.

        What was taken out is put back: as it is in the rows `like`, or else at its average.
        """
        scaled = self.projection.restore(values)
        if self.taken_out:
            nuisance = None if like is None else self.taken_out.nuisance(like)
            scaled = self.taken_out.correction.undo(scaled, nuisance)
        return self.preprocessor.inverse(scaled)

    def corrects_by_own_rows(self, table: pd.DataFrame) -> NDArray[np.bool_]:
        if self.taken_out is None:
            return np.zeros(len(table), bool)
        return self.taken_out.correction.goes_by_own_rows(self.taken_out.nuisance(table))

    def remarks(self, table: pd.DataFrame) -> list[str]:
        """Sentences on what is done to these rows that a person would not expect."""
        new_levels = self.taken_out.remarks(table) if self.taken_out else []
        return self.preprocessor.remarks(table) + new_levels

    def named(self, codes: Ints) -> NDArray[np.object_]:
        """The classes' names, with None for `UNLABELLED`."""
        return np.array([*self.class_names, None], dtype=object)[codes]

    def predictions(self, placement: Placement, numbers: Floats | None) -> dict[str, Any]:
        """Columns for a table. Rows whose true `numbers` are given get residuals."""
        if placement.number is None:
            confidence = np.where(placement.predicted < 0, np.nan, placement.confidence)
            return {"predicted": self.named(placement.predicted), "confidence": confidence}
        residual = {} if numbers is None else {"residual": numbers - placement.number}
        return {"predicted": placement.number, **residual}

    def probabilities(self, placement: Placement) -> dict[str, Floats]:
        """A column for each class, from a calibrated map of few enough classes."""
        if placement.probabilities is None:
            return {}
        names = (f"probability_{name}" for name in self.class_names)
        return dict(zip(names, placement.probabilities.T, strict=True))

    def to_arrays(self) -> Arrays:
        number = {"number_column": json_array(self.number_column)} if self.number_column else {}
        return {
            "preprocessor": json_array(self.preprocessor.to_dict()),
            "class_names": json_array(self.class_names),
            **nest("projection", self.projection.to_arrays()),
            **number,
            **nest("taken_out", self.taken_out.to_arrays() if self.taken_out else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Preprocessor.from_dict(json_value(arrays["preprocessor"])),
            Projection.from_arrays(unnest("projection", arrays)),
            tuple(json_value(arrays["class_names"])),
            json_value(arrays["number_column"]) if "number_column" in arrays else None,
            TakenOut.from_arrays(own) if (own := unnest("taken_out", arrays)) else None,
        )
