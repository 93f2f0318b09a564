"""Time the pictures' features, and score the multi-net on held-out pictures.

    python -m benchmarks.pictures [--seeds N] [--kappa K]

It exits 1 if the features are too slow, or the multi-net is behind nearest neighbours.
"""

import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from sta_explorer.service.results.multinet import MultiNet, paired_settings
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import train_here
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.dataset import Dataset

MOST_SECONDS = 20
# The multi-net's constants were chosen on seeds 0 to 9, and a draft was scored on 100 to 109.
FIRST_SEED = 200
RIVALS = ("nearest neighbours", "neighbours through the lens")


def timed_load(cache_dir: Path, title: str) -> tuple[Dataset, float]:
    began, began_working = time.perf_counter(), time.process_time()
    dataset = load_dataset("pictures", cache_dir=cache_dir)
    seconds, working = time.perf_counter() - began, time.process_time() - began_working
    click.echo(f"{title}: {seconds:.2f} s, with {working:.2f} s of processor time")
    return dataset, seconds


def scores(dataset: Dataset, settings: RunSettings) -> dict[str, dict[str, float]]:
    """Of the two runs that the page joins."""
    net = MultiNet(*(train_here(dataset, side) for side in paired_settings(dataset, settings)))
    lensed = net.scores(through_lens=True)
    return {
        task: figures | {RIVALS[1]: lensed[task][RIVALS[0]]}
        for task, figures in net.scores().items()
    }


def precision(dataset: Dataset, seeds: range, kappa: float) -> list[str]:
    runs = [scores(dataset, RunSettings(data="pictures", seed=s, kappa=kappa)) for s in seeds]
    methods, missed = list(runs[0]["annotation"]), []
    click.echo(f"\n| Precision at 5 | {' | '.join(methods)} | Seeds level or ahead of each rival |")
    click.echo("|---" * (len(methods) + 2) + "|")
    for task in runs[0]:
        found = {method: np.array([run[task][method] for run in runs]) for method in methods}
        leads = {rival: found["multi-net"] - found[rival] for rival in RIVALS}
        cells = (f"{figures.mean():.3f} ± {figures.std():.3f}" for figures in found.values())
        ahead = ", ".join(str(np.count_nonzero(lead >= 0)) for lead in leads.values())
        click.echo(f"| {task} | {' | '.join(cells)} | {ahead} of {len(runs)} |")
        missed += [f"{task} is behind {rival}" for rival, lead in leads.items() if lead.mean() < 0]
    return missed


@click.command(help=__doc__)
@click.option("--seeds", type=click.IntRange(min=1), default=20, show_default=True)
@click.option(
    "--kappa", type=click.FloatRange(0, 1), default=RunSettings().kappa, show_default=True
)
def main(seeds: int, kappa: float) -> None:
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        dataset, seconds = timed_load(Path(scratch), "Measuring the pictures")
        timed_load(Path(scratch), "Opening them again")
        missed = precision(dataset, range(FIRST_SEED, FIRST_SEED + seeds), kappa)
    if seconds > MOST_SECONDS:
        missed.append(f"the features took over {MOST_SECONDS} s")
    for miss in missed:
        click.echo(f"MISSED {miss}", err=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
