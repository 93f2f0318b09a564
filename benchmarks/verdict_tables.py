"""Made-up tables whose label, `class`, is random or has a planted effect.

Columns have arbitrary names, and how alike a group's rows are is drawn anew for each table.
"""

import string
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

from sta_core.arrays import Floats, Ints

FEATURES = 6
# The distance between the classes' means, in standard deviations of a row or a patient.
# For a number, it is that between labels which are two standard deviations apart.
EFFECT = 3.0
# That within a site, whose rows are each a piece of evidence.
EFFECT_IN_A_SITE = 1.5

Maker = Callable[[Generator, float], pd.DataFrame]


def table(labels: Ints | Floats, noise: Floats, effect: float, **columns: Any) -> pd.DataFrame:
    values = noise + effect * labels[:, None] / np.sqrt(FEATURES)
    features = dict(zip("abcdef", values.T.round(3), strict=True))
    return pd.DataFrame({**columns, **features, "class": labels})


def word(rng: Generator) -> str:
    return "".join(rng.choice(list(string.ascii_lowercase), 7))


def halves(rng: Generator, count: int) -> Ints:
    return rng.permutation(count) % 2


def maybe_shuffled(rng: Generator, rows: pd.DataFrame) -> pd.DataFrame:
    order = rng.permutation(len(rows)) if rng.random() < 0.5 else np.arange(len(rows))
    return rows.take(order).reset_index(drop=True)


def plain(rng: Generator, effect: float, rows: int) -> pd.DataFrame:
    return table(halves(rng, rows), rng.normal(size=(rows, FEATURES)), effect)


def alike(rng: Generator, sets: Ints) -> Floats:
    """From 30% to 97% of the variance is between the sets."""
    between = rng.uniform(0.3, 0.97)
    centres = rng.normal(scale=np.sqrt(between), size=(sets.max() + 1, FEATURES))
    return centres[sets] + rng.normal(scale=np.sqrt(1 - between), size=(len(sets), FEATURES))


def coded(rng: Generator, sets: Ints) -> dict[str, Any]:
    """A column that names the sets, by words, serial numbers or random numbers."""
    count = sets.max() + 1
    codes = [
        np.array([word(rng) for _ in range(count)]),
        np.arange(count) + 1,
        rng.choice(9_000, count, replace=False) + 1_000,
    ]
    return {word(rng): codes[rng.integers(3)][sets]}


def in_an_id(rng: Generator, sets: Ints) -> dict[str, Any]:
    pattern = rng.choice(["{0}_{1:02}_{2}", "{0}{1}-r{2}.wav", "{2}.{0}.{1}", "S{1}T{2}"])
    stem, turns = word(rng), pd.Series(sets).groupby(sets).cumcount()
    return {word(rng): [pattern.format(stem, *pair) for pair in zip(sets, turns, strict=True)]}


def grouped(
    rng: Generator, effect: float, count: int, size: int, purity: float = 1, named: Any = coded
) -> pd.DataFrame:
    """Patients with from half to one and a half times `size` rows, now and then class by class."""
    patient = np.repeat(np.arange(count), rng.integers(size // 2, size * 3 // 2 + 1, count))
    diagnoses = np.sort(halves(rng, count)) if rng.random() < 0.3 else halves(rng, count)
    labels = diagnoses[patient] ^ (rng.random(len(patient)) > purity)
    return maybe_shuffled(rng, table(labels, alike(rng, patient), effect, **named(rng, patient)))


def visits(rng: Generator, effect: float, count: int) -> pd.DataFrame:
    """Each patient comes once in each class, and the rows of a visit are alike."""
    visit = np.repeat(np.arange(2 * count), 10)
    return maybe_shuffled(
        rng, table(visit % 2, alike(rng, visit), effect, **coded(rng, visit // 2))
    )


def drifting(
    rng: Generator, effect: float, spells: int, size: int, purity: float = 1, clock: bool = True
) -> pd.DataFrame:
    """Sensors that wander, and a coin toss for each spell. Rows with a clock may be shuffled."""
    spell = np.repeat(np.arange(spells), size)
    labels = halves(rng, spells)[spell] ^ (rng.random(len(spell)) > purity)
    walk = rng.normal(size=(len(spell), FEATURES)).cumsum(axis=0)
    noise = walk / walk.std(axis=0) + rng.normal(scale=rng.uniform(0.05, 0.5), size=walk.shape)
    if not clock:
        return table(labels, noise, effect)
    minutes = pd.date_range("2031-03-01", periods=len(spell), freq="min")
    times = minutes.astype("str") if rng.random() < 0.5 else np.arange(len(spell)) * 2.5
    return maybe_shuffled(rng, table(labels, noise, effect, **{word(rng): times}))


def class_by_class(rng: Generator, effect: float, count: int, size: int) -> pd.DataFrame:
    """The controls and then the cases, with each one's replicates together and unnamed."""
    sample = np.repeat(np.arange(count), size)
    return table(np.sort(halves(rng, count))[sample], alike(rng, sample), effect)


def wandering(rng: Generator, effect: float, rows: int) -> pd.DataFrame:
    """Sensors and a number that each forget their past in about 20 rows."""
    series = lfilter([1], [1, -0.95], rng.normal(size=(rows, FEATURES + 1)), axis=0)
    series /= series.std(axis=0)
    return table(series[:, 0] / 2, series[:, 1:], effect)


def oversampled(rng: Generator, effect: float, cases: int) -> pd.DataFrame:
    labels = np.repeat([0, 1], [4 * cases, cases])
    rows = table(labels, rng.normal(size=(len(labels), FEATURES)), effect)
    return maybe_shuffled(rng, rows.take(np.repeat(np.arange(len(rows)), 1 + 3 * labels)))


def measured(
    rng: Generator, effect: float, count: int, size: int = 1, drift: float = 0, skew: bool = False
) -> pd.DataFrame:
    """A number for each of `count` patients, from which each of its rows strays by `drift`."""
    patient = np.repeat(np.arange(count), size)
    level = rng.normal(size=count)[patient] + rng.normal(scale=drift, size=len(patient))
    rows = table(level / 2, alike(rng, patient), effect, **coded(rng, patient) if size > 1 else {})
    return rows.assign(**{"class": np.exp(level) if skew else level})


def copied(rng: Generator, effect: float, count: int) -> pd.DataFrame:
    return pd.concat([measured(rng, effect, count)] * 3, ignore_index=True)


def sites(rng: Generator, effect: float) -> pd.DataFrame:
    """2 to 8 sites, which shift the features by 1 to 5 and favour a class at 65% to 95%."""
    count, rows = rng.integers(2, 9), rng.integers(240, 600)
    site = rng.permutation(rows) % count
    labels = (site % 2) ^ (rng.random(rows) > rng.uniform(0.65, 0.95))
    shifts = rng.normal(scale=rng.uniform(1, 5) / np.sqrt(2 * FEATURES), size=(count, FEATURES))
    names = np.array([word(rng) for _ in range(count)]) if rng.random() < 0.7 else np.arange(count)
    noise = shifts[site] + rng.normal(size=(rows, FEATURES))
    return table(labels, noise, effect, origin=names[site])


TABLES: dict[str, Maker] = {
    "30 rows": partial(plain, rows=30),
    "120 rows": partial(plain, rows=120),
    "400 rows": partial(plain, rows=400),
    "30 patients, one label each": partial(grouped, count=30, size=20),
    "250 patients, one label each": partial(grouped, count=250, size=4),
    "30 patients, 75% pure": partial(grouped, count=30, size=20, purity=0.75),
    "250 patients, 75% pure": partial(grouped, count=250, size=4, purity=0.75),
    "15 patients, a visit in each class": partial(visits, count=15),
    "30 patients, inside ids": partial(grouped, count=30, size=8, named=in_an_id),
    "60 patients, inside ids, 85% pure": partial(
        grouped, count=60, size=8, purity=0.85, named=in_an_id
    ),
    "Drifting, 20 spells, with a clock": partial(drifting, spells=20, size=30),
    "Drifting, 60 spells, in file order": partial(drifting, spells=60, size=10, clock=False),
    "Drifting, 40 spells, 90% pure": partial(drifting, spells=40, size=20, purity=0.9),
    "100 rows, the 20 cases four times": partial(oversampled, cases=20),
    "400 rows, the 80 cases four times": partial(oversampled, cases=80),
    "A number, 60 rows": partial(measured, count=60),
    "A skewed number, 400 rows": partial(measured, count=400, skew=True),
    "A number, 60 patients, one each": partial(measured, count=60, size=10),
    "A number, 250 patients, varying": partial(measured, count=250, size=4, drift=0.5),
    "A number, 100 rows three times": partial(copied, count=100),
    "Class by class, 80 samples in triplicate": partial(class_by_class, count=80, size=3),
    "Class by class, 40 samples ten times": partial(class_by_class, count=40, size=10),
    "A number that drifts, 800 rows": partial(wandering, rows=800),
}
