"""`sta clusters`."""

from typing import Any

import click

from sta_explorer.cli.common import json_option, print_json, print_table, setting_options
from sta_explorer.cli.source import open_with_settings, source_options


@click.command()
@click.option("--k", help="How many clusters. Default: as many as there are classes.")
@setting_options()
@json_option
@source_options
def clusters(k: str | None, as_json: bool, **options: Any) -> None:
    """Describe the clusters of SOURCE's map and, with a label, compare clustering methods.

    The comparison uses grids of 10x10, 15x15 and 50x50, or only the one that --grid gives.
    """
    from sta_explorer.service.results import cluster_reports as reports
    from sta_explorer.service.results.run_view import CLUSTER_COUNT, usual_cluster_count
    from sta_explorer.service.training.foreground import analyse_here, train_here

    count, has_own_grid = CLUSTER_COUNT.whole_number(k) if k else None, options["grid"] is not None
    opened, settings = open_with_settings(options)
    result = train_here(opened.dataset, settings)
    found = {}
    for method in reports.METHOD_TITLES:
        clustering = reports.Clustering(result, result.clusters(count, method))
        found[method] = [
            {
                "cluster": n + 1,
                "rows": int((clustering.row_clusters == n).sum()),
                "description": text,
            }
            for n, text in clustering.descriptions().items()
        ]
    scores = []
    if settings.label:
        grids = [result.map.grid.shape] if has_own_grid else reports.PAPER_GRIDS
        count = count or usual_cluster_count(len(result.pipeline.class_names))
        analyses = analyse_here(opened.dataset, reports.comparison_jobs(settings, count, grids))
        scores = [score for analysis in analyses for score in analysis.facts["scores"]]
    if as_json:
        print_json({"clusters": found, "methods": scores})
        return
    for method, title in reports.METHOD_TITLES.items():
        click.echo(title)
        print_table([("cluster", "rows", ""), *(tuple(c.values()) for c in found[method])])
        click.echo()
    if scores:
        header = ["method", "grid", *reports.SCORE_TITLES.values(), "scored on", "saw labels"]
        names = ["name", "grid", *reports.SCORE_TITLES, "scored_on", "saw_labels"]
        print_table([header, *([score[name] for name in names] for score in scores)])
        notes = filter(None, [result.target.bands_note])
        click.echo("\n".join(dict.fromkeys([*notes, *(score["note"] for score in scores)])))
