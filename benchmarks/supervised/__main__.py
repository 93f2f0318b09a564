"""Print the supervised map's scores and targets, and exit 1 on a miss. CASES picks targets.

`field tidy` gives the README's figures. Public tables are fetched on first use, into the folder
that STA_PUBLIC_TABLES names, or build/public-tables. That needs `apt-get` and `uv sync --extra r`.
UMAP comes with `uv sync --extra umap`. MNIST's target is `python -m benchmarks.speed supervised`.
"""

import sys
from collections.abc import Sequence

import click

from benchmarks.supervised import cases, classes, hard

CASES = {
    "field": classes.field,
    "tidy": classes.tidy,
    "over-kappa": classes.over_kappa,
    "gradual": cases.digits_over_kappa,
    "calibration": hard.calibration,
    "needles": hard.needles,
    "glide": hard.glide,
    "wide-noise": hard.wide_noise,
    "skewed": hard.skewed,
    "long": hard.long_tables,
    "few-labels": cases.few_labels,
    "numbers": cases.numbers,
    "importance": cases.importance,
    "trust": cases.trust,
    "merging": cases.merging,
    "time": cases.time,
}


@click.command(help=__doc__)
@click.argument("names", metavar="[CASES]...", nargs=-1, type=click.Choice(list(CASES)))
def main(names: Sequence[str]) -> None:
    checks = [check for name in names or CASES for check in CASES[name]()]
    click.echo("\n| Measure | Ours | Target | Result |\n|---|---|---|---|")
    click.echo("\n".join(check.line() for check in checks))
    sys.exit(0 if all(check.met for check in checks) else 1)


if __name__ == "__main__":
    main()
