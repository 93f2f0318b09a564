"""One family of methods, scored over several seeds."""

from sta_core.clusterers.maps import MAPS, score_map
from sta_core.clusterers.trial import Counts, Score, Trial
from sta_core.clustering import require_clusters
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows

FAMILIES = (*MAPS, "direct")


def compare_clusterers(
    train: Rows,
    held_out: Rows,
    recipe: Recipe,
    k: int,
    counts: Counts | None = None,
    repeats: int = 5,
    *,
    family: str,
) -> list[Score]:
    """Score each method of `family` at `k` clusters, with seeds from `recipe.seed` upward.

    `counts` are the raw non-negative counts of the training and the held-out rows. Only the
    sequential information bottleneck reads them, and without them it is left out.
    """
    if family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}.")
    if repeats < 1:
        raise ValueError(f"repeats must be at least 1, not {repeats}.")
    require_clusters(k)
    trial = Trial.of(train, held_out, recipe.seed)
    seeds = range(recipe.seed, recipe.seed + repeats)
    if family in MAPS:
        return score_map(family, trial, recipe, k, seeds)
    if counts is not None and [len(part) for part in counts] != [len(train), len(held_out)]:
        raise ValueError("counts must have a line for each training row and each held-out row.")
    from sta_core.clusterers.direct import score_direct  # Slow, and only a worker needs it.

    return score_direct(trial, counts, k, seeds)
