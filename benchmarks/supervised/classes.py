"""Held-out balanced accuracy of the picture and of the classifier, beside other methods."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.supervised.tables import Check, Split, Table, splits
from sta_core import STA
from sta_core.arrays import Floats
from sta_core.measures.quality import evaluate
from sta_core.model.grid import default_grid

KAPPAS = (0, 0.25, 0.5, 0.75, 1)
MIN_PICTURE, MIN_CLASSIFIER, MOST_LOSS = 0.82, 0.83, 0.03
MAX_TOPOGRAPHIC_ERROR = 0.15
MAX_SHARE_OF_RISE = 0.6
GRADUAL = ("vehicle", "letter", "digits")


@dataclass(frozen=True)
class MapScores:
    """Means over the splits."""

    picture: float
    classifier: float
    csi: float
    topographic_error: float


def map_scores(table: Table, **settings: float) -> MapScores:
    return MapScores(*np.mean([_map_scores(split, settings) for split in splits(table)], axis=0))


def _map_scores(split: Split, settings: dict[str, float]) -> tuple[float | None, ...]:
    # One grid at every κ, as in the dashboard: CSI does not compare across grids.
    grid = default_grid(len(split.train), len(np.unique(split.train_labels))).shape
    model = STA(grid=grid, random_state=split.seed, **settings).fit(split.train, split.train_labels)
    train, test = (
        replace(model.to_rows(features), labels=labels, n_classes=len(model.classes_))
        for features, labels in ((split.train, split.train_labels), (split.test, split.test_labels))
    )
    found = evaluate(model.map_.network, train, test)
    return (
        _picture_score(split, model.embed(split.train), model.embed(split.test)),
        balanced_accuracy_score(split.test_labels, model.predict(split.test)),
        found.held_out["csi"],
        found.train["topographic_error"],
    )


def _picture_score(split: Split, train: Floats, test: Floats) -> float:
    """Of a vote among the ten nearest training rows in the picture."""
    return _score(KNeighborsClassifier(10), replace(split, train=train, test=test))


def _score(model: ClassifierMixin, split: Split) -> float:
    predicted = model.fit(split.train, split.train_labels).predict(split.test)
    return float(balanced_accuracy_score(split.test_labels, predicted))


def _umap(split: Split) -> float:
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):
        model = UMAP(random_state=split.seed).fit(split.train, split.train_labels)
        return _picture_score(split, model.embedding_, model.transform(split.test))


PEERS: dict[str, Callable[[Split], float]] = {
    "Picture, supervised UMAP": _umap,
    "Logistic regression": lambda split: _score(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)), split
    ),
    "Random forest": lambda split: _score(RandomForestClassifier(random_state=0), split),
}


@dataclass(frozen=True)
class Scores:
    """For each table: the maps at each of `KAPPAS`, and the map at κ=1 with no lens."""

    sweeps: dict[str, list[MapScores]]
    no_lens: dict[str, MapScores]

    def rows(self) -> dict[str, list[float]]:
        sweeps, no_lens = self.sweeps.values(), self.no_lens.values()
        return {
            "Picture, κ=0": [sweep[0].picture for sweep in sweeps],
            "Picture, κ=0.5": [sweep[2].picture for sweep in sweeps],
            "Picture, κ=1": [sweep[-1].picture for sweep in sweeps],
            "Picture, κ=1, `lens=0`": [each.picture for each in no_lens],
            "Classifier, κ=1": [sweep[-1].classifier for sweep in sweeps],
            "Classifier, κ=1, `lens=0`": [each.classifier for each in no_lens],
        }


def measure(tables: dict[str, Table]) -> Scores:
    return Scores(
        {name: [map_scores(table, kappa=k) for k in KAPPAS] for name, table in tables.items()},
        {name: map_scores(table, kappa=1, lens=0) for name, table in tables.items()},
    )


def peer_rows(tables: dict[str, Table]) -> dict[str, list[float]]:
    return {
        title: [float(np.mean([*map(score, splits(table))])) for table in tables.values()]
        for title, score in PEERS.items()
    }


def checks(scores: Scores) -> Iterator[Check]:
    rows = scores.rows()
    for title, least in (("Picture, κ=1", MIN_PICTURE), ("Classifier, κ=1", MIN_CLASSIFIER)):
        mean = np.mean(rows[title])
        yield Check(f"{title}: the mean", f"{mean:.3f}", f"≥ {least}", bool(mean >= least))
    change = np.min(np.subtract(rows["Classifier, κ=1"], rows["Classifier, κ=1, `lens=0`"]))
    yield Check(
        "The lens's worst effect on a classifier",
        f"{change:+.3f}",
        f"≥ -{MOST_LOSS}",
        change >= -MOST_LOSS,
    )
    worst = max(each.topographic_error for sweep in scores.sweeps.values() for each in sweep)
    yield Check(
        "Topographic error, the worst at any κ",
        f"{worst:.3f}",
        f"≤ {MAX_TOPOGRAPHIC_ERROR}",
        worst <= MAX_TOPOGRAPHIC_ERROR,
    )
    yield from (gradual(name, scores.sweeps[name]) for name in GRADUAL if name in scores.sweeps)


def gradual(name: str, sweep: list[MapScores]) -> Check:
    steps = np.diff([each.csi for each in sweep])
    share = steps.max() / steps.sum()
    return Check(
        f"Held-out CSI over κ, {name}",
        f"{' '.join(f'{each.csi:.2f}' for each in sweep)}: {share:.0%} in one quarter",
        f"≤ {MAX_SHARE_OF_RISE:.0%}",
        bool(0 < share <= MAX_SHARE_OF_RISE),
    )
