"""What every encoder declares, so that nothing outside this folder knows one by name."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Kind


@dataclass(frozen=True)
class Training:
    """All that an encoder may learn from."""

    dataset: Dataset
    rows: NDArray[np.intp]
    terms: int
    classes: NDArray[np.int32] | None
    """Of those rows, where the person has asked that labels shape the features."""

    def values(self, name: str) -> pd.Series:
        return at_rows(self.dataset.table[name], self.rows)


class ColumnEncoding(BaseModel):
    """The class is an encoder. An instance is one column's fitted figures, and is stored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    reads: ClassVar[tuple[Kind, ...]]
    way: ClassVar[str] = ""
    """Its value of the setting `text`, if it is one way among several to read a text."""
    uses_model: ClassVar[bool] = False
    """Whether it runs a pretrained model, which is slow and may be absent."""
    uses_classes: ClassVar[bool] = False
    why_unfamiliar: ClassVar[str] = "is not seen in training"

    name: str
    # The distance between the column's two most different values; for text, one term's.
    weight: float = Field(default=1.0, gt=0, le=1)

    @classmethod
    @abstractmethod
    def fit_all(cls, names: Sequence[str], training: Training) -> list[Self]: ...

    @classmethod
    def cells_a_row(cls, dataset: Dataset, name: str, terms: int) -> int:
        """What the column will cost in memory."""
        return 1

    @classmethod
    def model_checksum(cls) -> str | None:
        return None

    @classmethod
    def download(cls) -> None:
        """Fetch its model, if it has one."""

    @classmethod
    def compute_ahead(cls, dataset: Dataset, name: str) -> None:
        """Its slow part, if it has one. A listener may stop it, and lose nothing."""

    @classmethod
    def note_ahead(cls, values: pd.Series) -> str:
        """`note`, where that is known before the slow part."""
        return ""

    @classmethod
    def remarks(cls, encodings: Sequence[Self], table: pd.DataFrame) -> list[str]:
        """Whole sentences on what a person would not expect to have been done."""
        return []

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    def terms(self) -> list[str]:
        """The words that its places stand for, best first."""
        return []

    @abstractmethod
    def encode(self, values: pd.Series, out: NDArray[np.float32]) -> None:
        """Write the column into `out`, of shape (width, rows), in [0, 1]."""

    @abstractmethod
    def decode(self, block: NDArray[np.floating]) -> pd.Series:
        """Points, of shape (rows, width), in the column's own units."""

    @abstractmethod
    def missing(self, values: pd.Series) -> NDArray[np.bool_]: ...

    @abstractmethod
    def unfamiliar(self, values: pd.Series) -> NDArray[np.bool_]: ...

    @abstractmethod
    def note(self, values: pd.Series) -> str:
        """What is filled, clipped or merged among these values."""

    def recall(self, dataset: Dataset) -> None:
        """Bring back what `compute_ahead` kept."""

    def overshoot(self, values: pd.Series) -> NDArray[np.float64]:
        """How much `encode` takes off each value, on its scale."""
        return np.zeros(len(values))

    def empty(self, values: pd.Series) -> NDArray[np.bool_]:
        """The rows that light none of its terms."""
        return np.zeros(len(values), dtype=bool)

    def similarities(self, values: pd.Series, text: str) -> NDArray[np.float32] | None:
        """The cosine between each row and a search, if it can tell."""
        return None


def at_rows(values: pd.Series, rows: NDArray[np.intp]) -> pd.Series:
    """`values.take(rows)` without the index, which would take as long again."""
    return pd.Series(values.array[rows], dtype=values.dtype, name=values.name, copy=False)
