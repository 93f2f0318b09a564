"""The methods that put each row on a unit of a grid."""

from sta_core.arrays import Floats
from sta_core.baselines.fitted import Fitted
from sta_core.grid import Grid
from sta_core.recipe import Recipe
from sta_core.rows import Rows
from sta_core.som import train_som
from sta_core.trained_map import winning_units
from sta_core.training import train


def sta(rows: Rows, recipe: Recipe) -> Fitted:
    return _on_units(recipe.grid, train(rows, recipe).network.prototypes)


def som(rows: Rows, recipe: Recipe) -> Fitted:
    return _on_units(recipe.grid, train_som(rows, recipe))


def _on_units(grid: Grid, prototypes: Floats) -> Fitted:
    cells = grid.positions.astype(prototypes.dtype)
    return Fitted(lambda values: cells[winning_units(values, prototypes)])
