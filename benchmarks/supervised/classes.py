"""Held-out balanced accuracy of the picture and of the classifier, beside other methods."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec

import click
import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks.supervised.public import FIELD, TIDY
from benchmarks.supervised.tables import Check, Split, Table, public_table, splits
from sta_core import STA
from sta_core.arrays import Floats
from sta_core.measures.quality import evaluate
from sta_core.measures.reliability import Reliability
from sta_core.model.grid import default_grid

KAPPAS = (0, 0.25, 0.5, 0.75, 1)
MIN_PICTURE, MIN_CLASSIFIER, MOST_LOSS = 0.835, 0.83, 0.03
MAX_TOPOGRAPHIC_ERROR = 0.15
MAX_SHARE_OF_RISE = 0.6
PICTURE, CLASSIFIER, FOREST = "Picture, κ=1", "Classifier, κ=1", "Random forest"


@dataclass(frozen=True)
class MapScores:
    """Means over the splits. The calibration error is of all their held-out rows together."""

    picture: float
    classifier: float
    csi: float
    topographic_error: float
    calibration_error: float


def map_scores(table: Table, **settings: float) -> MapScores:
    scores, outcomes = [], []
    for split in splits(table):
        # One grid at every κ, as in the dashboard: CSI does not compare across grids.
        grid = default_grid(len(split.train), n_classes := len(np.unique(split.train_labels)))
        model = STA(grid=grid.shape, random_state=split.seed, **settings)
        model.fit(split.train, split.train_labels)
        train, test = (
            replace(model.to_rows(features), labels=labels, n_classes=n_classes)
            for features, labels in (
                (split.train, split.train_labels),
                (split.test, split.test_labels),
            )
        )
        found = evaluate(model.map_.network, train, test)
        placed, held_out = found.held_out_placement, found.held_out
        picture = picture_score(split, found.train_placement.position, placed.position)
        disorder = found.train["topographic_error"]
        scores.append((picture, held_out["balanced_accuracy"], held_out["csi"], disorder))
        outcomes.append((split.test_labels, placed.predicted, placed.confidence))
    reliability = Reliability.of(*map(np.concatenate, zip(*outcomes, strict=True)), n_classes)
    return MapScores(*np.mean(scores, axis=0), reliability.error)


@cache
def public_scores(name: str, kappa: float = 1, lens: float = 1) -> MapScores:
    return map_scores(public_table(name), kappa=kappa, lens=lens)


def picture_score(split: Split, train: Floats, test: Floats) -> float:
    """Of a vote among the ten nearest training rows in the picture."""
    return _score(KNeighborsClassifier(10), replace(split, train=train, test=test))


def _score(model: ClassifierMixin, split: Split) -> float:
    """Each class's votes are divided by its size, which is what balanced accuracy rewards."""
    votes = model.fit(split.train, split.train_labels).predict_proba(split.test)
    predicted = (votes / np.bincount(split.train_labels)).argmax(axis=1)
    with warnings.catch_warnings(action="ignore"):  # Of a class too rare to be held out.
        return float(balanced_accuracy_score(split.test_labels, predicted))


def _umap(split: Split) -> float:
    from umap import UMAP

    train, test = map(MinMaxScaler().fit(split.train).transform, (split.train, split.test))
    with warnings.catch_warnings(action="ignore"):
        model = UMAP(random_state=split.seed).fit(train, split.train_labels)
        return picture_score(split, model.embedding_, model.transform(test))


def _peer(score: Callable[[Split], float]) -> Callable[[str], float]:
    return lambda name: float(np.mean([*map(score, splits(public_table(name)))]))


ROWS: dict[str, Callable[[str], float]] = {
    "Picture, κ=0": lambda name: public_scores(name, kappa=0).picture,
    PICTURE: lambda name: public_scores(name).picture,
    f"{PICTURE}, `lens=0`": lambda name: public_scores(name, lens=0).picture,
    CLASSIFIER: lambda name: public_scores(name).classifier,
    f"{CLASSIFIER}, `lens=0`": lambda name: public_scores(name, lens=0).classifier,
    **({"Picture, supervised UMAP": _peer(_umap)} if find_spec("umap") else {}),
    "Logistic regression": _peer(
        lambda s: _score(make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)), s)
    ),
    FOREST: _peer(lambda split: _score(RandomForestClassifier(random_state=0), split)),
}


def _printed(names: Iterable[str]) -> dict[str, Floats]:
    names, rows = list(names), {}
    click.echo(f"\n| | {' | '.join(names)} | Mean |\n{'|---' * (len(names) + 2)}|")
    for title, score in ROWS.items():
        rows[title] = row = np.array([*map(score, names)])
        click.echo(f"| {title} | {' | '.join(f'{x:.3f}' for x in [*row, row.mean()])} |")
    return rows


def field() -> Iterator[Check]:
    rows = _printed(FIELD)
    ours, forest = rows[PICTURE].mean(), rows[FOREST].mean()
    target = f"≥ the forest's {forest:.3f}"
    yield Check(f"{PICTURE}, on field tables", f"{ours:.3f}", target, bool(ours >= forest))


def tidy() -> Iterator[Check]:
    rows = _printed(TIDY)
    for title, least in ((PICTURE, MIN_PICTURE), (CLASSIFIER, MIN_CLASSIFIER)):
        mean = rows[title].mean()
        yield Check(f"{title}, on tidy tables", f"{mean:.3f}", f"≥ {least}", bool(mean >= least))
    change = np.min(rows[CLASSIFIER] - rows[f"{CLASSIFIER}, `lens=0`"])
    yield Check(
        "The lens's worst effect on a classifier",
        f"{change:+.3f}",
        f"≥ -{MOST_LOSS}",
        change >= -MOST_LOSS,
    )


def over_kappa() -> Iterator[Check]:
    sweeps = {name: [public_scores(name, kappa) for kappa in KAPPAS] for name in TIDY}
    worst = max(each.topographic_error for sweep in sweeps.values() for each in sweep)
    yield Check(
        "Topographic error, the worst at any κ",
        f"{worst:.3f}",
        f"≤ {MAX_TOPOGRAPHIC_ERROR}",
        worst <= MAX_TOPOGRAPHIC_ERROR,
    )
    yield from (gradual(name, sweeps[name]) for name in ("vehicle", "letter"))


def gradual(name: str, sweep: list[MapScores]) -> Check:
    steps = np.diff([each.csi for each in sweep])
    share = steps.max() / steps.sum()
    return Check(
        f"Held-out CSI over κ, {name}",
        f"{' '.join(f'{each.csi:.2f}' for each in sweep)}: {share:.0%} in one quarter",
        f"≤ {MAX_SHARE_OF_RISE:.0%}",
        bool(0 < share <= MAX_SHARE_OF_RISE),
    )
