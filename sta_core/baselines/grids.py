"""The methods that place rows on a grid of units."""

from sta_core.baselines.fitted import Fitted
from sta_core.network import Network
from sta_core.readout import read_out
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.som import train_som
from sta_core.training import train


def sta(rows: Rows, recipe: Recipe) -> Fitted:
    return _on_grid(train(rows, recipe).network)


def som(rows: Rows, recipe: Recipe) -> Fitted:
    return _on_grid(train_som(rows, recipe))


def _on_grid(network: Network) -> Fitted:
    return Fitted(lambda values: read_out(network, Rows.of(values)).position)
