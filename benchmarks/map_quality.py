"""Measure the order of the paper's maps, and exit 1 on a miss.

    python -m benchmarks.map_quality --data-dir FOLDER_WITH_ACTIVITY_NPZ

Each data set is trained two ways: by `STA.fit` on all its rows, and as the dashboard does it, on
the preprocessed training rows. Every figure is a mean over the seeds.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from sklearn.manifold import trustworthiness

from sta_core import STA
from sta_core.arrays import Floats, Ints
from sta_core.measures.quality import evaluate
from sta_explorer.tables.bundled.catalog import load_dataset, needs_download
from sta_explorer.tables.columns.split import held_out_rows
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.preprocess import Preprocessor

SETS = ("three-clusters", "four-clusters", "iris", "bupa", "wine", "digits", "activity")
KAPPAS = (0, 0.25, 0.5, 0.75, 1)

MAX_TOPOGRAPHIC_ERROR = 0.15
# With no lens, only the map at κ=0 is held to that.
MAX_ERROR_WITHOUT_LENS = 0.25
MIN_TRUSTWORTHINESS = 0.92
# Of training rows, so only with no lens: the default is not meant to memorise.
MIN_CSI_RISE = {"bupa": 0.15, "digits": 0.06, "activity": 0.06}
# A rise is gradual if CSI goes up at every kappa, and no one step takes more than this share of it.
MAX_SHARE_OF_RISE = 0.6

# Trustworthiness needs every pairwise distance.
TRUSTWORTHINESS_ROWS = 3000


@dataclass(frozen=True)
class Problem:
    """An estimator with the paper's settings, and the rows to fit it on."""

    model: STA
    features: Floats
    labels: Ints
    held_out: Ints


@dataclass(frozen=True)
class Sweep:
    """Means over the seeds. The arrays have one figure for each of `KAPPAS`."""

    csi: Floats
    topographic_error: Floats
    trustworthiness: float
    seconds: float


def on_all_rows(dataset: Dataset, seed: int) -> Problem:
    features = dataset.table[dataset.features(dataset.default_label)].to_numpy(np.float32)
    labels = dataset.classes(dataset.default_label).codes
    return Problem(_model(dataset, seed, scale=True), features, labels, np.zeros(len(labels), bool))


def as_the_dashboard(dataset: Dataset, seed: int) -> Problem:
    held_out = held_out_rows(dataset, None, seed)
    preprocessor = Preprocessor.fit(dataset, dataset.features(dataset.default_label), ~held_out)
    labels = dataset.classes(dataset.default_label).codes
    features = preprocessor.transform(dataset.table)
    return Problem(_model(dataset, seed, scale=False), features, labels, held_out)


WAYS: dict[str, Callable[[Dataset, int], Problem]] = {
    "all": on_all_rows,
    "split": as_the_dashboard,
}


def _model(dataset: Dataset, seed: int, *, scale: bool) -> STA:
    paper = dataset.paper
    assert paper is not None
    return STA(grid=paper.grid, n0=paper.n0, n_inf=paper.n_inf, random_state=seed, scale=scale)


def fit(problem: Problem, kappa: float) -> tuple[dict[str, float | None], float]:
    """Fit the problem's model: its training measures and its seconds."""
    model, train = problem.model.set_params(kappa=kappa), ~problem.held_out
    features, labels = problem.features[train], problem.labels[train]
    began = time.perf_counter()
    model.fit(features, labels)
    seconds = time.perf_counter() - began
    rows = model.to_rows(problem.features)
    rows = replace(rows, labels=problem.labels, n_classes=len(model.classes_))
    result = evaluate(model.map_.network, rows.take(train), rows.take(problem.held_out))
    return result.train, seconds


def trust(problem: Problem) -> float:
    """Trustworthiness of the fitted model's grid positions, against the scaled features."""
    model, train = problem.model, np.flatnonzero(~problem.held_out)
    features = problem.features[np.random.default_rng(0).permutation(train)[:TRUSTWORTHINESS_ROWS]]
    scaled = model.scaling_.apply(features)
    places = model.map_.grid.positions[model.map_.place(model.to_rows(features)).unit]
    return float(trustworthiness(scaled, places, n_neighbors=10))


def sweep(problems: Sequence[Problem]) -> Sweep:
    figures, trusts = [], []
    for problem in problems:
        for kappa in KAPPAS:
            measures, seconds = fit(problem, kappa)
            figures.append((measures["csi"], measures["topographic_error"], seconds))
            if kappa == 0:
                trusts.append(trust(problem))
    csi, topographic, times = np.reshape(figures, (len(problems), -1, 3)).mean(axis=0).T
    return Sweep(csi, topographic, float(np.mean(trusts)), float(times.mean()))


def misses(name: str, result: Sweep, lens: float) -> Iterator[str]:
    most = MAX_TOPOGRAPHIC_ERROR if lens else MAX_ERROR_WITHOUT_LENS
    if result.topographic_error[0] > MAX_TOPOGRAPHIC_ERROR or result.topographic_error.max() > most:
        yield "topographic error is too high"
    if result.trustworthiness < MIN_TRUSTWORTHINESS:
        yield f"trustworthiness is below {MIN_TRUSTWORTHINESS}"
    if name in MIN_CSI_RISE and not lens:
        steps = np.diff(result.csi)
        if steps.sum() < MIN_CSI_RISE[name]:
            yield f"CSI rises by less than {MIN_CSI_RISE[name]}"
        if steps.min() <= 0 or steps.max() > MAX_SHARE_OF_RISE * steps.sum():
            yield "CSI does not rise gradually"


def report_sweeps(
    name: str, dataset: Dataset, seeds: Sequence[int], hexagonal: bool, lens: float
) -> Iterator[str]:
    """Print a row for each way of training, and yield the misses."""
    for way, prepare in WAYS.items():
        problems = [prepare(dataset, seed) for seed in seeds]
        for problem in problems:
            problem.model.set_params(hexagonal=hexagonal, lens=lens)
        result = sweep(problems)
        cells = (
            name,
            way,
            f"{result.trustworthiness:.3f}",
            f"{result.topographic_error[0]:.3f}",
            f"{result.topographic_error.max():.3f}",
            " ".join(f"{csi:.3f}" for csi in result.csi),
            f"{result.csi[-1] - result.csi[0]:+.3f}",
            f"{result.seconds:.1f}",
        )
        click.echo(f"| {' | '.join(cells)} |")
        yield from (f"{name} ({way}): {miss}" for miss in misses(name, result, lens))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(SETS))
@click.option("--data-dir", type=click.Path(path_type=Path), help="Where activity.npz is.")
@click.option("--seed", "seeds", type=int, multiple=True, default=(0, 1, 2), show_default=True)
@click.option("--hexagonal", is_flag=True, help="Train on hexagons.")
@click.option("--lens", default=1.0, help="0 is the paper's network.")
def main(
    names: Sequence[str], data_dir: Path | None, seeds: Sequence[int], hexagonal: bool, lens: float
) -> None:
    click.echo("| Data | Rows | Trust | TE, κ=0 | Worst TE | CSI, κ=0 to 1 | Rise | Seconds |")
    click.echo("|---" * 8 + "|")
    missed: list[str] = []
    for name in sorted(names or SETS, key=SETS.index):
        if needs_download(name, data_dir):
            click.echo(f"Skipped {name}: pass --data-dir, a folder with activity.npz.", err=True)
        else:
            missed += report_sweeps(name, load_dataset(name, data_dir), seeds, hexagonal, lens)
    for miss in missed:
        click.echo(f"MISSED {miss}", err=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
