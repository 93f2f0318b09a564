"""Tables, and the splits that every contender is given."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split

from benchmarks.supervised.public import NUMBERS, path_of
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


def public_table(name: str) -> Table:
    """With a 0/1 column for each category, and classes as numbers from 0."""
    table = pd.read_csv(path_of(name))
    labels = table.pop("label")
    codes = labels.to_numpy(float) if name in NUMBERS else pd.factorize(labels, sort=True)[0]
    return pd.get_dummies(table).to_numpy(float), codes


def splits(table: Table, *, stratified: bool = True) -> Iterator[Split]:
    """75/25, with gaps filled by the training rows' medians."""
    features, labels = table
    for seed in SEEDS:
        train, test, *both = train_test_split(
            features, labels, random_state=seed, stratify=labels if stratified else None
        )
        if np.isnan(features).any():
            train, test = map(SimpleImputer(strategy="median").fit(train).transform, (train, test))
        yield Split(seed, train, test, *both)
