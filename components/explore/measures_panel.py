"""The three live measures. `assets/measures.js` fills them in from the frames."""

from typing import Any

from dash import html

from sta_explorer.components.widgets import term

# A paper's measure, and beside it one that needs no trained output.
CARDS = (
    (("csi", "CSI"), ("topographic_error", "Topographic error")),
    (
        ("reconstruction_error", "Reconstruction error"),
        ("quantization_error", "Quantisation error"),
    ),
    (("classification_error", "Classification error"), ("unit_vote_error", "Unit-vote error")),
)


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
                _reading(*main, "reading main"),
                html.Div(id=f"curve-{main[0]}", className="curve"),
                _reading(*beside, "reading"),
            ],
            id=f"card-{main[0]}",
            className="card",
        )
        for main, beside in CARDS
    ]
    return html.Div([key, *cards, html.P(id="measured-on", className="hint")], id="measures")


def _reading(measure: str, title: str, classes: str) -> html.Div:
    def value(part: str) -> html.Span:
        marks: dict[str, Any] = {"data-measure": measure, "data-part": part}
        return html.Span(className=part, **marks)

    return html.Div([term(title), value("train"), value("held_out")], className=classes)
