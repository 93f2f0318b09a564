"""Yin's visualisation-induced SOM, whose prototypes keep an even spacing, in batches."""

from dataclasses import replace

import numpy as np

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats
from sta_core.fitting.gradients import weighted_offsets
from sta_core.fitting.initialisation import initial_network
from sta_core.fitting.minibatches import batch_index
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import width_at
from sta_core.fitting.som import FIRST_RATE
from sta_core.model.grid import Grid
from sta_core.model.network import Network, nearest, squared_distances
from sta_core.model.rows import Rows

# The map's longer side spans this many standard deviations of the first principal component.
SPAN = 4.0
_SPACING_ROWS = 2_000
# Stands in for the spacing of identical rows.
_MIN_SPACING = 1e-6


def train_visom(rows: Rows, recipe: Recipe) -> Network:
    """From the same start, rates and widths as `train_som`."""
    start = initial_network(rows, recipe)[0]
    grid, prototypes = start.grid, start.prototypes
    spacing = _spacing(rows.values[sample_index(len(rows), _SPACING_ROWS, 0)], grid)
    total, size = recipe.total_steps(len(rows)), recipe.batch_size(len(rows))
    for step in range(total):
        values = rows.values[batch_index(len(rows), size, recipe.seed, step)]
        width, rate = width_at(step / total, recipe), FIRST_RATE * (1 - step / total)
        prototypes = prototypes + rate * visom_move(values, prototypes, grid, width, spacing)
    return replace(start, prototypes=prototypes)


def visom_move(
    values: Floats, prototypes: Floats, grid: Grid, width: float, spacing: float
) -> Floats:
    """Each unit k's move at a rate of 1: over the rows x, with winners v, a weighted mean of

        h (x - w_v) + h (w_v - w_k) (|w_v - w_k| / (spacing × grid distance) - 1)

    The first term moves the winner's neighbours along with it. The second is a spring.
    """
    winners, positions = nearest(values, prototypes), grid.positions
    neighbourhood, won = grid.neighbourhood(winners, width), prototypes[winners]
    # Most of a large map is out of every winner's reach, so only the pairs within it get a spring.
    reached = np.flatnonzero(neighbourhood > 0)
    row, unit = np.divmod(reached, grid.n_units)
    x, y = positions.T
    on_grid = (x[winners][row] - x[unit]) ** 2 + (y[winners][row] - y[unit]) ** 2
    apart = squared_distances(won, prototypes).take(reached).clip(min=0)
    # The floor only touches the winner itself, whose spring has no length.
    stretch = np.sqrt(apart / on_grid.clip(min=0.5)) / spacing - 1
    springs = np.zeros_like(neighbourhood)
    springs.put(reached, neighbourhood.take(reached) * stretch)

    mass, tension = neighbourhood.sum(axis=0), springs.sum(axis=0)
    move: Floats = neighbourhood.T @ (values - won) + weighted_offsets(springs, won, prototypes)
    # As in the SOM, a unit that few rows reach moves less. No spring pulls one past its winners.
    move /= np.maximum(np.maximum(mass, mass.mean()), tension)[:, None]
    return move


def _spacing(values: Floats, grid: Grid) -> float:
    """λ: the distance that neighbouring prototypes keep."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    deviation = np.linalg.norm(centred, ord=2) / np.sqrt(len(values))
    return max(float(SPAN * deviation / grid.positions.max()), _MIN_SPACING)
