"""Fig. 2c: which settings merge two distant blobs that share a label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from benchmarks.reproduce.drawing import add_legend, draw_map, panels
from benchmarks.reproduce.study import Study
from sta_core.arrays import Ints
from sta_core.grid import Grid
from sta_core.measures import Evaluation, evaluate
from sta_core.training import advance, start

SHARED, APART = "three-clusters", "four-clusters"
DISTANT_BLOBS = (2, 3)
MERGING = {"n0": 5000.0, "prototype_rate": 20.0, "output_rate": 0.15}
# A merge comes and goes with the seed, so it takes many, and none that helped to choose MERGING.
SEEDS = range(100, 110)
MERGED_CONTACT = 0.9
TRIALS: dict[str, dict[str, float]] = {
    "Default": {},
    "Anchor 0": {"anchor": 0},
    "σ × 0.3": {"sigma": 0.3},
    "σ × 4": {"sigma": 4},
    "2,000 epochs, anchor 0": {"epochs": 2000, "anchor": 0},
    "**Merging**: N₀ 5,000, prototype rate 20, output rate 0.15": MERGING,
    "Merging, but κ=0": MERGING | {"kappa": 0},
    "Merging, but N₀ 20": MERGING | {"n0": 20},
    "Merging, but prototype rate 1": MERGING | {"prototype_rate": 1},
    "Merging, but output rate 1": MERGING | {"output_rate": 1},
    "Merging, but anchor 0": MERGING | {"anchor": 0},
}
RANDOM_START_TRIALS: dict[str, dict[str, float]] = {
    "Random start": {},
    "Random start, anchor 0": {"anchor": 0},
}


def blobs(study: Study, seed: int) -> Ints:
    """Each training row's blob. The two cluster sets have the same rows and the same split."""
    return study.split(APART, seed).data.train.labels


def contact(grid: Grid, first: Ints, second: Ints) -> float:
    """The share of two groups' rows that are on or beside a unit with a row of the other group."""
    near = grid.adjacent(first[:, None], second) | (first[:, None] == second)
    return float(np.concatenate([near.any(axis=1), near.any(axis=0)]).mean())


def blob_contact(study: Study, run: Evaluation, seed: int) -> float:
    units, blob = run.train_placement.unit, blobs(study, seed)
    return contact(run.map.grid, *(units[blob == number] for number in DISTANT_BLOBS))


def merging_table(study: Study) -> Iterator[str]:
    yield "| At κ=1 | Merges (contact) | With two labels | Units | Held-out error | TE |"
    yield "|---" * 6 + "|"
    for trials, run in ((TRIALS, Study.run), (RANDOM_START_TRIALS, _from_a_random_start)):
        for title, settings in trials.items():
            runs = (
                [run(study, name, **{"kappa": 1, **settings, "seed": s}) for s in SEEDS]
                for name in (SHARED, APART)
            )
            yield f"| {title} | {' | '.join(_cells(study, *runs))} |"


def merging_figure(study: Study) -> Figure:
    """The first seed with the closest contact, beside its controls."""
    merged = {seed: study.run(SHARED, kappa=1, seed=seed, **MERGING) for seed in SEEDS}
    seed = max(SEEDS, key=lambda seed: blob_contact(study, merged[seed], seed))
    figure, (row,) = panels(f"Fig. 2c: blobs C and D in their own colours (seed {seed})", 1, 4)
    shown = {
        "Default, one label, κ=1": study.run(SHARED, kappa=1, seed=seed),
        "Merging, κ=0": study.run(SHARED, kappa=0, seed=seed, **MERGING),
        "Merging, one label, κ=1": merged[seed],
        "Merging, two labels, κ=1": study.run(APART, kappa=1, seed=seed, **MERGING),
    }
    for axes, (title, run) in zip(row, shown.items(), strict=True):
        draw_map(axes, run.map.grid, run.train_placement.position, blobs(study, seed))
        axes.set(title=title, xlabel=f"contact {blob_contact(study, run, seed):.0%}")
    add_legend(figure, study.split(APART).classes.names)
    return figure


def _cells(study: Study, shared: list[Evaluation], apart: list[Evaluation]) -> Iterator[str]:
    for runs in (shared, apart):
        shares = [blob_contact(study, run, s) for s, run in zip(SEEDS, runs, strict=True)]
        yield f"{sum(share >= MERGED_CONTACT for share in shares)} ({np.mean(shares):.0%})"
    held = [
        len(np.unique(run.train_placement.unit[np.isin(blobs(study, seed), DISTANT_BLOBS)]))
        for seed, run in zip(SEEDS, shared, strict=True)
    ]
    yield f"{np.mean(held):.0f}"
    yield f"{np.array([run.held_out['prediction_error'] for run in shared]).mean():.1%}"
    yield f"{np.array([run.train['topographic_error'] for run in shared]).mean():.2f}"


def _from_a_random_start(study: Study, name: str, **settings: float) -> Evaluation:
    recipe = study.recipe(name, **settings)
    data = study.split(name, recipe.seed).data
    state = start(data.train, recipe)
    anywhere = np.random.default_rng(recipe.seed).random(state.network.prototypes.shape, np.float32)
    state = replace(state, network=replace(state.network, prototypes=anywhere))
    state = advance(state, data.train, recipe, recipe.total_steps(len(data.train)))
    return evaluate(state.network, data.train, data.held_out)
