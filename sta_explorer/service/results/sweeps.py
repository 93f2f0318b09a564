"""A sweep: one start, many κ, several seeds, and the same again on shuffled labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sta_core.analysis.gain import Marks
from sta_core.analysis.verdict import VERDICT_KAPPA
from sta_core.model.target import Target
from sta_explorer.service.jobs import STILL, Job
from sta_explorer.service.results.gains import Gains
from sta_explorer.service.setting_fields import Range
from sta_explorer.service.settings import SETTINGS, RunSettings
from sta_explorer.service.training.training_data import LIVE_ROWS, Measures, TrainingData

KAPPAS = tuple(step / 10 for step in range(11))
"""The maps that the slider scrubs through."""
SWEPT_KAPPAS = KAPPAS[::2]
# Large data gets only these maps unasked. Its first map and the verdict's are two of them.
FEW_KAPPAS = (0.0, 0.5, 1.0)
# Units × rows seen, which keeps an unasked-for sweep to seconds.
MOST_IDLE_WORK = 40_000_000
DEFAULT_SEEDS = 3
SEED_COUNT = Range("The number of seeds", 1, 10, whole=True)
PARTS = ("train", "held_out")


@dataclass(frozen=True)
class Sweep:
    settings: RunSettings
    """Resolved, with a label. Its own κ plays no part."""
    kappas: Sequence[float] = SWEPT_KAPPAS
    seeds: int = DEFAULT_SEEDS

    def job(self, kappa: float, repeat: int = 0, *, shuffled: bool = False) -> Job:
        """The first seed's maps are the very runs that Explore shows; the others need no frames."""
        seed = (self.settings.seed + repeat) % int(SETTINGS["seed"].high + 1)
        task = STILL if repeat or shuffled else None
        shuffled |= self.settings.shuffled
        return Job(self.settings).varied(task, kappa=kappa, seed=seed, shuffled=shuffled)

    def verdict_jobs(self) -> tuple[Job, Job]:
        """The map that is tested, and the rest of the evidence: see `verdict_facts`.

        Neither has assigned labels, which were drawn on a map that had seen the tested ones.
        """
        tested = self.job(VERDICT_KAPPA).varied(edits=None)
        # Partitioned terms are chosen with the labels of rows that folds go on to hold out.
        return tested, tested.varied("verdict", partitioned=False)

    def jobs(self) -> list[Job]:
        """In the order that a person would like to see them finish."""
        points = (
            self.job(kappa, repeat, shuffled=shuffled)
            for repeat in range(self.seeds)
            for shuffled in (False, True)
            for kappa in self.kappas
        )
        return list(dict.fromkeys([*self.verdict_jobs(), *points]))

    def points(self, measured: Mapping[Job, Measures]) -> list[dict[str, Any]]:
        """For each κ, the mean and the range over the seeds that have finished."""

        def summary(kappa: float, shuffled: bool) -> dict[str, Any]:
            jobs = (self.job(kappa, n, shuffled=shuffled) for n in range(self.seeds))
            return _summary([measured[job] for job in jobs if job in measured])

        return [
            {"kappa": kappa, **summary(kappa, False), "shuffled": summary(kappa, True)}
            for kappa in self.kappas
        ]

    def true_jobs(self) -> list[Job]:
        return [self.job(kappa, n) for n in range(self.seeds) for kappa in self.kappas]

    def gains(self, marks_of: Callable[[Job], Marks | None], target: Target) -> Gains:
        """Once `true_jobs` are done. A split with nothing to score is left out."""
        found = {
            kappa: [marks for n in range(self.seeds) if (marks := marks_of(self.job(kappa, n)))]
            for kappa in self.kappas
        }
        return Gains.of(found, target)


def unasked_sweep(settings: RunSettings, data: TrainingData) -> Sweep:
    """Explore's, whose maps give the κ to use. It is the same whichever κ is on show."""
    recipe = settings.model_copy(update={"kappa": VERDICT_KAPPA}).recipe()
    work = recipe.grid.n_units * recipe.rows_seen(len(data.train))
    is_small = len(data.is_held_out) <= LIVE_ROWS and work <= MOST_IDLE_WORK
    return Sweep(settings, KAPPAS if is_small else FEW_KAPPAS, seeds=1)


def _summary(runs: list[Measures]) -> dict[str, Any]:
    summary: dict[str, Any] = {"runs": len(runs), "range": {}}
    for part in PARTS:
        values = {
            name: [value for run in runs if (value := run[part][name]) is not None]
            for name in (runs[0][part] if runs else ())
        }
        summary[part] = {name: float(np.mean(v)) if v else None for name, v in values.items()}
        summary["range"][part] = {name: [min(v), max(v)] for name, v in values.items() if v}
    return summary
