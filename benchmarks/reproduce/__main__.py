"""Regenerate Hartono's Figs. 2-15 and Ahmad and Vrusias's Tables 3-11, and test their claims."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
from matplotlib.figure import Figure
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.reproduce.jobs import JOBS
from benchmarks.reproduce.study import Study
from sta_explorer.tables.bundled.catalog import needs_download

DOTS_PER_INCH = 100


def run_job(name: str, study: Study, out: Path) -> None:
    made = JOBS[name].make(study)
    if isinstance(made, Figure):
        path = out / f"{name}.png"
        made.savefig(path, dpi=DOTS_PER_INCH)
        # A palette makes the file small enough to keep with the docs.
        Image.open(path).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(path)
    else:
        path, table = out / f"{name}.md", "\n".join(made) + "\n"
        path.write_text(table, encoding="utf-8")
        click.echo(table)
    click.echo(f"Wrote {path}", err=True)


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), help="Where activity.npz is.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/reproduction",
    show_default=True,
)
@click.option("--only", type=click.Choice(list(JOBS)), multiple=True, help="May be repeated.")
@click.option("--seeds", type=click.IntRange(min=1), default=3, show_default=True, help="How many.")
def main(data_dir: Path | None, out: Path, only: Sequence[str], seeds: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    study, skipped = Study(data_dir, range(seeds)), []
    with threadpool_limits(1):
        for name in only or JOBS:
            if any(needs_download(data_set, data_dir) for data_set in JOBS[name].data_sets):
                skipped.append(name)
            else:
                run_job(name, study, out)
    if skipped:
        sys.exit(f"Skipped {', '.join(skipped)}: pass --data-dir, a folder with activity.npz.")


if __name__ == "__main__":
    main()
