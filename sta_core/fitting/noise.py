"""Noise on the training rows, so that a map of few rows learns their outline and not the rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sta_core.arrays import Arrays, Floats, chunks
from sta_core.model.rows import Rows

# In the spread of a class. Like a kernel's width, it falls with the rows' fourth root.
NOISE = 1.5


@dataclass(frozen=True, eq=False)
class Noise:
    """Each row moves by `size` times another row's offset from the mean of its own class.

    `means` has a row for each class, then one for the rows without a label.
    """

    means: Floats
    size: float

    @classmethod
    def start(cls, rows: Rows, strength: float) -> Self:
        classes = np.append(np.arange(rows.n_classes), -1)[:, None]
        sums, counts = np.zeros((len(classes), rows.values.shape[1])), np.zeros((len(classes), 1))
        for part in chunks(len(rows), len(classes)):
            members = rows.labels[part] == classes
            sums += members @ rows.values[part]
            counts += members.sum(axis=1, keepdims=True)
        size = strength * NOISE / rows.labelled.sum() ** 0.25
        return cls((sums / np.maximum(counts, 1)).astype(np.float32), float(size))

    def of(self, batch: Rows) -> Rows:
        """A batch comes shuffled, so the row at its other end is a random one."""
        moved = batch.values - self.means[batch.labels]
        moved *= self.size
        return replace(batch, values=batch.values + moved[::-1])

    def to_arrays(self) -> Arrays:
        return {"means": self.means, "noise": np.array(self.size)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["means"], float(arrays["noise"]))
