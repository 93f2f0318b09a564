"""The sweep: small maps across κ, and the measures as curves over κ."""

from typing import Any

from dash import html

from sta_explorer.components.shared import figures
from sta_explorer.components.shared.glossary import MEASURE_TITLES
from sta_explorer.components.shared.study import Findings, Question, Study
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.scheduling.batches import BatchState

# Each curve, and the κ at which the head behind it is untrained.
CURVES = {"csi": None, "reconstruction_error": 1, "classification_error": 0}
# Mid-tones, which read on both themes.
LINES = {"train": ("training", "123,132,148"), "held_out": ("held-out", "230,73,128")}


def findings(question: Question, state: BatchState) -> Findings:
    sweep = question.sweep
    kinds = (False, True) if question.form["maps"] == "both" else (False,)
    panels = [
        question.panel(
            f"κ = {kappa:g}" + ", shuffled" * shuffled, sweep.job(kappa, shuffled=shuffled), state
        )
        for shuffled in kinds
        for kappa in sweep.kappas
    ]
    if not state.measures:
        return Findings(panels, columns=6)
    points = sweep.points(state.measures)
    curves = [
        html.Div([html.H2(term(MEASURE_TITLES[name])), figures.graph(curve(points, name))])
        for name in CURVES
    ]
    keys = [html.Span(title, className=f"key key-{part}") for part, (title, _) in LINES.items()]
    key = html.Div(
        [
            *keys,
            html.Span("shuffled labels", className="key key-chance"),
            hint("Bands span the seeds. The classifier is untrained at κ = 0, the decoder at 1."),
        ],
        className="curve-key",
    )
    return Findings(panels, columns=6, details=[html.Div(curves, className="sweep-curves"), key])


def curve(points: list[dict[str, Any]], measure: str) -> figures.Figure:
    shuffled = [{"kappa": point["kappa"], **point["shuffled"]} for point in points]
    traces = [
        trace
        for is_shuffled, series in ((True, shuffled), (False, points))
        for part in LINES
        for trace in _line(series, part, measure, is_shuffled)
    ]
    digits = ".0%" if measure == "classification_error" else ".2~r"
    return figures.figure(
        traces,
        xaxis={"range": [-0.02, 1.02], "tickprefix": "κ ", "dtick": 0.2, "fixedrange": True}
        | {"showgrid": False, "zeroline": False},
        yaxis={"tickformat": digits, "hoverformat": ".3~r", "fixedrange": True, "nticks": 5},
        margin={"l": 44, "r": 16, "t": 4, "b": 22},
        hovermode="closest",
    )


def _line(
    series: list[dict[str, Any]], part: str, measure: str, is_shuffled: bool
) -> list[dict[str, Any]]:
    known = [point for point in series if point[part].get(measure) is not None]
    kappas, (title, colour) = [point["kappa"] for point in known], LINES[part]
    spans = [point["range"][part][measure] for point in known]
    band = {
        "x": kappas + kappas[::-1],
        "y": [low for low, _ in spans] + [high for _, high in spans[::-1]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": f"rgba({colour},{0.08 if is_shuffled else 0.2})",
        "hoverinfo": "skip",
    }
    name = f"{title}, shuffled" if is_shuffled else title
    line = {
        "x": kappas,
        "y": [point[part][measure] for point in known],
        "name": name,
        "mode": "lines" if is_shuffled else "lines+markers",
        "line": {"color": f"rgb({colour})", "dash": "dot" if is_shuffled else "solid"},
        "marker": {
            "size": 6,
            "symbol": ["x" if k == CURVES[measure] else "circle" for k in kappas],
        },
        "hovertemplate": f"{name}, %{{x}}: %{{y}}<extra></extra>",
    }
    return [band, line]


SWEEP = Study(
    "Sweep",
    "Maps at κ = 0, 0.2 … 1 from the same start, and the same again on shuffled labels.",
    lambda question: question.sweep.jobs(),
    findings,
    fields=("seeds", "maps"),
    button="Sweep",
    starts_at_once=False,
)
