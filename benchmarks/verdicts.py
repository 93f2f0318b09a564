"""How often the verdict is fooled, how often it finds a planted effect, and what it remarks on.

    python -m benchmarks.verdicts [random] [sites] [public] [--draws 16] [--public FOLDER]

Each table goes the way of an upload, so its groups are measured. The public tables are fetched
into FOLDER. It exits 1 if a target is missed.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.comparing import header, row
from benchmarks.supervised.public import SOURCES, fetch
from benchmarks.verdict_tables import EFFECT, EFFECT_IN_A_SITE, TABLES, sites
from sta_core.model.target import CLASSES
from sta_explorer.service.results.findings import findings_of
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.results.verdict import Verdict
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import judge_here, train_here
from sta_explorer.service.training.scrutiny import Scrutiny, scrutinise
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.suggest.group_search import find_grouping
from sta_explorer.tables.table import Table

MOST_FALSE_ALARMS, LEAST_FOUND, LEAST_COVERED, MOST_WITH_FINDINGS = 0.02, 0.9, 0.9, 0.1
SITE_TABLES = 200
# Cross-validation trains eight maps, so those are small and short.
GRID, ROWS_SEEN, FEW_ROWS = (6, 7), 16_000, 200
TIMED = ("scat", "hpc", "churn", "golub", "letter", "attrition")


def opened(frame: pd.DataFrame, seed: int, **chosen: Any) -> tuple[Dataset, Sweep, Scrutiny]:
    """A table in which no group is found gets the usual map, which is the best at being fooled."""
    dataset = build_dataset(Table(frame=frame), Choices(labels=["class"]))
    if dataset.grouping or len(frame) < FEW_ROWS:
        chosen |= {"grid": GRID, "epochs": min(ROWS_SEEN / len(frame), 200)}
    settings = RunSettings(seed=seed, **chosen).resolve(dataset)
    # The scores under the other answers have no part in the verdict.
    return dataset, Sweep(settings), replace(scrutinise(dataset, settings), others={})


def verdict(frame: pd.DataFrame, seed: int) -> Verdict:
    return judge_here(*opened(frame, seed))


def kind(frame: pd.DataFrame, seed: int, **chosen: Any) -> str:
    """No map is trained where the test within the sites has the last word."""
    dataset, sweep, scrutiny = opened(frame, seed, **chosen)
    findings = findings_of(dataset, scrutiny.facts, CLASSES, None)
    if any(each.ruling for each in findings):
        return "confounded"
    if any(each.defence for each in findings):
        return "real"
    return judge_here(dataset, sweep, scrutiny).kind


def covers_chance(found: Verdict) -> bool:
    """A map can truly score under chance: on numbers, or on a stretch between others."""
    return found.interval is not None and found.interval[0] <= found.chance


def random_labels(draws: int) -> bool:
    header("Table", "Random labels called real", "Interval reaches chance", "Planted effect found")
    planted, counts = max(draws // 3, 1), []
    for place, (name, make) in enumerate(TABLES.items()):
        noise, effects = (
            [verdict(make(np.random.default_rng([place, n]), effect), n) for n in range(count)]
            for effect, count in ((0, draws), (EFFECT, planted))
        )
        alarms, found = (sum(v.kind == "real" for v in each) for each in (noise, effects))
        counts.append([alarms, sum(map(covers_chance, noise)), found])
        row(name, *map("{} of {}".format, counts[-1], (draws, draws, planted)))
    totals, tried = np.sum(counts, axis=0), len(TABLES) * np.array([draws, draws, planted])
    row("All", *map("{} of {}".format, totals, tried))
    shares = totals / tried
    return bool(
        shares[0] <= MOST_FALSE_ALARMS and shares[1] >= LEAST_COVERED and shares[2] >= LEAST_FOUND
    )


def site_labels() -> bool:
    header("The label", "The site", "Real", "Confounded", "Neither")
    is_met = True
    for effect, count in ((0, SITE_TABLES), (EFFECT_IN_A_SITE, SITE_TABLES)):
        for taken_out in ((), ("origin",)):
            frames = (sites(np.random.default_rng([1_000, n]), effect) for n in range(count))
            kinds = Counter(kind(f, n, regress_out=taken_out) for n, f in enumerate(frames))
            real, confounded = kinds["real"], kinds["confounded"]
            row(
                "Has an effect within sites" if effect else "Follows only the site",
                "Taken out" if taken_out else "Left in",
                *(f"{n} of {count}" for n in (real, confounded, count - real - confounded)),
            )
            is_met &= real >= LEAST_FOUND * count if effect else real <= MOST_FALSE_ALARMS * count
    return is_met


def public_tables(folder: Path) -> bool:
    """Every finding counts as a wrong one, though some are fair."""
    fetch(folder)
    found, costs = {}, {}
    for name in SOURCES:
        dataset = build_dataset(read_table(folder / f"{name}.csv"), Choices(labels=["label"]))
        settings = RunSettings().resolve(dataset)
        facts = scrutinise(dataset, settings).facts
        found[name] = [
            *([f"groups: {dataset.grouping.column}"] if dataset.grouping else []),
            *(f"leak: {column}" for column in facts["leaks"]),
            *(f"{each['outcome']}: {each['column']}" for each in facts["confounders"]),
        ]
        if name in TIMED:
            began = time.process_time()
            find_grouping(dataset)
            searched = time.process_time()
            train_here(dataset, settings)
            costs[name] = (searched - began) / (time.process_time() - searched)
    header("Public table", "Findings")
    remarked = [name for name in found if found[name]]
    for name in remarked:
        row(name, "; ".join(found[name]))
    row("All", f"{len(remarked)} of {len(found)} have any")
    header("Public table", "The search for groups, in training runs")
    for name, cost in costs.items():
        row(name, cost)
    return len(remarked) <= MOST_WITH_FINDINGS * len(found) and max(costs.values()) < 1


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["random", "sites", "public"]))
@click.option("--draws", default=16, help="Of random labels for each table; a third are planted.")
@click.option("--public", "folder", type=click.Path(path_type=Path), default="public-tables")
def main(parts: tuple[str, ...], draws: int, folder: Path) -> None:
    runs: dict[str, Callable[[], bool]] = {
        "random": lambda: random_labels(draws),
        "sites": site_labels,
        "public": lambda: public_tables(folder),
    }
    with threadpool_limits(1):
        missed = [part for part in parts or runs if not runs[part]()]
    if missed:
        sys.exit(f"MISSED: {', '.join(missed)}")


if __name__ == "__main__":
    main()
