"""The runs behind the figures and tables. Each is trained once, as the dashboard trains it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sta_core.arrays import Floats
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import train
from sta_core.measures.quality import Evaluation, evaluate
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import Preparation, prepare
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.dataset import Dataset

PLAIN_SETS = ("three-clusters", "four-clusters", "iris")
TANGLED_SETS = ("bupa", "activity", "mnist")
SETS = PLAIN_SETS + TANGLED_SETS
KAPPAS = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)
Network = dict[str, float]
NETWORKS: dict[str, Network] = {
    "the default": {},
    "the paper's network": {"lens": 0},
    "the paper's loss alone": {"lens": 0, "anchor": 0},
}


@dataclass(eq=False)
class Study:
    data_dir: Path | None
    seeds: range
    _datasets: dict[str, Dataset] = field(default_factory=dict)
    _splits: dict[tuple[str, int], Preparation] = field(default_factory=dict)
    _runs: dict[tuple[str, Recipe], Evaluation] = field(default_factory=dict)

    def dataset(self, name: str) -> Dataset:
        if name not in self._datasets:
            self._datasets[name] = load_dataset(name, self.data_dir)
        return self._datasets[name]

    def split(self, name: str, seed: int = 0) -> Preparation:
        if (name, seed) not in self._splits:
            self._splits[name, seed] = prepare(self.dataset(name), self._settings(name, seed=seed))
        return self._splits[name, seed]

    def recipe(self, name: str, **settings: float) -> Recipe:
        """The paper's grid, N₀ and N∞ for the set, under any other `settings`."""
        return self._settings(name, **settings).recipe()

    def run(self, name: str, **settings: float) -> Evaluation:
        recipe = self.recipe(name, **settings)
        if (name, recipe) not in self._runs:
            data = self.split(name, recipe.seed).data.for_map(recipe)
            network = train(data.train, recipe).network
            self._runs[name, recipe] = evaluate(network, data.train, data.held_out)
        return self._runs[name, recipe]

    def curves(self, name: str, measure: str, network: Network, rows: str = "train") -> Floats:
        """A measure of the `train` or `held_out` rows, shape (seeds, kappas)."""
        runs = (self.run(name, kappa=k, seed=s, **network) for s in self.seeds for k in KAPPAS)
        return np.reshape([getattr(run, rows)[measure] for run in runs], (-1, len(KAPPAS)))

    def _settings(self, name: str, **settings: float) -> RunSettings:
        return RunSettings.parse({"data": name, **settings}).resolve(self.dataset(name))
