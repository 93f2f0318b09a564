"""The three live measures. `assets/explore/measures.js` fills them in from the frames."""

from typing import Any

from dash import html

from sta_explorer.components.explore import reliability
from sta_explorer.components.shared.glossary import MEASURE_TITLES
from sta_explorer.components.shared.widgets import term

# A number has R² where classes have their error.
CURVES = "csi", "reconstruction_error", "classification_error", "r2"
MORE = "balanced_accuracy", "unit_vote_error", "topographic_error", "quantization_error"


def layout() -> html.Div:
    key = html.Div(
        [
            html.Span("chance", className="key key-chance"),
            html.Span("training", className="key key-train"),
            html.Span("held-out", className="key key-held_out"),
        ],
        className="reading",
    )
    cards = [
        html.Div(
            [_reading(measure, "reading main"), html.Div(id=f"curve-{measure}", className="curve")],
            id=f"card-{measure}",
            className="card",
            hidden=measure == "r2",
        )
        for measure in CURVES
    ]
    rest = [
        html.Summary("More measures", id="more-measures"),
        *(_reading(measure, "reading") for measure in MORE),
        reliability.layout(),
    ]
    caveats = html.P(id="measured-on", className="hint")
    return html.Div([key, *cards, html.Details(rest), caveats], id="measures")


def _reading(measure: str, classes: str) -> html.Div:
    def value(part: str) -> html.Span:
        marks: dict[str, Any] = {"data-measure": measure, "data-part": part}
        return html.Span(className=part, **marks)

    title = [term(MEASURE_TITLES[measure])]
    if measure == "balanced_accuracy":
        title.append(html.Button("by class", id="by-class", className="text-button"))
    return html.Div([html.Span(title), value("train"), value("held_out")], className=classes)
