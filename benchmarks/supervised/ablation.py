"""What each part of the recipe earns: the change in held-out scores at κ=1 when it is taken away.

    python -m benchmarks.supervised.ablation [PARTS]

It uses the tuning tables, and never those whose scores are published.
"""

from collections.abc import Sequence
from unittest.mock import patch

import click
import numpy as np

from benchmarks.supervised.classes import map_scores
from benchmarks.supervised.public import TUNING
from benchmarks.supervised.tables import public_table
from sta_core.arrays import Floats

# Each part's constant, and the value that turns it off.
PARTS = {
    "relevance": ("fitting.relevance.PLAIN_SHARE", 1),
    "discriminants": ("fitting.lens.MOST_DISCRIMINANT_SHARE", 0),
    "decay": ("fitting.lens.MOST_DECAY", 0),
    "widening": ("fitting.training.WIDENING", 0),
    "noise": ("fitting.noise.NOISE", 0),
    "class-weights": ("fitting.initialisation.MAX_CLASS_WEIGHT", 1),
    "larger-batches": ("fitting.recipe.MOST_BATCH", 64),
    "tightening": ("fitting.anchor.ALLOWED_DISORDER", 1),
    "agreement": ("model.positions.AGREEMENT", 0),
}


def scores() -> Floats:
    found = (map_scores(public_table(name), kappa=1) for name in TUNING)
    return np.array([(each.picture, each.classifier, each.topographic_error) for each in found])


@click.command(help=__doc__)
@click.argument("names", metavar="[PARTS]...", nargs=-1, type=click.Choice(list(PARTS)))
def main(names: Sequence[str]) -> None:
    whole = scores()
    click.echo("| Without | Picture | Classifier | Topographic error |\n|---|---|---|---|")
    click.echo(f"| nothing | {' | '.join(f'{mean:.3f}' for mean in whole.mean(axis=0))} |")
    for name in names or PARTS:
        constant, off = PARTS[name]
        with patch(f"sta_core.{constant}", off):
            changes = scores() - whole
        cells = (f"{c.mean():+.3f} ± {c.std(ddof=1) / len(c) ** 0.5:.3f}" for c in changes.T)
        click.echo(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
