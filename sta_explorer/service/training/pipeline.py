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
from sta_explorer.tables.encoders.preprocess import Preprocessor


@dataclass(frozen=True)
class Pipeline:
    preprocessor: Preprocessor
    projection: Projection
    class_names: tuple[str, ...]
    number_column: str | None = None
    """The label's column, if the label is a number. The classes are then its bands."""

    @cached_property
    def fingerprint(self) -> str:
        return sha256(b"".join(array.tobytes() for array in self.to_arrays().values())).hexdigest()

    def rows(self, table: pd.DataFrame) -> Rows:
        scaled = self.preprocessor.transform(table)
        return self.projection.project(scaled, n_classes=len(self.class_names))

    def original_units(self, values: NDArray[np.float32]) -> pd.DataFrame:
        """Points of the map's space, such as prototypes, as rows of the source table."""
        return self.preprocessor.inverse(self.projection.restore(values))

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

    def to_arrays(self) -> Arrays:
        number = {"number_column": json_array(self.number_column)} if self.number_column else {}
        return {
            "preprocessor": json_array(self.preprocessor.to_dict()),
            "class_names": json_array(self.class_names),
            **nest("projection", self.projection.to_arrays()),
            **number,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Preprocessor.from_dict(json_value(arrays["preprocessor"])),
            Projection.from_arrays(unnest("projection", arrays)),
            tuple(json_value(arrays["class_names"])),
            json_value(arrays["number_column"]) if "number_column" in arrays else None,
        )
