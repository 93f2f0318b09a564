"""Print the supervised map's scores and targets, and exit 1 on a miss. CASES picks targets.

UMAP comes with `uv sync --extra umap`. MNIST's target is `python -m benchmarks.speed supervised`.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.supervised import cases, classes
from benchmarks.supervised.tables import read_tables

CASES = {
    "gradual": cases.digits_over_kappa,
    "few-labels": cases.few_labels,
    "numbers": cases.numbers,
    "importance": cases.importance,
    "trust": cases.trust,
    "merging": cases.merging,
    "time": cases.time,
}


@click.command(help=__doc__)
@click.argument("names", metavar="[CASES]...", nargs=-1, type=click.Choice(list(CASES)))
@click.option(
    "--tables",
    "path",
    type=click.Path(exists=True, path_type=Path),
    help="A .npz file with NAME_X and NAME_y for each table.",
)
@click.option("--peers/--no-peers", default=True, help="Also score other methods on the tables.")
def main(names: Sequence[str], path: Path | None, peers: bool) -> None:
    checks = []
    if path:
        tables = read_tables(path)
        scores = classes.measure(tables)
        click.echo(f"| | {' | '.join(tables)} | Mean |\n{'|---' * (len(tables) + 2)}|")
        for title, row in (scores.rows() | (classes.peer_rows(tables) if peers else {})).items():
            click.echo(f"| {title} | {' | '.join(f'{x:.3f}' for x in [*row, np.mean(row)])} |")
        checks += classes.checks(scores)
    checks += [check for name in names or CASES for check in CASES[name]()]
    click.echo("\n| Measure | Ours | Target | Result |\n|---|---|---|---|")
    click.echo("\n".join(check.line() for check in checks))
    sys.exit(0 if all(check.met for check in checks) else 1)


if __name__ == "__main__":
    main()
