"""Kohonen's self-organising map, in batches, from the same start as the STA."""

from dataclasses import replace

import numpy as np

from sta_core.fitting.gradients import weighted_offsets
from sta_core.fitting.initialisation import initial_network
from sta_core.fitting.minibatches import batch_index
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.schedule import width_at
from sta_core.model.network import Network, nearest
from sta_core.model.rows import Rows

# The share of the way to its rows' mean that a busy unit moves in the first step.
FIRST_RATE = 0.3


def train_som(rows: Rows, recipe: Recipe) -> Network:
    """With untrained heads. The recipe gives the grid, widths, length and seed."""
    start = initial_network(rows, recipe)[0]
    prototypes = start.prototypes
    total, size = recipe.total_steps(len(rows)), recipe.batch_size(len(rows))
    for step in range(total):
        values = rows.values[batch_index(len(rows), size, recipe.seed, step)]
        width = width_at(step / total, recipe)
        neighbourhood = recipe.grid.neighbourhood(nearest(values, prototypes), width)
        mass = neighbourhood.sum(axis=0)
        # A unit that few rows reach moves less, as it does when the rows come one at a time.
        shares = neighbourhood / np.maximum(mass, mass.mean())
        rate = FIRST_RATE * (1 - step / total)
        prototypes = prototypes + rate * weighted_offsets(shares, values, prototypes)
    return replace(start, prototypes=prototypes)
