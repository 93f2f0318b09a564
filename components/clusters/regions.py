"""One map cut into regions, with each cluster described and set against the classes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, html
from dash.exceptions import PreventUpdate

from sta_core.pair_scores import f_table
from sta_explorer.components.shared import figures
from sta_explorer.components.shared.browser import browser_event
from sta_explorer.components.shared.context import current_person, current_runs, pressed, remembered
from sta_explorer.components.shared.layers import Layer, Subject, cluster_layer, unit_clusters
from sta_explorer.components.shared.pictures import picture_address
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.cluster_reports import METHOD_TITLES, Clustering
from sta_explorer.service.results.result import Result
from sta_explorer.service.scheduling.batches import BatchState
from sta_explorer.tables.cells import counted

HEATMAPS = {
    "counts": ("Rows of each class in each cluster", "Click a cell to select its rows."),
    "f": (
        "F of each class and cluster, in %",
        "Twice the rows in both, over the two sizes added. 100 means that they are the same rows.",
    ),
}


def chosen_k(question: Question) -> int | None:
    return None if question.form["k"] == "auto" else int(question.form["k"])


def _result(question: Question, state: BatchState) -> tuple[str, Result] | None:
    record = state.done.get(Job(question.settings))
    return (record.id, current_runs().result(record.id)) if record else None


def findings(question: Question, state: BatchState) -> Findings:
    method, k = question.form["cut"], chosen_k(question)
    title = METHOD_TITLES[method]
    if (finished := _result(question, state)) is None:
        return Findings([question.panel(title, Job(question.settings), state)], columns=1)
    run, result = finished
    clustering = Clustering(result, clusters := unit_clusters(result, k, method))
    regions = cluster_layer(result, Subject.of(result, k), method)
    regions["borders"] = result.map.grid.borders(clusters).round(3).tolist()
    facts = [counted(len(np.unique(clusters)), "cluster"), clustering.verdict()]
    panel = {
        "title": title,
        "run": run,
        "caption": " · ".join(filter(None, facts)),
        "regions": regions,
    }
    kind, key = question.form["table"], {"method": method, "k": k or 0}
    if kind != "descriptions" and not result.pipeline.class_names:
        advice = hint("This table needs a label. Choose one on the Data page.")
        return Findings([panel], 1, [advice], inspected=run)
    details, table = (
        _descriptions(clustering, regions, key)
        if kind == "descriptions"
        else _heatmap(kind, clustering, key)
    )
    return Findings(
        [panel], 1, details, inspected=run, files=as_csv(lambda: _named(table, clustering))
    )


def _named(table: pd.DataFrame, clustering: Clustering) -> pd.DataFrame:
    """With the person's names for the clusters, which are its lines or else its columns."""
    settings = clustering.result.settings
    stored = current_runs().labelling.cluster_names(current_person(), settings.data, settings.only)
    names = replace(clustering.result, cluster_names=stored).names_of(clustering.row_clusters + 1)
    if "cluster" not in table:
        return table.rename(columns={f"cluster {n}": f"cluster {n}: {t}" for n, t in names.items()})
    named = table.copy()
    named.insert(1, "cluster_name", table["cluster"].map(names))
    return named


def _heatmap(
    kind: str, clustering: Clustering, key: dict[str, Any]
) -> tuple[list[Any], pd.DataFrame]:
    names, counts = clustering.result.pipeline.class_names, clustering.class_counts()
    numbers = [str(n + 1) for n in range(clustering.count)]
    shades = None if kind == "counts" else f_table(counts)
    values = counts if shades is None else (100 * shades).round()
    figure = figures.table_heatmap(values, ("Class", names), ("Cluster", numbers), shades)
    title, meaning = HEATMAPS[kind]
    graph = html.Div(figures.graph(figure, id={"heatmap": kind, **key}), className="cluster-table")
    table = pd.DataFrame(values, pd.Index(names, name="class"), [f"cluster {n}" for n in numbers])
    return [html.H2(title), hint(meaning), graph], table.reset_index()


def _descriptions(
    clustering: Clustering, regions: Layer, key: dict[str, Any]
) -> tuple[list[Any], pd.DataFrame]:
    result, clusters = clustering.result, clustering.row_clusters
    lines = remembered(f"descriptions/{result.version}/{key}", clustering.descriptions)
    entries = []
    for number, line in lines.items():
        members = clusters == number
        badge = html.B(style={"background": regions["groups"][number]["colour"]})
        parts = [badge, html.Span([html.I(f"{counted(int(members.sum()), 'row')}: "), line])]
        if result.dataset.image_shape and members.any():
            mean = result.describer.mean_picture(members)
            parts.insert(1, html.Img(src=picture_address(mean, mean.max()), alt="Its mean picture"))
        name: dict[str, Any] = {"data-cluster": number, "key": f"{result.version}{key}{number}"}
        entries += [html.Div(**name), html.Button(parts, id={"cluster": number, **key})]
    rows = [(n + 1, np.count_nonzero(clusters == n), line) for n, line in lines.items()]
    table = pd.DataFrame(rows, columns=["cluster", "rows", "description"])
    return [html.Div(entries, className="descriptions")], table


def silhouette_chart(question: Question, state: BatchState) -> list[Any] | None:
    if (finished := _result(question, state)) is None:
        return None
    result = finished[1]
    scores = remembered(f"silhouettes/{result.version}", result.silhouettes)
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    bars = {
        "type": "bar",
        "x": list(scores),
        "y": list(scores.values()),
        "marker": {"color": ["#5c7cfa" if k == best else "#9aa1ad" for k in scores]},
        "hovertemplate": "k = %{x}: %{y:.2f}<extra></extra>",
    }
    chart = figures.figure(
        [bars],
        xaxis={"fixedrange": True, "dtick": 2},
        yaxis={"fixedrange": True, "nticks": 4},
        margin={"l": 34, "r": 0, "t": 4, "b": 20},
    )
    return [
        html.H2(term("Silhouette")),
        html.Div(figures.graph(chart, id="silhouettes"), className="silhouettes"),
        hint(f"k = {best} separates a sample of the rows best. Click a bar to try its k."),
    ]


@callback(
    Output({"field": "k"}, "value"), Input("silhouettes", "clickData"), prevent_initial_call=True
)
def try_k(click: dict[str, Any] | None) -> str:
    if not click:
        raise PreventUpdate
    return str(click["points"][0]["x"])


@callback(
    Output("selection", "data", allow_duplicate=True),
    Input({"cluster": ALL, "method": ALL, "k": ALL}, "n_clicks"),
    Input({"heatmap": ALL, "method": ALL, "k": ALL}, "clickData"),
    State("inspected", "data"),
    prevent_initial_call=True,
)
def select_clicked(_clicks: object, _cells: object, run: str) -> list[int] | None:
    if not (clicked := pressed()):
        raise PreventUpdate
    result = current_runs().result(run)
    clusters = unit_clusters(result, clicked["k"] or None, clicked["method"])[result.placement.unit]
    if "cluster" in clicked:
        chosen = clusters == clicked["cluster"]
    else:
        cell = ctx.triggered[0]["value"]["points"][0]
        chosen = (clusters == cell["x"]) & (result.labels == cell["y"])
    return np.flatnonzero(chosen).tolist() or None


browser_event("map/gallery", "repaint", Input("findings", "children"))

REGIONS = Study(
    "Clusters",
    "One map, cut into k regions. Click one, or draw around rows, to see them.",
    lambda question: [Job(question.settings)],
    findings,
    silhouette_chart,
    fields=("kappa", "k", "cut", "table"),
    needs_label=False,
)
