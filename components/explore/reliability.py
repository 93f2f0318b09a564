"""The reliability plot: on held-out rows, each probability beside how often it came true."""

from typing import Any

from dash import Input, Output, callback, html
from dash.exceptions import PreventUpdate

from sta_core.measures.reliability import Reliability
from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.figures import Figure, figure, graph
from sta_explorer.components.shared.palette import SHADES
from sta_explorer.components.shared.widgets import hint
from sta_explorer.service.results.result import Result
from sta_explorer.tables.cells import counted, shortened

LONGEST_NAME = 30


def layout() -> html.Div:
    return html.Div(id="reliability")


@callback(
    Output("reliability", "children"),
    Input("more-measures", "n_clicks"),
    Input("run", "data"),
    prevent_initial_call=True,
)
def show_reliability(clicks: int | None, run: Watched | None) -> list[Any]:
    if not clicks:
        raise PreventUpdate
    if not run or run["status"] != "done":
        return []
    result = current_runs().result(run["id"])
    if (found := result.reliability()) is None:
        return []
    subject = "the predicted class"
    if found.rarer is not None:
        subject = f"“{shortened(result.pipeline.class_names[found.rarer], LONGEST_NAME)}”"
    rows = counted(int(found.counts.sum()), "held-out row")
    return [
        html.Div(f"Probability of {subject}", className="reading"),
        graph(_plot(found), style={"height": 190}),
        hint(f"On {rows}, it is off by {100 * found.error:.1f} points on average."),
        hint(rare_class_sentence(result)),
    ]


def rare_class_sentence(result: Result) -> str:
    if not result.map.network.classifier_trained:
        return "At κ = 0 a row takes its unit's commonest class, so a rare one is seldom predicted."
    return "The prediction favours a rare class: it may name one that is not the likeliest."


def _plot(found: Reliability) -> Figure:
    ideal = {"color": SHADES["grey"], "dash": "dot", "width": 1}
    sizes = 5 + 11 * (found.counts / found.counts.max()) ** 0.5
    points = {
        "x": found.given.round(3).tolist(),
        "y": found.observed.round(3).tolist(),
        "customdata": found.counts.tolist(),
        "mode": "markers",
        "marker": {"color": SHADES["accent"], "size": sizes.round(1).tolist()},
        "cliponaxis": False,
        "hovertemplate": "Given %{x}, observed %{y}<br>Rows: %{customdata:,}<extra></extra>",
    }
    axis = {"range": [-0.04, 1.04], "tickformat": ".0%", "dtick": 0.5, "fixedrange": True}
    axis |= {"zeroline": False, "automargin": True}
    return figure(
        [{"x": [0, 1], "y": [0, 1], "mode": "lines", "line": ideal, "hoverinfo": "skip"}, points],
        xaxis=axis | {"title": {"text": "given", "standoff": 2}},
        yaxis=axis | {"title": {"text": "observed", "standoff": 2}},
        hovermode="closest",
    )
