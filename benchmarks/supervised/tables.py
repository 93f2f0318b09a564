"""Tables, and the splits that every contender is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from sta_core.arrays import Floats, Ints

SEEDS = (0, 1, 2)
Table = tuple[Floats, Floats | Ints]


@dataclass(frozen=True)
class Split:
    seed: int
    train: Floats
    test: Floats
    train_labels: Floats | Ints
    test_labels: Floats | Ints


@dataclass(frozen=True)
class Check:
    """One line of the table of targets."""

    measure: str
    ours: str
    target: str
    met: bool

    def line(self) -> str:
        verdict = "met" if self.met else "**missed**"
        return f"| {self.measure} | {self.ours} | {self.target} | {verdict} |"


def read_tables(path: Path) -> dict[str, Table]:
    with np.load(path) as arrays:
        names = [key.removesuffix("_X") for key in arrays if key.endswith("_X")]
        codes = {name: np.unique(arrays[f"{name}_y"], return_inverse=True)[1] for name in names}
        return {name: (arrays[f"{name}_X"], codes[name]) for name in names}


def splits(table: Table, *, stratified: bool = True) -> Iterator[Split]:
    """75/25, scaled to [0, 1] by the training rows."""
    features, labels = table
    for seed in SEEDS:
        train, test, *both = train_test_split(
            features, labels, random_state=seed, stratify=labels if stratified else None
        )
        scaler = MinMaxScaler().fit(train)
        yield Split(seed, scaler.transform(train), scaler.transform(test), *both)
