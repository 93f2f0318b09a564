"""The targets that need no table from outside scikit-learn and the product."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.manifold import trustworthiness
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.semi_supervised import LabelSpreading

from benchmarks.reproduce.merging import APART, APART_CONTACT, MERGED_CONTACT, SHARED, blobs_at
from benchmarks.reproduce.study import Study
from benchmarks.speed.results import timed
from benchmarks.supervised.classes import KAPPAS, gradual, map_scores
from benchmarks.supervised.tables import SEEDS, Check, splits
from sta_core import STA, STARegressor
from sta_core.arrays import Floats
from sta_core.model.grid import default_grid

MOST_R2_SHORTFALL = 0.08
MOST_TIME_RATIO = 1.2
LEAST_UNITS = 10


def digits_over_kappa() -> Iterator[Check]:
    digits = datasets.load_digits(return_X_y=True)
    yield gradual("Digits", [map_scores(digits, kappa=kappa) for kappa in KAPPAS])


def few_labels() -> Iterator[Check]:
    pixels, digits = datasets.load_digits(return_X_y=True)
    scores = []
    for seed in range(10):
        random, known = np.random.default_rng(seed), np.zeros(len(digits), bool)
        for digit in range(10):
            known[random.choice(np.flatnonzero(digits == digit), 3, replace=False)] = True
        ours = STA(random_state=seed).fit(pixels, np.where(known, digits, np.nan)).predict(pixels)
        spreading = LabelSpreading("knn", n_neighbors=7, alpha=0.9, max_iter=1000)
        theirs = spreading.fit(pixels / 16, np.where(known, digits, -1)).transduction_
        scores.append([np.mean((each == digits)[~known]) for each in (ours, theirs)])
    ours, theirs = np.mean(scores, axis=0)
    yield Check(
        "Digits with three labels a class, ten draws",
        f"{ours:.1%}",
        f"≥ `LabelSpreading`'s {theirs:.1%}",
        ours >= theirs,
    )


def numbers() -> Iterator[Check]:
    for name, table in {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "Friedman 1": datasets.make_friedman1(1500, noise=1, random_state=0),
    }.items():
        ridge = make_pipeline(MinMaxScaler(), RidgeCV())
        scores = [
            [
                model.fit(split.train, split.train_labels).score(split.test, split.test_labels)
                for model in (STARegressor(), ridge, RandomForestRegressor(random_state=0))
            ]
            for split in splits(table, stratified=False)
        ]
        ours, linear, forest = np.mean(scores, axis=0)
        yield Check(
            f"Held-out R², {name}",
            f"{ours:.2f}",
            f"Within {MOST_R2_SHORTFALL} of ridge ({linear:.2f}) and a forest ({forest:.2f})",
            ours >= max(linear, forest) - MOST_R2_SHORTFALL,
        )


def importance() -> Iterator[Check]:
    wine, cultivars = datasets.load_wine(return_X_y=True)
    real = []
    for seed in SEEDS:
        noisy = np.hstack([wine, np.random.default_rng(seed).random((len(wine), 50))])
        shares = STA(random_state=seed).fit(noisy, cultivars).feature_importances_
        real.append(int(np.sum(np.argsort(-shares)[:5] < wine.shape[1])))
    yield Check(
        "Wine with 50 noise columns: real ones in the top five", f"{min(real)}", "5", min(real) == 5
    )


def trust() -> Iterator[Check]:
    from umap import UMAP

    pixels = datasets.load_digits().data / 16

    def mean_trust(draw: Callable[[int], Floats]) -> float:
        return float(np.mean([trustworthiness(pixels, draw(s), n_neighbors=10) for s in SEEDS]))

    with warnings.catch_warnings(action="ignore"):
        theirs = mean_trust(lambda seed: UMAP(random_state=seed).fit_transform(pixels))
    for n_classes in (10, 0):  # The default grids with the label, and without.
        grid = default_grid(len(pixels), n_classes)
        ours = mean_trust(
            lambda seed, shape=grid.shape: (
                STA(0, shape, random_state=seed).fit(pixels).embed(pixels)
            )
        )
        yield Check(
            f"Trustworthiness at κ=0, Digits, {grid.rows}×{grid.columns}",
            f"{ours:.3f}",
            f"≥ UMAP's {theirs:.3f}",
            ours >= theirs,
        )


def merging() -> Iterator[Check]:
    study = Study(None, range(1))
    contact, units = blobs_at(study, SHARED, kappa=1)
    yield Check(
        "Two distant blobs with one label: contact at κ=1",
        f"{contact:.0%}, on {units:.0f} units",
        f"≥ {MERGED_CONTACT:.0%}, on {LEAST_UNITS} or more",
        contact >= MERGED_CONTACT and units >= LEAST_UNITS,
    )
    controls = [blobs_at(study, SHARED, kappa=0)[0], blobs_at(study, APART, kappa=1)[0]]
    yield Check(
        "The same at κ=0, and with two labels",
        ", ".join(f"{each:.0%}" for each in controls),
        f"≤ {APART_CONTACT:.0%}",
        max(controls) <= APART_CONTACT,
    )


def time() -> Iterator[Check]:
    digits = datasets.load_digits(return_X_y=True)
    turns = [[timed(lambda n=n: STA(1, lens=n).fit(*digits))[0] for n in (1, 0)] for _ in range(7)]
    ours, plain = np.median(turns, axis=0)
    yield Check(
        "A Digits fit at κ=1",
        f"{ours:.2f} s, {ours / plain:.2f} times `lens=0`",
        f"≤ {MOST_TIME_RATIO}",
        ours <= MOST_TIME_RATIO * plain,
    )
