"""Targets for tables that are wide, skewed, unbalanced or long."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.supervised.classes import MAX_TOPOGRAPHIC_ERROR, map_scores, public_scores
from benchmarks.supervised.tables import SEEDS, Check, Table
from sta_core import STA
from sta_core.measures.quality import evaluate
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.tables import table
from sta_explorer.tables.suggest import Choices, build_dataset

MAX_CALIBRATION_ERROR = 0.04
TRUE_COLUMNS, LEAST_FOUND = 20, 15
MOST_FALSE_ALARMS, NOISE_DRAWS = 0.02, 50
MIN_SKEWED_PICTURE = 0.97
MOST_GLIDE = 0.5


def planted(seed: int, n_rows: int = 200, n_columns: int = 10_000, shift: float = 1) -> Table:
    """Noise, but that the classes differ by `shift` standard deviations in the first columns."""
    features = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    labels = np.arange(n_rows) % 2
    features[:, :TRUE_COLUMNS] += shift * labels[:, None]
    return features, labels


def needles() -> Iterator[Check]:
    for kappa in (0.5, 1):
        shares = (STA(kappa).fit(*planted(seed)).feature_importances_ for seed in SEEDS)
        found = min(int(np.sum(np.argsort(-each)[:TRUE_COLUMNS] < TRUE_COLUMNS)) for each in shares)
        measure = f"20 true columns among 10,000: the fewest in the top 20, κ={kappa}"
        yield Check(measure, f"{found}", f"≥ {LEAST_FOUND}", found >= LEAST_FOUND)


def glide() -> Iterator[Check]:
    """Beside the distance between two rows, which is how far an unrelated map would move one."""
    features, labels = datasets.make_classification(300, 600, n_informative=8, random_state=0)
    features += np.random.default_rng(0).normal(size=(300, 3)) @ features[:3]
    places = [STA(kappa, (10, 10)).fit(features, labels).embed(features) for kappa in (0, 0.1, 0.2)]
    moves = np.linalg.norm(np.diff(places, axis=0), axis=2).mean(axis=1)
    share = moves.max() / np.linalg.norm(places[0] - places[0][::-1], axis=1).mean()
    measure = "A wide table's move for a tenth of κ, over an unrelated map's"
    yield Check(measure, f"{share:.2f}", f"≤ {MOST_GLIDE}", share <= MOST_GLIDE)


def wide_noise() -> Iterator[Check]:
    """Short tables are judged by folds, and the longest by one split."""
    alarms = 0
    for draw in range(NOISE_DRAWS):
        features, labels = planted(draw, (40, 80, 240)[draw % 3], 1_000, shift=0)
        frame = pd.DataFrame(features).add_prefix("x").assign(label=np.where(labels, "a", "b"))
        dataset = build_dataset(table.Table(frame=frame), Choices(labels=["label"]))
        settings = RunSettings(grid=(6, 7), epochs=30, seed=draw).resolve(dataset)
        alarms += judge_here(dataset, Sweep(settings)).kind == "real"
    yield Check(
        "Random labels on wide tables, called real",
        f"{alarms} of {NOISE_DRAWS}",
        f"≤ {MOST_FALSE_ALARMS:.0%}",
        alarms <= MOST_FALSE_ALARMS * NOISE_DRAWS,
    )


def calibration() -> Iterator[Check]:
    digits = datasets.load_digits(return_X_y=True)
    for kappa in (0, 0.5, 1):
        scores = {name: public_scores(name, kappa) for name in ("churn", "hpc")}
        scores["Digits"] = map_scores(digits, kappa=kappa)
        errors = [each.calibration_error for each in scores.values()]
        yield Check(
            f"Expected calibration error at κ={kappa}: {', '.join(scores)}",
            ", ".join(f"{error:.3f}" for error in errors),
            f"≤ {MAX_CALIBRATION_ERROR}",
            max(errors) <= MAX_CALIBRATION_ERROR,
        )


def skewed() -> Iterator[Check]:
    """Cells whose markers are off, dim or bright, over four decades, with noise about zero."""
    random, labels = np.random.default_rng(0), np.arange(3_000) % 5
    levels = np.array([[0, 0, 0, 2], [1, 0, 0, 2], [0, 1, 0, 0], [2, 1, 0, 0], [0, 2, 1, 1]])
    brightness = np.array([1, 400, 20_000])[levels[labels]] * random.lognormal(0, 0.5, (3_000, 4))
    score = map_scores((brightness + random.normal(0, 40, (3_000, 4)), labels)).picture
    met = score >= MIN_SKEWED_PICTURE
    yield Check("Picture of generated cytometry", f"{score:.3f}", f"≥ {MIN_SKEWED_PICTURE}", met)


def long_tables() -> Iterator[Check]:
    tables = {
        "blobs": datasets.make_blobs(30_000, 10, centers=8, cluster_std=4, random_state=0),
        "mixed": datasets.make_classification(
            30_000, 20, n_informative=8, n_classes=4, random_state=0
        ),
    }
    for name, (features, labels) in tables.items():
        errors = []
        for kappa in (0, 0.5, 1):
            model = STA(kappa).fit(features, labels)
            rows = model.to_rows(features[:10_000])
            errors.append(evaluate(model.map_.network, rows, rows).train["topographic_error"] or 0)
        yield Check(
            f"Topographic error on 30,000 generated rows ({name}), κ=0, 0.5 and 1",
            ", ".join(f"{error:.3f}" for error in errors),
            f"≤ {MAX_TOPOGRAPHIC_ERROR}",
            max(errors) <= MAX_TOPOGRAPHIC_ERROR,
        )
