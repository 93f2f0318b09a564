"""Print the speed table, and exit 1 if a target is missed. NAMES picks rows; the default is all.

The peers come with `uv sync --group peers`. Run it on a machine that is doing nothing else.
"""

import sys
from collections.abc import Callable, Iterable, Sequence

import click

from benchmarks.speed import against_soms, against_umap, scaling, serving, step
from benchmarks.speed.results import HEADER, Result

# Each entry measures when called, and yields one line of the table or several.
ROWS: dict[str, Callable[[], Iterable[Result]]] = {
    "supervised": against_umap.supervised,
    "mixed": against_umap.mixed,
    "placing": against_umap.placing,
    "minisom": against_soms.minisom,
    "fastersom": against_soms.fastersom,
    "step": step.large,
    "small-step": step.small,
    "service": serving.service,
    "slider": serving.slider,
    "pages": serving.page_change,
    "million": scaling.million,
    "first-visit": serving.first_visit,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
def main(names: Sequence[str]) -> None:
    click.echo(HEADER)
    all_met = True
    for name in names or ROWS:
        try:
            for result in ROWS[name]():
                click.echo(result.line())
                all_met &= result.met
        except ModuleNotFoundError as error:
            click.echo(f"Skipped {name}: {error}. Run `uv sync --group peers`.", err=True)
            all_met = False
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
