"""A simulated person labels 100 rows, as "Next to label" offers them or at random.

    python -m benchmarks.labelling [TABLE]...

They start from three labels a class, and make no mistakes. The error is the final map's, at the
default settings: on the rows that neither way labelled, and on a fifth that was never in the table.
Each cell is offered / random, and the target for that ratio is 0.8. Each table gives at most 2,500
rows. All but digits, mnist and cancer are fetched as `benchmarks.supervised` does, with `apt-get`
and the r extra.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial

import click
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer, load_digits

from benchmarks.speed.mnist import mnist
from benchmarks.supervised.tables import Table, public_table
from sta_explorer.service.labelling import OFFERED_ROWS, offered_rows
from sta_explorer.service.results.result import Result
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import train_here
from sta_explorer.tables.dataset import Assigned, Dataset
from sta_explorer.tables.schema import Column, Kind, Label, Role

SEEDS = range(10, 15)  # None played a part in choosing the rule.
FIRST_LABELS, MORE_LABELS = 3, 100
MOST_ROWS = 2_500
TARGET = 0.8
PIXELS = ("digits", "mnist")
PUBLIC = ("shuttle", "dna", "soybean", "vowel", "vehicle", "spam", "letter", "satellite")
TABLES: dict[str, Callable[[], Table]] = {
    "digits": partial(load_digits, return_X_y=True),
    "mnist": lambda: astuple(mnist()[1]),
    "cancer": partial(load_breast_cancer, return_X_y=True),
    **{name: partial(public_table, name) for name in PUBLIC},
}


def errors(table: Table, seed: int, *, shared_scale: bool) -> NDArray[np.float64]:
    """On the rest of the table and then on new rows: with offered labels, and with random ones."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(table[1]))[:MOST_ROWS]
    frame = pd.DataFrame(table[0][order]).add_prefix("x")
    truth = np.unique(table[1][order], return_inverse=True)[1].astype(np.int32)
    names, size = tuple(f"{code:02}" for code in range(truth.max() + 1)), len(truth) * 4 // 5
    own = pd.Series(np.array(names)[truth[:size]])
    given = own.where(own.groupby(own).cumcount() < FIRST_LABELS)
    dataset = Dataset(
        title="",
        table=frame[:size].assign(kind=given),
        columns=(
            *(Column(name, Kind.number, Role.feature, "", 0) for name in frame),
            Column("kind", Kind.category, Role.label, "", 0),
        ),
        labels=(Label("kind", "kind"),),
        shared_scale=shared_scale,
    )

    def trained(rows: list[int], epochs: float | None = None) -> Result:
        codes = np.where(np.isin(np.arange(size), rows), truth[:size], -1).astype(np.int32)
        labelled = dataset.with_assigned(Assigned("kind", names, codes))
        return train_here(labelled, RunSettings(seed=seed, epochs=epochs, edits="simulated"))

    def misses(rows: list[int]) -> NDArray[np.bool_]:
        result = trained(rows)
        return np.asarray(result.map.place(result.pipeline.rows(frame)).predicted != truth)

    first, offered = trained([], epochs=1), list[int]()  # The offers do not use its weights.
    for _ in range(MORE_LABELS // OFFERED_ROWS):
        labels = first.labels.copy()
        labels[offered] = truth[offered]
        offered += offered_rows(first, labels)
    by_chance = random.choice(np.flatnonzero(given.isna()), MORE_LABELS, replace=False)
    rest = np.setdiff1d(np.flatnonzero(given.isna()), [*offered, *by_chance])
    both = np.array([misses(offered), misses(by_chance.tolist())])
    return np.array([both[:, rest].mean(axis=1), both[:, size:].mean(axis=1)])


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)))
def main(names: Sequence[str]) -> None:
    print("| Table | Rest of the table | New rows |\n|---|---|---|")
    worst = 0.0
    for name in names or TABLES:
        table = TABLES[name]()
        means = np.mean([errors(table, s, shared_scale=name in PIXELS) for s in SEEDS], axis=0)
        cells = [f"{ours:.1%} / {chance:.1%} = {ours / chance:.2f}" for ours, chance in means]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        worst = max(worst, *(means[:, 0] / means[:, 1]))
    sys.exit(int(worst > TARGET))


if __name__ == "__main__":
    main()
