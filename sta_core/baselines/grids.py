"""The methods that place rows on a grid of units."""

from sta_core.baselines.fitted import Fitted
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.som import train_som
from sta_core.fitting.training import train
from sta_core.model.network import Network
from sta_core.model.readout import read_out
from sta_core.model.rows import Rows


def sta(rows: Rows, recipe: Recipe) -> Fitted:
    return _on_grid(train(rows, recipe).network)


def som(rows: Rows, recipe: Recipe) -> Fitted:
    return _on_grid(train_som(rows, recipe))


def _on_grid(network: Network) -> Fitted:
    return Fitted(lambda values: read_out(network, Rows.of(values)).position)
