"""How often the verdict calls random labels real, and how often it finds a planted effect.

    python -m benchmarks.verdicts [--draws 25]

Each table goes the way of an upload, so its groups are guessed. It exits 1 if a target is missed.
"""

import sys
from collections.abc import Callable
from functools import partial

import click
import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.comparing import header, row
from sta_core.analysis.verdict import Verdict
from sta_core.arrays import Floats, Ints
from sta_core.fitting.recipe import SMALL_BATCH
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.table import Table

MOST_FALSE_ALARMS, LEAST_FOUND, LEAST_COVERED = 0.02, 0.8, 0.9
FEATURES, GRID, STEPS = 6, (6, 7), 300
# The distance between the classes' means, in standard deviations of a row or a patient.
# For a number, it is that between labels which are two standard deviations apart.
EFFECT = 3.0
WITHIN_A_PATIENT = 0.2


def table(labels: Ints | Floats, noise: Floats, effect: float, **columns: Ints) -> pd.DataFrame:
    values = noise + effect * labels[:, None] / np.sqrt(FEATURES)
    features = dict(zip("abcdef", values.T, strict=True))
    return pd.DataFrame({**columns, **features, "class": labels})


def halves(rng: Generator, count: int) -> Ints:
    return rng.permutation(count) % 2


def plain(rng: Generator, effect: float, rows: int) -> pd.DataFrame:
    return table(halves(rng, rows), rng.normal(size=(rows, FEATURES)), effect)


def alike(rng: Generator, sets: Ints) -> Floats:
    centres = rng.normal(size=(sets.max() + 1, FEATURES))
    return centres[sets] + rng.normal(scale=WITHIN_A_PATIENT, size=(len(sets), FEATURES))


def grouped(rng: Generator, effect: float, count: int, size: int, purity: float) -> pd.DataFrame:
    """Patients with from half to one and a half times `size` rows."""
    patient = np.repeat(np.arange(count), rng.integers(size // 2, size * 3 // 2 + 1, count))
    labels = halves(rng, count)[patient] ^ (rng.random(len(patient)) > purity)
    return table(labels, alike(rng, patient), effect, patient=patient)


def visits(rng: Generator, effect: float, count: int) -> pd.DataFrame:
    """Each patient comes once in each class, and the rows of a visit are alike."""
    visit = np.repeat(np.arange(2 * count), 10)
    return table(visit % 2, alike(rng, visit), effect, patient=visit // 2)


def oversampled(rng: Generator, effect: float, cases: int) -> pd.DataFrame:
    labels = np.repeat([0, 1], [4 * cases, cases])
    rows = table(labels, rng.normal(size=(len(labels), FEATURES)), effect)
    return rows.take(np.repeat(np.arange(len(rows)), 1 + 3 * labels)).reset_index(drop=True)


def measured(
    rng: Generator, effect: float, count: int, size: int = 1, drift: float = 0, skew: bool = False
) -> pd.DataFrame:
    """A number for each of `count` patients, from which each of its rows strays by `drift`."""
    patient = np.repeat(np.arange(count), size)
    level = rng.normal(size=count)[patient] + rng.normal(scale=drift, size=len(patient))
    rows = table(level / 2, alike(rng, patient), effect, **{"patient": patient} if size > 1 else {})
    return rows.assign(**{"class": np.exp(level) if skew else level})


def copied(rng: Generator, effect: float, count: int) -> pd.DataFrame:
    return pd.concat([measured(rng, effect, count)] * 3, ignore_index=True)


TABLES: dict[str, Callable[[Generator, float], pd.DataFrame]] = {
    "30 rows": partial(plain, rows=30),
    "120 rows": partial(plain, rows=120),
    "400 rows": partial(plain, rows=400),
    "30 patients, one label each": partial(grouped, count=30, size=20, purity=1),
    "250 patients, one label each": partial(grouped, count=250, size=4, purity=1),
    "30 patients, 75% pure": partial(grouped, count=30, size=20, purity=0.75),
    "250 patients, 75% pure": partial(grouped, count=250, size=4, purity=0.75),
    "15 patients, a visit in each class": partial(visits, count=15),
    "100 rows, the 20 cases four times": partial(oversampled, cases=20),
    "400 rows, the 80 cases four times": partial(oversampled, cases=80),
    "A number, 60 rows": partial(measured, count=60),
    "A skewed number, 400 rows": partial(measured, count=400, skew=True),
    "A number, 60 patients, one each": partial(measured, count=60, size=10),
    "A number, 250 patients, varying": partial(measured, count=250, size=4, drift=0.5),
    "A number, 100 rows three times": partial(copied, count=100),
}


def verdict(kind: int, draw: int, effect: float) -> Verdict:
    frame = list(TABLES.values())[kind](np.random.default_rng([kind, draw]), effect)
    dataset = build_dataset(Table(frame=frame), Choices(labels=["class"]))
    epochs = STEPS * min(SMALL_BATCH / len(frame), 1)
    settings = RunSettings(grid=GRID, epochs=epochs, seed=draw).resolve(dataset)
    return judge_here(dataset, Sweep(settings)).verdict


def covers_chance(found: Verdict) -> bool:
    """A map of random numbers truly scores under 0, so its interval need only reach down to 0."""
    low, high = found.interval or (np.inf, np.inf)
    return low <= found.chance and (found.chance == 0 or found.chance <= high)


@click.command(help=__doc__)
@click.option("--draws", default=25, help="Of random labels for each table; a third are planted.")
def main(draws: int) -> None:
    header("Table", "Random labels called real", "Interval holds chance", "Planted effect found")
    planted, counts = max(draws // 3, 1), []
    for kind, name in enumerate(TABLES):
        noise = [verdict(kind, draw, 0) for draw in range(draws)]
        found = sum(verdict(kind, draw, EFFECT).kind == "real" for draw in range(planted))
        counts.append([sum(v.kind == "real" for v in noise), sum(map(covers_chance, noise)), found])
        row(name, *map("{} of {}".format, counts[-1], (draws, draws, planted)))
    totals, tried = np.sum(counts, axis=0), len(TABLES) * np.array([draws, draws, planted])
    row("All", *map("{} of {}".format, totals, tried))
    alarms, covered, found = totals / tried
    if alarms > MOST_FALSE_ALARMS or covered < LEAST_COVERED or found < LEAST_FOUND:
        sys.exit("MISSED")


if __name__ == "__main__":
    main()
