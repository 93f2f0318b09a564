"""The three live measures. `assets/explore/measures.js` fills them in from the frames."""

from typing import Any

from dash import html

from sta_explorer.components.shared.glossary import MEASURE_TITLES
from sta_explorer.components.shared.widgets import term

# Each of the paper's measures, with those that belong beside it.
CARDS = {
    "csi": ["topographic_error"],
    "reconstruction_error": ["quantization_error"],
    "classification_error": ["unit_vote_error", "balanced_accuracy"],
}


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
            [
                _reading(main, "reading main"),
                html.Div(id=f"curve-{main}", className="curve"),
                *(_reading(measure, "reading") for measure in beside),
            ],
            id=f"card-{main}",
            className="card",
        )
        for main, beside in CARDS.items()
    ]
    return html.Div([key, *cards, html.P(id="measured-on", className="hint")], id="measures")


def _reading(measure: str, classes: str) -> html.Div:
    def value(part: str) -> html.Span:
        marks: dict[str, Any] = {"data-measure": measure, "data-part": part}
        return html.Span(className=part, **marks)

    title = [term(MEASURE_TITLES[measure])]
    if measure == "balanced_accuracy":
        title.append(html.Button("by class", id="by-class", className="text-button"))
    return html.Div([html.Span(title), value("train"), value("held_out")], className=classes)
